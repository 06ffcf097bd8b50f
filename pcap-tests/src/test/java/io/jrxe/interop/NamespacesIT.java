package io.jrxe.interop;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.interop.lab.Await;
import io.jrxe.interop.lab.HostNamespace;
import io.jrxe.interop.lab.HostProcess;
import io.jrxe.interop.lab.KernelLab;
import io.jrxe.interop.lab.RdmaStack;
import io.jrxe.interop.lab.TestProgram;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** jrxe processes of an ordinary user, on one host and on two. Each pair has one end on either link. */
class NamespacesIT {
    private static final int SIZE = 5000;
    private static final int COUNT = 3;

    @RegisterExtension
    final KernelLab lab = new KernelLab();

    @Test
    void twoPairsWithNoCapabilitiesRunAtOnceThroughLoopback() {
        var host = new Namespace(lab);
        TestProgram first = startServer(host, RdmaStack.NETTY_LINK, "127.0.0.1", 7174);
        TestProgram second = startServer(host, RdmaStack.LINUX_LINK, "127.0.0.1", 7175);
        // This pair has many pings to do, so it is still running when the other pair has finished.
        TestProgram busy = host.jrxe(RdmaStack.LINUX_LINK, Rping.clientCommand("127.0.0.1", 7174, 64, 1_000_000));
        busy.awaitOutput("rdma-ping-1:");

        new Rping(startClient(host, RdmaStack.NETTY_LINK, "127.0.0.1", 7175), second, SIZE, COUNT).passes();

        int printed = busy.output().length();
        busy.awaitThat("it went on pinging", () -> busy.output().length() > printed);
        assertThat(first.exitStatus()).isEmpty();
    }

    @ParameterizedTest(name = "{0} to {1} on {2}")
    @CsvSource({
        "NETTY_LINK, LINUX_LINK, 192.0.2.2",
        "LINUX_LINK, NETTY_LINK, 192.0.2.2",
        "NETTY_LINK, LINUX_LINK, 2001:db8::2",
        "LINUX_LINK, NETTY_LINK, 2001:db8::2"
    })
    void rpingCrossesAVethPair(RdmaStack client, RdmaStack server, String serverAddress) {
        var near = new Namespace(lab);
        var far = new Namespace(lab);
        join(near, far);
        near.run("ip address add 2001:db8::1/64 dev odd-name_7 nodad");
        far.run("ip address add 2001:db8::2/64 dev x nodad");

        TestProgram listening = startServer(far, server, serverAddress, 7174);
        new Rping(startClient(near, client, serverAddress, 7174), listening, SIZE, COUNT).passes();
    }

    @ParameterizedTest(name = "{0} to {1}")
    @CsvSource({"NETTY_LINK, LINUX_LINK", "LINUX_LINK, NETTY_LINK"})
    void ipv4WorksWithIpv6SwitchedOff(RdmaStack client, RdmaStack server) {
        var near = new Namespace(lab);
        var far = new Namespace(lab);
        for (Namespace each : List.of(near, far)) {
            each.run(
                    "echo 1 | tee /proc/sys/net/ipv6/conf/all/disable_ipv6 /proc/sys/net/ipv6/conf/default/disable_ipv6");
        }
        join(near, far);
        assertThat(far.run("ip address")).doesNotContain("inet6");

        TestProgram listening = startServer(far, server, "0.0.0.0", 7174);
        new Rping(startClient(near, client, "192.0.2.2", 7174), listening, SIZE, COUNT).passes();
    }

    private static void join(Namespace near, Namespace far) {
        near.run("ip link add name odd-name_7 type veth peer name x netns " + far.pid());
        near.run("ip address add 192.0.2.1/24 dev odd-name_7; ip link set dev odd-name_7 up");
        far.run("ip address add 192.0.2.2/24 dev x; ip link set dev x up");
        Await.until(
                "a carrier",
                () -> near.run("ip link").contains("state UP")
                        && far.run("ip link").contains("state UP"));
    }

    private static TestProgram startServer(Namespace namespace, RdmaStack link, String address, int port) {
        TestProgram server = namespace.jrxe(link, Rping.serverCommand(address, port, SIZE) + " -d");
        server.awaitOutput("rdma_listen");
        return server;
    }

    private static TestProgram startClient(Namespace namespace, RdmaStack link, String address, int port) {
        return namespace.jrxe(link, Rping.clientCommand(address, port, SIZE, COUNT));
    }

    /** A network namespace, kept alive by a process that waits for input. */
    private static final class Namespace {
        private final KernelLab lab;
        private final HostProcess holder;

        Namespace(KernelLab lab) {
            this.lab = lab;
            holder = lab.host("unshare", "--net", "sh", "-c", "ip link set lo up && echo ready && read line");
            holder.awaitOutput("ready");
        }

        long pid() {
            return holder.pid();
        }

        String run(String line) {
            return HostNamespace.run(enter(List.of("sh", "-ec", line)).toArray(String[]::new));
        }

        TestProgram jrxe(RdmaStack link, String line) {
            return lab.host(
                    Map.of("JRXE_LINK", link.link()),
                    enter(HostNamespace.asOrdinaryUser(HostNamespace.jrxe(line.split(" ", -1)))));
        }

        private List<String> enter(List<String> command) {
            return HostNamespace.prefixed("nsenter --net --target " + pid(), command);
        }
    }
}
