package io.jrxe.tools.rping;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.Rxe;
import io.jrxe.tools.FreePort;
import io.jrxe.tools.Invocation;
import io.jrxe.verbs.Device;
import io.jrxe.verbs.endpoint.Endpoint;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RpingTest {
    private static final Duration TIMEOUT = Duration.ofSeconds(60);

    private final String port = FreePort.ofCm();

    @Test
    void printsWhatTheStockProgramPrints() {
        try (var server = startServer("-v")) {
            var client = runClient("-C 2 -vV");

            assertThat(client.out().lines())
                    .containsExactly(
                            "ping data: rdma-ping-0: ABCDEFGHIJKLMNOPQRSTUVWXYZ[\\]^_`abcdefghijklmnopqr",
                            "ping data: rdma-ping-1: BCDEFGHIJKLMNOPQRSTUVWXYZ[\\]^_`abcdefghijklmnopqrs");
            assertThat(client.err()).isEmpty();
            assertThat(List.of(client.status(), server.status())).containsOnly(0);
            assertThat(server.out()).contains("server ping data: rdma-ping-1: BCD");
            assertThat(server.err().lines()).containsExactly("server DISCONNECT EVENT...");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"-S 23", "-S 4097", "-S 65535", "-q"})
    void everyPingComesBackIntact(String flags) {
        try (var server = startServer(flags)) {
            var client = runClient("-C 60 -vV " + flags);

            assertThat(client.status()).as(client.err()).isZero();
            assertThat(client.out()).hasLineCount(60).contains("rdma-ping-57: zABC", "rdma-ping-58: ABC");
            assertThat(server.status()).isZero();
        }
    }

    @Test
    void aPersistentServerServesClientsTogetherAndOutlivesABadOne() {
        try (var server = startServer("-P");
                var endless = Invocation.start(client("-v")).awaitOutput("rdma-ping-1:")) {
            assertThat(runClient("-C 1 -S 65").status()).isEqualTo(255);
            assertThat(runClient("-C 3 -V").status()).isZero();
            assertThat(endless.err()).isEmpty();
            server.awaitOutput("-S 65");
        }
    }

    @Test
    void bothSidesSayWhenTheServersSizeIsTooSmall() {
        try (var server = startServer("-S 64")) {
            var client = runClient("-C 1 -S 1025");

            assertThat(List.of(client.status(), server.status())).containsOnly(255);
            assertThat(client.err()).contains("its -S is at least 1025");
            assertThat(server.err()).contains("Start it with -S 1025");
        }
    }

    @Test
    void validationCatchesAServerThatWritesNothingBack() {
        try (Device device = Rxe.open();
                var listener = Endpoint.listen(device, serverAddress());
                var client = Invocation.start(client("-C 1 -V"));
                var lazyServer = listener.accept(TIMEOUT)) {
            for (int message = 0; message < 2; message++) {
                lazyServer.receive(TIMEOUT);
                lazyServer.send(new byte[16]);
            }

            assertThat(client.status()).isEqualTo(255);
            assertThat(client.err()).contains("data mismatch! Byte 0 of ping 0");
        }
    }

    @Test
    void aPeerThatIsNotRpingIsToldApart() {
        try (var server = startServer("-S 64");
                Device device = Rxe.open();
                var otherProgram = Endpoint.connect(device, serverAddress(), TIMEOUT)) {
            otherProgram.send(new byte[5]);

            assertThat(server.status()).isEqualTo(255);
            assertThat(server.err()).contains("Received bogus data, size 5");
        }
    }

    @Test
    void aSignalDisconnectsThePeer() throws IOException {
        try (var server = startServer("-v");
                var client = Invocation.fork(Map.of(), client("-V"))) {
            server.awaitOutput("rdma-ping-1:");
            // The JVM treats SIGTERM as it does Ctrl-C, which a test's parent shell may have set to be ignored.
            client.process().destroy();

            assertThat(server.status()).isZero();
            assertThat(server.err()).contains("server DISCONNECT EVENT...");
            assertThat(client.status()).isEqualTo(143);
            assertThat(client.err()).isEmpty();
        }
    }

    @Test
    void aConnectWithNoListenerIsRefused() {
        assertFails(runClient("-C 1"), "RDMA_CM_EVENT_REJECTED, error 8", port);
    }

    @Test
    void aPortThatIsTakenIsNamed() {
        try (var _ = startServer("-P")) {
            assertFails(Invocation.run(arguments("-s -a 127.0.0.1")), port);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"-s -a 192.0.2.77", "-c -I 192.0.2.77"})
    void anAddressThatIsNotLocalIsNamed(String flags) {
        assertFails(Invocation.run(arguments(flags)), "192.0.2.77", "this host");
    }

    @Test
    void aHostThatDoesNotResolveIsNamed() {
        // No resolver is asked about a malformed literal, so this needs no network.
        assertFails(Invocation.run(arguments("-c -a [nowhere]")), "Cannot resolve", "nowhere");
    }

    @ParameterizedTest
    @CsvSource({
        "-v, either -s",
        "-s -c, either -s",
        "-c -S 22, Invalid size 22",
        "-c -S 65536, Invalid size 65536",
        "-c -C -1, Invalid count -1",
        "-c -C many, many",
        "-c -p 65536, no port 65536",
        "-c -z, -z",
        "-c -a, -a"
    })
    void aWrongFlagOrValueExitsWithEinval(String flags, String message) {
        var run = Invocation.run(arguments(flags));

        assertThat(run.status()).isEqualTo(22);
        assertThat(run.err()).contains(message, "jrxe rping --help");
    }

    private static void assertFails(Invocation run, String... words) {
        assertThat(run.status()).isEqualTo(255);
        assertThat(run.err()).startsWith("jrxe rping: ").contains(words).hasLineCount(1);
    }

    private InetSocketAddress serverAddress() {
        return new InetSocketAddress(InetAddress.ofLiteral("127.0.0.1"), Integer.parseInt(port));
    }

    private Invocation startServer(String flags) {
        return Invocation.start(arguments("-s -d -a 127.0.0.1 " + flags)).awaitOutput("rdma_listen");
    }

    private Invocation runClient(String flags) {
        return Invocation.run(client(flags));
    }

    private String[] client(String flags) {
        return arguments("-c -a 127.0.0.1 " + flags);
    }

    private String[] arguments(String flags) {
        return ("rping -p " + port + " " + flags).split(" ", -1);
    }
}
