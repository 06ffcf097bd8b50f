package io.jrxe.daemon;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What scripts see in sysfs. The results are those of Linux 6.12's rdma_rxe, but for the device's name. */
class SysfsTest {
    @AutoClose
    private Host host;

    @BeforeEach
    void createHost() throws Exception {
        host = Host.create();
    }

    @Test
    void pathsLeadWhereTheyDoOnLinux() throws Exception {
        String device = "/sys/devices/virtual/infiniband/jrxe0";
        assertThat(host.shell("""
                readlink /sys/class/infiniband/*
                readlink -f /sys/class/infiniband/jrxe0
                echo /sys/class/infini*
                cd /sys/class/infiniband/jrxe0/ports/1
                pwd; pwd -P; /bin/pwd; realpath ../../subsystem
                cat state ../../parent ./gid_attrs/types/1
                cd ..; echo */pkeys/*
                ls -l /dev/infiniband | cut -c1-10 | tail -n +2
                stat -c %a /sys/class/infiniband/jrxe0/node_guid
                test ! -e /dev/infiniband/uverbs1
                """).lines())
                .containsExactly(
                        "../../devices/virtual/infiniband/jrxe0",
                        device,
                        "/sys/class/infiniband /sys/class/infiniband_verbs",
                        "/sys/class/infiniband/jrxe0/ports/1",
                        device + "/ports/1",
                        device + "/ports/1",
                        "/sys/class/infiniband",
                        "4: ACTIVE",
                        "lo",
                        "RoCE v2",
                        "1/pkeys/0",
                        "crw-rw-rw-",
                        "crw-rw-rw-",
                        "444");
    }

    @Test
    void aShellInTheDirectorySeesCountersAndLinksChange() throws Exception {
        assertThat(host.shell("""
                cd /sys/class/infiniband/jrxe0/ports/1/hw_counters
                cat rdma_recvs
                echo exchange 3 | %s
                read count <rdma_recvs; echo $count
                cd /sys/class/infiniband; rdma link add rxe0 type rxe netdev lo; ls; echo *
                """.formatted(Toolchain.build("actor"))).lines())
                .containsExactly("0", "ok", "3", "rxe0", "rxe0");
    }

    @Test
    void aCounterThatIsKeptOpenFollowsTheTraffic() throws Exception {
        try (Program program = host.actor();
                Program monitor = host.start("bash", "-c", """
                        exec 3</sys/class/infiniband/jrxe0/ports/1/hw_counters/rdma_sends
                        while read; do cat /dev/fd/3; done""")) {
            assertThat(monitor.ask("")).isEqualTo("0");
            program.ask("exchange 12");
            Await.until(() -> assertThat(monitor.ask("")).isEqualTo("12"));
        }
    }

    @Test
    void theCmsMessagesAreCountedByKind() throws Exception {
        try (Program server = host.actor("JRXE_FAULTS=duplicate=rep");
                Program client = host.actor()) {
            Actors.connect(client, server, "127.0.0.1");

            assertThat(host.shell("cd /sys/class/infiniband/*/ports/1; grep -v '^0' cm_*/{req,rep,rej,lap}")
                            .lines())
                    .containsExactly(
                            "cm_rx_msgs/req:1",
                            "cm_tx_msgs/req:1",
                            "cm_rx_duplicates/rep:1",
                            "cm_rx_msgs/rep:2",
                            "cm_tx_msgs/rep:1");
        }
    }

    @ParameterizedTest
    @CsvSource({
        "ibstat, none, State: Active",
        "ibstat, port=down, State: Down",
        "ibstatus, none, 5: LinkUp",
        "rdma link, port=down, state DOWN physical_state DISABLED"
    })
    void theHostsToolsShowThePort(String tool, String faults, String expected) throws Exception {
        Prerequisites.requireTool(tool.split(" ", -1)[0]);

        assertThat(host.shell("JRXE_FAULTS=" + faults + " " + tool)).contains(expected);
    }
}
