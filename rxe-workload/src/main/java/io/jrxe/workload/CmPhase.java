package io.jrxe.workload;

import io.jrxe.verbs.cm.CmChannel;
import io.jrxe.verbs.cm.CmEvent;
import io.jrxe.verbs.cm.CmId;
import io.jrxe.verbs.cm.ConnectionParams;
import io.jrxe.verbs.cm.PortSpace;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;

/**
 * Connects, refuses, abandons and disconnects at random times while CM messages are lost, duplicated and cross. Each
 * attempt must end connected on both sides, or cleanly failed.
 */
final class CmPhase {
    private static final int PORT = 7000;
    private static final int UNUSED_PORT = 7001;
    /** Longer than all of a message's resends, even after an MRA. */
    private static final long IDLE_TIMEOUT_NANOS = Duration.ofMinutes(30).toNanos();

    private final Harness harness;
    private final SeededRandom random;
    private final SimulatedHost client;
    private final SimulatedHost server;
    private final CmChannel clientEvents;
    private final CmChannel serverEvents;
    private final Map<CmId, CmIdModel> modelsById = new HashMap<>();
    private final List<Attempt> attempts = new ArrayList<>();

    private enum ServerAction {
        ACCEPT,
        REJECT,
        CLOSE,
        NO_LISTENER
    }

    /** A late copy of a request may look new, so an attempt can have several server IDs. */
    private record Attempt(CmIdModel client, ServerAction serverAction, List<CmIdModel> servers) {}

    CmPhase(Harness harness) {
        this.harness = harness;
        random = harness.random;
        client = random.pick(harness.hosts);
        server = random.pick(harness.hosts);
        clientEvents = harness.objects.create(client.device::createCmChannel);
        serverEvents = harness.objects.create(server.device::createCmChannel);
    }

    void run() {
        harness.faults.begin(harness.hosts);
        harness.faults.scheduleEnd(harness);
        harness.listen(clientEvents, this::onEvent);
        harness.listen(serverEvents, this::onEvent);
        List<CmId> listeners = Stream.of(PortSpace.values()).map(this::listen).toList();
        for (int i = random.between(1, 4); i > 0; i--) {
            scheduleAfterRandomDelay(this::connect);
        }
        runUntilIdle();
        attempts.forEach(this::checkOutcome);
        // No stray event may reach the later phases.
        listeners.forEach(harness.objects::closeEarly);
        for (Attempt attempt : attempts) {
            attempt.client.close();
            attempt.servers.forEach(CmIdModel::close);
        }
        runUntilIdle();
    }

    private void runUntilIdle() {
        for (int events = 0; harness.step(IDLE_TIMEOUT_NANOS); events++) {
            Check.that(events < 10_000, "The CM's events never end.");
        }
    }

    /** Some delays fall within one round trip, so that messages cross, and some span several resends. */
    private void scheduleAfterRandomDelay(Runnable action) {
        harness.schedule(random.between(0, random.pick(0, 20_000, 20_000, 3_000_000, 30_000_000)), action);
    }

    private CmId newId(CmChannel channel, PortSpace space) {
        CmId id = harness.objects.create(() -> channel.createId(space), channel);
        boolean mustRecover = harness.faults.severity != FaultSchedule.Severity.UNLIMITED;
        return id.ackTimeout(10).responseTimeout(Duration.ofMillis(8), mustRecover ? 15 : random.pick(0, 2, 15));
    }

    private CmId listen(PortSpace space) {
        CmId listener = newId(serverEvents, space);
        listener.bind(new InetSocketAddress(server.address(), PORT));
        listener.listen(random.pick(1, 8));
        return listener;
    }

    private void connect() {
        CmId id = newId(clientEvents, random.oneIn(5) ? PortSpace.UDP : PortSpace.TCP);
        ServerAction serverAction = random.oneIn(3) ? random.pick(ServerAction.values()) : ServerAction.ACCEPT;
        id.resolve(
                new InetSocketAddress(server.address(), serverAction == ServerAction.NO_LISTENER ? UNUSED_PORT : PORT));
        CmIdModel idModel = addModel(client, id);
        id.connect(new ConnectionParams().privateData(new byte[] {(byte) attempts.size()}));
        attempts.add(new Attempt(idModel, serverAction, new ArrayList<>()));
        if (random.oneIn(6)) {
            scheduleAfterRandomDelay(idModel::close);
        }
    }

