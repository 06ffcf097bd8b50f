package io.jrxe.daemon.uverbs;

import io.jrxe.daemon.abi.AccessBits;
import io.jrxe.daemon.abi.Ibv;
import io.jrxe.daemon.abi.RxeAbi;
import io.jrxe.transport.context.QpCaps;
import io.jrxe.transport.context.QpContext;
import io.jrxe.transport.path.Ah;
import io.jrxe.verbs.Access;
import io.jrxe.verbs.CompletionStatus;
import io.jrxe.verbs.MemoryWindow;
import io.jrxe.verbs.Operation;
import io.jrxe.verbs.QpType;
import io.jrxe.verbs.SendRequest;
import io.jrxe.verbs.WorkRequest;
import io.jrxe.wire.Packet;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.util.EnumSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Turns an {@code rxe_send_wqe} into a request for the engine. Each field is read from the ring once, so a program that
 * changes it meanwhile cannot get past a check.
 */
final class SendWqeDecoder {
    /** A WQE that cannot be carried out. */
    static final class InvalidWqe extends Exception {
        private static final long serialVersionUID = 1L;

        final CompletionStatus status;

        InvalidWqe(CompletionStatus status, String cause) {
            super(cause, null, false, false);
            this.status = status;
        }
    }

    /** A request names a window by a handle, though the engine finds it by its key. */
    private record NamedWindow(int remoteKey) implements MemoryWindow {
        @Override
        public Type type() {
            throw new UnsupportedOperationException("A WQE does not say");
        }

        @Override
        public void close() {}
    }

    private final SendRequest request = new SendRequest();
    private final HandleTable<UserAh> ahs;
    private @Nullable Ah ah;

    SendWqeDecoder(HandleTable<UserAh> ahs) {
        this.ahs = ahs;
    }

    /** Where the request last decoded goes, if it is a UD send. */
    @Nullable
    Ah ah() {
        return ah;
    }

    /** The result is valid until the next call. */
    SendRequest decode(ByteBuffer ring, int at, QpCaps caps) throws InvalidWqe {
        int opcode = RxeAbi.SendWqe.OPCODE.getInt(ring, at);
        int flags = RxeAbi.SendWqe.SEND_FLAGS.getInt(ring, at);
        request.clear()
                .id(RxeAbi.SendWqe.WR_ID.get(ring, at))
                .signaled((flags & Ibv.IBV_SEND_SIGNALED) != 0)
                .solicited((flags & Ibv.IBV_SEND_SOLICITED) != 0)
                .fenced((flags & Ibv.IBV_SEND_FENCE) != 0);
        setOperation(opcode, ring, at);
        boolean isInline = (flags & Ibv.IBV_SEND_INLINE) != 0;
        switch (request.operation()) {
            case SEND, WRITE -> addPayload(ring, at, caps, isInline);
            case READ ->
                addEntries(request, ring, at + RxeAbi.SendWqe.BYTES, resultEntriesOf(ring, at, caps, isInline));
            case COMPARE_AND_SWAP, FETCH_AND_ADD ->
                addAtomicResult(ring, at, resultEntriesOf(ring, at, caps, isInline));
            default -> {}
        }
        ah = null;
        if (caps.type() == QpType.UD) {
            setDestination(ring, at);
        }
        return request;
    }

