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

/** Two RC or UC queue pairs that face each other. */
final class Connection {
    static final int MAX_INLINE_BYTES = 128;

    private static final int UNRELIABLE_RECEIVE_DEPTH = 64;
    private static final Duration CM_PATIENCE = Duration.ofSeconds(1);

    final List<Endpoint> ends;
    final int mtuBytes;

    private final Traffic traffic;

    Connection(Traffic traffic, Host a, QueuePair qpOnA, Host b, QueuePair qpOnB, int targetBytes) {
        this.traffic = traffic;
        ends = List.of(new Endpoint(traffic, a, qpOnA), new Endpoint(traffic, b, qpOnB));
        mtuBytes = qpOnA.query().pathMtu().bytes();
        ends.getFirst().pairWith(ends.getLast(), targetBytes);
        ends.getLast().pairWith(ends.getFirst(), targetBytes);
    }

    /** The two hosts may be the same. */
    static Connection random(Traffic traffic, Host a, Host b) {
        World world = traffic.world;
        Dice dice = world.dice;
        QpType type = dice.oneIn(6) ? QpType.UC : QpType.RC;
        QpAttributes choices = randomAttributes(world, a, b);
        List<QueuePair> qps = type == QpType.RC && dice.oneIn(5) ? throughCm(world, a, b, choices) : List.of();
        if (qps.isEmpty()) {
            qps = List.of(
                    a.createQp(randomSpec(world, a, type), a.pd::createQp),
                    b.createQp(randomSpec(world, b, type), b.pd::createQp));
            world.simulation.connect(
                    a.device,
                    qps.getFirst(),
                    b.device,
                    qps.getLast(),
                    attributes -> attributes
                            .pathMtu(choices.pathMtu())
                            .sendPsn(dice.psn())
                            .receivePsn(dice.psn())
                            .initiatorDepth(choices.initiatorDepth())
                            .responderResources(choices.responderResources())
                            .ackTimeout(choices.ackTimeout())
                            .minRnrTimer(choices.minRnrTimer())
                            .retryCount(choices.retryCount())
                            .rnrRetryCount(choices.rnrRetryCount()));
        }
        world.count("connection", type);
        return new Connection(
                traffic, a, qps.getFirst(), b, qps.getLast(), dice.pick(64, 4096, 4096, 20_000, 20_000, 80_000));
    }

    private static QpAttributes randomAttributes(World world, Host a, Host b) {
        Dice dice = world.dice;
        boolean patient = world.weather.kind == Weather.Kind.SHOWER;
        int maxMtuCode =
                Math.min(a.device.activeMtu(0).code(), b.device.activeMtu(0).code());
        return new QpAttributes()
                .pathMtu(Mtu.ofCode(dice.between(1, maxMtuCode)))
                .initiatorDepth(dice.pick(1, 2, 3, 16))
                .responderResources(dice.pick(1, 2, 3, 16))
                .ackTimeout(dice.between(patient ? Weather.MIN_SHOWER_ACK_TIMEOUT : 8, 15))
                .minRnrTimer(dice.between(8, 18))
                .retryCount(patient || dice.oneIn(2) ? 7 : dice.between(0, 7))
                .rnrRetryCount(dice.oneIn(5) ? dice.between(0, 6) : 7);
    }

    private static QpSpec randomSpec(World world, Host host, QpType type) {
        Dice dice = world.dice;
        QpSpec spec = new QpSpec(type, host.cq)
                .sendDepth(dice.pick(1, 2, 5, 16, 64))
                .receiveDepth(type == QpType.RC ? dice.pick(1, 3, 16, 64) : UNRELIABLE_RECEIVE_DEPTH)
                .maxInlineBytes(MAX_INLINE_BYTES)
                .signalAll(dice.oneIn(4));
        if (type == QpType.RC && dice.oneIn(4)) {
            world.count("connection.srq_end");
            spec.srq(host.srq());
        }
        return spec;
    }

    /** Returns the client's and the server's queue pair, or nothing if the faults were too much for the CM. */
    private static List<QueuePair> throughCm(World world, Host client, Host server, QpAttributes choices) {
        CmChannel clientEvents = world.resources.create(client.device::createCmChannel);
        CmChannel serverEvents = world.resources.create(server.device::createCmChannel);
        CmId connector = world.resources.create(() -> clientEvents.createId(PortSpace.TCP), clientEvents);
        CmId listener = world.resources.create(() -> serverEvents.createId(PortSpace.TCP), serverEvents);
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
                client.createQp(randomSpec(world, client, QpType.RC), spec -> connector.createQp(client.pd, spec));
        connector.connect(params);
        CmEvent request = serverEvents.poll(CM_PATIENCE);
        if (request == null || request.type() != CmEvent.Type.CONNECT_REQUEST) {
            return List.of();
        }
        CmId accepted = world.resources.adopt(request.id(), serverEvents);
        world.resources.closeEarly(listener);
        QueuePair serverQp =
                server.createQp(randomSpec(world, server, QpType.RC), spec -> accepted.createQp(server.pd, spec));
        accepted.accept(params);
        if (!isEstablished(clientEvents) || !isEstablished(serverEvents)) {
            return List.of();
        }
        world.count("connection.through_cm");
        return List.of(clientQp, serverQp);
    }

    private static boolean isEstablished(CmChannel events) {
        CmEvent event = events.poll(CM_PATIENCE);
        return event != null && event.type() == CmEvent.Type.ESTABLISHED;
    }

    /** Plans what a program may do to a busy queue pair: drain it, or pull its plug. */
    void scheduleMischief() {
        Dice dice = traffic.world.dice;
        for (Endpoint end : ends) {
            if (dice.oneIn(6)) {
                soonAfterSomeTime(end.sends::drain);
            }
            if (end.type == QpType.RC && dice.oneIn(25)) {
                soonAfterSomeTime(end::moveToError);
            }
        }
    }

    /** Posts happen at those times too, so shortly afterwards there are packets in flight. */
    private void soonAfterSomeTime(Runnable action) {
        traffic.atSomeTime(() -> traffic.world.after(traffic.world.dice.between(0, 30_000), action));
    }
}
