package io.jrxe.workload;

import io.jrxe.verbs.Mtu;
import io.jrxe.verbs.QpAttributes;
import io.jrxe.verbs.QpSpec;
import io.jrxe.verbs.QpType;
import io.jrxe.verbs.QueuePair;
import io.jrxe.verbs.cm.CmChannel;
import io.jrxe.verbs.cm.CmEvent;
import io.jrxe.verbs.cm.CmId;
import io.jrxe.verbs.cm.ConnectionParams;
import io.jrxe.verbs.cm.PortSpace;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.Objects;

/** Two RC or UC queue pairs that are connected to each other. */
final class ConnectedQps {
    static final int MAX_INLINE_BYTES = 128;

    private static final int UNRELIABLE_RECEIVE_DEPTH = 64;
    private static final Duration CM_EVENT_TIMEOUT = Duration.ofSeconds(1);

    final List<QpModel> ends;
    final int mtuBytes;

    private final TrafficPhase traffic;

    ConnectedQps(
            TrafficPhase traffic, SimulatedHost a, QueuePair qpOnA, SimulatedHost b, QueuePair qpOnB, int targetBytes) {
        this.traffic = traffic;
        ends = List.of(new QpModel(traffic, a, qpOnA), new QpModel(traffic, b, qpOnB));
        mtuBytes = qpOnA.query().pathMtu().bytes();
        ends.getFirst().pairWith(ends.getLast(), targetBytes);
        ends.getLast().pairWith(ends.getFirst(), targetBytes);
    }

    /** The two hosts may be the same. */
    static ConnectedQps random(TrafficPhase traffic, SimulatedHost a, SimulatedHost b) {
        Harness harness = traffic.harness;
        SeededRandom random = harness.random;
        QpType type = random.oneIn(6) ? QpType.UC : QpType.RC;
        QpAttributes choices = randomAttributes(harness, a, b);
        List<QueuePair> qps = type == QpType.RC && random.oneIn(5) ? throughCm(harness, a, b, choices) : List.of();
        if (qps.isEmpty()) {
            qps = List.of(
                    a.createQp(randomSpec(harness, a, type), a.pd::createQp),
                    b.createQp(randomSpec(harness, b, type), b.pd::createQp));
            harness.simulation.connect(
                    a.device,
                    qps.getFirst(),
                    b.device,
                    qps.getLast(),
                    attributes -> attributes
                            .pathMtu(choices.pathMtu())
                            .sendPsn(random.psn())
                            .receivePsn(random.psn())
                            .initiatorDepth(choices.initiatorDepth())
                            .responderResources(choices.responderResources())
                            .ackTimeout(choices.ackTimeout())
                            .minRnrTimer(choices.minRnrTimer())
                            .retryCount(choices.retryCount())
                            .rnrRetryCount(choices.rnrRetryCount()));
        }
        harness.count("connection", type);
        return new ConnectedQps(
                traffic, a, qps.getFirst(), b, qps.getLast(), random.pick(64, 4096, 4096, 20_000, 20_000, 80_000));
    }

    private static QpAttributes randomAttributes(Harness harness, SimulatedHost a, SimulatedHost b) {
        SeededRandom random = harness.random;
        boolean mustRecover = harness.faults.severity == FaultSchedule.Severity.RECOVERABLE;
        // A caller that stops polling can delay an ACK by 4 ms, which code 11 exceeds.
        int shortestAckTimeout = a.isCallerDriven() || b.isCallerDriven() ? 11 : 8;
        int maxMtuCode =
                Math.min(a.device.activeMtu(0).code(), b.device.activeMtu(0).code());
        return new QpAttributes()
                .pathMtu(Mtu.ofCode(random.between(1, maxMtuCode)))
                .initiatorDepth(random.pick(1, 2, 3, 16))
                .responderResources(random.pick(1, 2, 3, 16))
                .ackTimeout(random.between(
                        mustRecover ? FaultSchedule.MIN_RECOVERABLE_ACK_TIMEOUT : shortestAckTimeout, 15))
                .minRnrTimer(random.between(8, 18))
                .retryCount(mustRecover || random.oneIn(2) ? 7 : random.between(0, 7))
                .rnrRetryCount(random.oneIn(5) ? random.between(0, 6) : 7);
    }

