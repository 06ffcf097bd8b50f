package io.jrxe.interop.verbs;

import io.jrxe.interop.lab.Guest;
import io.jrxe.verbs.Access;
import io.jrxe.verbs.CompletionStatus;
import io.jrxe.verbs.Gid;
import io.jrxe.verbs.MemoryWindow;
import io.jrxe.verbs.Operation;
import io.jrxe.verbs.QpAttributes;
import io.jrxe.verbs.QpState;
import io.jrxe.verbs.QpType;
import io.jrxe.verbs.ReceiveRequest;
import io.jrxe.verbs.RemoteRegion;
import io.jrxe.verbs.SendRequest;
import io.jrxe.verbs.WorkRequest;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.net.InetAddress;
import java.util.Arrays;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.stream.LongStream;

/** The guest's rdma_rxe, driven through a {@link GuestVerbsClient}. */
final class KernelAdapter implements Adapter, AutoCloseable {
    private final GuestVerbsClient guest = new GuestVerbsClient();
    private final Gid gid;
    private final RemoteRegion memory;
    private final int localKey;

    KernelAdapter(boolean ipv6, int memoryBytes, Set<Access> rights) {
        gid = Gid.of(InetAddress.ofLiteral(ipv6 ? Guest.IP6 : Guest.IP));
        long[] region = guest.call("open", ipv6 ? Guest.GID6 : Guest.GID, memoryBytes, IbvCodes.access(rights));
        memory = RemoteRegion.of(region[0], memoryBytes, (int) region[2]);
        localKey = (int) region[1];
    }

    @Override
    public Gid gid() {
        return gid;
    }

    @Override
    public RemoteRegion memory() {
        return memory;
    }

    @Override
    public int localKey() {
        return localKey;
    }

    @Override
    public void store(long offset, byte[] bytes) {
        guest.callWithData(bytes, "store", offset, bytes.length);
    }

    @Override
    public byte[] load(long offset, int length) {
        guest.call("load", offset, length);
        return guest.readData(length);
    }

    @Override
    public int createQp(QpType type, boolean usesSrq) {
        return (int) guest.call("create-qp", IbvCodes.qpType(type), usesSrq ? 1 : 0)[0];
    }

    @Override
    public void modify(int qp, QpAttributes change) {
        Gid peer = change.addressVector() == null ? gid : change.addressVector().destination();
        guest.call(
                "modify",
                qp,
                IbvCodes.attributeMask(change),
                change.state().ordinal(),
                IbvCodes.access(change.access()),
                change.qKey(),
                peer.high(),
                peer.low(),
                change.pathMtu().code(),
                change.destinationQp(),
                change.receivePsn(),
                change.sendPsn(),
                change.responderResources(),
                change.initiatorDepth(),
                change.minRnrTimer(),
                change.ackTimeout(),
                change.retryCount(),
                change.rnrRetryCount());
    }

    @Override
    public QpState state(int qp) {
        return QpState.values()[(int) guest.call("state", qp)[0]];
    }

    @Override
    public void post(int qp, ReceiveRequest request) {
        guest.call("receive", join(new long[] {qp, request.id()}, entries(request)));
    }

    @Override
    public void post(int qp, SendRequest request) {
        long[] start = {
            qp, request.id(), IbvCodes.sendFlags(request), request.remoteAddress(), request.key(), request.operand()
        };
        switch (request.operation()) {
            case ATOMIC_WRITE -> guest.call("atomic-write", start);
            case FLUSH ->
                guest.call(
                        "flush",
                        join(start, IbvCodes.flushPlacement(request.access()), request.flushesRegion() ? 1 : 0));
            default -> guest.call("send", classicSend(qp, request));
        }
    }

    @Override
    public void postDatagram(int qp, SendRequest request, Gid destination, int destinationQp, int qKey) {
        guest.call("send", join(classicSend(qp, request), destination.high(), destination.low(), destinationQp, qKey));
    }

    private long[] classicSend(int qp, SendRequest request) {
        boolean inline = request.inlineLength() > 0;
        long[] start = {
            qp, request.id(), IbvCodes.opcode(request), IbvCodes.sendFlags(request) | (inline ? IbvCodes.INLINE : 0)
        };
        long compareOrAdd = request.operation() == Operation.COMPARE_AND_SWAP ? request.expected() : request.operand();
        return join(
                join(start, inline ? stageInline(request) : entries(request)),
                request.immediate(),
                request.remoteAddress(),
                request.key(),
                compareOrAdd,
                request.operand());
    }

    /** Copies inline data to the end of the guest's region, because the guest posts it from its own memory. */
    private long[] stageInline(SendRequest request) {
        byte[] bytes = new byte[request.inlineLength()];
        request.copyInlineTo(MemorySegment.ofArray(bytes));
        long offset = memory.length() - bytes.length;
        store(offset, bytes);
        return new long[] {1, memory.address() + offset, bytes.length, 0};
    }

    private static long[] entries(WorkRequest<?> request) {
        long[] words = {request.entryCount()};
        for (int i = 0; i < request.entryCount(); i++) {
            words = join(words, request.entryAddress(i), request.entryLength(i), request.entryKey(i));
        }
        return words;
    }

    private static long[] join(long[] first, long... rest) {
        return LongStream.concat(Arrays.stream(first), Arrays.stream(rest)).toArray();
    }

    @Override
    public int postBind(int qp, MemoryWindow.Type type, long offset, long length, Set<Access> rights) {
        int typeNumber = type == MemoryWindow.Type.TYPE_1 ? 1 : 2;
        return (int) guest.call("bind", qp, typeNumber, memory.address() + offset, length, IbvCodes.access(rights))[0];
    }

    @Override
    public Optional<AdapterCompletion> poll() {
        long[] words = guest.call("poll");
        if (words.length == 0) {
            return Optional.empty();
        }
        CompletionStatus status = IbvCodes.status(words[1]);
        long flags = words[6];
        OptionalInt extra = OptionalInt.of((int) words[7]);
        return Optional.of(new AdapterCompletion(
                words[0],
                status,
                status == CompletionStatus.SUCCESS ? IbvCodes.operation(words[2]) : null,
                words[3],
                (int) words[4],
                (int) words[5],
                (flags & IbvCodes.WITH_IMMEDIATE) != 0 ? extra : OptionalInt.empty(),
                (flags & IbvCodes.WITH_INVALIDATE) != 0 ? extra : OptionalInt.empty(),
                "from the kernel"));
    }

    @Override
    public long counter(String name) {
        return guest.call("counter " + name)[0];
    }

    @Override
    public void close() throws IOException {
        guest.close();
    }
}
