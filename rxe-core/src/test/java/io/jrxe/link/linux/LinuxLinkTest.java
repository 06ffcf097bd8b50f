package io.jrxe.link.linux;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.config.LinkKind;
import io.jrxe.config.Settings;
import io.jrxe.host.HostNetwork;
import io.jrxe.host.SocketOpener;
import io.jrxe.link.Eventually;
import io.jrxe.link.LinkFixture;
import io.jrxe.link.LinkFixture.Arrival;
import io.jrxe.link.LinkFixtures;
import io.jrxe.link.SocketLink;
import io.jrxe.link.capture.Tap;
import io.jrxe.link.choice.LinkFactory;
import io.jrxe.port.TxQueue;
import io.jrxe.verbs.Gid;
import io.jrxe.wire.Datagram;
import io.jrxe.wire.Flow;
import io.jrxe.wire.Opcode;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.net.InetAddress;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class LinuxLinkTest {
    private static final int SO_NO_CHECK = 11;

    @RegisterExtension
    final LinkFixtures fixtures = new LinkFixtures();

    private List<Integer> ipIdsOf(LinkFixture sender, int... payloadSizes) {
        LinkFixture receiver = fixtures.open(LinkKind.LINUX);
        sender.send(receiver.gid(), payloadSizes);
        return receiver.await(payloadSizes.length).stream().map(Arrival::ipId).toList();
    }

    @Test
    void aShorterPacketEndsARunAndALongerOneStartsTheNext() {
        assertThat(ipIdsOf(fixtures.open(LinkKind.LINUX), 64, 48, 48, 48, 48, 52, 52, 48, 8))
                .containsExactly(0, 1, 0, 1, 2, 0, 1, 2, 0);
    }

    @Test
    void aRunStopsAtTheLimitsOfOneDatagram() {
        LinkFixture a = fixtures.open(LinkKind.LINUX);

        assertThat(ipIdsOf(a, IntStream.generate(() -> 4096).limit(17).toArray()))
                .endsWith(13, 14, 0, 1);
        assertThat(ipIdsOf(a, new int[66])).endsWith(62, 63, 0, 1);
    }

    @Test
    void aRunHasOneDestination() {
        LinkFixture a = fixtures.open(LinkKind.LINUX);
        TxQueue txQueue = a.link.newTxQueue();
        for (long peer : new long[] {1, 1, 2}) {
            txQueue.add(new Flow(Gid.of(0, 9), Gid.of(0, peer), 0), new byte[16]);
        }
        assertThat(BatchSender.runLength(txQueue, 0)).isEqualTo(2);
    }

    @Test
    void gsoCanBeSwitchedOff() {
        assertThat(ipIdsOf(fixtures.open(LinkKind.LINUX, settings -> settings.gso(false)), 8, 8, 8))
                .containsOnly(0);
    }

    @Test
    void whenTheKernelRefusesGsoThePacketsGetNewIcrcsAndAreSentSingly() throws IOException {
        LinkFixture a = fixtures.open(LinkKind.LINUX);
        LinkFixture b = fixtures.open(LinkKind.LINUX);
        var socket = (UdpSocket) a.link.open(InetAddress.ofLiteral("127.0.0.2"), SocketOpener.Role.ADDRESS);
        // Linux refuses GSO on a socket that sends no checksums.
        assertThat(new Libc().setOption(socket.fd(), UdpSocket.SOL_SOCKET, SO_NO_CHECK, 1))
                .isZero();

        a.send(new Flow(socket.gid(), b.gid(), 0), 8, 64, 64, 64);

        assertThat(b.await(4)).extracting(Arrival::psn).containsExactly(0, 1, 2, 3);
        assertThat(b.arrivals).extracting(Arrival::ipId).containsOnly(0);
        assertThat(a.warnings).singleElement().asString().contains("refused segmentation offload", "to " + b.gid());

        LinkFixture other = fixtures.open(LinkKind.LINUX);
        a.send(other.gid(), 64, 64, 64);
        assertThat(other.await(3))
                .as("another peer keeps GSO")
                .extracting(Arrival::ipId)
                .containsExactly(0, 1, 2);
    }

    @Test
    void sendingReceivingAndEmptyPollsAllocateNothing() {
        Settings settings =
                Settings.builder().link(LinkKind.LINUX).port(fixtures.udpPort).buildIsolated();
        SocketLink link = LinkFactory.open(settings, "unstarted", Tap.NONE, _ -> {});
        try {
            Gid own = new HostNetwork(link, settings, 1, _ -> {}).gids().getFirst();
            var flow = new Flow(own, own, 4);
            TxQueue txQueue = link.newTxQueue();
            var received = new AtomicLong();
            Consumer<Datagram> receiver = _ -> received.incrementAndGet();
            var threads = (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();

            Eventually.until("the compiler has settled, and a thousand rounds allocate nothing", () -> {
                long before = threads.getCurrentThreadAllocatedBytes();
                for (int round = 0; round < 1000; round++) {
                    for (int i = 0; i < 3; i++) {
                        txQueue.begin(flow, Opcode.RC_SEND_ONLY, 17, round, 64);
                        txQueue.commit();
                    }
                    link.send(txQueue);
                    link.receive(receiver);
                    link.receive(receiver);
                    link.wake();
                }
                return threads.getCurrentThreadAllocatedBytes() == before;
            });
            assertThat(received.get()).isGreaterThan(2000);
        } finally {
            link.close();
        }
    }
}
