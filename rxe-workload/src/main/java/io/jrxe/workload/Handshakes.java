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
 * Connects, refuses, abandons and disconnects at random times while CM messages are lost, repeated and crossed. Each
 * attempt must end connected on both sides, or cleanly failed.
 */
final class Handshakes {
    private static final int PORT = 7000;
    private static final int DEAF_PORT = 7001;
    /** Longer than all of a message's resends, even after an MRA. */
    private static final long PATIENCE_NANOS = Duration.ofMinutes(30).toNanos();

    private final World world;
    private final Dice dice;
    private final Host client;
    private final Host server;
    private final CmChannel clientEvents;
    private final CmChannel serverEvents;
    private final Map<CmId, CmSide> sides = new HashMap<>();
    private final List<Attempt> attempts = new ArrayList<>();

    private enum Answer {
        ACCEPT,
        REJECT,
        CLOSE,
        NOBODY_LISTENS
    }

    /** A late copy of a request may look new, so an attempt can have several server sides. */
    private record Attempt(CmSide client, Answer answer, List<CmSide> servers) {}

    Handshakes(World world) {
        this.world = world;
        dice = world.dice;
        client = dice.pick(world.hosts);
        server = dice.pick(world.hosts);
        clientEvents = world.resources.create(client.device::createCmChannel);
        serverEvents = world.resources.create(server.device::createCmChannel);
    }

    void run() {
        world.weather.begin(world.hosts);
        world.weather.scheduleEnd(world);
        world.listen(clientEvents, this::onEvent);
        world.listen(serverEvents, this::onEvent);
        List<CmId> listeners = Stream.of(PortSpace.values()).map(this::listen).toList();
        for (int i = dice.between(1, 4); i > 0; i--) {
            soon(this::connect);
        }
        runUntilQuiet();
        attempts.forEach(this::checkOutcome);
        // No stray event may reach the later phases.
        listeners.forEach(world.resources::closeEarly);
        for (Attempt attempt : attempts) {
            attempt.client.close();
            attempt.servers.forEach(CmSide::close);
        }
        runUntilQuiet();
    }

    private void runUntilQuiet() {
        for (int events = 0; world.step(PATIENCE_NANOS); events++) {
            Check.that(events < 10_000, "The CM's events never end.");
        }
    }

    /** Some delays fall within one round trip, so that messages cross, and some span several resends. */
    private void soon(Runnable action) {
        world.after(dice.between(0, dice.pick(0, 20_000, 20_000, 3_000_000, 30_000_000)), action);
    }

    private CmId newId(CmChannel channel, PortSpace space) {
        CmId id = world.resources.create(() -> channel.createId(space), channel);
        boolean patient = world.weather.kind != Weather.Kind.STORM;
        return id.ackTimeout(10).responseTimeout(Duration.ofMillis(8), patient ? 15 : dice.pick(0, 2, 15));
    }

    private CmId listen(PortSpace space) {
        CmId listener = newId(serverEvents, space);
        listener.bind(new InetSocketAddress(server.address(), PORT));
        listener.listen(dice.pick(1, 8));
        return listener;
    }

    private void connect() {
        CmId id = newId(clientEvents, dice.oneIn(5) ? PortSpace.UDP : PortSpace.TCP);
        Answer answer = dice.oneIn(3) ? dice.pick(Answer.values()) : Answer.ACCEPT;
        id.resolve(new InetSocketAddress(server.address(), answer == Answer.NOBODY_LISTENS ? DEAF_PORT : PORT));
        CmSide side = track(client, id);
        id.connect(new ConnectionParams().privateData(new byte[] {(byte) attempts.size()}));
        attempts.add(new Attempt(side, answer, new ArrayList<>()));
        if (dice.oneIn(6)) {
            soon(side::close);
        }
    }

    private CmSide track(Host host, CmId id) {
        CmSide side = new CmSide(world, host, id);
        sides.put(id, side);
        return side;
    }

    private void onEvent(CmEvent event) {
        world.count("cm", event.type());
        if (event.type() == CmEvent.Type.CONNECT_REQUEST) {
            onRequest(event);
            return;
        }
        CmSide side = Objects.requireNonNull(sides.get(event.id()));
        side.onEvent(event);
        if (event.type() == CmEvent.Type.ESTABLISHED && side.isConnection() && dice.oneIn(3)) {
            soon(dice.oneIn(3) ? side::close : side::disconnect);
        } else if (event.type() == CmEvent.Type.DISCONNECTED) {
            soon(side::disconnect);
        }
    }

    private void onRequest(CmEvent event) {
        Attempt attempt = attempts.get(event.params().privateData()[0]);
        Check.that(attempt.answer != Answer.NOBODY_LISTENS, "A request reached the listener of another port.");
        CmSide side = track(server, world.resources.adopt(event.id(), serverEvents));
        attempt.servers.add(side);
        soon(
                switch (attempt.answer) {
                    case ACCEPT -> side::accept;
                    case REJECT -> side::reject;
                    case CLOSE, NOBODY_LISTENS -> side::close;
                });
    }

    private void checkOutcome(Attempt attempt) {
        CmSide active = attempt.client;
        Check.that(active.hasOutcome(), "%s never learned how its connect ended.", active);
        Check.that(
                !active.wasEstablished() || attempt.answer == Answer.ACCEPT, "%s connected, though refused.", active);
        boolean mustSucceed = world.weather.kind != Weather.Kind.STORM
                && attempt.answer == Answer.ACCEPT
                && !active.quit()
                && attempt.servers.stream().noneMatch(CmSide::quit);
        Check.that(
                !mustSucceed || active.isUp(),
                "%s is not connected, though it had retries left: %s",
                active,
                active.history());
        if (!active.isConnection()) {
            Check.that(
                    !active.wasEstablished() || attempt.servers.stream().anyMatch(active::wasDirectedTo),
                    "%s looked up the wrong QP.",
                    active);
            return;
        }
        attempt.servers.forEach(
                passive -> Check.that(passive.hasOutcome(), "%s never learned how its accept ended.", passive));
        List<CmSide> established =
                attempt.servers.stream().filter(CmSide::wasEstablished).toList();
        Check.that(
                established.size() <= (active.wasEstablished() ? 1 : 0), "%s connected without a client.", established);
        CmSide passive = established.isEmpty() ? null : established.getFirst();
        boolean passiveIsUp = passive != null && passive.isUp();
        if (passive != null && passiveIsUp && active.isUp()) {
            active.checkReaches(passive);
            passive.checkReaches(active);
            world.count("cm.connected_both_sides");
        } else if (passiveIsUp || active.isUp()) {
            // No protocol can tell a peer that it gave up if every word of that is lost.
            boolean silenced = world.weather.mishaps() > 0
                    && (active.gaveUp() || attempt.servers.stream().anyMatch(CmSide::gaveUp));
            Check.that(silenced, "%s is connected on one side only: %s", active, active.history());
            (passive != null && passiveIsUp ? passive : active).checkReachesNobody();
            world.count("cm.half_open_then_failed");
        }
    }
}
