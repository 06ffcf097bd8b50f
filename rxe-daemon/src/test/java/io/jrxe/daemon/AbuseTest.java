package io.jrxe.daemon;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.daemon.client.Limit;
import io.jrxe.daemon.linux.Errno;
import java.nio.file.Files;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Programs that are killed, greedy or send garbage harm nobody else, and leave nothing behind in the daemon. */
class AbuseTest {
    @AutoClose
    private static Host host;

    private static DaemonProcess daemon;
    private static List<String> descriptorsWhenIdle;

    /** A first program makes the daemon open what it keeps for life, such as a socket of the JDK's. */
    @BeforeAll
    static void startDaemon() throws Exception {
        host = Host.create();
        try (Program first = host.actor()) {
            first.ask("connect 127.0.0.1 1");
            assertThat(first.ask("cm-event")).isEqualTo("REJECTED");
        }
        daemon = host.daemon();
        awaitNoProgram();
        daemon.awaitNoConnection();
        descriptorsWhenIdle = daemon.descriptors();
    }

    private static void awaitNoProgram() throws Exception {
        Await.until(() -> assertThat(host.status())
                .contains("programs: 0\nopen files: 0\nobjects: none\n")
                .doesNotContain("device on"));
    }

    @AfterEach
    void theDaemonHoldsNothing() throws Exception {
        assertThat(host.takeLog()).isEmpty();
        assertThat(host.daemon()).isEqualTo(daemon);
        awaitNoProgram();
        Await.until(() -> assertThat(daemon.descriptors()).isEqualTo(descriptorsWhenIdle));
        assertThat(Files.readString(daemon.proc("maps"))).doesNotContain("jrxe-uverbs");
        assertThat(daemon.sockets("udp")).isEmpty();
        assertThat(daemon.sockets("udp6")).isEmpty();
    }

    @Test
    void whatALiveProgramHoldsShowsInEachPlaceThatIsChecked() throws Exception {
        try (Program program = host.actor()) {
            assertThat(program.ask("exchange 1")).isEqualTo("ok");
            assertThat(host.status()).contains("programs: 1\n", "QPs 2", "device on lo");
            assertThat(daemon.descriptors()).hasSizeGreaterThan(descriptorsWhenIdle.size());
            assertThat(Files.readString(daemon.proc("maps"))).contains("jrxe-uverbs");
            assertThat(daemon.sockets("udp")).isNotEmpty();
        }
    }

    @Test
    void thirtyTwoProcessesExchangeDataWhileOthersAreStoppedAndKilled() throws Exception {
        host.run(Toolchain.build("stress"), "1", "3", "32").succeedsQuietly();
    }

    @ParameterizedTest
    @CsvSource({"fuzz-commands, 15", "fuzz-rings, 20", "fuzz-socket, 10", "fuzz-netlink, 10"})
    void garbageGetsErrors(String fuzzer, String sessions) throws Exception {
        host.run(Toolchain.build(fuzzer), "1", sessions).succeeds();
    }

    @Test
    void aFileAtItsLimitGetsEnomemAndOthersGoOn() throws Exception {
        try (Program greedy = host.actor();
                Program other = host.actor()) {
            greedy.ask("open");
            assertThat(greedy.ask("pds " + Limit.PDS.perFile())).isEqualTo("ok");
            assertThat(greedy.ask("pds 1")).isEqualTo("errno " + Errno.ENOMEM);
            assertThat(other.ask("exchange 1")).isEqualTo("ok");
            assertThat(greedy.ask("exchange 1")).as("on another file").isEqualTo("ok");
        }
    }
}
