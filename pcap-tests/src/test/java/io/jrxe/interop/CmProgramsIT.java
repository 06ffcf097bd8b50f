package io.jrxe.interop;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.interop.lab.Await;
import io.jrxe.interop.lab.Guest;
import io.jrxe.interop.lab.HostNamespace;
import io.jrxe.interop.lab.KernelLab;
import io.jrxe.interop.lab.TestProgram;
import io.jrxe.verbs.AddressVector;
import io.jrxe.verbs.Gid;
import io.jrxe.verbs.Grh;
import io.jrxe.verbs.WorkCompletion;
import io.jrxe.verbs.cm.CmEvent;
import io.jrxe.verbs.cm.CmId;
import io.jrxe.verbs.cm.ConnectionParams;
import io.jrxe.verbs.cm.DatagramTarget;
import io.jrxe.verbs.cm.PortSpace;
import java.net.InetAddress;
import java.util.LinkedHashMap;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Programs on jrxe's CM API against the stock ucmatose, udaddy and mckey. */
class CmProgramsIT extends CmTestBase {
    private static final int UDADDY_PORT = 7174;
    private static final int CM_Q_KEY = 0x0123_4567;

    @Test
    void aClientTalksToUcmatose() {
        int port = KernelLab.nextPort();
        TestProgram server = lab.guest("ucmatose -S 5000 -p " + port);
        Guest.awaitCmListener(server, port);
        CmId id = resolved(PortSpace.TCP, port).trafficClass(0x48);
        var testQp = new CmTestQp(id, 5000);

        id.connect(new ConnectionParams().initiatorDepth(1).responderResources(1));
        next(CmEvent.Type.ESTABLISHED);
        testQp.receiveAll();
        testQp.sendAll();
        next(CmEvent.Type.DISCONNECTED);
        id.disconnect();

        passes(server);
        assertThat(WireCapture.read(lab.wireCapture()))
                .filteredOn(frame -> frame.isFrom(Guest.IP) && frame.udpPayloadBytes() > 4096)
                .extracting(WireCapture.IpPacket::typeOfService)
                .as("the kernel took the traffic class from our request")
                .containsOnly(0x48);
    }

    @Test
    void aServerTalksToUcmatoseOverTwoConnections() {
        int port = listen(PortSpace.TCP, KernelLab.nextPort());
        TestProgram client = lab.guest("ucmatose -S 5000 -c 2 -s %s -p %d".formatted(HostNamespace.IP, port));
        Map<CmId, CmTestQp> connections = new LinkedHashMap<>();

        for (int established = 0; established < 2; ) {
            CmEvent event = channel.take(Await.TIMEOUT);
            if (event.type() == CmEvent.Type.CONNECT_REQUEST) {
                assertThat(event.params().retryCount()).isEqualTo(5);
                connections.put(event.id(), new CmTestQp(event.id(), 5000));
                event.id().accept(new ConnectionParams());
            } else {
                event.expect(CmEvent.Type.ESTABLISHED);
                established++;
            }
        }
        connections.values().forEach(CmTestQp::sendAll);
        connections.values().forEach(CmTestQp::receiveAll);
        connections.keySet().forEach(CmId::disconnect);
        next(CmEvent.Type.DISCONNECTED);
        next(CmEvent.Type.DISCONNECTED);

        passes(client);
    }

    @Test
    void aClientTalksToUdaddy() {
        TestProgram server = lab.guest("udaddy");
        Guest.awaitCmListener(server, UDADDY_PORT);
        CmId id = resolved(PortSpace.UDP, UDADDY_PORT);
        var testQp = new CmTestQp(id, 100);

        id.connect(new ConnectionParams());
        DatagramTarget target = next(CmEvent.Type.ESTABLISHED).datagramTarget();
        testQp.sendAllTo(target);

        assertThat(testQp.receiveAll().sourceQpNumber()).isEqualTo(target.qpNumber());
        passes(server);
    }

    @Test
    void aServerTalksToUdaddy() {
        listen(PortSpace.UDP, UDADDY_PORT);
        TestProgram client = lab.guest("udaddy -s " + HostNamespace.IP);

        CmId id = next(CmEvent.Type.CONNECT_REQUEST).id();
        var testQp = new CmTestQp(id, 100);
        id.accept(new ConnectionParams());
        WorkCompletion last = testQp.receiveAll();
        assertThat(last.immediate()).isEqualTo(last.sourceQpNumber());
        testQp.sendAllTo(new AddressVector(Grh.source(testQp.firstMessage())), last.immediate(), CM_Q_KEY);

        passes(client);
    }

    @Test
    void aSidrRequestToAKernelPortWithNoListenerIsRefused() {
        CmId id = resolved(PortSpace.UDP, KernelLab.nextPort());

        id.connect(new ConnectionParams());

        assertThat(next(CmEvent.Type.UNREACHABLE).rejectReason()).isEqualTo(1);
    }

    /** mckey sleeps for three seconds after joining, so both directions share one test. */
    @Test
    void multicastReachesMckeyAndComesFromIt() {
        InetAddress toUs = InetAddress.ofLiteral("239.47.91.1");
        InetAddress toKernel = InetAddress.ofLiteral("239.47.91.2");
        CmId receiver = bound(PortSpace.UDP, 0);
        var receiverQp = new CmTestQp(receiver, 100);
        receiver.joinMulticast(toUs, false);
        CmId sender = bound(PortSpace.UDP, 0);
        var senderQp = new CmTestQp(sender, 100);
        TestProgram stockSender =
                lab.guest(Guest.yieldingToRxe("mckey -s -b %s -m %s".formatted(Guest.IP, toUs.getHostAddress())));
        TestProgram stockReceiver = lab.guest("mckey -b %s -m %s".formatted(Guest.IP, toKernel.getHostAddress()));
        stockReceiver.awaitOutput("receiving data transfers");

        senderQp.sendAllTo(sender.joinMulticast(toKernel, true));
        receiverQp.receiveAll();

        assertThat(Grh.destination(receiverQp.firstMessage())).isEqualTo(Gid.of(toUs));
        passes(stockSender);
        passes(stockReceiver);
    }

    private static void passes(TestProgram stock) {
        assertThat(stock.succeeds()).contains("data transfers complete", "return status 0");
    }
}
