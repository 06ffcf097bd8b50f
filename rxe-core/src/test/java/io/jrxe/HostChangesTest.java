package io.jrxe;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.jrxe.config.LinkKind;
import io.jrxe.link.Eventually;
import io.jrxe.link.OnEveryPort;
import io.jrxe.verbs.CompletionQueue;
import io.jrxe.verbs.Device;
import io.jrxe.verbs.DeviceEvent;
import io.jrxe.verbs.Gid;
import io.jrxe.verbs.Mtu;
import io.jrxe.verbs.ProtectionDomain;
import io.jrxe.verbs.QpSpec;
import io.jrxe.verbs.QpType;
import io.jrxe.verbs.QueuePair;
import io.jrxe.verbs.RemoteRegion;
import io.jrxe.verbs.SendRequest;
import io.jrxe.verbs.Slice;
import io.jrxe.verbs.endpoint.Endpoint;
import io.jrxe.verbs.endpoint.Listener;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;

/** A device whose host and neighbours change. The checks run in a JVM that has a private network. */
class HostChangesTest {
    private static final String NETWORK = """
            PATH=$PATH:/usr/sbin:/sbin
            ip link set lo up
            ip link add lan0 mtu 9000 type veth peer name lan1 mtu 9000
            for link in lan0 lan1; do echo 1 >/proc/sys/net/ipv6/conf/$link/disable_ipv6; ip link set $link up; done
            ip address add 198.51.100.1/24 dev lan0
            until ip link show lan0 | grep -q 'state UP'; do sleep 0.02; done
            """;

    private static List<String> isolated(String script) {
        return List.of("sh", "-c", "exec unshare --map-root-user --net \"$@\"", "sh", "sh", "-ec", script, "sh");
    }

    @OnEveryPort
    void theDeviceFollowsAndGoesOn(LinkKind link) throws Exception {
        assumeTrue(new ProcessBuilder(isolated(NETWORK)).start().waitFor() == 0, "No such network can be made here");
        List<String> flags = List.of(
                ChildJvm.NATIVE_ACCESS,
                "-Djrxe.link=" + link,
                "-Djrxe.log=off",
                "--class-path=" + System.getProperty("java.class.path"));
        try (var child = new ChildJvm(isolated(NETWORK + "exec \"$@\""), flags, Checks.class)) {
            assertThat(child.awaitExit(0)).contains("passed");
        }
    }

    static final class Checks {
        private static final InetAddress OWN = InetAddress.ofLiteral("198.51.100.1");

        private Checks() {}

        public static void main(String[] arguments) throws Exception {
            hostsThatDoNotAnswerArpHoldUpNoOtherPeer();
            aWildcardListenerServesALaterAddress();
            theMtuAndThePortAreFollowed();
            IO.println("passed");
        }

        private static void ip(String arguments) throws Exception {
            assertThat(new ProcessBuilder("sh", "-c", "ip " + arguments)
                            .inheritIO()
                            .start()
                            .waitFor())
                    .isZero();
        }

        private static DeviceEvent nextEvent(Device device) {
            return device.deviceEvents().take(Eventually.TIMEOUT);
        }

        /** Their packets would fill any send buffer, and keep it full for longer than the live peer's retries last. */
        private static void hostsThatDoNotAnswerArpHoldUpNoOtherPeer() throws Exception {
            ip("address add 198.51.100.2/24 dev lan0");
            try (Device device = Rxe.open(OWN);
                    Device live = Rxe.open(InetAddress.ofLiteral("198.51.100.2"))) {
                ProtectionDomain pd = device.allocatePd();
                CompletionQueue failures = device.createCq(100);
                Slice data = pd.register(new byte[1 << 20]).slice();
                for (int host = 100; host < 200; host++) {
                    QueuePair qp = pd.createQp(new QpSpec(QpType.RC, failures));
                    ManualConnection.connect(qp, Gid.of(InetAddress.ofLiteral("198.51.100." + host)), 17);
                    qp.postSend(new SendRequest()
                            .write(RemoteRegion.of(0, 1 << 20, 1))
                            .add(data));
                }
                CompletionQueue cq = live.createCq(1);
                QueuePair asking = live.allocatePd().createQp(new QpSpec(QpType.RC, cq).signalAll(true));
                QueuePair answering = pd.createQp(new QpSpec(QpType.RC, failures));
                ManualConnection.connect(asking, Gid.of(OWN), answering.number());
                ManualConnection.connect(answering, live.gids().getFirst(), asking.number());

                do {
                    asking.postSend(new SendRequest().write(RemoteRegion.of(0, 0, 0)));
                    cq.take(Eventually.TIMEOUT).orThrow();
                } while (device.counters().get("retry_exceeded_err") < 100);
            }
            ip("address delete 198.51.100.2/24 dev lan0");
        }

        private static void aWildcardListenerServesALaterAddress() throws Exception {
            try (Device server = Rxe.open();
                    Listener _ = Endpoint.listen(server, new InetSocketAddress(7471))) {
                ip("address add 203.0.113.1/24 dev lan1");

                assertThat(nextEvent(server).explain()).startsWith("GID_CHANGE").contains("203.0.113.1");
                assertThat(server.gids()).contains(Gid.of(InetAddress.ofLiteral("203.0.113.1")));
            }
        }

        private static void theMtuAndThePortAreFollowed() throws Exception {
            try (Device device = Rxe.open(OWN)) {
                assertThat(device.activeMtu(0)).isEqualTo(Mtu.MTU_4096);
                ip("link set lan0 mtu 1500");
                assertThat(nextEvent(device).type()).isEqualTo(DeviceEvent.Type.MTU_CHANGE);
                assertThat(device.activeMtu(0)).isEqualTo(Mtu.MTU_1024);

                ip("link set lan0 down");
                assertThat(nextEvent(device).type()).isEqualTo(DeviceEvent.Type.PORT_ERR);
                ip("link set lan0 up");
                assertThat(nextEvent(device).type()).isEqualTo(DeviceEvent.Type.PORT_ACTIVE);
            }
        }
    }
}
