package io.jrxe.transport.responder;

import io.jrxe.memory.AccessFlags;
import io.jrxe.memory.KeyedMemory;
import io.jrxe.memory.MemoryFault;
import io.jrxe.memory.QpMemory;
import io.jrxe.observe.Cause;
import io.jrxe.observe.Counter;
import io.jrxe.queue.ReceiveQueue;
import io.jrxe.queue.ReceiveWqe;
import io.jrxe.transport.context.CqeWriter;
import io.jrxe.transport.context.QpContext;
import io.jrxe.transport.context.QpDiagnostics;
import io.jrxe.verbs.Access;
import io.jrxe.verbs.CompletionStatus;
import io.jrxe.verbs.Grh;
import io.jrxe.verbs.Operation;
import io.jrxe.wire.Header;
import io.jrxe.wire.Opcode;
import io.jrxe.wire.Packet;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** Places the packets of a SEND or WRITE, given in order, and holds its receive WQE (rxe: execute). */
final class MessageAssembler {
    private final QpContext context;
    private final QpMemory memory;
    private final QpMemory receiveMemory;
    private final ReceiveQueue receives;
    private final CqeWriter completions;
    private final QpDiagnostics diagnostics;
    private final ReceiveWqe receive = new ReceiveWqe();
    private boolean holdsReceive;

    /** The kind of the message that has begun and not ended. */
    private Opcode.@Nullable Kind inProgress;

    private long received;
    private long writeAddress;
    private long writeLength;
    private int writeKey;

    MessageAssembler(
            QpContext context,
            QpMemory memory,
            ReceiveQueue receives,
            CqeWriter completions,
            QpDiagnostics diagnostics) {
        this.context = context;
        this.memory = memory;
        this.receiveMemory = memory.inPd(receives.pd());
        this.receives = receives;
        this.completions = completions;
        this.diagnostics = diagnostics;
    }

    boolean isInProgress() {
        return inProgress != null;
    }

    /** Discards a message that has lost a packet. Its receive WQE is used for the next message. */
    void abandon() {
        inProgress = null;
    }

    /** rxe: check_op_seq. */
    void checkOrder(Opcode opcode) throws RequestError {
        if (opcode.startsMessage() ? inProgress != null : inProgress != opcode.kind()) {
            throw RequestError.invalid(Cause.of(
                    "It came %s.",
                    inProgress == null ? "with no First packet before it" : "in the middle of a " + inProgress));
        }
    }

    /** Places a packet. Returns false, having changed nothing, if it needs a receive and none is posted. */
    boolean accept(Packet packet) throws RequestError {
        Opcode opcode = packet.opcode();
        boolean isSend = opcode.kind() == Opcode.Kind.SEND;
        if (!isSend) {
            RequestError.checkQpAccess(context, AccessFlags.of(Access.REMOTE_WRITE));
        }
        boolean usesReceive = isSend || opcode.has(Header.IMMDT);
        if (usesReceive && !claimReceive()) {
            return false;
        }
        checkSize(packet);
        if (opcode.startsMessage()) {
            received = 0;
        }
        if (isSend) {
            placeSend(packet);
        } else {
            placeWrite(packet);
        }
        inProgress = opcode.endsMessage() ? null : opcode.kind();
        if (usesReceive && opcode.endsMessage()) {
            retireReceive();
            completions.received(
                    receive.id, isSend ? Operation.RECEIVE : Operation.RECEIVE_WRITE_IMMEDIATE, received, packet);
        }
        return true;
    }

    /** Places a UD packet after its GRH. It returns what {@link #accept} does. */
    boolean acceptDatagram(Packet packet, MemorySegment grh, boolean isIpv4) throws RequestError {
        if (!claimReceive()) {
            return false;
        }
        received = 0;
        checkRoomFor(Grh.BYTES + packet.payloadBytes());
        append(grh, 0, Grh.BYTES);
        append(packet.memory(), packet.payloadOffset(), packet.payloadBytes());
        retireReceive();
        completions.receivedDatagram(receive.id, received, packet, isIpv4);
        return true;
    }

