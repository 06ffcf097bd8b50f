package io.jrxe.workload;

import io.jrxe.verbs.QueuePair;
import io.jrxe.verbs.cm.CmChannel;
import io.jrxe.verbs.cm.CmEvent;
import io.jrxe.verbs.cm.CmId;
import io.jrxe.verbs.cm.ConnectionParams;
import io.jrxe.verbs.cm.PortSpace;
import io.jrxe.workload.MessageStream.End;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Objects;

/** Connects two hosts through the CM, on a network that loses none of its messages. */
final class CmConnector {
    /** A step of a handshake takes a round trip. */
    private static final Duration STEP_TIMEOUT = Duration.ofMillis(1);

    private final Harness harness;
    private final int ackTimeout;
    private int nextPort = 7000;

    record Connection(End client, End server) {
        End on(StreamHost host) {
            return client.host().equals(host) ? client : server;
        }
    }

    CmConnector(Harness harness, int ackTimeout) {
        this.harness = harness;
        this.ackTimeout = ackTimeout;
    }

    Connection connect(StreamHost client, StreamHost server) {
        var address = new InetSocketAddress(server.device.gids().getFirst().address(), nextPort++);
        CmChannel serverEvents = server.device.createCmChannel();
        CmChannel clientEvents = client.device.createCmChannel();
        CmId listener = serverEvents.createId(PortSpace.TCP);
        listener.bind(address);
        listener.listen(1);
        CmId active = clientEvents.createId(PortSpace.TCP).ackTimeout(ackTimeout);
        active.resolve(address);
        QueuePair clientQp = active.createQp(client.pd, client.qpSpec());
        active.connect(params());
        CmId passive =
                next(serverEvents).expect(CmEvent.Type.CONNECT_REQUEST).id().ackTimeout(ackTimeout);
        QueuePair serverQp = passive.createQp(server.pd, server.qpSpec());
        passive.accept(params());
        next(serverEvents).expect(CmEvent.Type.ESTABLISHED);
        next(clientEvents).expect(CmEvent.Type.ESTABLISHED);
        harness.runReadyHandlers();
        return new Connection(new End(client, clientQp), new End(server, serverQp));
    }

    private static ConnectionParams params() {
        return new ConnectionParams()
                .retryCount(7)
                .rnrRetryCount(7)
                .initiatorDepth(4)
                .responderResources(4);
    }

    private static CmEvent next(CmChannel channel) {
        CmEvent event = channel.poll(STEP_TIMEOUT);
        Check.that(event != null, "A handshake stalled, though no message was lost.");
        return Objects.requireNonNull(event);
    }
}
