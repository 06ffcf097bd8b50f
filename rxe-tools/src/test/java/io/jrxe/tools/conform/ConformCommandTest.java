package io.jrxe.tools.conform;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.tools.FreePort;
import io.jrxe.tools.Invocation;
import io.jrxe.tools.conform.scenario.Scenario;
import io.jrxe.tools.conform.session.Rule;
import io.jrxe.tools.twin.ClientServerRun;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Each way to a device, over real sockets. {@link ScenariosTest} runs all the scenarios on virtual time. */
class ConformCommandTest {
    @TempDir
    Path directory;

    private String port;

    @BeforeEach
    void choosePort() throws IOException {
        port = Integer.toString(ClientServerRun.freePort());
    }

    private Invocation start(String flags) {
        return Invocation.start(("conform --out " + directory + " " + flags).split(" ", -1));
    }

    @Test
    void aPlainPerftestServerGivesOneConnectionThatCrossesTheWrap() {
        try (var _ = Invocation.start("ib_write_bw", "-p", port);
                var conform = start("--perftest 127.0.0.1 --port %s --only responder.wrap,ack.burst,write-wrong-key"
                        .formatted(port))) {
            assertThat(conform.status()).as("%s", conform).isZero();
            assertThat(conform.out())
                    .contains(
                            "Skipped 1. They need memory of three MTUs that takes READs",
                            "responder.wrap.read",
                            "6 passed, 0 failed, 1 skipped.");
        }
    }

    @Test
    void theReceivesOfASendServerHaveItsMessageSize() {
        try (var _ = Invocation.start("ib_send_bw", "-p", port, "-s", "3000");
                var conform =
                        start("--perftest 127.0.0.1 --program ib_send_bw --size 3000 --port %s --only more-than-receive"
                                .formatted(port))) {
            assertThat(conform.status()).as("%s", conform).isZero();
            assertThat(conform.out()).contains("1 passed");
        }
    }

    @Test
    void aPerftestClientIsTestedAsARequester() {
        try (var conform = start(
                                "--perftest-client --program ib_read_bw --ack-timeout 18 --port %s --only read.depth,middle-lost"
                                        .formatted(port))
                        .awaitOutput("Waiting for");
                var _ = Invocation.start(
                        "ib_read_bw", "-p", port, "-s", "4096", "-u", "18", "-n", "100000", "127.0.0.1")) {
            assertThat(conform.status()).as("%s", conform).isZero();
            assertThat(conform.out()).contains("2 passed");
        }
    }

    @Test
    void anRpingServerIsTestedInBothRoles() {
        String cmPort = FreePort.ofCm();
        try (var _ = Invocation.start("rping", "-s", "-P", "-S", "4096", "-p", cmPort);
                var conform = start(
                        "--rping 127.0.0.1 --size 4096 --ack-timeout 18 --port %s --only gap.nak,segments,first-lost,write-wrong-key,without-first"
                                .formatted(cmPort))) {
            assertThat(conform.status()).as("%s", conform).isZero();
            assertThat(conform.out()).contains("5 passed");
        }
    }

    @Test
    void aDeviceThatDoesNotAnswerCannotBeTestedAndThePacketsAreKept() {
        try (var conform = start("--peer 127.0.0.1 --time-scale 0.1")) {
            assertThat(conform.status()).isEqualTo(2);
            assertThat(conform.err()).contains("The device does not answer WRITE [PSN 0", "no-contact.pcap");
            assertThat(directory.resolve("no-contact.pcap")).isNotEmptyFile();
        }
    }

    @Test
    void aSetUpThatRunsNothingIsNoPass() {
        try (var conform = start("--peer 127.0.0.1 --only requester")) {
            assertThat(conform.status()).isEqualTo(2);
            assertThat(conform.out()).contains("The device sends no requests");
        }
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "--mtu 1024 | Say where the device is",
                "--peer 127.0.0.1 --rping 127.0.0.1 | Say where the device is",
                "--perftest 127.0.0.1 --qpn 5 | --qpn applies only with --peer",
                "--perftest 127.0.0.1 --program ib_send_bw --qps 2 | --qps applies only",
                "--perftest 127.0.0.1 --program iperf | --program must be",
                "--peer 127.0.0.1 --peer-serves send,rnr | not both",
                "--peer 127.0.0.1 --only unheard-of | No scenario has",
                "--peer 127.0.0.1 --time-scale NaN | --time-scale must be",
                "--peer 127.0.0.1 --junit /no/such/report.xml | Cannot write --junit",
                "--peer 127.0.0.1 --frames socket | Give --local an IPv4 address"
            })
    void wrongFlagsAreRefusedBeforeAnythingIsSent(String flags, String message) {
        try (var conform = start(flags)) {
            assertThat(conform.status()).isEqualTo(2);
            assertThat(conform.err()).contains(message);
        }
    }

    @Test
    void theListHasEveryRuleAndScenario() {
        assertThat(Invocation.run("conform", "--list").out().lines())
                .hasSize(Rule.values().length + Scenario.all().size());
    }
}