    private void setOperation(int opcode, ByteBuffer ring, int at) throws InvalidWqe {
        long address = RxeAbi.SendWqe.REMOTE_ADDR.get(ring, at);
        int key = RxeAbi.SendWqe.RKEY.getInt(ring, at);
        // An immediate is in network order, and a key to invalidate, in the same place, is not.
        int extra = RxeAbi.SendWqe.IMMEDIATE.getInt(ring, at);
        var _ = switch (opcode) {
            case Ibv.IBV_WR_SEND -> request;
            case Ibv.IBV_WR_SEND_WITH_IMM -> request.immediate(Integer.reverseBytes(extra));
            case Ibv.IBV_WR_SEND_WITH_INV -> request.sendAndInvalidate(extra);
            case Ibv.IBV_WR_RDMA_WRITE -> request.write(address, key);
            case Ibv.IBV_WR_RDMA_WRITE_WITH_IMM -> request.write(address, key).immediate(Integer.reverseBytes(extra));
            case Ibv.IBV_WR_RDMA_READ -> request.read(address, key);
            case Ibv.IBV_WR_ATOMIC_CMP_AND_SWP ->
                request.compareAndSwap(
                        address,
                        RxeAbi.SendWqe.ATOMIC_RKEY.getInt(ring, at),
                        RxeAbi.SendWqe.COMPARE_ADD.get(ring, at),
                        RxeAbi.SendWqe.SWAP.get(ring, at));
            case Ibv.IBV_WR_ATOMIC_FETCH_AND_ADD ->
                request.fetchAndAdd(
                        address, RxeAbi.SendWqe.ATOMIC_RKEY.getInt(ring, at), RxeAbi.SendWqe.COMPARE_ADD.get(ring, at));
            case Ibv.IBV_WR_LOCAL_INV -> request.invalidate(extra);
            case Ibv.IBV_WR_BIND_MW -> bind(ring, at);
            case Ibv.Since45.WR_ATOMIC_WRITE ->
                request.atomicWrite(address, key, ring.getLong(at + RxeAbi.SendWqe.BYTES));
            case Ibv.Since45.WR_FLUSH -> flush(address, ring, at);
            default ->
                throw new InvalidWqe(
                        CompletionStatus.LOC_QP_OP_ERR, "The device has no operation with opcode " + opcode + ".");
        };
    }

    /** Only the low byte of the new key is the program's to choose. */
    private SendRequest bind(ByteBuffer ring, int at) throws InvalidWqe {
        int key = (RxeAbi.SendWqe.MW_RKEY.getInt(ring, at) & ~0xFF)
                | (RxeAbi.SendWqe.MW_NEW_RKEY.getInt(ring, at) & 0xFF);
        long length = RxeAbi.SendWqe.MW_LENGTH.get(ring, at);
        if (length >>> Integer.SIZE != 0) {
            throw new InvalidWqe(CompletionStatus.MW_BIND_ERR, "A window covers less than 4 GiB.");
        }
        return request.bindWindow(
                        new NamedWindow(key), key, AccessBits.toSet(RxeAbi.SendWqe.MW_ACCESS.getInt(ring, at)))
                .add(RxeAbi.SendWqe.MW_ADDR.get(ring, at), length, RxeAbi.SendWqe.MR_LKEY.getInt(ring, at));
    }

    private SendRequest flush(long address, ByteBuffer ring, int at) {
        int type = Ibv.Since45.WQE_FLUSH_TYPE.getInt(ring, at);
        int key = Ibv.Since45.WQE_FLUSH_RKEY.getInt(ring, at);
        Set<Access> placement = EnumSet.noneOf(Access.class);
        if ((type & Ibv.Since45.FLUSH_GLOBAL) != 0) {
            placement.add(Access.FLUSH_GLOBAL);
        }
        if ((type & Ibv.Since45.FLUSH_PERSISTENT) != 0) {
            placement.add(Access.FLUSH_PERSISTENT);
        }
        return Ibv.Since45.WQE_FLUSH_LEVEL.getInt(ring, at) == Ibv.Since45.FLUSH_MR
                ? request.flushRegion(key, placement)
                : request.flush(address, key, RxeAbi.SendWqe.LENGTH.get(ring, at), placement);
    }