    private static QpSpec randomSpec(Harness harness, SimulatedHost host, QpType type) {
        SeededRandom random = harness.random;
        QpSpec spec = new QpSpec(type, host.cq)
                .sendDepth(random.pick(1, 2, 5, 16, 64))
                .receiveDepth(type == QpType.RC ? random.pick(1, 3, 16, 64) : UNRELIABLE_RECEIVE_DEPTH)
                .maxInlineBytes(MAX_INLINE_BYTES)
                .signalAll(random.oneIn(4));
        if (type == QpType.RC && random.oneIn(4)) {
            harness.count("connection.srq_end");
            spec.srq(host.srq());
        }
        return spec;
    }

    /** Returns the client's and the server's queue pair, or nothing if the faults made the handshake fail. */
    private static List<QueuePair> throughCm(
            Harness harness, SimulatedHost client, SimulatedHost server, QpAttributes choices) {
        CmChannel clientEvents = harness.objects.create(client.device::createCmChannel);
        CmChannel serverEvents = harness.objects.create(server.device::createCmChannel);
        CmId connector = harness.objects.create(() -> clientEvents.createId(PortSpace.TCP), clientEvents);
        CmId listener = harness.objects.create(() -> serverEvents.createId(PortSpace.TCP), serverEvents);
        for (CmId id : List.of(connector, listener)) {
            id.ackTimeout(choices.ackTimeout())
                    .minRnrTimer(choices.minRnrTimer())
                    .responseTimeout(Duration.ofMillis(16), 15);
        }
        ConnectionParams params = new ConnectionParams()
                .initiatorDepth(choices.initiatorDepth())
                .responderResources(choices.responderResources())
                .retryCount(choices.retryCount())
                .rnrRetryCount(choices.rnrRetryCount());
        listener.bind(new InetSocketAddress(server.address(), 0));
        listener.listen(1);
        connector.resolve(Objects.requireNonNull(listener.localAddress()));
        QueuePair clientQp =
                client.createQp(randomSpec(harness, client, QpType.RC), spec -> connector.createQp(client.pd, spec));
        connector.connect(params);
        CmEvent request = serverEvents.poll(CM_EVENT_TIMEOUT);
        if (request == null || request.type() != CmEvent.Type.CONNECT_REQUEST) {
            return List.of();
        }
        CmId accepted = harness.objects.track(request.id(), serverEvents);
        harness.objects.closeEarly(listener);
        QueuePair serverQp =
                server.createQp(randomSpec(harness, server, QpType.RC), spec -> accepted.createQp(server.pd, spec));
        accepted.accept(params);
        if (!isEstablished(clientEvents) || !isEstablished(serverEvents)) {
            return List.of();
        }
        harness.count("connection.through_cm");
        return List.of(clientQp, serverQp);
    }

    private static boolean isEstablished(CmChannel events) {
        CmEvent event = events.poll(CM_EVENT_TIMEOUT);
        return event != null && event.type() == CmEvent.Type.ESTABLISHED;
    }

    /** Schedules moves to SQD and to ERR while the queue pairs are busy. */
    void scheduleStateChanges() {
        SeededRandom random = traffic.harness.random;
        for (QpModel end : ends) {
            if (random.oneIn(6)) {
                scheduleShortlyAfterPosts(end.sendQueue::drain);
            }
            if (end.type == QpType.RC && random.oneIn(25)) {
                scheduleShortlyAfterPosts(end::moveToError);
            }
        }
    }

    /** Runs the action up to 30 µs after a time at which requests are posted, when packets are in flight. */
    private void scheduleShortlyAfterPosts(Runnable action) {
        traffic.scheduleAtRandomTime(() -> traffic.harness.schedule(traffic.harness.random.between(0, 30_000), action));
    }
}
