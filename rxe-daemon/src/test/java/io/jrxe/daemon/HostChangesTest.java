package io.jrxe.daemon;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Devices that belong to no interface, on a host that changes, lacks something, or loses a process. */
class HostChangesTest {
    @AutoClose
    private Host host;

    @AutoClose
    private Host neighbour;

    @BeforeEach
    void connectTwoHosts() throws Exception {
        host = Host.create();
        neighbour = host.neighbour();
    }

    @Test
    void aWildcardListenerServesAnAddressThatIsAddedLater() throws Exception {
        try (Program server = host.actor();
                Program client = neighbour.actor()) {
            server.ask("open");
            String port = server.ask("listen 0.0.0.0");
            host.configure("ip address add 198.51.100.77/24 dev " + Host.INTERFACE);
            Await.until(() -> assertThat(host.status()).contains("198.51.100.77"));

            Actors.connect(client, server, "198.51.100.77", port);
            Actors.send(client, server, "hello");
        }
    }

    @Test
    void theDeviceOfAnAddressFollowsItsInterface() throws Exception {
        try (Program program = host.actor("JRXE_ADDRESS=" + Host.ADDRESS)) {
            program.ask("open");
            host.configure("ip link set mtu 1000 dev " + Host.INTERFACE);
            Await.until(() -> assertThat(program.ask("port")).isEqualTo("active, MTU 512"));

            host.configure("ip link set down dev " + Host.INTERFACE);
            assertThat(program.ask("async-event")).isEqualTo("port error");
            assertThat(program.ask("port")).startsWith("down");
            host.configure("ip link set up dev " + Host.INTERFACE);
            assertThat(program.ask("async-event")).isEqualTo("port active");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"linux", "netty"})
    void withoutDontFragmentBothKindsOfProgramWarnAndWork(String link) throws Exception {
        List<String> wrapper = List.of(Toolchain.build("no-mtu-discovery"), "env", "JRXE_LOG=errors");
        try (Program java = host.startBehind(
                        List.of(wrapper.getFirst(), "env", "JRXE_LINK=" + link),
                        Toolchain.java(JavaPeer.class, "127.0.0.1"));
                Program c = host.startBehind(wrapper, Toolchain.build("actor"))) {
            assertThat(c.ask("connect 127.0.0.1 " + java.hear())).isEqualTo("ok");
            assertThat(c.ask("cm-event")).isEqualTo("ESTABLISHED");
            assertThat(c.ask("send hello")).isEqualTo("ok");
            assertThat(java.hear()).isEqualTo("hello");
            assertThat(c.ask("receive")).isEqualTo("from-java");

            assertThat(java.finish().err()).contains("cannot set Don't Fragment");
            assertThat(c.finish().err()).contains("cannot set Don't Fragment");
        }
    }

    /** The peer sends no DREP, as on Linux, and the killed program is its daemon's last. So only timers send the rest. */
    @Test
    void aKilledProgramEndsMoreConnectionsThanOneWindowOfDreqs() throws Exception {
        int connections = 200;
        try (Program server = host.actor()) {
            String port = server.ask("listen " + Host.ADDRESS);
            try (Program client = neighbour.actor()) {
                for (int i = 0; i < connections; i++) {
                    Actors.connect(client, server, Host.ADDRESS, port);
                }
            }

            for (int i = 0; i < connections; i++) {
                assertThat(server.ask("cm-event")).isEqualTo("DISCONNECTED");
            }
        }
    }

    @Test
    void anIdleConnectionToAKilledJvmEnds() throws Exception {
        try (Program c = host.actor()) {
            try (Program java = host.start(Toolchain.java(JavaPeer.class, "127.0.0.1"))) {
                assertThat(c.ask("connect 127.0.0.1 " + java.hear())).isEqualTo("ok");
                assertThat(c.ask("cm-event")).isEqualTo("ESTABLISHED");
            }

            assertThat(c.ask("cm-event")).isEqualTo("DISCONNECTED");
        }
    }
}
