package io.jrxe.daemon;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;

/** JRXE_INTERFACE gives the device that {@code rdma link add} would, and keeps it current. */
class InterfaceTest {
    private static final String SETTING = "JRXE_INTERFACE=" + Host.INTERFACE;

    @AutoClose
    private Host host;

    @AutoClose
    private Host neighbour;

    @BeforeEach
    void connectTwoHosts() throws Exception {
        host = Host.create();
        neighbour = host.neighbour();
    }

    private void ip(String arguments) throws Exception {
        host.configure("ip " + arguments + " dev " + Host.INTERFACE);
    }

    @TestFactory
    List<DynamicTest> scenarios() throws Exception {
        ip("address add fd47::1/64");
        return Scenarios.of(
                List.of("interface", "discovery"),
                host,
                (executable, scenario) -> host.start(SETTING, "TEST_ADDRESS=" + Host.ADDRESS, executable, scenario));
    }

    @Test
    void aDatagramsCompletionTellsItsIpVersion() throws Exception {
        try (Program overIpv6 = host.actor(SETTING, "TEST_GID=0");
                Program overIpv4 = host.actor(SETTING, "TEST_GID=1")) {
            assertThat(overIpv6.ask("datagram")).isEqualTo("sl 1");
            assertThat(overIpv4.ask("datagram")).isEqualTo("sl 2");
        }
    }

    @Test
    void theGidTableIsRxesAndFollowsTheAddresses() throws Exception {
        try (Program program = host.actor(SETTING)) {
            program.ask("open");
            assertThat(program.ask("guid")).isEqualTo("000000fffe000001");
            assertThat(gids(program)).containsExactly("fe80::ff:fe00:1", "::ffff:" + Host.ADDRESS, "::", "::");

            for (String address : List.of("203.0.113.1/24", "fd47::1/64")) {
                ip("address add " + address);
                assertThat(program.ask("async-event")).isEqualTo("GID table change");
            }
            assertThat(gids(program)).endsWith("::ffff:203.0.113.1", "fd47::1");

            ip("address delete 203.0.113.1/24");
            assertThat(program.ask("async-event")).isEqualTo("GID table change");
            assertThat(gids(program)).containsExactly("fe80::ff:fe00:1", "::ffff:" + Host.ADDRESS, "::", "fd47::1");
        }
    }

    private static List<String> gids(Program program) throws Exception {
        return List.of(program.ask("gid 0"), program.ask("gid 1"), program.ask("gid 2"), program.ask("gid 3"));
    }

    @Test
    void thePortFollowsTheLinkAndThenCarriesTraffic() throws Exception {
        try (Program program = host.actor(SETTING);
                Program peer = neighbour.actor(SETTING)) {
            program.ask("open");
            assertThat(program.ask("port")).isEqualTo("active, MTU 1024");

            // As on Linux, a new MTU has no event.
            ip("link set mtu 9000");
            neighbour.configure("ip link set mtu 9000 dev " + Host.INTERFACE);
            Await.until(() -> assertThat(program.ask("port")).isEqualTo("active, MTU 4096"));

            ip("link set down");
            assertThat(program.ask("async-event")).isEqualTo("port error");
            assertThat(program.ask("port")).startsWith("down");
            ip("link set up");
            assertThat(program.ask("async-event")).isEqualTo("port active");
            assertThat(program.ask("port")).startsWith("active");

            Actors.connect(program, peer, Host.NEIGHBOURS_ADDRESS);
            Actors.send(program, peer, "hello");
        }
    }
}