    private CmIdModel addModel(SimulatedHost host, CmId id) {
        CmIdModel idModel = new CmIdModel(harness, host, id);
        modelsById.put(id, idModel);
        return idModel;
    }

    private void onEvent(CmEvent event) {
        harness.count("cm", event.type());
        if (event.type() == CmEvent.Type.CONNECT_REQUEST) {
            onRequest(event);
            return;
        }
        CmIdModel idModel = Objects.requireNonNull(modelsById.get(event.id()));
        idModel.onEvent(event);
        if (event.type() == CmEvent.Type.ESTABLISHED && idModel.isConnection() && random.oneIn(3)) {
            scheduleAfterRandomDelay(random.oneIn(3) ? idModel::close : idModel::disconnect);
        } else if (event.type() == CmEvent.Type.DISCONNECTED) {
            scheduleAfterRandomDelay(idModel::disconnect);
        }
    }

    private void onRequest(CmEvent event) {
        Attempt attempt = attempts.get(event.params().privateData()[0]);
        Check.that(attempt.serverAction != ServerAction.NO_LISTENER, "A request reached the listener of another port.");
        CmIdModel idModel = addModel(server, harness.objects.track(event.id(), serverEvents));
        attempt.servers.add(idModel);
        scheduleAfterRandomDelay(
                switch (attempt.serverAction) {
                    case ACCEPT -> idModel::accept;
                    case REJECT -> idModel::reject;
                    case CLOSE, NO_LISTENER -> idModel::close;
                });
    }

    private void checkOutcome(Attempt attempt) {
        CmIdModel active = attempt.client;
        Check.that(active.hasOutcome(), "%s never learned how its connect ended.", active);
        Check.that(
                !active.wasEstablished() || attempt.serverAction == ServerAction.ACCEPT,
                "%s connected, though refused.",
                active);
        boolean mustSucceed = harness.faults.severity != FaultSchedule.Severity.UNLIMITED
                && attempt.serverAction == ServerAction.ACCEPT
                && !active.endedLocally()
                && attempt.servers.stream().noneMatch(CmIdModel::endedLocally);
        Check.that(
                !mustSucceed || active.isConnected(),
                "%s is not connected, though it had retries left: %s",
                active,
                active.history());
        if (!active.isConnection()) {
            Check.that(
                    !active.wasEstablished() || attempt.servers.stream().anyMatch(active::resolvedToQpOf),
                    "%s looked up the wrong QP.",
                    active);
            return;
        }
        attempt.servers.forEach(
                passive -> Check.that(passive.hasOutcome(), "%s never learned how its accept ended.", passive));
        List<CmIdModel> established =
                attempt.servers.stream().filter(CmIdModel::wasEstablished).toList();
        Check.that(
                established.size() <= (active.wasEstablished() ? 1 : 0), "%s connected without a client.", established);
        CmIdModel passive = established.isEmpty() ? null : established.getFirst();
        boolean passiveIsConnected = passive != null && passive.isConnected();
        if (passive != null && passiveIsConnected && active.isConnected()) {
            active.checkCanSendTo(passive);
            passive.checkCanSendTo(active);
            harness.count("cm.connected_both_sides");
        } else if (passiveIsConnected || active.isConnected()) {
            // If every REJ and DREQ is lost, one side cannot learn that the other has given up.
            boolean abortWasLost = harness.faults.faultedPackets() > 0
                    && (active.closedOrTimedOut() || attempt.servers.stream().anyMatch(CmIdModel::closedOrTimedOut));
            Check.that(abortWasLost, "%s is connected on one side only: %s", active, active.history());
            (passive != null && passiveIsConnected ? passive : active).checkSendExhaustsRetries();
            harness.count("cm.half_open_then_failed");
        }
    }
}
