package io.jrxe;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.config.LinkKind;
import io.jrxe.config.Settings;
import io.jrxe.host.Network;
import io.jrxe.host.Rendezvous;
import io.jrxe.host.SocketOpener;
import io.jrxe.link.Eventually;
import io.jrxe.link.LinkFixture;
import io.jrxe.link.OnEveryPort;
import io.jrxe.link.SocketLink;
import io.jrxe.link.capture.Tap;
import io.jrxe.link.choice.LinkFactory;
import io.jrxe.port.TxQueue;
import io.jrxe.programs.Programs;
import io.jrxe.verbs.Device;
import io.jrxe.verbs.Gid;
import io.jrxe.verbs.Mtu;
import io.jrxe.verbs.cm.PortSpace;
import io.jrxe.verbs.endpoint.Endpoint;
import io.jrxe.wire.Flow;
import io.jrxe.wire.Packet;
import io.jrxe.wire.PacketBuffer;
import io.jrxe.wire.cm.AddressHeader;
import io.jrxe.wire.cm.Bytes;
import io.jrxe.wire.cm.QpParams;
import io.jrxe.wire.cm.Req;
import io.jrxe.wire.cm.ServiceId;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A server with a 128 MB heap, flooded over loopback while it serves a connection. The whole flood is {@code
 * -Djrxe.flood.junk=10000000 -Djrxe.flood.requests=10000}.
 */
class FloodTest {
    private static final int JUNK = Integer.getInteger("jrxe.flood.junk", 20_000);
    private static final int REQUESTS = Integer.getInteger("jrxe.flood.requests", 1500);
    /** A burst fits the socket's buffer, so that all of it reaches the device. */
    private static final int BURST = Math.min(
            500,
            LinkFactory.probe(Settings.builder().port(LinkFixture.freeUdpPort()).build())
                            .receiveBufferBytes()
                    / 8192);

    private final int udpPort = LinkFixture.freeUdpPort();
    private final SplittableRandom random = new SplittableRandom(1);
    private final TxQueue txQueue = new TxQueue(PacketBuffer.allocateDirect(1 << 18), BURST);
    private int junkMade;
    private int junkBytes;
    private Endpoint connection;

    @OnEveryPort
    void junkAndUnfinishedRequestsLeaveAConnectionWorkingAndMemoryFlat(LinkKind link) throws Exception {
        // Over UDP an echo queues behind the junk, and so shows that it has been read. In shared memory it would not.
        Settings overUdp = Settings.builder().link(LinkKind.LINUX).port(udpPort).build();
        try (var server = new ChildJvm(ChildJvm.flags(link, udpPort, "-Xmx128m"), Programs.Echo.class);
                Device device = Rxe.open(overUdp)) {
            Gid target = Gid.of(InetAddress.ofLiteral(server.nextLine()));
            connection = Endpoint.connect(device, Programs.SERVICE, Eventually.TIMEOUT);

            // The first part fills what is bounded: the backlog, and the tables of peers.
            floodWithRequests(Programs.SERVICE.getPort());
            flood(JUNK / 10, target, this::junk);
            Map<String, Long> early = status();

            flood(JUNK, target, this::junk);
            assertThat(discarded(status()) - discarded(early)).isGreaterThanOrEqualTo(JUNK);
            floodWithRequests(Programs.SERVICE.getPort());
            long dropped = early.get("drop_cm_backlog") + REQUESTS;
            Eventually.until("the full backlog has dropped them", () -> status().get("drop_cm_backlog") >= dropped);
            floodWithRequests(Programs.ACCEPTS_ALL.getPort());
            Eventually.until("each was dropped, or accepted and its reply resent", () -> {
                Map<String, Long> now = status();
                return now.get("cm_resent") > 0
                        && now.get("cm_resent") + now.get("drop_cm_backlog") - dropped >= REQUESTS;
            });

            Eventually.until("the heap is as it was", () -> status().get("heap") < early.get("heap") + (4 << 20));
            IO.println("Live heap: %d KiB, then %d KiB".formatted(early.get("heap") >> 10, status().get("heap") >> 10));
            server.signal("TERM");
            assertThat(server.awaitExit(128 + 15))
                    .hasSizeLessThan(200 + JUNK / 1000)
                    .noneMatch(line -> line.contains("Exception"));
        }
    }

