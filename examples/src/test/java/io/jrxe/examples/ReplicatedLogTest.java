package io.jrxe.examples;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.config.FaultPlan;
import io.jrxe.sim.FaultSearch;
import io.jrxe.sim.Simulation;
import io.jrxe.sim.Task;
import io.jrxe.verbs.Device;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** The same server and client classes, on sockets and in a simulation in which everything fails. */
class ReplicatedLogTest {
    private static final int PORT = 7471;
    private static final int ENTRIES_PER_CLIENT = 10;

    @Test
    void runsOnSockets() throws Exception {
        try (var follower = Program.start(LogServer.class, "127.0.0.1", "0")) {
            String followerPort = follower.port();
            try (var leader = Program.start(LogServer.class, "127.0.0.1", "0", followerPort)) {
                assertThat(Program.run(LogClient.class, "127.0.0.1", leader.port(), "one", "two"))
                        .containsSubsequence("The log has 1 entries", "The log has 2 entries");
            }
            assertThat(Program.run(LogClient.class, "127.0.0.1", followerPort, "two", "three"))
                    .containsSubsequence("The log has 2 entries", "The log has 3 entries");
        }
    }

    @Test
    void everyCopyHasEveryEntryInOneOrderDespiteLossPartitionsAndCrashes() {
        new FaultSearch()
                .seeds(1, 30)
                .faults(FaultPlan.parse("loss=5%,duplicate=2%,reorder=2%"))
                .run(ReplicatedLogTest::appendWhileMachinesFail);
    }

    private static void appendWhileMachinesFail(Simulation simulation) {
        var followers = List.of(new Replica(simulation, List.of()), new Replica(simulation, List.of()));
        var leader = new Replica(simulation, followers);
        List<Task> clients = new ArrayList<>();
        for (String name : List.of("a", "b")) {
            Device device = simulation.addDevice();
            clients.add(simulation.spawn(device, () -> {
                try (var client = new LogClient(device, leader.address)) {
                    for (String entry : entriesOf(name)) {
                        client.append(entry);
                        // The answer promises that every copy has the entry.
                        followers.forEach(follower -> assertThat(follower.log).contains(entry));
                    }
                }
            }));
        }

        var random = new Random(simulation.seed());
        List<Replica> replicas = List.of(leader, followers.get(0), followers.get(1));
        for (int step = 1; step <= 5; step++) {
            int length = 3 * step;
            simulation.advanceUntil(() -> leader.log.size() >= length, Duration.ofMinutes(1));
            Replica victim = replicas.get(random.nextInt(replicas.size()));
            Duration outage = Duration.ofMillis(random.nextInt(3000));
            switch (random.nextInt(4)) {
                case 0 -> victim.crashFor(outage);
                case 1 -> simulation.pause(victim.device, outage);
                case 2 -> simulation.partition(leader.device, victim.device);
                default -> simulation.partitionOneWay(victim.device, leader.device);
            }
            simulation.advance(outage);
            simulation.heal();
        }
        clients.forEach(client -> client.join(Duration.ofMinutes(10)));

        assertThat(leader.log).hasSize(2 * ENTRIES_PER_CLIENT);
        assertThat(leader.log).containsSubsequence(entriesOf("a")).containsSubsequence(entriesOf("b"));
        followers.forEach(follower -> assertThat(follower.log).containsExactlyElementsOf(leader.log));
    }

    private static List<String> entriesOf(String client) {
        return IntStream.range(0, ENTRIES_PER_CLIENT).mapToObj(i -> client + i).toList();
    }

    /** A machine that runs a server. Its log outlives a crash, as a disk does. */
    private static final class Replica {
        final Collection<String> log = new LinkedHashSet<>();
        final InetSocketAddress address;
        Device device;

        private final Simulation simulation;
        private final List<InetSocketAddress> followers;

        Replica(Simulation simulation, List<Replica> followers) {
            this.simulation = simulation;
            this.followers = followers.stream().map(replica -> replica.address).toList();
            device = simulation.addDevice();
            address = new InetSocketAddress(device.gids().getFirst().address(), PORT);
            start();
        }

        void crashFor(Duration time) {
            simulation.crash(device);
            simulation.advance(time);
            device = simulation.restart(device);
            start();
        }

        private void start() {
            var server = new LogServer(device, log, followers);
            simulation.spawn(device, () -> server.serve(LogServer.listen(device, address), simulation::spawn));
        }
    }
}
