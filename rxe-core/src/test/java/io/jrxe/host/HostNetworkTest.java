package io.jrxe.host;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jrxe.config.LinkKind;
import io.jrxe.config.Settings;
import io.jrxe.host.Network.CmRoute;
import io.jrxe.host.Network.PortClaim;
import io.jrxe.link.Eventually;
import io.jrxe.link.LinkFixture;
import io.jrxe.link.LinkFixture.Arrival;
import io.jrxe.link.LinkFixtures;
import io.jrxe.link.OnBothLinks;
import io.jrxe.link.SocketLink;
import io.jrxe.verbs.Gid;
import io.jrxe.verbs.Mtu;
import io.jrxe.verbs.VerbsException;
import io.jrxe.verbs.VerbsException.Reason;
import io.jrxe.verbs.cm.PortSpace;
import io.jrxe.wire.Flow;
import java.io.IOException;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.concurrent.CompletableFuture;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class HostNetworkTest {
    /** Reserved for documentation, so no host has it. Nothing is sent there. */
    private static final InetAddress ELSEWHERE = InetAddress.ofLiteral("203.0.113.9");

    @RegisterExtension
    final LinkFixtures fixtures = new LinkFixtures();

    private static InetSocketAddress loopback(int port) {
        return new InetSocketAddress(HostAddresses.LOOPBACK, port);
    }

    private static void assertFails(ThrowingCallable call, Reason reason, String... words) {
        assertThatThrownBy(call)
                .hasMessageContainingAll(words)
                .isInstanceOfSatisfying(
                        VerbsException.class, e -> assertThat(e.reason()).isEqualTo(reason));
    }

    @OnBothLinks
    void devicesTakeLoopbackAddressesOfTheirOwnAndNoOthers(LinkKind link) {
        LinkFixture a = fixtures.open(link);
        a.network.claimPort(PortSpace.TCP, loopback(7471));
        a.network.prepareListener(loopback(7471).getAddress());

        assertThat(a.network.gids())
                .singleElement()
                .isNotEqualTo(fixtures.open(link).gid());
        assertThat(a.gid().address().isLoopbackAddress()).isTrue();
    }

    @OnBothLinks
    void aRequestToThisHostFindsWhoeverHoldsThePort(LinkKind link) {
        LinkFixture server = fixtures.open(link);
        LinkFixture client = fixtures.open(link);
        for (int port : new int[] {1, 511, 7174, 65_535}) {
            CmRoute route = client.network.route(
                    PortSpace.TCP, null, new InetSocketAddress(InetAddress.ofLiteral("::1"), port));
            assertThat(route.isRefused()).isTrue();
            assertThat(route.shownSource()).isEqualTo(InetAddress.ofLiteral("::1"));
            assertThat(Rendezvous.port(route.requestTarget().address())).hasValue(port);

            try (PortClaim _ = server.network.claimPort(PortSpace.TCP, loopback(port))) {
                assertThat(route.isRefused()).isFalse();
                client.send(new Flow(route.source(), route.requestTarget(), 0), 8);
                assertThat(server.await(1)).extracting(Arrival::length).containsExactly(24);
                server.arrivals.clear();
            }
            assertThat(route.isRefused()).isTrue();
        }
    }

    @OnBothLinks
    void aPortIsHeldForTheWholeHostButOnlyInItsSpace(LinkKind link) {
        LinkFixture a = fixtures.open(link);
        LinkFixture b = fixtures.open(link);
        int port = a.network.claimPort(PortSpace.TCP, loopback(0)).port();

        assertFails(() -> a.network.claimPort(PortSpace.TCP, loopback(port)), Reason.ADDRESS_IN_USE, "this device");
        assertFails(
                () -> b.network.claimPort(PortSpace.TCP, loopback(port)),
                Reason.ADDRESS_IN_USE,
                "port " + port,
                "this process");
        assertThat(b.network.claimPort(PortSpace.UDP, loopback(port)).port()).isEqualTo(port);
    }

    @OnBothLinks
    void aClosedPortIsFreeAtOnceOnAnyThread(LinkKind link) {
        LinkFixture a = fixtures.open(link);
        Runnable churn = () -> {
            for (int i = 0; i < 100; i++) {
                a.network.claimPort(PortSpace.TCP, loopback(7471)).close();
            }
        };
        churn.run();
        var onProgressThread = new CompletableFuture<CompletableFuture<Void>>();
        a.at(0, () -> onProgressThread.complete(CompletableFuture.runAsync(churn, Runnable::run)));

        assertThat(onProgressThread.thenCompose(done -> done)).succeedsWithin(Eventually.TIMEOUT);
    }

    @OnBothLinks
    void anOwnedAddressIsRefusedNamingTheOwner(LinkKind link) {
        fixtures.open(link, "127.0.0.2");
        assertFails(
                () -> fixtures.open(link, "127.0.0.2"),
                Reason.ADDRESS_IN_USE,
                "127.0.0.2",
                "this process",
                "another address");
    }

    @OnBothLinks
    void aWildcardOwnerLikeKernelRxeIsNamedWithTheRemedies(LinkKind link) throws IOException {
        try (var _ = new DatagramSocket(fixtures.udpPort)) {
            assertFails(() -> fixtures.open(link), Reason.ADDRESS_IN_USE, "every address", "JRXE_PORT");
        }
    }

    @Test
    void unusableAddressesAreRefusedNamingUsableOnes() {
        LinkFixture a = fixtures.open(LinkKind.AUTO);

        assertFails(() -> a.network.open(ELSEWHERE), Reason.ADDRESS_NOT_AVAILABLE, "203.0.113.9", "127.0.0.1");
        assertFails(
                () -> a.network.claimPort(PortSpace.TCP, new InetSocketAddress(ELSEWHERE, 1)),
                Reason.ADDRESS_NOT_AVAILABLE,
                "not an address of this host");
        assertFails(
                () -> a.network.open(InetAddress.ofLiteral("127.201.0.1")), Reason.ADDRESS_NOT_AVAILABLE, "reserved");
        assertFails(
                () -> a.network.route(PortSpace.TCP, null, InetSocketAddress.createUnresolved("nosuch", 1)),
                Reason.UNREACHABLE,
                "\"nosuch\"");
        assertFails(() -> a.network.checkPair(a.gid(), Gid.of(ELSEWHERE)), Reason.UNREACHABLE, "only this host");
        assertFails(() -> a.network.checkPair(Gid.of(0, 1), a.gid()), Reason.UNREACHABLE, "IPv6", "GID index 0");
        assertFails(() -> a.network.indexToward(Gid.of(0, 0)), Reason.UNREACHABLE, "nobody's");
        assertThat(a.network.gids()).hasSize(1);
    }

    @Test
    void onlyAnAddressOfThisHostCanBeKnownToHaveNoDevice() {
        LinkFixture a = fixtures.open(LinkKind.AUTO);
        LinkFixture b = fixtures.open(LinkKind.AUTO);
        assertThat(a.network.isVacant(b.gid())).isFalse();
        b.close();
        assertThat(a.network.isVacant(b.gid())).isTrue();
        assertThat(a.network.isVacant(Gid.of(ELSEWHERE))).isFalse();
    }

    @Test
    void theGidTableHasAStatedLimit() {
        LinkFixture a = fixtures.open(LinkKind.AUTO);
        for (int index = 1; index < Network.MAX_GIDS; index++) {
            assertThat(a.network.open(InetAddress.ofLiteral("127.0.1." + index)))
                    .isEqualTo(index);
        }
        assertFails(() -> a.network.open(HostAddresses.LOOPBACK), Reason.NO_RESOURCES, "full at 64");
    }

    @Test
    void theMtuSettingCapsWhatTheInterfaceCarries() {
        LinkFixture a = fixtures.open(LinkKind.AUTO);
        LinkFixture b = fixtures.open(LinkKind.AUTO, settings -> settings.mtu(Mtu.MTU_512));

        assertThat(a.network.mtu(a.gid())).isEqualTo(Mtu.MTU_4096);
        assertThat(b.network.mtu(b.gid())).isEqualTo(Mtu.MTU_512);
    }

    @OnBothLinks
    void aGroupReachesEveryMemberUntilItsLastLeave(LinkKind link) {
        Gid group = Gid.of(InetAddress.ofLiteral("239.47.91.1"));
        LinkFixture a = fixtures.open(link, "127.0.0.2");
        LinkFixture b = fixtures.open(link, "127.0.0.3");
        a.network.joinGroup(group, null);
        b.network.joinGroup(group, null);
        b.network.joinGroup(group, b.gid());
        b.network.leaveGroup(group);

        a.send(group, 8);
        assertThat(a.await(1)).isEqualTo(b.await(1)).containsExactly(new Arrival(a.gid(), group, 24, 0, 0, 0));

        b.network.leaveGroup(group);
        a.send(group, 8);
        a.await(2);
        a.send(b.gid(), 8);
        assertThat(b.await(2)).extracting(Arrival::psn).containsExactly(0, 2);
    }

    @Test
    void aHostWithOneLoopbackAddressDoesWithoutRendezvous() {
        SocketLink link = fixtures.open(LinkKind.NETTY).link;
        Settings settings = Settings.builder().port(fixtures.udpPort).buildIsolated();
        var network = new HostNetwork(link, settings, 1, _ -> {}, false);
        network.claimPort(PortSpace.TCP, loopback(7471));
        network.prepareListener(loopback(7471).getAddress());

        assertThat(network.gids()).containsExactly(Gid.of(HostAddresses.LOOPBACK));
        assertThat(network.route(PortSpace.TCP, null, loopback(7471)).requestTarget())
                .isEqualTo(network.gids().getFirst());
    }
}