    /** These arrive on another socket than the echo, which therefore does not show that they have been read. */
    private void floodWithRequests(int port) throws IOException {
        Gid rendezvous = Gid.of(Rendezvous.address(PortSpace.TCP, port));
        for (int left = REQUESTS; left > 0; left -= BURST) {
            int count = Math.min(left, BURST);
            long expected = status().get("rcvd_pkts") + count;
            flood(count, rendezvous, flow -> request(flow, port));
            Eventually.until("the requests are read", () -> status().get("rcvd_pkts") >= expected);
        }
    }

    /** Each burst comes from a new loopback address, and is followed by an echo on the connection. */
    private void flood(int count, Gid destination, Consumer<Flow> addOne) throws IOException {
        Settings settings =
                Settings.builder().link(LinkKind.LINUX).port(udpPort).build();
        int left = count;
        while (left > 0) {
            SocketLink sender = LinkFactory.open(settings, "flood", Tap.NONE, _ -> {});
            try {
                int network = random.nextInt(256 * 40);
                for (int host = 1; host < Network.MAX_GIDS && left > 0; host++) {
                    var from =
                            InetAddress.ofLiteral("127.%d.%d.%d".formatted(210 + network / 256, network % 256, host));
                    sender.open(from, SocketOpener.Role.ADDRESS);
                    var flow = new Flow(Gid.of(from), destination, 0);
                    for (; txQueue.size() < BURST && left > 0; left--) {
                        addOne.accept(flow);
                    }
                    sender.send(txQueue);
                    assertEchoes(Integer.toString(left).getBytes(StandardCharsets.UTF_8));
                }
            } finally {
                sender.close();
            }
        }
    }

    private void assertEchoes(byte[] message) {
        connection.send(message);
        assertThat(connection.receive(Eventually.TIMEOUT)).isEqualTo(message);
    }

    private Map<String, Long> status() {
        connection.send(new byte[0]);
        return Stream.of(new String(connection.receive(Eventually.TIMEOUT), StandardCharsets.UTF_8).split(" "))
                .map(figure -> figure.split("=", 2))
                .collect(Collectors.toMap(figure -> figure[0], figure -> Long.valueOf(figure[1])));
    }

    /** Junk that begins as a congestion notification is counted as one. */
    private static long discarded(Map<String, Long> status) {
        return status.keySet().stream()
                .filter(name -> name.matches("drop_.*|rcvd_cnp"))
                .mapToLong(status::get)
                .sum();
    }

    /** Random bytes, at times with a plausible header and a right ICRC. Runs of one length are quicker to send. */
    private void junk(Flow flow) {
        if (junkMade++ % 25 == 0) {
            junkBytes = random.nextInt(Packet.BTH_BYTES + Packet.ICRC_BYTES, 300);
        }
        byte[] bytes = new byte[junkBytes];
        random.nextBytes(bytes);
        if (random.nextBoolean()) {
            ByteBuffer.wrap(bytes).putInt(0, (random.nextInt(0x18) << 24) | Packet.DEFAULT_PKEY);
        }
        txQueue.add(flow, bytes);
        if (random.nextBoolean()) {
            txQueue.corruptNewest(random.nextInt(junkBytes * Byte.SIZE));
        }
    }

    /** A REQ whose sender never sends again. It asks for short timeouts, so that the test sees them run out. */
    private void request(Flow flow, int port) {
        var request = new Req(
                random.nextLong(),
                random.nextInt() | 1,
                ServiceId.of(PortSpace.TCP, port),
                Req.RC,
                new QpParams(random.nextLong(), 17, 0, 1, 1, 7, false, false),
                7,
                new Req.PrimaryPath(flow.source(), flow.destination(), Mtu.MTU_1024.code(), 0, 0, 64, 14),
                new Req.CmTimeouts(port == Programs.SERVICE.getPort() ? 31 : 15, 15, 1),
                new AddressHeader(flow.source(), 1, Gid.of(Programs.SERVICE.getAddress())).followedBy(Bytes.NONE));
        request.writeTo(txQueue, flow, 0);
    }
}
