package io.jrxe.transport;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.sim.DeviceSpec;
import io.jrxe.sim.ScriptedPeer;
import io.jrxe.sim.Simulation;
import io.jrxe.sim.TracePacket;
import io.jrxe.verbs.Access;
import io.jrxe.verbs.AsyncEvent;
import io.jrxe.verbs.CompletionQueue;
import io.jrxe.verbs.CompletionStatus;
import io.jrxe.verbs.Device;
import io.jrxe.verbs.MemoryRegion;
import io.jrxe.verbs.Mtu;
import io.jrxe.verbs.ProtectionDomain;
import io.jrxe.verbs.QpAttributes;
import io.jrxe.verbs.QpSpec;
import io.jrxe.verbs.QpState;
import io.jrxe.verbs.QpType;
import io.jrxe.verbs.QueuePair;
import io.jrxe.verbs.ReceiveRequest;
import io.jrxe.verbs.RemoteRegion;
import io.jrxe.verbs.SendRequest;
import io.jrxe.verbs.WorkCompletion;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** One side of a timeline: a device with a QP, a CQ and a region, and helpers for using them. */
final class QpEnd {
    static final int MTU = 1024;
    static final int MEMORY_BYTES = 1 << 20;
    static final Duration ACK_TIMEOUT = Duration.ofNanos(4096L << 14);
    static final Set<Access> ALL_RIGHTS = Set.of(
            Access.LOCAL_WRITE,
            Access.REMOTE_WRITE,
            Access.REMOTE_READ,
            Access.REMOTE_ATOMIC,
            Access.WINDOW_BIND,
            Access.FLUSH_GLOBAL);
    /** A made-up remote region, for requests to a scripted peer. */
    static final RemoteRegion FAR = RemoteRegion.of(0x10_0000, 1L << 32, 0x4242);

    final Simulation simulation;
    final Device device;
    final ProtectionDomain pd;
    final CompletionQueue cq;
    final MemoryRegion region;
    final QueuePair qp;
    private long lastId;

    QpEnd(Simulation simulation, DeviceSpec deviceSpec, QpType type, Consumer<QpSpec> choices) {
        this.simulation = simulation;
        device = simulation.addDevice(deviceSpec);
        pd = device.allocatePd();
        cq = device.createCq(4096);
        region = pd.register(Arena.ofAuto().allocate(MEMORY_BYTES, 8), ALL_RIGHTS);
        QpSpec spec = new QpSpec(type, cq).sendDepth(1024).receiveDepth(1024).signalAll(true);
        choices.accept(spec);
        qp = pd.createQp(spec);
    }

    QpEnd(Simulation simulation, QpType type) {
        this(simulation, new DeviceSpec(), type, _ -> {});
    }

    static QpEnd rc(boolean strict) {
        return new QpEnd(new Simulation(1), new DeviceSpec().strict(strict), QpType.RC, _ -> {});
    }

    static Consumer<QpAttributes> usual(Consumer<QpAttributes> choices) {
        return attributes -> choices.accept(attributes
                .pathMtu(Mtu.MTU_1024)
                .sendPsn(0)
                .receivePsn(0)
                .ackTimeout(14)
                .retryCount(7)
                .rnrRetryCount(7)
                .minRnrTimer(12)
                .initiatorDepth(16)
                .responderResources(16));
    }

    ScriptedPeer script() {
        return script(_ -> {});
    }

    /** Connects the QP to a scripted peer. */
    ScriptedPeer script(Consumer<QpAttributes> choices) {
        ScriptedPeer peer = simulation.addPeer(device);
        peer.connect(qp, usual(choices));
        return peer;
    }

    void connect(QpEnd other, Consumer<QpAttributes> choices) {
        simulation.connect(device, qp, other.device, other.qp, usual(choices));
    }

    /** Posts under the next ID. IDs count from 1, across sends and receives. */
    void post(SendRequest request) {
        assertThat(qp.postSend(request.id(++lastId))).isTrue();
    }

    void postSend(String text) {
        post(new SendRequest().addInline(text.getBytes(StandardCharsets.UTF_8)));
    }

    void postSend(int bytes) {
        post(new SendRequest().add(region, 0, bytes));
    }

    void postWrite(int bytes) {
        post(new SendRequest().write(FAR).add(region, 0, bytes));
    }

    void postRead(int bytes) {
        post(new SendRequest().read(FAR).add(region, 0, bytes));
    }

    void postReceive(int bytes) {
        postReceive(new ReceiveRequest().add(region, 0, bytes));
    }

    void postReceive(ReceiveRequest request) {
        assertThat(qp.postReceive(request.id(++lastId))).isTrue();
    }

    /** Takes all the completions that wait, which must have these statuses. */
    List<WorkCompletion> completes(CompletionStatus... statuses) {
        List<WorkCompletion> completions = new ArrayList<>();
        for (WorkCompletion next = cq.poll(); next != null; next = cq.poll()) {
            completions.add(next);
        }
        assertThat(completions)
                .extracting(WorkCompletion::status)
                .as("%s", completions)
                .containsExactly(statuses);
        return completions;
    }

    WorkCompletion completesWith(CompletionStatus status) {
        return completes(status).getFirst();
    }

    List<AsyncEvent> raised(AsyncEvent.Type... types) {
        List<AsyncEvent> events = new ArrayList<>();
        for (AsyncEvent next = device.asyncEvents().poll();
                next != null;
                next = device.asyncEvents().poll()) {
            events.add(next);
        }
        assertThat(events).extracting(AsyncEvent::type).containsExactly(types);
        return events;
    }

    void moveTo(QpState state) {
        qp.modify(new QpAttributes().state(state));
    }

    long counter(String name) {
        return device.counters().get(name);
    }

    byte[] bytes(long offset, long length) {
        return region.memory().asSlice(offset, length).toArray(ValueLayout.JAVA_BYTE);
    }

    void fill(byte[] content) {
        region.memory().copyFrom(MemorySegment.ofArray(content));
    }

    RemoteRegion at(long offset) {
        return region.remote().at(offset);
    }

    /** Bytes that differ from place to place and from length to length. */
    static byte[] pattern(int length) {
        byte[] bytes = new byte[length];
        new SplittableRandom(length).nextBytes(bytes);
        return bytes;
    }

    /** The packet of a message that carries its {@code index}th MTU of bytes. */
    static TracePacket part(TracePacket kind, byte[] message, int index) {
        int from = index * MTU;
        int to = Math.min(message.length, from + MTU);
        TracePacket packet = kind.payload(Arrays.copyOfRange(message, from, to));
        if (to == message.length) {
            return index == 0 ? packet : packet.last();
        }
        return index == 0 ? packet.first() : packet.middle();
    }

    /** The PSNs of the packets that a peer receives, until none arrives for 20 µs. */
    static List<Integer> psnsHeard(ScriptedPeer peer) {
        return heard(peer).stream()
                .map(packet -> (int) packet.get(TracePacket.Field.PSN))
                .toList();
    }

    static List<TracePacket> heard(ScriptedPeer peer) {
        List<TracePacket> packets = new ArrayList<>();
        Duration lull = Duration.ofNanos(20_000);
        for (TracePacket next = peer.poll(lull); next != null; next = peer.poll(lull)) {
            packets.add(next);
        }
        return packets;
    }

    static List<Integer> psns(int from, int until) {
        return IntStream.range(from, until).boxed().toList();
    }
}
