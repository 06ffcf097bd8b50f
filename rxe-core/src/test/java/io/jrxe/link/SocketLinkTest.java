package io.jrxe.link;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.config.LinkKind;
import io.jrxe.link.LinkFixture.Arrival;
import io.jrxe.verbs.Gid;
import io.jrxe.wire.Flow;
import io.jrxe.wire.Icrc;
import io.jrxe.wire.Packet;
import java.io.IOException;
import java.net.DatagramPacket;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SocketLinkTest {
    @RegisterExtension
    final LinkFixtures fixtures = new LinkFixtures();

    @ParameterizedTest
    @CsvSource({"NETTY, NETTY", "NETTY, LINUX", "LINUX, NETTY", "LINUX, LINUX"})
    void packetsOfMixedSizesArriveInOrderWithValidIcrcs(LinkKind from, LinkKind to) {
        LinkFixture a = fixtures.open(from);
        LinkFixture b = fixtures.open(to);
        int[] sizes = {4096, 4096, 1024, 0, 0, 4, 4096, 256, 256, 256, 4, 4096};

        a.send(b.gid(), sizes);

        List<Arrival> arrivals = b.await(sizes.length);
        for (int i = 0; i < sizes.length; i++) {
            assertThat(arrivals.get(i).psn()).isEqualTo(i);
            assertThat(arrivals.get(i).length()).isEqualTo(sizes[i] + 16);
            assertThat(arrivals.get(i).ipId()).isNotEqualTo(Icrc.MISMATCH);
            assertThat(arrivals.get(i).source()).isEqualTo(a.gid());
        }
    }

    @OnEveryPort
    void theTrafficClassGoesOnTheWire(LinkKind link) {
        LinkFixture a = fixtures.open(link);
        LinkFixture b = fixtures.open(LinkKind.LINUX);

        a.send(new Flow(a.gid(), b.gid(), 0x68), 8, 8);
        a.send(b.gid(), 8);

        assertThat(b.await(3)).extracting(Arrival::trafficClass).containsExactly(0x68, 0x68, 0);
    }

    @OnEveryPort
    void everyAddressSendsAndReceives(LinkKind link) {
        LinkFixture a = fixtures.open(link);
        Gid second = Gid.of(InetAddress.ofLiteral("127.0.0.2"));
        assertThat(a.network.open(second.address())).isEqualTo(1);

        a.send(second, 8);
        a.await(1);
        a.send(new Flow(second, a.gid(), 0), 8);

        assertThat(a.await(2)).extracting(Arrival::destination).containsExactly(second, a.gid());
        assertThat(a.arrivals).extracting(Arrival::ipId).containsOnly(0);
    }

    @OnEveryPort
    void junkIsHandedOverAndNeverCutDownToAValidLength(LinkKind link) throws IOException {
        LinkFixture a = fixtures.open(link);
        try (var socket = new DatagramSocket(0, InetAddress.getLoopbackAddress())) {
            for (int length : new int[] {0, 3, 60_000}) {
                socket.send(new DatagramPacket(new byte[length], length, a.gid().address(), fixtures.udpPort));
            }
        }

        assertThat(a.await(3)).extracting(Arrival::psn).containsOnly(-1);
        assertThat(a.arrivals.getLast().length()).isGreaterThan(Packet.MAX_BYTES);
    }

    @OnEveryPort
    void aRefusedPacketIsExplainedOnceAndHoldsUpNoOther(LinkKind link) {
        LinkFixture a = fixtures.open(link);
        Gid broadcast = Gid.of(InetAddress.ofLiteral("127.255.255.255"));

        a.send(broadcast, 8, 8, 16);
        a.send(a.gid(), 8);

        assertThat(a.await(1)).extracting(Arrival::psn).containsExactly(3);
        assertThat(a.takeFailures()).isEqualTo(3);
        assertThat(a.warnings).singleElement().asString().contains("refused to send", "127.255.255.255");
    }

    @OnEveryPort
    void aDeadlineIsKeptAndTheThreadSleepsUntilThen(LinkKind link) {
        LinkFixture a = fixtures.open(link);
        var firedAt = new AtomicLong();
        long deadline = a.link.nanoTime() + 50_000_000;

        a.at(deadline, () -> firedAt.set(a.link.nanoTime()));

        Eventually.until("the timer has fired", () -> firedAt.get() != 0);
        assertThat(firedAt.get()).isGreaterThanOrEqualTo(deadline);
        assertThat(a.iterations.get()).isLessThan(10);
    }

    @OnEveryPort
    void closingLetsOutTheLastPacketsAndFreesTheAddress(LinkKind link) {
        LinkFixture b = fixtures.open(link);
        for (int round = 1; round <= 20; round++) {
            LinkFixture a = fixtures.open(link, "127.0.0.2");
            a.send(b.gid(), 8);
            a.close();
            a.link.wake();
            b.await(round);
        }
        assertThat(b.arrivals).hasSize(20);
    }

    @OnEveryPort
    void theProgressThreadCanCloseItsLinkAndTakeTheAddressAgain(LinkKind link) {
        LinkFixture a = fixtures.open(link, "127.0.0.2");
        var reopened = new CompletableFuture<Gid>();

        a.at(
                0,
                () -> reopened.completeAsync(
                        () -> {
                            a.close();
                            return fixtures.open(link, "127.0.0.2").gid();
                        },
                        Runnable::run));

        assertThat(reopened).succeedsWithin(Eventually.TIMEOUT).isEqualTo(a.gid());
    }

    @OnEveryPort
    void theReceiveBufferIsReportedAsTheKernelCountsIt(LinkKind link) {
        assertThat(fixtures.open(link, settings -> settings.receiveBuffer(65_536))
                        .network
                        .receiveBufferBytes())
                .isEqualTo(131_072);
    }
}
