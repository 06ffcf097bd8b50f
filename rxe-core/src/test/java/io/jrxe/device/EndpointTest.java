package io.jrxe.device;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jrxe.config.FaultPlan;
import io.jrxe.sim.Simulation;
import io.jrxe.verbs.Access;
import io.jrxe.verbs.Device;
import io.jrxe.verbs.RemoteRegion;
import io.jrxe.verbs.VerbsException;
import io.jrxe.verbs.VerbsException.Reason;
import io.jrxe.verbs.endpoint.Endpoint;
import io.jrxe.verbs.endpoint.EndpointOptions;
import io.jrxe.verbs.endpoint.Transfer;
import java.lang.foreign.Arena;
import java.lang.foreign.ValueLayout;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The endpoint level on virtual time, with one thread driving both ends. */
class EndpointTest {
    private static final Duration TIMEOUT = Duration.ofSeconds(60);
    private static final InetSocketAddress ADDRESS = new InetSocketAddress("10.0.0.2", 7471);
    private static final byte[] HELLO = "hello".getBytes(UTF_8);

    private final Simulation simulation = new Simulation(2);
    private final Device clientDevice = simulation.addDevice();
    private final Device serverDevice = simulation.addDevice();
    private final EndpointOptions options = new EndpointOptions().depth(4).maxMessageBytes(10_000);
    private Endpoint client;
    private Endpoint server;

    private void connect() {
        try (var listener = Endpoint.listen(serverDevice, ADDRESS, options)) {
            client = Endpoint.beginConnect(clientDevice, ADDRESS, options);
            server = listener.accept(TIMEOUT);
        }
    }

    private static void assertFails(Runnable call, Reason reason, String... words) {
        assertThatThrownBy(call::run)
                .isInstanceOfSatisfying(
                        VerbsException.class,
                        e -> assertThat(e.reason()).as(e.getMessage()).isEqualTo(reason))
                .hasMessageContainingAll(words);
    }

    @AfterEach
    void nothingLeaks() {
        Stream.of(client, server).filter(Objects::nonNull).forEach(Endpoint::close);
        assertThat(simulation.advanceUntilIdle(Duration.ofHours(1))).isTrue();
        assertThat(((RxeDevice) clientDevice).liveObjects()).isZero();
        assertThat(((RxeDevice) serverDevice).liveObjects()).isZero();
        simulation.close();
    }

    @ParameterizedTest
    @ValueSource(strings = {"none", "loss=10%,duplicate=5%,reorder=5%"})
    void messagesOfEverySizeArriveInOrderAndThenTheEnd(String faults) {
        simulation.faults(FaultPlan.parse(faults));
        connect();
        var random = new Random(3);
        for (int length : new int[] {0, 1, 256, 257, 4096, 10_000}) {
            byte[] message = new byte[length];
            random.nextBytes(message);
            byte[] reused = message.clone();
            client.send(reused);
            Arrays.fill(reused, (byte) 0);
            assertThat(server.receive(TIMEOUT)).isEqualTo(message);
        }
        client.send(client.register(HELLO).slice(1, 3));
        client.close();
        assertThat(server.receive(TIMEOUT)).asString(UTF_8).isEqualTo("ell");
        for (int i = 0; i <= options.depth(); i++) {
            assertThat(server.receive(TIMEOUT)).isNull();
        }
        assertThat(server.isConnected()).isFalse();
        assertFails(() -> server.send(HELLO), Reason.DISCONNECTED, "10.0.0.1", "disconnected");
    }

    @Test
    void serverPassesItsRegionAsItAcceptsAndTheClientWorksOnIt() {
        try (var arena = Arena.ofShared();
                var listener = Endpoint.listen(serverDevice, ADDRESS)) {
            client = Endpoint.beginConnect(clientDevice, ADDRESS, new EndpointOptions().privateData(HELLO));
            server = listener.nextRequest(TIMEOUT);
            assertThat(server.privateData()).hasSize(56).startsWith(HELLO);
            var lent = server.register(
                    arena.allocate(64, 8),
                    Access.LOCAL_WRITE,
                    Access.REMOTE_WRITE,
                    Access.REMOTE_READ,
                    Access.REMOTE_ATOMIC);
            server.accept(lent.remote().encode());
            var remote = RemoteRegion.decode(client.awaitConnected(TIMEOUT).privateData());

            byte[] copy = new byte[HELLO.length];
            Transfer write = client.write(client.register(HELLO).slice(), remote.at(8));
            assertThat(write.isDone()).isFalse();
            client.read(remote.at(8), client.register(copy, Access.LOCAL_WRITE).slice())
                    .await(TIMEOUT);
            assertThat(write.isDone()).isTrue();
            assertThat(copy).isEqualTo(HELLO);
            assertThat(client.fetchAndAdd(remote, 5, TIMEOUT)).isZero();
            assertThat(client.compareAndSwap(remote, 4, 9, TIMEOUT)).isEqualTo(5);
            assertThat(client.compareAndSwap(remote, 5, 7, TIMEOUT)).isEqualTo(5);
            assertThat(lent.memory().get(ValueLayout.JAVA_LONG, 0)).isEqualTo(7);
            assertThatThrownBy(() -> client.write(client.register(HELLO).slice(), remote.at(60)))
                    .hasMessageContaining("do not fit");
            assertThat(server.isConnected()).isTrue();
        }
    }

    @Test
    void refusalsSayWhoRefusedAndCarryPrivateData() {
        assertFails(() -> Endpoint.connect(clientDevice, ADDRESS, TIMEOUT), Reason.REFUSED, "nothing listens", "7471");
        try (var listener = Endpoint.listen(serverDevice, ADDRESS)) {
            client = Endpoint.beginConnect(clientDevice, ADDRESS);
            listener.nextRequest(TIMEOUT).reject(HELLO);
            assertFails(() -> client.receive(TIMEOUT), Reason.REFUSED, "application refused");
            assertThat(client.privateData()).startsWith(HELLO);
        }
    }

