package io.jrxe.daemon;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.daemon.linux.Errno;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A process's variables apply to it, and not to a process with none that has the default device open meanwhile. */
class SettingsTest {
    private static final String LOOPBACK = "127.0.0.1";

    @AutoClose
    private static Host host;

    @AutoClose
    private Program plain;

    @BeforeAll
    static void createHost() throws Exception {
        host = Host.create();
    }

    @BeforeEach
    void startPlainProcess() throws Exception {
        plain = host.actor();
        assertThat(plain.ask("open")).isEqualTo("jrxe0");
        // The processes of the last test may still have packets to count.
        Await.until(() -> assertThat(host.status()).contains("programs: 1\n"));
    }

    // ---- What each process has for itself, on a shared device ----

    @ParameterizedTest
    @ValueSource(strings = {"JRXE_NAME=mlx5_0", "JRXE_JAVA_OPTS=-Xss1m -Djrxe.name=mlx5_0"})
    void aNameIsAnotherNameForTheSameDevice(String setting) throws Exception {
        try (Program named = host.actor(setting)) {
            assertThat(named.ask("open")).isEqualTo("mlx5_0");
            assertThat(plain.ask("open")).isEqualTo("jrxe0");
            assertThat(named.ask("gid 0")).isEqualTo(plain.ask("gid 0"));
        }
    }

    @Test
    void lossHitsOnlyItsOwnProcess() throws Exception {
        try (Program lossy = host.actor("JRXE_FAULTS=loss=100%")) {
            assertThat(lossy.ask("write")).isEqualTo("transport retry counter exceeded");
            assertThat(plain.ask("write")).isEqualTo("success");
        }
    }

    /** Had the first request arrived, the listener would accept that one. */
    @Test
    void lossHitsCmPacketsToo() throws Exception {
        try (Program lossy = host.actor("JRXE_FAULTS=loss=100%");
                Program client = host.actor()) {
            String port = plain.ask("listen " + LOOPBACK);
            assertThat(lossy.ask("connect " + LOOPBACK + " " + port)).isEqualTo("ok");
            Actors.connect(client, plain, LOOPBACK, port);
        }
    }

    @Test
    void aFailedCreationCountsOnlyItsOwnCalls() throws Exception {
        try (Program faulty = host.actor("JRXE_FAULTS=fail=create:nth=3")) {
            faulty.ask("open");
            assertThat(plain.ask("pds 5")).isEqualTo("ok");
            assertThat(faulty.ask("pds 2")).isEqualTo("ok");
            assertThat(faulty.ask("pds 1")).isEqualTo("errno " + Errno.ENOMEM);
            assertThat(faulty.ask("pds 1")).isEqualTo("ok");
        }
    }

    @Test
    void aFailedPostCountsOnlyItsOwnCallsAndSendsNothing() throws Exception {
        try (Program faulty = host.actor("JRXE_FAULTS=fail=post:nth=1")) {
            Actors.connect(faulty, plain, LOOPBACK);
            Actors.send(plain, faulty, "unharmed");
            assertThat(faulty.ask("send refused")).isEqualTo("errno " + Errno.ENOMEM);
            Actors.send(faulty, plain, "second");
        }
    }

    @ParameterizedTest
    @CsvSource({"run.pcap, run-%d.pcap", "%p.own.pcap, %d.own.pcap"})
    void aCaptureHasItsOwnPacketsBothWaysWhenItExits(String setting, String name) throws Exception {
        try (Program capturing = host.actor("JRXE_CAPTURE=" + setting);
                Program stranger = host.actor();
                Program strangersPeer = host.actor()) {
            Actors.connect(capturing, plain, LOOPBACK);
            Actors.connect(stranger, strangersPeer, LOOPBACK);
            Actors.send(stranger, strangersPeer, "foreign-message");
            Actors.send(plain, capturing, "inbound-message");
            Actors.send(capturing, plain, "outbound-message");
            capturing.finish().succeedsQuietly();

            Path capture = host.directory().resolve(name.formatted(capturing.pid()));
            assertThat(Files.readString(capture, StandardCharsets.ISO_8859_1))
                    .containsOnlyOnce("inbound-message")
                    .containsOnlyOnce("outbound-message")
                    .doesNotContain("foreign-message");
        }
    }

    @Test
    void aProcessThatOnlyListsSysfsLeavesNoCapture() throws Exception {
        assertThat(host.run("JRXE_CAPTURE=listing.pcap", "ls", "/sys/class/infiniband")
                        .succeedsQuietly())
                .isEqualTo("jrxe0\n");
        assertThat(host.directory()).isDirectoryNotContaining("glob:**/listing*");
    }

