package io.jrxe;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.jrxe.config.LinkKind;
import io.jrxe.config.Settings;
import io.jrxe.link.Eventually;
import io.jrxe.link.LinkFixture;
import io.jrxe.link.LinkFixture.Arrival;
import io.jrxe.verbs.Gid;
import io.jrxe.wire.Flow;
import java.net.InetAddress;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** What links do on an interface other than loopback. The checks run in a JVM that has a private network. */
class InterfaceTest {
    private static final String NETWORK = """
            PATH=$PATH:/usr/sbin:/sbin
            ip link set lo up
            ip link add lan0 type veth peer name lan1
            echo 1 >/proc/sys/net/ipv6/conf/lan1/disable_ipv6
            ip link set lan1 up
            ip link set lan0 up
            ip address add 198.51.100.1/24 dev lan0
            for address in fd47::1 fe80::a fe80::b; do ip address add $address/64 dev lan0 nodad; done
            ip route add default dev lan0
            ip neighbour add 198.51.100.2 lladdr 02:00:00:00:00:02 dev lan0
            tc qdisc add dev lan0 root tbf rate 10gbit burst 100k limit 50m
            """;
    private static final String WHEN_UP =
            "until ip -6 route show table local | grep -q 'ff00::/8 dev lan0'; do sleep 0.02; done; exec \"$@\"";

    private static List<String> isolated(String script) {
        return List.of("sh", "-c", "exec unshare --map-root-user --net \"$@\"", "sh", "sh", "-ec", script, "sh");
    }

    @Test
    void bothLinksHandleGroupsLinkLocalAddressesANarrowInterfaceAndASlowOne() throws Exception {
        assumeTrue(new ProcessBuilder(isolated(NETWORK)).start().waitFor() == 0, "No such network can be made here");
        List<String> flags = List.of(ChildJvm.NATIVE_ACCESS, "--class-path=" + System.getProperty("java.class.path"));
        try (var child = new ChildJvm(isolated(NETWORK + WHEN_UP), flags, Checks.class)) {
            assertThat(child.awaitExit(0)).contains("NETTY passed", "LINUX passed");
        }
    }

    static final class Checks {
        private static final Gid NEIGHBOUR = gid("198.51.100.2");

        private final LinkKind link;

        private Checks(LinkKind link) {
            this.link = link;
        }

        public static void main(String[] arguments) throws Exception {
            for (LinkKind link : List.of(LinkKind.NETTY, LinkKind.LINUX)) {
                var checks = new Checks(link);
                List.of("239.1.2.3", "ff05::77", "ff02::77").forEach(checks::aGroupIsReachedThroughItsRoute);
                checks.linkLocalAddressesFindTheirInterface();
                checks.aPacketThatDoesNotFitIsExplained();
                checks.aFullSocketHoldsPacketsBackAndLosesNone();
                IO.println(link + " passed");
            }
        }

        private static Gid gid(String address) {
            return Gid.of(InetAddress.ofLiteral(address));
        }

        private LinkFixture openFixture() {
            return new LinkFixture(Settings.builder().link(link));
        }

        private LinkFixture openFixture(String address) {
            return new LinkFixture(Settings.builder().link(link).address(InetAddress.ofLiteral(address)));
        }

        private void aGroupIsReachedThroughItsRoute(String address) {
            Gid group = gid(address);
            try (LinkFixture sender = openFixture();
                    LinkFixture member = openFixture()) {
                member.network.joinGroup(group, null);
                int index = sender.network.indexToward(group);
                Gid source = sender.network.gids().get(index);

                sender.send(new Flow(source, group, 0), 8);

                assertThat(source.address().isLoopbackAddress()).isFalse();
                assertThat(member.await(1)).containsExactly(new Arrival(source, group, 24, 0, 0, 0));
            }
        }

        private void linkLocalAddressesFindTheirInterface() {
            try (LinkFixture a = openFixture("fe80::a");
                    LinkFixture b = openFixture("fe80::b%lan0")) {
                a.send(b.gid(), 8);
                assertThat(b.await(1)).containsExactly(new Arrival(gid("fe80::a"), gid("fe80::b"), 24, 0, 0, 0));
            }
        }

        private void aPacketThatDoesNotFitIsExplained() {
            try (LinkFixture a = openFixture("198.51.100.1")) {
                a.send(NEIGHBOUR, 4096, 4096);

                Eventually.until("they are given up", () -> a.unsent() == 0);
                assertThat(a.warnings).singleElement().asString().contains("4112 bytes", "JRXE_MTU");
                assertThat(a.link.usesGso()).isEqualTo(link == LinkKind.LINUX);
            }
        }

        private void aFullSocketHoldsPacketsBackAndLosesNone() throws Exception {
            setRate("1mbit");
            try (LinkFixture a = openFixture("198.51.100.1")) {
                Eventually.until("packets are left over after an iteration", () -> {
                    a.send(NEIGHBOUR, IntStream.generate(() -> 1024).limit(50).toArray());
                    var iterated = new CompletableFuture<Void>();
                    a.at(0, () -> iterated.complete(null));
                    iterated.join();
                    return a.unsent() > 0;
                });

                setRate("10gbit");

                Eventually.until("the link has sent them unasked", () -> a.unsent() == 0);
                assertThat(a.takeFailures()).isZero();
            }
        }

        private static void setRate(String rate) throws Exception {
            String line = "tc qdisc change dev lan0 root tbf rate " + rate + " burst 100k limit 50m";
            assertThat(new ProcessBuilder("sh", "-c", line).inheritIO().start().waitFor())
                    .isZero();
        }
    }
}
