package io.jrxe.tools.perftest;

import io.jrxe.tools.cli.ToolException;
import io.jrxe.tools.twin.LocalGid;
import io.jrxe.tools.twin.Poller;
import io.jrxe.tools.twin.QpAddress;
import io.jrxe.tools.twin.QpSetup;
import io.jrxe.verbs.Access;
import io.jrxe.verbs.AddressVector;
import io.jrxe.verbs.Device;
import io.jrxe.verbs.DeviceLimits;
import io.jrxe.verbs.Gid;
import io.jrxe.verbs.Grh;
import io.jrxe.verbs.MemoryRegion;
import io.jrxe.verbs.Mtu;
import io.jrxe.verbs.ProtectionDomain;
import io.jrxe.verbs.QpSpec;
import io.jrxe.verbs.QpType;
import io.jrxe.verbs.QueuePair;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.EnumSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;

/** One side's PD, CQ, QPs and memory. Each QP has a source buffer, and a target buffer for the peer's requests. */
final class PerftestResources {
    static final int CYCLE_BYTES = 4096;
    static final int CACHE_LINE_BYTES = 64;
    private static final long MAX_MEMORY_BYTES = 8L << 30;

    private final PerftestOptions options;
    private final ProtectionDomain pd;
    private final Poller poller;
    private final MemorySegment memory;
    private final MemoryRegion region;
    private final long bufferBytes;
    private final long receiveBytes;
    private final int receiveDepth;
    private final int readDepth;
    private final PerftestQp[] qps;

    PerftestResources(
            Device device, Arena arena, PerftestOptions options, boolean client, long largestMessage, int cycleBytes) {
        this.options = options;
        DeviceLimits limits = device.limits();
        long header = options.type == QpType.UD ? Grh.BYTES : 0;
        receiveBytes = largestMessage + header;
        bufferBytes = roundUp(Math.max(receiveBytes, cycleBytes));
        receiveDepth = options.receives(client) ? options.receiveDepth() : 0;
        readDepth = Objects.requireNonNullElse(options.readDepth, limits.maxReadDepth());
        long memoryBytes = 2 * bufferBytes * options.qps;
        long completions = (long) options.qps * ((options.sends(client) ? options.sendDepth() : 1) + receiveDepth);
        atMost(readDepth, limits.maxReadDepth(), "outstanding READs", "-o");
        atMost(options.inlineBytes, limits.maxInlineBytes(), "inline bytes", "-I");
        atMost(memoryBytes, MAX_MEMORY_BYTES, "bytes of buffers", "-s or -q");
        atMost(completions, limits.maxCqCapacity(), "queued requests", "-q, -t or -r");

        pd = device.allocatePd();
        poller = new Poller(device, (int) completions, options.peer.events());
        memory = arena.allocate(memoryBytes, CYCLE_BYTES);
        Set<Access> access = EnumSet.of(Access.LOCAL_WRITE);
        access.addAll(options.verb.remoteAccess());
        region = pd.register(memory, access);
        qps = new PerftestQp[options.qps];
    }

    private static void atMost(long needed, long limit, String what, String flags) {
        if (needed > limit) {
            throw new ToolException(
                    "The test needs %d %s, and the limit is %d. Lower %s.".formatted(needed, what, limit, flags));
        }
    }

    static long roundUp(long bytes) {
        return Math.ceilDiv(bytes, CACHE_LINE_BYTES) * CACHE_LINE_BYTES;
    }

    ProtectionDomain pd() {
        return pd;
    }

    Poller poller() {
        return poller;
    }

    int readDepth() {
        return readDepth;
    }

    PerftestQp qp(int index) {
        return qps[index];
    }

    QpSpec spec() {
        return new QpSpec(options.type, poller.cq())
                .sendDepth(options.sendDepth())
                .receiveDepth(Math.max(1, receiveDepth))
                .maxSendEntries(1)
                .maxReceiveEntries(1)
                .maxInlineBytes(options.inlineBytes);
    }

    /** Gives a new queue pair its buffers, and fills its receive queue. */
    void addQp(int index, QueuePair qp) {
        var testQp = new PerftestQp(
                options,
                index,
                qp,
                region.slice(index * bufferBytes, bufferBytes),
                region.slice((options.qps + index) * bufferBytes, receiveBytes));
        for (int i = 0; i < receiveDepth; i++) {
            testQp.postReceive();
        }
        qps[index] = testQp;
    }

    /** Creates the QPs, for a test that does not use the connection manager. */
    void createQps() {
        for (int i = 0; i < qps.length; i++) {
            addQp(i, QpSetup.create(pd, spec(), options.verb.remoteAccess()));
        }
    }

    List<QpRecord> records(Gid gid) {
        return Stream.of(qps)
                .map(testQp -> new QpRecord(
                        QpAddress.of(testQp.queuePair(), gid), readDepth, region.remoteKey(), testQp.targetAddress()))
                .toList();
    }

    /** Moves the QPs to RTS, without the connection manager. */
    void connect(LocalGid from, Mtu mtu, List<QpRecord> own, List<QpRecord> peer) {
        int ackTimeout = Objects.requireNonNullElse(options.ackTimeout, QpSetup.ACK_TIMEOUT_CODE);
        int maxReadDepth = pd.device().limits().maxReadDepth();
        for (int i = 0; i < qps.length; i++) {
            QpAddress remote = peer.get(i).qp();
            AddressVector route = from.routeTo(remote.gid());
            var attributes = new QpSetup.ConnectAttributes(
                    mtu, ackTimeout, readDepth, Math.clamp(peer.get(i).readDepth(), 0, maxReadDepth));
            QpSetup.connect(qps[i].queuePair(), own.get(i).qp(), remote, route, attributes);
            if (options.type == QpType.UD) {
                qps[i].setUdDestination(pd.createAddressHandle(route), remote.qpNumber(), QpSetup.Q_KEY);
            }
        }
    }

    void setRemoteBuffer(List<QpRecord> peer) {
        for (int i = 0; i < qps.length; i++) {
            qps[i].setRemoteBuffer(peer.get(i).address(), peer.get(i).remoteKey());
        }
    }
}
