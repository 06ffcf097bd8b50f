package io.jrxe.tools.perftest;

import io.jrxe.tools.twin.Watchdog;
import io.jrxe.verbs.AddressHandle;
import io.jrxe.verbs.QpType;
import io.jrxe.verbs.QueuePair;
import io.jrxe.verbs.SendRequest;
import io.jrxe.verbs.WorkCompletion;
import io.jrxe.verbs.cm.CmId;
import io.jrxe.verbs.cm.DatagramTarget;
import io.jrxe.verbs.cm.PortSpace;
import java.io.IOException;
import java.util.Objects;

/** Connects a test's queue pairs through the connection manager, for {@code -R}. */
final class CmQpSetup {
    private final PerftestOptions options;
    private final PerftestResources resources;
    private final CmConnector connector;

    CmQpSetup(PerftestOptions options, PerftestResources resources) throws IOException {
        this.options = options;
        this.resources = resources;
        connector = new CmConnector(
                resources.pd().device(),
                options.type == QpType.UD ? PortSpace.UDP : PortSpace.TCP,
                options.peer.serverAddress(),
                options.verb.isRdAtomic() ? resources.readDepth() : 0,
                this::createQp);
    }

    /** Connects them all, between two barriers. */
    void connect(Runnable barrier) throws InterruptedException {
        if (options.peer.isClient()) {
            barrier.run();
            for (int i = 0; i < options.qps; i++) {
                CmConnector.ConnectedId connection = connector.connect();
                resources.addQp(i, connection.qp());
                if (connection.target() != null) {
                    sendQpnToServer(resources.qp(i), connection.target());
                }
            }
        } else {
            try (var listener = connector.listen(options.qps)) {
                barrier.run();
                for (int i = 0; i < options.qps; i++) {
                    int index = i;
                    CmId id = listener.acceptNext(qp -> resources.addQp(index, qp))
                            .id();
                    if (options.type == QpType.UD && options.sends(false)) {
                        awaitClientQpn(resources.qp(i), id);
                    }
                }
            }
        }
        barrier.run();
    }

    private QueuePair createQp(CmId id) {
        if (options.ackTimeout != null) {
            id.ackTimeout(options.ackTimeout);
        }
        return id.createQp(resources.pd(), resources.spec());
    }

    /**
     * SIDR does not tell the server the client's QPN. If the server is to send too, the client sends its QPN as
     * immediate data.
     */
    private void sendQpnToServer(PerftestQp testQp, DatagramTarget server) {
        AddressHandle handle = resources.pd().createAddressHandle(server.addressVector());
        testQp.setUdDestination(handle, server.qpNumber(), server.qKey());
        if (options.sends(false)) {
            testQp.queuePair()
                    .postSend(new SendRequest()
                            .to(handle, server.qpNumber(), server.qKey())
                            .immediate(testQp.queuePair().number())
                            .signaled(true));
            PerftestQp.requireSuccess(resources.poller().cq().take(Watchdog.STALL_TIMEOUT));
        }
    }

    private void awaitClientQpn(PerftestQp testQp, CmId id) {
        WorkCompletion completion =
                PerftestQp.requireSuccess(resources.poller().cq().take(Watchdog.STALL_TIMEOUT));
        AddressHandle handle = resources.pd().createAddressHandle(Objects.requireNonNull(id.route()));
        testQp.setUdDestination(
                handle, completion.sourceQpNumber(), testQp.queuePair().query().qKey());
        testQp.postReceive();
    }
}
