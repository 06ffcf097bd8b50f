package io.jrxe.examples;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.config.FaultPlan;
import io.jrxe.sim.Simulation;
import io.jrxe.verbs.Access;
import io.jrxe.verbs.RemoteRegion;
import io.jrxe.verbs.endpoint.Endpoint;
import java.lang.foreign.Arena;
import java.net.InetSocketAddress;
import java.time.Duration;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** How to test RDMA code under packet loss: no sockets, no threads, no sleeps, and a failing seed fails every time. */
class UnderLossTest {
    private static final Duration TIMEOUT = Duration.ofMinutes(1);

    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3, 4, 5})
    void everyTicketIsHandedOutOnce(long seed) {
        try (var arena = Arena.ofShared();
                var simulation = new Simulation(seed)) {
            simulation.faults(FaultPlan.parse("loss=10%,duplicate=5%,reorder=5%"));
            var address = new InetSocketAddress("10.0.0.1", 7471); // The first device's address.
            var listener = Endpoint.listen(simulation.addDevice(), address);
            var client = Endpoint.beginConnect(simulation.addDevice(), address);
            var server = listener.accept(TIMEOUT);
            var counter = server.register(arena.allocate(8, 8), Access.LOCAL_WRITE, Access.REMOTE_ATOMIC);

            for (long expected = 0; expected < 100; expected++) {
                assertThat(takeTicket(client, counter.remote())).isEqualTo(expected);
            }
            assertThat(simulation.counters().get("dropped")).isPositive();
        }
    }

    /** The code under test. It cannot tell a simulated device from a real one. */
    private static long takeTicket(Endpoint dispenser, RemoteRegion counter) {
        return dispenser.fetchAndAdd(counter, 1, TIMEOUT);
    }
}
