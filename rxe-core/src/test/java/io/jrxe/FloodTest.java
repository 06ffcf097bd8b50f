package io.jrxe;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.config.LinkKind;
import io.jrxe.config.Settings;
import io.jrxe.link.Eventually;
import io.jrxe.link.OnBothLinks;
import io.jrxe.link.Outbox;
import io.jrxe.link.Station;
import io.jrxe.link.host.Rendezvous;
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
import io.jrxe.wire.cm.Offer;
import io.jrxe.wire.cm.Req;
import io.jrxe.wire.cm.ServiceId;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.DatagramChannel;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A server with a 128 MB heap, flooded over loopback while it serves a connection. The whole flood is {@code
 * -Djrxe.flood.junk=10000000 -Djrxe.flood.requests=10000}.
 */
class FloodTest {
    private static final int JUNK = Integer.getInteger("jrxe.flood.junk", 20_000);
    private static final int REQUESTS = Integer.getInteger("jrxe.flood.requests", 1500);
    /** So many fit the smallest socket buffer, so that every one of them reaches the device. */
    private static final int BURST = 50;

    private final int udpPort = Station.freeUdpPort();
    private final SplittableRandom random = new SplittableRandom(1);
    private final Outbox outbox = new Outbox(PacketBuffer.wrap(new byte[Packet.MAX_BYTES]), 1);
    private Endpoint connection;

    @OnBothLinks
    void junkAndUnfinishedRequestsLeaveAConnectionWorkingAndMemoryFlat(LinkKind link) throws Exception {
        try (var server = new ChildJvm(ChildJvm.flags(link, udpPort, "-Xmx128m"), Programs.Echo.class);
                Device device = Rxe.open(Settings.builder().port(udpPort).build())) {
            Gid target = Gid.of(InetAddress.ofLiteral(server.nextLine()));
            connection = Endpoint.connect(device, Programs.SERVICE, Eventually.PATIENCE);

            // The first part fills what is bounded: the backlog, and the tables of peers.
            floodWithRequests(Programs.SERVICE.getPort());
            flood(JUNK / 10, target, this::junk);
            Map<String, Long> early = status();

            flood(JUNK, target, this::junk);
            assertThat(discarded(status()) - discarded(early)).isGreaterThanOrEqualTo(JUNK);
            floodWithRequests(Programs.SERVICE.getPort());
            assertThat(status().get("drop_cm_backlog") - early.get("drop_cm_backlog"))
                    .isEqualTo(REQUESTS);
            floodWithRequests(Programs.ACCEPTS_ALL.getPort());
            Eventually.until("every reply has been resent", () -> status().get("cm_resent") >= REQUESTS);

            Eventually.until("the heap is as it was", () -> status().get("heap") < early.get("heap") + (2 << 20));
            server.signal("TERM");
            assertThat(server.awaitExit(128 + 15))
                    .hasSizeLessThan(200 + JUNK / 1000)
                    .noneMatch(line -> line.contains("Exception"));
        }
    }

    private void floodWithRequests(int port) throws IOException {
        flood(REQUESTS, Gid.of(Rendezvous.address(PortSpace.TCP, port)), flow -> request(flow, port));
    }

    /** Each burst comes from a new loopback address, and is followed by an echo on the connection. */
    private void flood(int count, Gid destination, Function<Flow, ByteBuffer> datagrams) throws IOException {
        var to = new InetSocketAddress(destination.address(), udpPort);
        for (int first = 0; first < count; first += BURST) {
            var from = InetAddress.ofLiteral(
                    "127.%d.%d.%d".formatted(random.nextInt(210, 250), random.nextInt(256), random.nextInt(1, 255)));
            try (var channel = DatagramChannel.open().bind(new InetSocketAddress(from, udpPort))) {
                for (int i = first; i < first + BURST; i++) {
                    channel.send(datagrams.apply(new Flow(Gid.of(from), destination, 0)), to);
                }
            }
            byte[] ping = Integer.toString(first).getBytes(StandardCharsets.UTF_8);
            connection.send(ping);
            assertThat(connection.receive(Eventually.PATIENCE)).isEqualTo(ping);
        }
    }

    private Map<String, Long> status() {
        connection.send(new byte[0]);
        return Stream.of(new String(connection.receive(Eventually.PATIENCE), StandardCharsets.UTF_8).split(" "))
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

    /** Random bytes, and half of the time with a right ICRC. */
    private ByteBuffer junk(Flow flow) {
        byte[] bytes = new byte[random.nextInt(300)];
        random.nextBytes(bytes);
        if (bytes.length < 64 || random.nextBoolean()) {
            return ByteBuffer.wrap(bytes);
        }
        ByteBuffer.wrap(bytes).putInt(0, (random.nextInt(0x18) << 24) | Packet.DEFAULT_PKEY);
        outbox.add(flow, Arrays.copyOf(bytes, bytes.length & ~3));
        return sealed();
    }

    /** A REQ whose sender is never heard from again. It asks for short timeouts, so that the test sees them run out. */
    private ByteBuffer request(Flow flow, int port) {
        var request = new Req(
                random.nextLong(),
                random.nextInt() | 1,
                ServiceId.of(PortSpace.TCP, port),
                Req.RC,
                new Offer(random.nextLong(), 17, 0, 1, 1, 7, false, false),
                7,
                new Req.Route(flow.source(), flow.destination(), Mtu.MTU_1024.code(), 0, 0, 64, 14),
                new Req.Patience(port == Programs.SERVICE.getPort() ? 31 : 15, 15, 1),
                new AddressHeader(flow.source(), 1, Gid.of(Programs.SERVICE.getAddress())).followedBy(Bytes.NONE));
        request.writeTo(outbox, flow, 0);
        return sealed();
    }

    private ByteBuffer sealed() {
        byte[] packet =
                outbox.buffer().copyOfRange(0, outbox.seal(0, udpPort, 0).length());
        outbox.sent(1);
        return ByteBuffer.wrap(packet);
    }
}
