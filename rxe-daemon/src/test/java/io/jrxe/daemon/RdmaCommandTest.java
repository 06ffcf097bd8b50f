package io.jrxe.daemon;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** iproute2's {@code rdma}. Its lines and errors are those that it gives for Linux 6.12's rdma_rxe. */
class RdmaCommandTest {
    private static final String ADD = "rdma link add rxe0 type rxe netdev " + Host.INTERFACE;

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
    void aLinkTakesTheDefaultDevicesPlaceUntilItIsDeleted() throws Exception {
        assertThat(host.shell("rdma link")).startsWith("link jrxe0/1 state ACTIVE physical_state LINK_UP netdev lo");

        host.shell(ADD);
        assertThat(host.shell("rdma link; rdma dev").lines().map(String::strip))
                .containsExactly(
                        "link rxe0/1 state ACTIVE physical_state LINK_UP netdev " + Host.INTERFACE,
                        "0: rxe0: node_type ca node_guid 0000:00ff:fe00:0001 sys_image_guid 0000:00ff:fe00:0001");
        assertThat(host.shell("echo open | " + Toolchain.build("actor"))).isEqualTo("rxe0\n");
        assertThat(host.shell("JRXE_INTERFACE=" + Host.INTERFACE + " ls /sys/class/infiniband"))
                .isEqualTo("rxe0\n");
        assertThat(host.shell("JRXE_NAME=mlx5_0 ls /sys/class/infiniband")).isEqualTo("mlx5_0\nrxe0\n");
        assertThat(neighbour.shell("ls /sys/class/infiniband")).isEqualTo("jrxe0\n");

        host.shell("rdma dev set rxe0 name other; rdma link delete other");
        assertThat(host.shell("ls /sys/class/infiniband")).isEqualTo("jrxe0\n");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            link add rxe1 type rxe netdev wire0 | File exists
            link add rxe0 type rxe netdev lo    | Too many open files in system
            link add rxe1 type rxe netdev none  | No such device
            link add rxe1 type siw netdev lo    | Invalid argument
            link add a%d type rxe netdev lo     | Invalid argument
            link add .. type rxe netdev lo      | Invalid argument
            """)
    void aLinkThatCannotBeMadeGetsLinuxsErrorAndItsCause(String arguments, String error) throws Exception {
        host.shell(ADD);

        assertThat(host.shell("! rdma " + arguments + " 2>&1"))
                .startsWith("Error: ")
                .endsWith("error: " + error + "\n");
    }

    @Test
    void aLinkGoesWithItsInterface() throws Exception {
        host.shell(ADD);
        host.configure("ip link delete " + Host.INTERFACE);

        Await.until(() -> assertThat(host.shell("rdma link")).startsWith("link jrxe0/1"));
    }

    @Test
    void eachConnectionIsOnTheLinkOfItsAddress() throws Exception {
        host.shell("rdma link add first type rxe netdev lo; " + ADD);
        neighbour.shell(ADD);
        try (Program server = host.actor();
                Program client = neighbour.actor();
                Program caller = host.actor()) {
            Actors.connect(client, server, Host.ADDRESS, server.ask("listen 0.0.0.0"));
            assertThat(server.ask("device")).isEqualTo("rxe0");
            Actors.send(client, server, "in");

            Actors.connect(caller, client, Host.NEIGHBOURS_ADDRESS);
            assertThat(caller.ask("device")).isEqualTo("rxe0");
            assertThat(host.shell("rdma resource")).contains("first: pd 0 cq 0 qp 0 cm_id 1 ");
        }
    }

    @Test
    void resourcesAreListedWithTheirOwnersAndCountersOutlastThem() throws Exception {
        host.shell(ADD);
        try (Program server = host.actor();
                Program client = host.actor()) {
            String port = server.ask("listen 0.0.0.0");
            Actors.connect(client, server, Host.ADDRESS, port);
            Actors.send(client, server, "hello");

            String owner = " pid " + server.pid() + " comm actor";
            assertThat(host.shell("rdma resource")).containsPattern("0: rxe0: pd \\d cq \\d qp 2 cm_id 3 mr 2 ctx 2 ");
            assertThat(host.shell("rdma resource show qp"))
                    .hasLineCount(2)
                    .containsPattern("link rxe0/1 lqpn \\d+ rqpn \\d+ type RC state RTS rq-psn \\d+ sq-psn .*" + owner);
            assertThat(host.shell("rdma resource show cm_id"))
                    .hasLineCount(3)
                    .containsPattern("link rxe0/- cm-idn \\d state LISTEN ps TCP" + owner + " src-addr 0.0.0.0:" + port)
                    .containsPattern("qp-type RC state CONNECT ps TCP" + owner + " src-addr " + Host.ADDRESS);
            for (String kind : new String[] {"cq", "mr", "pd", "ctx"}) {
                assertThat(host.shell("rdma resource show " + kind + " pid " + server.pid()))
                        .contains(owner)
                        .doesNotContain("pid " + client.pid());
            }
            assertThat(host.shell("rdma statistic")).contains(" sent_pkts 5 rcvd_pkts 5 ", " link_downed 0 ");
        }
        assertThat(host.shell("rdma resource")).contains("pd 0 cq 0 qp 0 cm_id 0 mr 0 ctx 0 srq 0");
        assertThat(host.shell("rdma statistic")).doesNotContain(" sent_pkts 0 ");
        assertThat(host.shell("rdma link delete rxe0; " + ADD + "; rdma statistic"))
                .contains(" sent_pkts 0 ");
    }

    @Test
    void aDumpOfManyMessagesIsWhole() throws Exception {
        try (Program program = host.actor()) {
            program.ask("open");
            program.ask("pds 20000");

            assertThat(host.shell("rdma resource show pd | wc -l")).isEqualTo("20000\n");
        }
    }

    @Test
    void deletingALinkFailsWhatIsOnItAndTellsThePeer() throws Exception {
        host.shell(ADD);
        neighbour.shell(ADD);
        try (Program program = host.actor();
                Program peer = neighbour.actor()) {
            Actors.connect(program, peer, Host.NEIGHBOURS_ADDRESS);
            program.ask("device");
            host.shell("rdma link delete rxe0");

            assertThat(program.ask("async-event")).isEqualTo("local catastrophic error");
            assertThat(program.ask("cm-event")).isEqualTo("DEVICE_REMOVAL");
            assertThat(peer.ask("cm-event")).isEqualTo("DISCONNECTED");
            assertThat(program.ask("destroy")).isEqualTo("ok");
        }
    }
}
