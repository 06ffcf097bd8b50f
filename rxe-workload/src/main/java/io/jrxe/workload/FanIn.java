package io.jrxe.workload;

import io.jrxe.sim.DeviceSpec;
import io.jrxe.verbs.Mtu;
import io.jrxe.verbs.Operation;
import io.jrxe.workload.MessageStream.End;
import io.jrxe.workload.MessageStream.Shape;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/**
 * Adaptive devices whose data all flows to one of them, the hub, on a network that loses only what overflows a buffer.
 * The peers WRITE or SEND to the hub, or the hub READs from them. It checks the three properties of such a network.
 */
final class FanIn {
    private static final int USUAL_BUFFER_BYTES = 212_992;

    /** Three probes on a path with no measured round trip take at most 15, 30 and 60 ms. */
    private static final long THREE_PROBES_NANOS = 105_000_000;

    /** What a device may send before it has heard from its peer is at most two bursts of 64 KiB. */
    private static final int FIRST_WINDOW_BYTES = 128 << 10;

    private static final int PACKETS_PER_NEEDED = 2;

    final StreamHost hub;
    final List<StreamHost> peers = new ArrayList<>();
    final List<MessageStream> streams = new ArrayList<>();
    final long ackTimeoutNanos;

    private final Harness harness;
    private final Mtu mtu;
    private final String description;
    private long neededPackets;
    private long firstWindowPackets;
    private long extraPackets;
    private long extraWaitNanos;

    /** Connects the peers. Their streams have about {@code packets} packets in all, and at least one each. */
    FanIn(Harness harness, int peerCount, int packets, List<Operation> operations) {
        this.harness = harness;
        SeededRandom random = harness.random;
        mtu = random.oneIn(2) ? Mtu.MTU_4096 : random.pick(Mtu.values());
        int ackTimeout = random.pick(8, 10, 12, 14, 14, 18);
        ackTimeoutNanos = 4096L << ackTimeout;
        int qpsPerPeer = peerCount > 64 ? random.pick(1, 1, 2) : random.pick(1, 1, 2, 4);
        int bufferBytes = random.pick(USUAL_BUFFER_BYTES, USUAL_BUFFER_BYTES, 2 * USUAL_BUFFER_BYTES, 2 << 20);
        int peerBufferBytes = random.oneIn(4) ? 8 << 20 : bufferBytes;
        description = "%d peers with %d QPs each, %s, %s, ACK timeout %d, buffers of %d and %d bytes"
                .formatted(peerCount, qpsPerPeer, operations, mtu, ackTimeout, bufferBytes, peerBufferBytes);
        hub = new StreamHost(harness, new DeviceSpec().receiveBuffer(bufferBytes), peerCount * qpsPerPeer);
        for (int i = 0; i < peerCount; i++) {
            StreamHost peer = new StreamHost(harness, new DeviceSpec().receiveBuffer(peerBufferBytes), qpsPerPeer);
            peers.add(peer);
            long neededBefore = neededPackets;
            for (int qp = 0; qp < qpsPerPeer; qp++) {
                addStream(peer, randomShape(random.pick(operations), packets / peerCount / qpsPerPeer), ackTimeout);
            }
            firstWindowPackets += Math.min(neededPackets - neededBefore, FIRST_WINDOW_BYTES / mtu.bytes());
        }
        operations.forEach(operation -> harness.count("fan_in", operation));
        if (qpsPerPeer > 1) {
            harness.count("fan_in.several_qps_each");
        }
    }

    private Shape randomShape(Operation operation, int packets) {
        SeededRandom random = harness.random;
        int messages = Math.clamp(packets, 1, random.pick(1, 4, MessageStream.MAX_MESSAGES));
        int fullBytes = Math.max(1, packets / messages) * mtu.bytes();
        int bytes = random.oneIn(2) ? fullBytes : random.between(1, fullBytes);
        return new Shape(operation, messages, bytes, random.pick(1, 4, MessageStream.MAX_MESSAGES));
    }

    private void addStream(StreamHost peer, Shape shape, int ackTimeout) {
        SeededRandom random = harness.random;
        End far = new End(peer, peer.pd.createQp(peer.qpSpec()));
        End near = new End(hub, hub.pd.createQp(hub.qpSpec()));
        harness.simulation.connect(
                peer.device,
                far.qp(),
                hub.device,
                near.qp(),
                attributes -> attributes
                        .pathMtu(mtu)
                        .ackTimeout(ackTimeout)
                        .minRnrTimer(random.pick(1, 1, 12))
                        .sendPsn(random.psn())
                        .receivePsn(random.psn()));
        boolean reads = shape.operation() == Operation.READ;
        streams.add(new MessageStream(harness, reads ? near : far, reads ? far : near, shape));
        neededPackets += (long) shape.messages() * shape.packetsPerMessage(mtu.bytes());
    }

    static List<Operation> randomOperations(SeededRandom random) {
        List<Operation> all = List.of(Operation.WRITE, Operation.SEND, Operation.READ);
        return random.oneIn(4) ? all : List.of(random.pick(all));
    }

    long neededPackets() {
        return neededPackets;
    }

    /** Adds a scenario's own term to the bound on the packets sent. */
    void allowPackets(long packets) {
        extraPackets += packets;
    }

    /** Adds a scenario's own term to the bound on each wait. */
    void allowWait(long nanos) {
        extraWaitNanos += nanos;
    }

    boolean isFinished() {
        // A stream that has finished stays so, and the last ones usually finish last.
        return streams.reversed().stream().allMatch(MessageStream::isFinished);
    }

    /** Starts the streams, together or within a short time, runs them to their end, and checks the properties. */
    void run() {
        int spreadNanos = harness.random.pick(0, 0, 20_000, 1_000_000);
        for (MessageStream stream : streams) {
            harness.schedule(harness.random.between(0, spreadNanos), () -> stream.release(stream.shape.messages()));
        }
        harness.runUntil(this::isFinished, Duration.ofMinutes(2));
        harness.runUntilIdle();
        try {
            streams.forEach(MessageStream::checkDelivered);
            checkNoStarvation();
            checkPacketsSent();
        } catch (AssertionError e) {
            throw new AssertionError("With " + description + ": " + e.getMessage());
        }
        if (harness.faults.overflowedPackets() > 0) {
            harness.count("fan_in.overflowed");
        }
    }

    private void checkNoStarvation() {
        long boundNanos = THREE_PROBES_NANOS + extraWaitNanos;
        for (MessageStream stream : streams) {
            Check.that(
                    stream.longestWaitNanos() <= boundNanos,
                    "%s starved: it waited %d us for a completion, and the bound is %d us.",
                    stream,
                    stream.longestWaitNanos() / 1000,
                    boundNanos / 1000);
        }
    }

    private void checkPacketsSent() {
        long sent = peers.stream().mapToLong(peer -> peer.counter("sent_pkts")).sum();
        long bound = PACKETS_PER_NEEDED * neededPackets + firstWindowPackets + extraPackets;
        Check.that(
                sent <= bound,
                "The peers sent %d packets where %d were needed, and the bound is %d.",
                sent,
                neededPackets,
                bound);
    }
}
