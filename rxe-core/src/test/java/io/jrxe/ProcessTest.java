package io.jrxe;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.config.LinkKind;
import io.jrxe.config.Settings;
import io.jrxe.link.Eventually;
import io.jrxe.link.LinkFixture;
import io.jrxe.link.OnEveryPort;
import io.jrxe.port.TxQueue;
import io.jrxe.programs.Programs;
import io.jrxe.verbs.CompletionQueue;
import io.jrxe.verbs.CompletionStatus;
import io.jrxe.verbs.Device;
import io.jrxe.verbs.Gid;
import io.jrxe.verbs.QpSpec;
import io.jrxe.verbs.QpType;
import io.jrxe.verbs.QueuePair;
import io.jrxe.verbs.SendRequest;
import io.jrxe.verbs.WorkCompletion;
import io.jrxe.verbs.cm.CmChannel;
import io.jrxe.verbs.cm.CmEvent;
import io.jrxe.verbs.cm.CmId;
import io.jrxe.verbs.cm.ConnectionParams;
import io.jrxe.verbs.cm.PortSpace;
import io.jrxe.verbs.endpoint.Endpoint;
import io.jrxe.wire.Flow;
import io.jrxe.wire.Opcode;
import io.jrxe.wire.Packet;
import io.jrxe.wire.PacketBuffer;
import io.jrxe.wire.Syndrome;
import java.net.DatagramPacket;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HexFormat;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What happens to a device when its process, or its peer's, starts, ends or stops. */
class ProcessTest {
    private final int udpPort = LinkFixture.freeUdpPort();

    private Device open(LinkKind link) {
        return Rxe.open(Settings.builder().link(link).port(udpPort).log().build());
    }

    @Test
    void aPlainJvmPrintsNoWarningAndExitsOnTheClassPathAndTheModulePath() throws Exception {
        List<String> modular = ChildJvm.flags(
                LinkKind.NETTY,
                LinkFixture.freeUdpPort(),
                "--module-path=" + ChildJvm.productPath(),
                "--add-modules=io.jrxe",
                "--class-path=" + ChildJvm.locationOf(Programs.class));
        try (var onClassPath = new ChildJvm(ChildJvm.flags(LinkKind.NETTY, udpPort), Programs.Hello.class);
                var onModulePath = new ChildJvm(modular, Programs.Hello.class)) {
            assertThat(onClassPath.awaitExit(0)).containsExactly("hello");
            assertThat(onModulePath.awaitExit(0)).containsExactly("hello");
        }
    }

    @Test
    void withNativeAccessNeitherNettyNorJmxNorLoggingIsLoaded() throws Exception {
        try (var child =
                new ChildJvm(ChildJvm.flags(LinkKind.LINUX, udpPort, "-verbose:class"), Programs.Hello.class)) {
            assertThat(child.awaitExit(0))
                    .contains("hello")
                    .anyMatch(line -> line.contains("io.jrxe.link.linux.LinuxLink"))
                    .noneMatch(
                            line -> line.matches(
                                    ".* (io.netty|io.jrxe.link.netty|sun.management|java.util.logging.Logger |jdk.jfr.Event).*"));
        }
    }

    @Test
    void thePacketLogHasALineForEachPacket() throws Exception {
        try (var child =
                new ChildJvm(ChildJvm.flags(LinkKind.LINUX, udpPort, "-Djrxe.log=packets"), Programs.Hello.class)) {
            assertThat(child.awaitExit(0))
                    .anyMatch(line -> line.endsWith("CM REQ"))
                    .filteredOn(line -> line.contains("RC_SEND_ONLY"))
                    .satisfiesExactly(
                            line -> assertThat(line).matches("[\\d:.]{15} jrxe0 sent 127\\S+ > 127\\S+ .*payload 5"),
                            line -> assertThat(line).contains(" rcvd "));
        }
    }

    @OnEveryPort
    void aSignalDisconnectsThePeerAndCompletesTheCapture(LinkKind link, @TempDir Path directory) throws Exception {
        Path capture = directory.resolve("a.pcap");
        try (var server =
                        new ChildJvm(ChildJvm.flags(link, udpPort, "-Djrxe.capture=" + capture), Programs.Echo.class);
                Device device = open(link)) {
            server.nextLine();
            Endpoint connection = Endpoint.connect(device, Programs.SERVICE, Eventually.TIMEOUT);
            connection.send(new byte[1]);
            connection.receive(Eventually.TIMEOUT);

            // TERM stands in for Ctrl-C, because a process started in the background ignores INT.
            server.signal("TERM");

            assertThat(connection.receive(Eventually.TIMEOUT)).isNull();
            assertThat(server.awaitExit(128 + 15)).isEmpty();
            // The header of a MAD, and further on the attribute of a DREQ.
            assertThat(HexFormat.of().formatHex(Files.readAllBytes(capture))).containsPattern("01070203.{24}0015");
        }
    }

