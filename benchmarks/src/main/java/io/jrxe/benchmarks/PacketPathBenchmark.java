package io.jrxe.benchmarks;

import io.jrxe.cm.LocalDevice;
import io.jrxe.engine.Engine;
import io.jrxe.engine.EngineOptions;
import io.jrxe.memory.AccessFlags;
import io.jrxe.memory.Pd;
import io.jrxe.memory.SegmentBacking;
import io.jrxe.observe.Cause;
import io.jrxe.port.Port;
import io.jrxe.port.PortTable;
import io.jrxe.port.TxQueue;
import io.jrxe.queue.Cq;
import io.jrxe.queue.Cqe;
import io.jrxe.queue.HeapReceiveQueue;
import io.jrxe.queue.Ring;
import io.jrxe.time.Timers;
import io.jrxe.transport.Qp;
import io.jrxe.transport.QpInit;
import io.jrxe.transport.context.QpCaps;
import io.jrxe.transport.path.PeerSockets;
import io.jrxe.verbs.Access;
import io.jrxe.verbs.AddressVector;
import io.jrxe.verbs.AsyncEvent;
import io.jrxe.verbs.Mtu;
import io.jrxe.verbs.QpAttributes;
import io.jrxe.verbs.QpState;
import io.jrxe.verbs.QpType;
import io.jrxe.verbs.SendRequest;
import io.jrxe.verbs.WorkCompletion;
import io.jrxe.wire.Flow;
import io.jrxe.wire.Packet;
import io.jrxe.wire.PacketBuffer;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Setup;

/**
 * The engine's work for a one-packet WRITE, on both sides and without a socket. It posts the WRITE, builds the packet
 * with its ICRC, verifies and places it, acknowledges it, and completes the request.
 */
public class PacketPathBenchmark extends Nanoseconds implements Cq.Store {
    private final TxQueue txQueue = new TxQueue(PacketBuffer.allocateDirect(4 * Packet.MAX_BYTES), 4);
    private final Port port = new Port(txQueue, txQueue);
    private final Engine engine = new Engine(
            new EngineOptions(1, 1, false, false, 1 << 22, Duration.ZERO),
            new LocalDevice(1, 1, () -> List.of(HERE), _ -> Mtu.MTU_4096),
            new Timers(),
            new PortTable(() -> port),
            (_, _) -> {},
            _ -> {},
            PeerSockets.UNKNOWN);
    private final Pd domain = engine.pools().pds.add(new Pd());
    private final Cq cq = engine.pools().cqs.add(new Cq(this));
    private final Ring<Cqe> completions = new Ring<>(1, Cqe::new);
    private final SendRequest request = new SendRequest();
    private final Qp qp;

    public PacketPathBenchmark() {
        var caps = new QpCaps(QpType.RC, 128, 4, 256, /* signalAll= */ false, /* usesSrq= */ false);
        var receives = new HeapReceiveQueue(domain, 0, 0, _ -> {});
        qp = engine.createQp(new QpInit(
                caps,
                domain,
                cq,
                cq,
                receives,
                PacketPathBenchmark::onEvent,
                () -> {},
                Flow.NO_OWNER,
                engine.services().counters()));
    }

    @Setup
    public void connectToItself() {
        Set<Access> rights = Set.of(Access.LOCAL_WRITE, Access.REMOTE_WRITE);
        qp.modify(new QpAttributes().state(QpState.INIT).access(rights), null);
        qp.modify(
                new QpAttributes()
                        .state(QpState.RTR)
                        .addressVector(new AddressVector(HERE))
                        .pathMtu(Mtu.MTU_4096)
                        .destinationQp(qp.number())
                        .receivePsn(0)
                        .responderResources(0)
                        .minRnrTimer(1),
                new Flow(HERE, HERE, 0));
        qp.modify(
                new QpAttributes()
                        .state(QpState.RTS)
                        .sendPsn(0)
                        .ackTimeout(14)
                        .retryCount(7)
                        .rnrRetryCount(7)
                        .initiatorDepth(0),
                null);
        MemorySegment memory = Arena.ofAuto().allocate(2L * payloadBytes);
        int key = engine.pools()
                .keys
                .register(domain, SegmentBacking.of(memory), 0, AccessFlags.of(rights))
                .key();
        request.write(payloadBytes, key).add(0, payloadBytes, key).signaled(true);
    }

    @Benchmark
    public WorkCompletion write() {
        qp.checkSend(request, null);
        qp.postSend(request, null);
        while (completions.isEmpty()) {
            port.fill(1);
            engine.receive(txQueue.writeIcrc(0, Packet.UDP_PORT, 0));
            txQueue.sent(1);
        }
        return completions.removeFirst().orThrow();
    }

    @Override
    public int capacity() {
        return completions.capacity();
    }

    @Override
    public boolean add(Cqe completion) {
        completions.append().copyFrom(completion);
        return true;
    }

    @Override
    public void onOverflow(Cause cause) {
        throw new IllegalStateException(cause.explain());
    }

    private static void onEvent(AsyncEvent.Type type, Cause cause) {
        throw new IllegalStateException(cause.explain());
    }
}
