package io.jrxe;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.config.LinkKind;
import io.jrxe.config.Settings;
import io.jrxe.link.Eventually;
import io.jrxe.link.LinkFixture;
import io.jrxe.link.OnEveryPort;
import io.jrxe.programs.LastWords;
import io.jrxe.programs.Programs;
import io.jrxe.verbs.Access;
import io.jrxe.verbs.CompletionQueue;
import io.jrxe.verbs.CompletionStatus;
import io.jrxe.verbs.Device;
import io.jrxe.verbs.MemoryRegion;
import io.jrxe.verbs.ProtectionDomain;
import io.jrxe.verbs.QpSpec;
import io.jrxe.verbs.QpType;
import io.jrxe.verbs.QueuePair;
import io.jrxe.verbs.RemoteRegion;
import io.jrxe.verbs.SendRequest;
import io.jrxe.verbs.Slice;
import io.jrxe.verbs.cm.CmChannel;
import io.jrxe.verbs.cm.CmEvent;
import io.jrxe.verbs.cm.CmId;
import io.jrxe.verbs.cm.ConnectionParams;
import io.jrxe.verbs.cm.PortSpace;
import io.jrxe.verbs.endpoint.Endpoint;
import io.jrxe.verbs.endpoint.Listener;
import java.lang.foreign.Arena;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** What a device sees when its peer's process ends, restarts or is stopped. */
class PeerProcessTest {
    private final int udpPort = LinkFixture.freeUdpPort();

    private Device open(LinkKind link) {
        return Rxe.open(Settings.builder().link(link).port(udpPort).log().build());
    }

    private ChildJvm startEcho(LinkKind link) throws Exception {
        var server = new ChildJvm(ChildJvm.flags(link, udpPort, "-Djrxe.address=127.0.0.9"), Programs.Echo.class);
        server.nextLine();
        return server;
    }

    private static void echo(Endpoint connection) {
        connection.send(new byte[] {7});
        assertThat(connection.receive(Eventually.TIMEOUT)).containsExactly(7);
    }

    @OnEveryPort
    void anIdleConnectionToAKilledProcessEnds(LinkKind link) throws Exception {
        try (ChildJvm server = startEcho(link);
                Device device = open(link)) {
            Endpoint connection = Endpoint.connect(device, Programs.SERVICE, Eventually.TIMEOUT);
            echo(connection);
            // The peer's last ACK has come too.
            Eventually.until("nothing is in flight", () -> device.counters().get("rdma_sends") == 1);
            server.signal("KILL");

            assertThat(connection.receive(Eventually.TIMEOUT)).isNull();
        }
    }

    @Test
    void theApplicationsHooksFinishBeforeItsPeersAreDisconnected() throws Exception {
        for (String ending : List.of("exit", "return")) {
            try (Device device = open(LinkKind.LINUX);
                    Listener listener = Endpoint.listen(device, Programs.SERVICE);
                    var client = new ChildJvm(ChildJvm.flags(LinkKind.LINUX, udpPort), LastWords.class, ending)) {
                List<Endpoint> connections = Stream.generate(() -> listener.accept(Eventually.TIMEOUT))
                        .limit(LastWords.HOOKS)
                        .toList();
                for (Endpoint connection : connections) {
                    assertThat(connection.receive(Eventually.TIMEOUT)).containsExactly(1);
                    assertThat(connection.receive(Eventually.TIMEOUT)).isNull();
                }
                assertThat(client.awaitExit(0)).isEmpty();
                assertThat(device.counters().get("rcvd_pkts"))
                        .as("a REQ, an RTU, a message and a DREQ for each")
                        .isGreaterThanOrEqualTo(4L * LastWords.HOOKS);
            }
        }
    }

    @OnEveryPort
    void aStoppedPeerOutlastsEveryRetry(LinkKind link) throws Exception {
        try (ChildJvm server = startEcho(link);
                Device device = open(link)) {
            CmChannel channel = device.createCmChannel();
            CmId id = channel.createId(PortSpace.TCP).ackTimeout(12);
            id.resolve(Programs.SERVICE);
            CompletionQueue cq = device.createCq(4);
            QueuePair qp = id.createQp(device.allocatePd(), new QpSpec(QpType.RC, cq));
            id.connect(new ConnectionParams());
            channel.take(Eventually.TIMEOUT).expect(CmEvent.Type.ESTABLISHED);

            server.signal("STOP");
            Eventually.until("a WRITE goes unanswered for three times its retries", () -> {
                if (qp.counters().get("sent_pkts") == 0 || cq.poll() != null) {
                    qp.postSend(
                            new SendRequest().write(RemoteRegion.of(0, 0, 0)).signaled(true));
                }
                return qp.counters().get("slow_peer_waits") > 24;
            });
            server.signal("CONT");

            assertThat(cq.take(Eventually.TIMEOUT).status()).isEqualTo(CompletionStatus.SUCCESS);
        }
    }

    @OnEveryPort
    void sixtyFourSendersIntoTheUsualBufferAllFinish(LinkKind link) {
        int packets = 64;
        Settings settings = Settings.builder()
                .link(link)
                .port(udpPort)
                .receiveBuffer(212_992 / 2)
                .log()
                .build();
        List<Device> devices =
                Stream.generate(() -> Rxe.open(settings)).limit(65).toList();
        try {
            Device hub = devices.getFirst();
            ProtectionDomain hubsPd = hub.allocatePd();
            MemoryRegion target =
                    hubsPd.register(Arena.ofAuto().allocate(packets * 4096L), Access.LOCAL_WRITE, Access.REMOTE_WRITE);
            List<Runnable> posts = new ArrayList<>();
            List<CompletionQueue> cqs = new ArrayList<>();
            for (Device sender : devices.subList(1, devices.size())) {
                ProtectionDomain pd = sender.allocatePd();
                cqs.add(sender.createCq(1));
                QueuePair qp = pd.createQp(new QpSpec(QpType.RC, cqs.getLast()).signalAll(true));
                QueuePair hubsQp = hubsPd.createQp(new QpSpec(QpType.RC, hub.createCq(1)));
                ManualConnection.connect(qp, hub.gids().getFirst(), hubsQp.number());
                ManualConnection.connect(hubsQp, sender.gids().getFirst(), qp.number());
                Slice source = pd.register(target.memory()).slice();
                posts.add(() ->
                        qp.postSend(new SendRequest().write(target.remote()).add(source)));
            }
            posts.forEach(Runnable::run);

            cqs.forEach(cq -> cq.take(Eventually.TIMEOUT).orThrow());
        } finally {
            devices.forEach(Device::close);
        }
    }
}