    @OnEveryPort
    void aKilledPeerGivesRetryExceededWhenTheAttributesSay(LinkKind link) throws Exception {
        int ackTimeout = 14;
        int retries = 3;
        Duration implied = Duration.ofNanos(4096L << ackTimeout).multipliedBy(retries + 1);
        try (var server = new ChildJvm(ChildJvm.flags(link, udpPort), Programs.Echo.class);
                Device device = open(link)) {
            server.nextLine();
            CmChannel channel = device.createCmChannel();
            CmId id = channel.createId(PortSpace.TCP).ackTimeout(ackTimeout);
            id.resolve(Programs.SERVICE);
            CompletionQueue cq = device.createCq(4);
            QueuePair qp = id.createQp(device.allocatePd(), new QpSpec(QpType.RC, cq));
            id.connect(new ConnectionParams().retryCount(retries));
            channel.take(Eventually.TIMEOUT).expect(CmEvent.Type.ESTABLISHED);
            server.signal("KILL");
            server.awaitExit(128 + 9);

            long start = System.nanoTime();
            qp.postSend(new SendRequest().send().signaled(true));
            WorkCompletion completion = cq.take(Eventually.TIMEOUT);
            Duration took = Duration.ofNanos(System.nanoTime() - start);

            assertThat(completion.status()).isEqualTo(CompletionStatus.RETRY_EXC_ERR);
            assertThat(qp.counters()).containsEntry("ack_timeouts", retries + 1L);
            // The upper bound is for a busy machine.
            assertThat(took).isBetween(implied, implied.plusSeconds(10));
        }
    }

    @OnEveryPort
    void anAckThatCameWhileThisProcessWasStoppedBeatsTheTimeout(LinkKind link) throws Exception {
        int ackTimeoutOfHalfASecond = 17;
        try (var peer = new DatagramSocket(udpPort, InetAddress.ofLiteral("127.0.0.2"));
                var child = new ChildJvm(
                        ChildJvm.flags(link, udpPort, "-Djrxe.strict=on"),
                        Programs.WriteOnce.class,
                        "127.0.0.2",
                        ackTimeoutOfHalfASecond)) {
            int childQp = Integer.parseInt(child.nextLine());
            peer.setSoTimeout((int) Eventually.TIMEOUT.toMillis());
            var request = new DatagramPacket(new byte[Packet.MAX_BYTES], Packet.MAX_BYTES);
            peer.receive(request);
            child.signal("STOP");

            // Junk first, so that the ACK is not in the first batch that the child reads.
            for (int i = 0; i < 150; i++) {
                peer.send(new DatagramPacket(new byte[2], 2, request.getSocketAddress()));
            }
            byte[] ack = acknowledgement(Gid.of(peer.getLocalAddress()), Gid.of(request.getAddress()), childQp);
            peer.send(new DatagramPacket(ack, ack.length, request.getSocketAddress()));
            Thread.sleep(Duration.ofSeconds(1));
            child.signal("CONT");

            assertThat(child.awaitExit(0))
                    .satisfiesExactly(
                            line -> assertThat(line).contains("IncidentLog"),
                            line -> assertThat(line).contains("Dropped 2 bytes", "drop_malformed"),
                            line -> assertThat(line).isEqualTo("SUCCESS"));
        }
    }

    private byte[] acknowledgement(Gid from, Gid to, int qpNumber) {
        var txQueue = new TxQueue(PacketBuffer.wrap(new byte[Packet.MAX_BYTES]), 1);
        txQueue.begin(new Flow(from, to, 0), Opcode.RC_ACK, qpNumber, 0, 0).aeth(Syndrome.ACK, 1);
        txQueue.commit();
        // The receiver accepts any IP ID, so it does not matter which one this socket sends.
        return txQueue.buffer().copyOfRange(0, txQueue.writeIcrc(0, udpPort, 0).length());
    }
}
