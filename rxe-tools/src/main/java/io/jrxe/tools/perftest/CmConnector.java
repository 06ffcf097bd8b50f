package io.jrxe.tools.perftest;

import io.jrxe.tools.cli.DeviceTool;
import io.jrxe.tools.cli.ToolException;
import io.jrxe.tools.twin.SideChannel;
import io.jrxe.tools.twin.Watchdog;
import io.jrxe.verbs.Device;
import io.jrxe.verbs.QueuePair;
import io.jrxe.verbs.cm.CmChannel;
import io.jrxe.verbs.cm.CmEvent;
import io.jrxe.verbs.cm.CmId;
import io.jrxe.verbs.cm.ConnectionParams;
import io.jrxe.verbs.cm.DatagramTarget;
import io.jrxe.verbs.cm.PortSpace;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Makes connections through the connection manager, one at a time, in either role. */
final class CmConnector {

    /** Longer than the CM's retries, so that a failure is reported with its cause rather than as a timeout. */
    private static final Duration CM_EVENT_TIMEOUT = Duration.ofSeconds(60);

    /** A connection that is up. {@code target} is set on a UD client only. */
    record ConnectedId(
            CmId id,
            QueuePair qp,
            CmChannel events,
            @Nullable DatagramTarget target) {}

    private final Device device;
    private final PortSpace space;
    private final InetSocketAddress serverAddress;
    private final ConnectionParams params;
    private final Function<CmId, QueuePair> createQp;

    CmConnector(
            Device device,
            PortSpace space,
            InetSocketAddress serverAddress,
            int readDepth,
            Function<CmId, QueuePair> createQp) {
        this.createQp = createQp;
        this.device = device;
        this.space = space;
        this.serverAddress = serverAddress;
        params = new ConnectionParams().initiatorDepth(readDepth).responderResources(readDepth);
    }

    /** Connects, and retries if it is rejected. Post receives only afterwards, because a REJ would flush them. */
    ConnectedId connect() throws InterruptedException {
        long start = System.nanoTime();
        CmChannel events = device.createCmChannel();
        while (true) {
            CmId id = events.createId(space);
            id.resolve(serverAddress);
            QueuePair qp = createQp.apply(id);
            id.connect(params);
            CmEvent answer = events.take(CM_EVENT_TIMEOUT);
            if (answer.rejectReason() == 0 || System.nanoTime() - start > SideChannel.CONNECT_RETRY_TIMEOUT.toNanos()) {
                return new ConnectedId(
                        id, qp, events, answer.expect(CmEvent.Type.ESTABLISHED).datagramTarget());
            }
            qp.close();
            id.close();
            Thread.sleep(SideChannel.CONNECT_RETRY_INTERVAL);
        }
    }

    Acceptor listen(int backlog) {
        return new Acceptor(backlog);
    }

    /** Accepts connections until it is closed. Closing it leaves them open. */
    final class Acceptor implements AutoCloseable {
        private final CmChannel requests = device.createCmChannel();
        private final CmId listener = requests.createId(space);

        private Acceptor(int backlog) {
            listener.bind(serverAddress);
            listener.listen(backlog);
        }

        /** Waits for a client, without a limit. */
        ConnectedId acceptFirst(Consumer<QueuePair> postReceives) {
            return accept(requests.take(DeviceTool.FOREVER), postReceives);
        }

        /** Waits for a further connection of a client that is known to be there. */
        ConnectedId acceptNext(Consumer<QueuePair> postReceives) {
            CmEvent request = requests.poll(Watchdog.STALL_TIMEOUT);
            if (request == null) {
                throw new ToolException(
                        "The client did not connect all its QPs. See its output, and give both sides the same -q and -c.");
            }
            return accept(request, postReceives);
        }

        private ConnectedId accept(CmEvent request, Consumer<QueuePair> postReceives) {
            CmId id = request.expect(CmEvent.Type.CONNECT_REQUEST).id();
            CmChannel events = device.createCmChannel();
            id.migrate(events);
            QueuePair qp = createQp.apply(id);
            postReceives.accept(qp);
            id.accept(params);
            if (space == PortSpace.TCP) {
                events.take(CM_EVENT_TIMEOUT).expect(CmEvent.Type.ESTABLISHED);
            }
            return new ConnectedId(id, qp, events, null);
        }

        @Override
        public void close() {
            listener.close();
        }
    }
}
