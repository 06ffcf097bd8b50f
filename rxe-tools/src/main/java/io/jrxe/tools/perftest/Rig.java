package io.jrxe.tools.perftest;

import io.jrxe.tools.cli.Failure;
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

/** One side's queue pairs and memory. Each QP has a buffer to send from, and one for the peer to reach. */
final class Rig {
    static final int CYCLE_BYTES = 4096;
    static final int CACHE_LINE_BYTES = 64;
    private static final long MAX_MEMORY_BYTES = 8L << 30;

    private final Plan plan;
    private final ProtectionDomain pd;
    private final Poller poller;
    private final MemorySegment memory;
    private final MemoryRegion region;
    private final long bufferBytes;
    private final int receiveDepth;
    private final int readDepth;
    private final Lane[] lanes;

    Rig(Device device, Arena arena, Plan plan, boolean client, long largestMessage, int cycleBytes) {
        this.plan = plan;
        DeviceLimits limits = device.limits();
        long header = plan.type == QpType.UD ? Grh.BYTES : 0;
        bufferBytes = roundUp(Math.max(largestMessage + header, cycleBytes));
        receiveDepth = plan.receives(client) ? plan.receiveDepth() : 0;
        readDepth = Objects.requireNonNullElse(plan.readDepth, limits.maxReadDepth());
        long memoryBytes = 2 * bufferBytes * plan.qps;
        long completions = (long) plan.qps * ((plan.sends(client) ? plan.sendDepth() : 1) + receiveDepth);
        atMost(readDepth, limits.maxReadDepth(), "outstanding READs", "-o");
        atMost(plan.inlineBytes, limits.maxInlineBytes(), "inline bytes", "-I");
        atMost(memoryBytes, MAX_MEMORY_BYTES, "bytes of buffers", "-s or -q");
        atMost(completions, limits.maxCqCapacity(), "queued requests", "-q, -t or -r");

        pd = device.allocatePd();
        poller = new Poller(device, (int) completions, plan.peer.events());
        memory = arena.allocate(memoryBytes, CYCLE_BYTES);
        Set<Access> access = EnumSet.of(Access.LOCAL_WRITE);
        access.addAll(plan.verb.remoteAccess());
        region = pd.register(memory, access);
        lanes = new Lane[plan.qps];
    }

    private static void atMost(long needed, long limit, String what, String flags) {
        if (needed > limit) {
            throw new Failure(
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

    Lane lane(int index) {
        return lanes[index];
    }

    QpSpec spec() {
        return new QpSpec(plan.type, poller.cq())
                .sendDepth(plan.sendDepth())
                .receiveDepth(Math.max(1, receiveDepth))
                .maxSendEntries(1)
                .maxReceiveEntries(1)
                .maxInlineBytes(plan.inlineBytes);
    }

    /** Gives a new queue pair its buffers, and fills its receive queue. */
    void adopt(int index, QueuePair qp) {
        var lane = new Lane(
                plan,
                index,
                qp,
                region.slice(index * bufferBytes, bufferBytes),
                region.slice((plan.qps + index) * bufferBytes, bufferBytes));
        for (int i = 0; i < receiveDepth; i++) {
            lane.postReceive();
        }
        lanes[index] = lane;
    }

    /** Makes the queue pairs, for a test that connects them by hand. */
    void createQps() {
        for (int i = 0; i < lanes.length; i++) {
            adopt(i, QpSetup.create(pd, spec(), plan.verb.remoteAccess()));
        }
    }

    List<QpRecord> records(Gid gid) {
        return Stream.of(lanes)
                .map(lane ->
                        new QpRecord(QpAddress.of(lane.qp(), gid), readDepth, region.remoteKey(), lane.targetAddress()))
                .toList();
    }

    /** Connects the queue pairs by hand. */
    void connect(LocalGid from, Mtu mtu, List<QpRecord> own, List<QpRecord> peer) {
        int ackTimeout = Objects.requireNonNullElse(plan.ackTimeout, QpSetup.ACK_TIMEOUT);
        int maxReadDepth = pd.device().limits().maxReadDepth();
        for (int i = 0; i < lanes.length; i++) {
            QpAddress remote = peer.get(i).qp();
            AddressVector route = from.routeTo(remote.gid());
            var terms = new QpSetup.Terms(
                    mtu, ackTimeout, readDepth, Math.clamp(peer.get(i).readDepth(), 0, maxReadDepth));
            QpSetup.connect(lanes[i].qp(), own.get(i).qp(), remote, route, terms);
            if (plan.type == QpType.UD) {
                lanes[i].sendTo(pd.createAddressHandle(route), remote.qpNumber(), QpSetup.Q_KEY);
            }
        }
    }

    void aimAt(List<QpRecord> peer) {
        for (int i = 0; i < lanes.length; i++) {
            lanes[i].aimAt(peer.get(i).address(), peer.get(i).remoteKey());
        }
    }
}
