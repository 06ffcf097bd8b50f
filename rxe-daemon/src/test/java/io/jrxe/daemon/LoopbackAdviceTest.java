package io.jrxe.daemon;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.verbs.VerbsException;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A program that tries to join two hosts through a loopback GID is told, once, to use {@code -i}. */
class LoopbackAdviceTest {
    private static final String ON_INTERFACE = "JRXE_INTERFACE=" + Host.INTERFACE;

    @AutoClose
    private static Host host;

    @AutoClose
    private static Host neighbour;

    @BeforeAll
    static void createHosts() throws Exception {
        host = Host.create();
        neighbour = host.neighbour();
    }

    private static String gidOf(Program program, int index) throws Exception {
        assertThat(program.ask("open")).isEqualTo("jrxe0");
        return program.ask("gid " + index);
    }

    private static void assertAdvised(Program program, String command, String gid, String answer) throws Exception {
        assertThat(program.ask(command + " " + gid)).isEqualTo(answer);
        assertThat(program.ask(command + " " + gid)).isEqualTo(answer);
        String lastPart = gid.substring(gid.lastIndexOf(':') + 1);
        assertThat(program.finish().err())
                .hasLineCount(1)
                .startsWith("jrxe: ")
                .contains(lastPart, "`jrxe run -i INTERFACE`");
    }

    private static void assertNotAdvised(String gid) throws Exception {
        try (Program program = host.actor()) {
            assertThat(program.ask("ah " + gid)).isEqualTo("ok");
            assertThat(program.ask("rtr " + gid)).isEqualTo("ok");
            program.finish().succeedsQuietly();
        }
    }

    /** The call succeeds, since a device may yet open at that address. */
    @ParameterizedTest
    @ValueSource(strings = {"rtr", "ah"})
    void theDefaultGidOfAnotherHost(String command) throws Exception {
        try (Program peer = neighbour.actor();
                Program byDefault = host.actor();
                Program onInterface = host.actor(ON_INTERFACE)) {
            assertAdvised(byDefault, command, gidOf(peer, 0), "ok");
            assertAdvised(onInterface, command, gidOf(peer, 0), "ok");
        }
    }

    @ParameterizedTest
    @CsvSource({"rtr, 0", "rtr, 1", "ah, 0", "ah, 1"})
    void aLoopbackSourceTowardAnotherHost(String command, int peersGidIndex) throws Exception {
        try (Program peer = neighbour.actor(ON_INTERFACE);
                Program program = host.actor()) {
            assertAdvised(
                    program, command, gidOf(peer, peersGidIndex), "errno " + VerbsException.Reason.UNREACHABLE.errno());
        }
    }

    @Test
    void notForALiveDeviceOfAnotherStack() throws Exception {
        try (Program peer = host.actor("JRXE_MTU=1024")) {
            assertNotAdvised(gidOf(peer, 0));
        }
    }

    @Test
    void notForAProgramThatHasEnded() throws Exception {
        try (Program peer = host.actor("JRXE_MTU=512")) {
            String gid = gidOf(peer, 0);
            peer.finish().succeedsQuietly();
            Await.until(() -> assertThat(host.status()).contains("programs: 0"));
            assertNotAdvised(gid);
        }
    }

    @Test
    void notForAJavaDeviceBeforeOrAfterItsEnd() throws Exception {
        String[] command = Toolchain.java(JavaPeer.class, "127.0.0.1");
        try (Program java = host.startBehind(List.of("env", "JRXE_ADDRESS=127.0.0.9"), command)) {
            java.hear();
            assertNotAdvised("::ffff:127.0.0.9");
        }
        assertNotAdvised("::ffff:127.0.0.9");
    }
}