    private boolean claimReceive() {
        holdsReceive = holdsReceive || receives.take(receive);
        return holdsReceive;
    }

    /** rxe: rxe_resp_check_length. */
    private void checkSize(Packet packet) throws RequestError {
        Opcode opcode = packet.opcode();
        int bytes = packet.payloadBytes();
        if (opcode.endsMessage() ? bytes > context.mtuBytes() : bytes != context.mtuBytes()) {
            throw RequestError.invalid(Cause.of(
                    "It has %d bytes, but the path MTU is %d here. Set the same MTU on both sides.",
                    bytes, context.mtuBytes()));
        }
        if (bytes == 0 && !opcode.startsMessage()) {
            throw RequestError.invalid(Cause.of("A Last packet cannot be empty."));
        }
    }

    private void placeSend(Packet packet) throws RequestError {
        checkRoomFor(received + packet.payloadBytes());
        append(packet.memory(), packet.payloadOffset(), packet.payloadBytes());
        if (packet.opcode().has(Header.IETH)) {
            try {
                memory.invalidateRemotely(packet.invalidateKey());
            } catch (MemoryFault fault) {
                throw RequestError.access(fault);
            }
        }
    }

    private void checkRoomFor(long bytes) throws RequestError {
        long room = Math.min(receive.sgList.totalBytes(), QpContext.MAX_MESSAGE_BYTES);
        if (bytes > room) {
            throw new RequestError(
                    RequestError.Kind.RECEIVE_TOO_SMALL,
                    Cause.of(
                            "The message needs at least %d bytes, but the receive has %d. Post larger receives.",
                            bytes, room));
        }
    }

    /** rxe: send_data_in. */
    private void append(MemorySegment source, long offset, int bytes) throws RequestError {
        try {
            receiveMemory.scatter(receive.sgList, received, source, offset, bytes);
            received += bytes;
        } catch (MemoryFault fault) {
            throw new RequestError(RequestError.Kind.RECEIVE_UNUSABLE, fault.why());
        }
    }

    /** rxe: write_data_in. */
    private void placeWrite(Packet packet) throws RequestError {
        Opcode opcode = packet.opcode();
        int bytes = packet.payloadBytes();
        if (opcode.startsMessage()) {
            writeAddress = packet.remoteAddress();
            writeKey = packet.remoteKey();
            writeLength = RequestError.checkedLength(packet);
        }
        long remaining = writeLength - received;
        try {
            // The whole remaining range is checked, so that a WRITE beyond its MR changes nothing (rxe: check_rkey).
            KeyedMemory target = remaining == 0
                    ? null
                    : memory.remote(writeKey, writeAddress + received, remaining, AccessFlags.of(Access.REMOTE_WRITE));
            if (opcode.endsMessage() ? bytes != remaining : bytes >= remaining) {
                throw RequestError.invalid(Cause.of("It has %d bytes, but %d of the WRITE remain.", bytes, remaining));
            }
            if (target != null && opcode.endsMessage()) {
                target.storeLastByteLast(writeAddress + received, packet.memory(), packet.payloadOffset(), bytes);
            } else if (target != null) {
                target.store(writeAddress + received, packet.memory(), packet.payloadOffset(), bytes);
            }
            received += bytes;
        } catch (MemoryFault fault) {
            throw RequestError.access(fault);
        }
    }

    private void retireReceive() {
        holdsReceive = false;
        diagnostics.count(Counter.RDMA_RECVS);
    }

    /** Completes the receive in use with an error, and returns whether there was one. */
    boolean failReceive(CompletionStatus status, Cause cause) {
        if (!holdsReceive) {
            return false;
        }
        holdsReceive = false;
        completions.failReceive(receive.id, status, cause);
        return true;
    }
}
