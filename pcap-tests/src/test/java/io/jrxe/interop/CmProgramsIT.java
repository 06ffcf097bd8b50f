package io.jrxe.interop;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.interop.lab.Await;
import io.jrxe.interop.lab.Guest;
import io.jrxe.interop.lab.Host;
import io.jrxe.interop.lab.Lab;
import io.jrxe.interop.lab.Program;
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
class CmProgramsIT extends CmCase {
    private static final int UDADDY_PORT = 7174;
    private static final int CM_Q_KEY = 0x0123_4567;

    @Test
    void aClientTalksToUcmatose() {
        int port = Lab.nextPort();
        Program server = lab.guest("ucmatose -S 5000 -p " + port);
        Guest.awaitCmListener(server, port);
        CmId id = resolved(PortSpace.TCP, port).trafficClass(0x48);
        var mailbox = new Mailbox(id, 5000);

        id.connect(new ConnectionParams().initiatorDepth(1).responderResources(1));
        next(CmEvent.Type.ESTABLISHED);
        mailbox.receiveAll();
        mailbox.sendAll();
        next(CmEvent.Type.DISCONNECTED);
        id.disconnect();

        passes(server);
        assertThat(WireCapture.read(lab.wireCapture()))
                .filteredOn(frame -> frame.isFrom(Guest.IP) && frame.udpPayloadBytes() > 4096)
                .extracting(WireCapture.Frame::typeOfService)
                .as("the kernel took the traffic class from our request")
                .containsOnly(0x48);
    }

    @Test
    void aServerTalksToUcmatoseOverTwoConnections() {
        int port = listen(PortSpace.TCP, Lab.nextPort());
        Program client = lab.guest("ucmatose -S 5000 -c 2 -s %s -p %d".formatted(Host.IP, port));
        Map<CmId, Mailbox> connections = new LinkedHashMap<>();

        for (int established = 0; established < 2; ) {
            CmEvent event = channel.take(Await.DEADLINE);
            if (event.type() == CmEvent.Type.CONNECT_REQUEST) {
                assertThat(event.params().retryCount()).isEqualTo(5);
                connections.put(event.id(), new Mailbox(event.id(), 5000));
                event.id().accept(new ConnectionParams());
            } else {
                event.expect(CmEvent.Type.ESTABLISHED);
                established++;
            }
        }
        connections.values().forEach(Mailbox::sendAll);
        connections.values().forEach(Mailbox::receiveAll);
        connections.keySet().forEach(CmId::disconnect);
        next(CmEvent.Type.DISCONNECTED);
        next(CmEvent.Type.DISCONNECTED);

        passes(client);
    }

    @Test
    void aClientTalksToUdaddy() {
        Program server = lab.guest("udaddy");
        Guest.awaitCmListener(server, UDADDY_PORT);
        CmId id = resolved(PortSpace.UDP, UDADDY_PORT);
        var mailbox = new Mailbox(id, 100);

        id.connect(new ConnectionParams());
        DatagramTarget target = next(CmEvent.Type.ESTABLISHED).datagramTarget();
        mailbox.sendAllTo(target);

        assertThat(mailbox.receiveAll().sourceQpNumber()).isEqualTo(target.qpNumber());
        passes(server);
    }

    @Test
    void aServerTalksToUdaddy() {
        listen(PortSpace.UDP, UDADDY_PORT);
        Program client = lab.guest("udaddy -s " + Host.IP);

        CmId id = next(CmEvent.Type.CONNECT_REQUEST).id();
        var mailbox = new Mailbox(id, 100);
        id.accept(new ConnectionParams());
        WorkCompletion last = mailbox.receiveAll();
        assertThat(last.immediate()).isEqualTo(last.sourceQpNumber());
        mailbox.sendAllTo(new AddressVector(Grh.source(mailbox.firstMessage())), last.immediate(), CM_Q_KEY);

        passes(client);
    }

    @Test
    void aLookUpOfAKernelPortWithNoListenerIsRefused() {
        CmId id = resolved(PortSpace.UDP, Lab.nextPort());

        id.connect(new ConnectionParams());

        assertThat(next(CmEvent.Type.UNREACHABLE).rejectReason()).isEqualTo(1);
    }

    /** mckey sleeps for three seconds after joining, so both directions share one test. */
    @Test
    void multicastReachesMckeyAndComesFromIt() {
        InetAddress toUs = InetAddress.ofLiteral("239.47.91.1");
        InetAddress toKernel = InetAddress.ofLiteral("239.47.91.2");
        CmId receiver = bound(PortSpace.UDP, 0);
        var inbox = new Mailbox(receiver, 100);
        receiver.joinMulticast(toUs, false);
        CmId sender = bound(PortSpace.UDP, 0);
        var outbox = new Mailbox(sender, 100);
        Program stockSender =
                lab.guest(Guest.yieldingToRxe("mckey -s -b %s -m %s".formatted(Guest.IP, toUs.getHostAddress())));
        Program stockReceiver = lab.guest("mckey -b %s -m %s".formatted(Guest.IP, toKernel.getHostAddress()));
        stockReceiver.awaitOutput("receiving data transfers");

        outbox.sendAllTo(sender.joinMulticast(toKernel, true));
        inbox.receiveAll();

        assertThat(Grh.destination(inbox.firstMessage())).isEqualTo(Gid.of(toUs));
        passes(stockSender);
        passes(stockReceiver);
    }

    private static void passes(Program stock) {
        assertThat(stock.succeeds()).contains("data transfers complete", "return status 0");
    }
}