    @Test
    void connectGivesUpAtItsDeadlineAndSaysWhatItTried() {
        simulation.partition(clientDevice, serverDevice);
        assertFails(
                () -> Endpoint.connect(clientDevice, ADDRESS, Duration.ofSeconds(3)),
                Reason.TIMED_OUT,
                "3000 ms",
                "REQ 3 times",
                "firewall");
        assertThat(simulation.elapsed()).isBetween(Duration.ofSeconds(3), Duration.ofMillis(3001));
    }

    @Test
    void listenerPassesOverAClientThatGaveUp() {
        try (var listener = Endpoint.listen(serverDevice, ADDRESS)) {
            assertFails(
                    () -> Endpoint.connect(clientDevice, ADDRESS, Duration.ofSeconds(3)),
                    Reason.TIMED_OUT,
                    "application never answered");
            simulation.advance(Duration.ofMillis(1));
            assertFails(() -> listener.accept(TIMEOUT), Reason.TIMED_OUT, "No client", "7471");
        }
    }

    @Test
    void senderThatIsAheadOfItsReceiverTimesOutAndLosesNothing() {
        options.sendTimeout(Duration.ofMillis(100));
        connect();
        assertFails(() -> server.receive(Duration.ofSeconds(1)), Reason.TIMED_OUT, "No message");
        for (byte i = 0; i < 2 * options.depth(); i++) {
            client.send(new byte[] {i});
        }
        assertFails(() -> client.send(new byte[1000]), Reason.TIMED_OUT, "stopped receiving");
        for (byte i = 0; i < 2 * options.depth(); i++) {
            assertThat(server.receive(TIMEOUT)).containsExactly(i);
        }
    }

    @Test
    void closeMakesRoomForAPeerThatIsStuckSendingAndEndsAtItsTimeout() {
        options.sendTimeout(Duration.ofMillis(100));
        connect();
        Transfer ours = null;
        Transfer theirs = null;
        for (int i = 0; i <= options.depth(); i++) {
            ours = client.send(HELLO);
            theirs = server.send(HELLO);
        }
        Transfer cutShort = ours;
        client.close();
        assertThat(simulation.elapsed()).isBetween(Duration.ofMillis(100), Duration.ofMillis(110));
        theirs.await(TIMEOUT);
        assertFails(() -> cutShort.await(TIMEOUT), Reason.DISCONNECTED, "closed");
    }

    @Test
    void transferToADeadPeerFailsAndEveryLaterCallRepeatsTheCause() {
        connect();
        client.awaitConnected(TIMEOUT);
        simulation.partition(clientDevice, serverDevice);
        Transfer first = client.send(HELLO);
        Transfer second = client.send(HELLO);
        for (Runnable call : List.<Runnable>of(
                () -> client.receive(TIMEOUT),
                () -> first.await(TIMEOUT),
                () -> second.await(TIMEOUT),
                () -> client.send(HELLO))) {
            assertFails(call, Reason.IO, "RETRY_EXC_ERR");
        }
    }

    @Test
    void messageThatIsTooLongIsRefusedHereOrExplainedThere() {
        try (var listener = Endpoint.listen(serverDevice, ADDRESS, new EndpointOptions().maxMessageBytes(4))) {
            client = Endpoint.beginConnect(clientDevice, ADDRESS, options);
            server = listener.accept(TIMEOUT);
        }
        assertThatThrownBy(() -> server.send(HELLO))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContaining("maxMessageBytes");
        client.send(HELLO);
        assertFails(() -> server.receive(TIMEOUT), Reason.IO, "maxMessageBytes");
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10})
    void connectWhoseNthObjectCannotBeMadeLeavesNothingBehind(int nth) {
        simulation.faults(clientDevice, FaultPlan.parse("fail=create:nth=" + nth));
        assertThatThrownBy(() -> Endpoint.beginConnect(clientDevice, ADDRESS, options))
                .isInstanceOf(VerbsException.class);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void regionOrQpClosedWhileReadsAndWritesArriveIsNeverTouchedAgain(boolean wholeEndpoint) {
        byte[] ones = new byte[1 << 20];
        Arrays.fill(ones, (byte) 1);
        for (int latencies = 0; latencies < 8; latencies++) {
            connect();
            byte[] memory = new byte[ones.length];
            var lent = server.register(memory, Access.LOCAL_WRITE, Access.REMOTE_WRITE, Access.REMOTE_READ);
            client.read(
                    lent.remote(),
                    client.register(new byte[9000], Access.LOCAL_WRITE).slice());
            Transfer write = client.write(client.register(ones).slice(), lent.remote());
            simulation.advance(Simulation.LATENCY.multipliedBy(latencies));
            if (wholeEndpoint) {
                server.close();
            } else {
                lent.close();
            }
            byte[] atClose = memory.clone();
            assertFails(
                    () -> write.await(TIMEOUT),
                    wholeEndpoint ? Reason.DISCONNECTED : Reason.IO,
                    wholeEndpoint ? "disconnected" : "REM_ACCESS_ERR");
            assertThat(Arrays.mismatch(memory, atClose)).isEqualTo(-1);
            client.close();
            server.close();
        }
    }

    @Test
    void serverThatListensAnewForEachOfAThousandClientsServesThemAll() {
        for (int i = 0; i < 1000; i++) {
            connect();
            client.send(HELLO);
            assertThat(server.receive(TIMEOUT)).isEqualTo(HELLO);
            server.close();
            client.close();
        }
    }
}