    @ParameterizedTest
    @CsvSource({
        "calls, ibv_alloc_pd =, RC_ACK to QP",
        "errors, A WRITE failed with REM_ACCESS_ERR, moves from",
        "events, moves from RTR to RTS, ibv_alloc_pd",
        "packets, RC_ACK to QP, ibv_alloc_pd"
    })
    void aLogGoesToItsOwnStandardError(String topic, String expected, String ofAnotherTopic) throws Exception {
        try (Program logging = host.actor("JRXE_LOG=" + topic);
                Program idle = host.actor("JRXE_LOG=errors,events,packets")) {
            idle.ask("open");
            assertThat(logging.ask("write-out-of-bounds")).isEqualTo("remote access error");
            assertThat(plain.ask("write-out-of-bounds")).isEqualTo("remote access error");

            String log = logging.finish().err();
            assertThat(log).contains(expected).doesNotContain(ofAnotherTopic);
            assertThat(log.lines()).allMatch(line -> line.startsWith("jrxe[" + logging.pid() + "] "));
            idle.finish().succeedsQuietly();
            plain.finish().succeedsQuietly();
        }
    }

    /** Its lines are many times what a pipe holds. */
    @Test
    void aProcessThatNeverReadsItsLogBlocksNobody() throws Exception {
        String unread = "mkfifo unread && exec \"$0\" 2<>unread";
        try (Program deaf = host.start("JRXE_LOG=packets", "sh", "-c", unread, Toolchain.build("actor"))) {
            assertThat(deaf.ask("exchange 500")).isEqualTo("ok");
            assertThat(plain.ask("exchange 1")).isEqualTo("ok");
        }
        assertThat(plain.ask("exchange 1")).isEqualTo("ok");
    }

    // ---- What gives a process another device ----

    @Test
    void anAddressIsGids0And1() throws Exception {
        try (Program program = host.actor("JRXE_ADDRESS=127.0.0.9")) {
            program.ask("open");
            assertThat(List.of(program.ask("gid 0"), program.ask("gid 1"))).containsOnly("::ffff:127.0.0.9");
            Actors.connect(plain, program, "127.0.0.9");
            Actors.send(plain, program, "hello");
        }
    }

    @Test
    void anMtuLowersThePorts() throws Exception {
        try (Program program = host.actor("JRXE_MTU=512")) {
            program.ask("open");
            assertThat(program.ask("port")).isEqualTo("active, MTU 512");
            assertThat(plain.ask("port")).isEqualTo("active, MTU 4096");
            Actors.connect(program, plain, LOOPBACK);
            Actors.send(program, plain, "hello");
        }
    }

    @Test
    void aPortIsTheUdpPortOfTheDevice() throws Exception {
        try (Program program = host.actor("JRXE_PORT=5791", "JRXE_ADDRESS=127.0.0.10")) {
            assertThat(program.ask("exchange 1")).isEqualTo("ok");
            assertThat(host.configure("ss -Hlun")).contains("127.0.0.10:5791").doesNotContain("127.0.0.10:4791");
        }
    }

    /** The last packet of the tenth WRITE is lost. By then adaptive recovery would know the round trip, and probe. */
    @Test
    void strictRecoveryWaitsForTheAckTimeout() throws Exception {
        long probes = host.counter("probes");
        long timeouts = host.counter("ack_timeouts");
        try (Program program = host.actor("JRXE_STRICT=on", "JRXE_FAULTS=drop=write:nth=30")) {
            assertThat(program.ask("exchange 10")).isEqualTo("ok");
        }
        assertThat(host.counter("ack_timeouts")).isGreaterThan(timeouts);
        assertThat(host.counter("probes")).isEqualTo(probes);
    }

    @ParameterizedTest
    @ValueSource(strings = {"linux", "netty"})
    void packetsSkipTheSocketUnlessALinkIsNamed(String link) throws Exception {
        long before = datagramsSent();
        assertThat(plain.ask("exchange 10")).isEqualTo("ok");
        assertThat(datagramsSent()).isEqualTo(before);
        try (Program program = host.actor("JRXE_LINK=" + link)) {
            assertThat(program.ask("exchange 10")).isEqualTo("ok");
            assertThat(datagramsSent()).isGreaterThanOrEqualTo(before + 30);
        }
    }

    private static long datagramsSent() throws IOException {
        List<List<String>> namesAndValues = Files.readAllLines(host.proc("net/snmp")).stream()
                .filter(line -> line.startsWith("Udp: "))
                .map(line -> List.of(line.split(" ", -1)))
                .toList();
        return Long.parseLong(
                namesAndValues.getLast().get(namesAndValues.getFirst().indexOf("OutDatagrams")));
    }
}