    /** {@code ibv_wr_set_inline_data} leaves the flag to the program, and shows only as a length with no SGE. */
    private void addPayload(ByteBuffer ring, int at, QpCaps caps, boolean isFlaggedInline) throws InvalidWqe {
        int entries = isFlaggedInline ? 0 : entriesOf(ring, at, caps);
        long inlineBytes = entries == 0 ? RxeAbi.SendWqe.LENGTH.get(ring, at) : 0;
        if (inlineBytes > caps.maxInlineBytes()) {
            throw new InvalidWqe(
                    CompletionStatus.LOC_LEN_ERR,
                    "It has %d inline bytes, and the QP takes %d.".formatted(inlineBytes, caps.maxInlineBytes()));
        }
        if (inlineBytes > 0) {
            request.addInline(MemorySegment.ofBuffer(ring), (long) at + RxeAbi.SendWqe.BYTES, inlineBytes);
        } else if (addEntries(request, ring, at + RxeAbi.SendWqe.BYTES, entries) > QpContext.MAX_MESSAGE_BYTES) {
            throw new InvalidWqe(
                    CompletionStatus.LOC_LEN_ERR,
                    "A message holds at most %d bytes.".formatted(QpContext.MAX_MESSAGE_BYTES));
        }
    }

    /** As in rxe, the buffers may be longer than the eight bytes that are stored. */
    private void addAtomicResult(ByteBuffer ring, int at, int entries) throws InvalidWqe {
        long missing = Long.BYTES;
        for (int i = 0, sge = at + RxeAbi.SendWqe.BYTES; i < entries && missing > 0; i++, sge += RxeAbi.Sge.BYTES) {
            long length = Math.min(missing, RxeAbi.Sge.LENGTH.get(ring, sge));
            request.add(RxeAbi.Sge.ADDR.get(ring, sge), length, RxeAbi.Sge.LKEY.getInt(ring, sge));
            missing -= length;
        }
        if (missing > 0) {
            throw new InvalidWqe(
                    CompletionStatus.LOC_LEN_ERR, "An atomic needs a buffer of 8 bytes, for the old value.");
        }
    }

    /** With the inline flag the provider stores the buffers' bytes, and not where they are. */
    private static int resultEntriesOf(ByteBuffer ring, int at, QpCaps caps, boolean isFlaggedInline)
            throws InvalidWqe {
        if (isFlaggedInline && RxeAbi.SendWqe.LENGTH.get(ring, at) > 0) {
            throw new InvalidWqe(CompletionStatus.LOC_PROT_ERR, "A READ or an atomic cannot have IBV_SEND_INLINE.");
        }
        return entriesOf(ring, at, caps);
    }

    private static int entriesOf(ByteBuffer ring, int at, QpCaps caps) throws InvalidWqe {
        long entries = RxeAbi.SendWqe.NUM_SGE.get(ring, at);
        if (entries > caps.maxSendEntries()) {
            throw new InvalidWqe(
                    CompletionStatus.LOC_QP_OP_ERR,
                    "It has %d SGEs, and the QP takes %d.".formatted(entries, caps.maxSendEntries()));
        }
        return (int) entries;
    }

    /** Adds the SGEs that start at {@code at}, and returns their total length. */
    static long addEntries(WorkRequest<?> target, ByteBuffer ring, int at, int entries) {
        long total = 0;
        for (int sge = at; sge < at + entries * RxeAbi.Sge.BYTES; sge += RxeAbi.Sge.BYTES) {
            long length = RxeAbi.Sge.LENGTH.get(ring, sge);
            target.add(RxeAbi.Sge.ADDR.get(ring, sge), length, RxeAbi.Sge.LKEY.getInt(ring, sge));
            total += length;
        }
        return total;
    }

    private void setDestination(ByteBuffer ring, int at) throws InvalidWqe {
        UserAh target = ahs.find(RxeAbi.SendWqe.AH_NUM.getInt(ring, at) - UserAh.FIRST_NUMBER);
        if (request.operation() != Operation.SEND || target == null) {
            throw new InvalidWqe(
                    CompletionStatus.LOC_QP_OP_ERR,
                    "A UD QP takes only a SEND, with an address handle of its own context that still exists.");
        }
        ah = target.ah;
        request.to(
                target,
                RxeAbi.SendWqe.REMOTE_QPN.getInt(ring, at) & Packet.MULTICAST_QP,
                RxeAbi.SendWqe.REMOTE_QKEY.getInt(ring, at));
    }
}
