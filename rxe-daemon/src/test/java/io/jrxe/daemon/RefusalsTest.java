package io.jrxe.daemon;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.daemon.linux.Errno;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** A program that cannot have its device gets one line with the cause and the remedy, however often it tries. */
class RefusalsTest {
    @AutoClose
    private static Host host;

    @BeforeAll
    static void createHost() throws Exception {
        host = Host.create();
    }

    private static void assertNoDevice(Program program, String cause, String remedy) throws Exception {
        assertRefused(program, "open", "no device", cause, remedy);
    }

    private static void assertRefused(Program program, String command, String answer, String cause, String remedy)
            throws Exception {
        try (program) {
            assertThat(program.ask(command)).isEqualTo(answer);
            assertThat(program.ask(command)).isEqualTo(answer);
            assertThat(program.finish().err())
                    .hasLineCount(1)
                    .startsWith("jrxe: ")
                    .contains(cause, remedy);
        }
    }

    @Test
    void aDaemonThatCannotStart() throws Exception {
        try (Host fresh = Host.create()) {
            assertNoDevice(fresh.actor("JRXE_JAVA_OPTS=-XX:+NoSuchFlag"), "NoSuchFlag", "check JRXE_JAVA_OPTS");
            assertThat(fresh.takeLog()).contains("NoSuchFlag");
        }
    }

    @Test
    void aLibibverbsWithNoRxeProvider() throws Exception {
        String hideProviders = "mount -t tmpfs none /etc/libibverbs.d && exec \"$@\"";
        List<String> wrapper = List.of("unshare", "--mount", "sh", "-c", hideProviders, "sh");
        assertNoDevice(host.startBehind(wrapper, Toolchain.build("actor")), "no rxe provider", "ibverbs-providers");
    }

    @Test
    void aBadSetting() throws Exception {
        assertNoDevice(host.actor("JRXE_MTU=1500"), "JRXE_MTU=\"1500\"", "4096");
    }

    @Test
    void anAddressOfNoInterface() throws Exception {
        assertNoDevice(host.actor("JRXE_ADDRESS=192.0.2.9"), "192.0.2.9 is not an address", "Use one of");
    }

    @Test
    void aMissingInterface() throws Exception {
        assertNoDevice(host.actor("JRXE_INTERFACE=absent0"), "\"absent0\" is no interface", "`ip link`");
    }

    @Test
    void bothAnInterfaceAndAnAddress() throws Exception {
        assertNoDevice(host.actor("JRXE_INTERFACE=lo", "JRXE_ADDRESS=127.0.0.7"), "both choose", "Set only one");
    }

    @Test
    void aFrameLink() throws Exception {
        assertNoDevice(host.actor("JRXE_FRAMES=frames.sock"), "no frame link", "Unset JRXE_FRAMES");
    }

    @Test
    void twoSettingsThatWantOneAddress() throws Exception {
        try (Program holder = host.actor("JRXE_ADDRESS=127.0.0.8")) {
            assertThat(holder.ask("open")).isEqualTo("jrxe0");
            assertNoDevice(
                    host.actor("JRXE_ADDRESS=127.0.0.8", "JRXE_MTU=1024"),
                    "127.0.0.8 is in use by a program with other settings",
                    "Give both the same");
            assertThat(holder.ask("exchange 1")).isEqualTo("ok");
        }
    }

    @Test
    void anAddressThatAJavaDeviceHolds() throws Exception {
        try (Host neighbour = host.neighbour();
                Program java = neighbour.start(Toolchain.java(JavaPeer.class, Host.NEIGHBOURS_ADDRESS))) {
            java.hear();
            String cause = Host.NEIGHBOURS_ADDRESS + " is already owned by process " + java.pid();
            String remedy = "Stop that one, or use another address";
            assertNoDevice(neighbour.actor("JRXE_ADDRESS=" + Host.NEIGHBOURS_ADDRESS), cause, remedy);
            assertRefused(
                    neighbour.actor(), "listen " + Host.NEIGHBOURS_ADDRESS, "errno " + Errno.EADDRINUSE, cause, remedy);
        }
    }

    @Test
    void aSocketThatAnotherUserHoldsIsSentNothing() throws Exception {
        try (Host shared = Host.withSeveralUsers();
                Program other = shared.startPrivileged(Toolchain.build("other-user"), "listen")) {
            assertThat(other.hear()).isEqualTo("listening");
            assertNoDevice(shared.actor(), "of user 65534 holds the socket", "Stop that process");
            assertThat(other.finish().succeedsQuietly().lines().skip(1)).containsOnly("nothing");
        }
    }

    @Test
    void anotherUserGetsNoAnswerFromTheDaemon() throws Exception {
        try (Host shared = Host.withSeveralUsers()) {
            shared.run(shared.control(), "start").succeedsQuietly();
            Program other = shared.startPrivileged(Toolchain.build("other-user"), "call");
            assertThat(other.finish().succeedsQuietly()).isEqualTo("nothing\n");
            assertThat(shared.status()).contains("programs: 0");
        }
    }
}
