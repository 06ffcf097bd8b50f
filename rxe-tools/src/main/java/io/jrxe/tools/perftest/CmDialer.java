package io.jrxe.tools.perftest;

import io.jrxe.tools.cli.DeviceTool;
import io.jrxe.tools.cli.Failure;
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
final class CmDialer {

    /** Longer than the connection manager's own retries, whose failure says more. */
    private static final Duration ANSWER_TIMEOUT = Duration.ofSeconds(60);

    /** A connection that is up. {@code target} is set on a UD client only. */
    record Connection(
            CmId id,
            QueuePair qp,
            CmChannel events,
            @Nullable DatagramTarget target) {}

    private final Device device;
    private final PortSpace space;
    private final InetSocketAddress rendezvous;
    private final ConnectionParams params;
    private final Function<CmId, QueuePair> createQp;

    CmDialer(
            Device device,
            PortSpace space,
            InetSocketAddress rendezvous,
            int readDepth,
            Function<CmId, QueuePair> createQp) {
        this.createQp = createQp;
        this.device = device;
        this.space = space;
        this.rendezvous = rendezvous;
        params = new ConnectionParams().initiatorDepth(readDepth).responderResources(readDepth);
    }

    /** Connects, trying again while it is refused. Post receives only afterwards: a refusal would flush them. */
    Connection connect() throws InterruptedException {
        long start = System.nanoTime();
        CmChannel events = device.createCmChannel();
        while (true) {
            CmId id = events.createId(space);
            id.resolve(rendezvous);
            QueuePair qp = createQp.apply(id);
            id.connect(params);
            CmEvent answer = events.take(ANSWER_TIMEOUT);
            if (answer.rejectReason() == 0 || System.nanoTime() - start > SideChannel.CONNECT_PATIENCE.toNanos()) {
                return new Connection(
                        id, qp, events, answer.expect(CmEvent.Type.ESTABLISHED).datagramTarget());
            }
            qp.close();
            id.close();
            Thread.sleep(SideChannel.CONNECT_PAUSE);
        }
    }

    Listener listen(int backlog) {
        return new Listener(backlog);
    }

    /** Takes connections until it is closed. They outlive it. */
    final class Listener implements AutoCloseable {
        private final CmChannel requests = device.createCmChannel();
        private final CmId listener = requests.createId(space);

        private Listener(int backlog) {
            listener.bind(rendezvous);
            listener.listen(backlog);
        }

        /** Waits for a client, without a limit. */
        Connection acceptFirst(Consumer<QueuePair> postReceives) {
            return accept(requests.take(DeviceTool.FOREVER), postReceives);
        }

        /** Waits for a further connection of a client that is known to be there. */
        Connection acceptNext(Consumer<QueuePair> postReceives) {
            CmEvent request = requests.poll(Watchdog.PATIENCE);
            if (request == null) {
                throw new Failure(
                        "The client did not connect all its QPs. See its output, and give both sides the same -q and -c.");
            }
            return accept(request, postReceives);
        }

        private Connection accept(CmEvent request, Consumer<QueuePair> postReceives) {
            CmId id = request.expect(CmEvent.Type.CONNECT_REQUEST).id();
            CmChannel events = device.createCmChannel();
            id.migrate(events);
            QueuePair qp = createQp.apply(id);
            postReceives.accept(qp);
            id.accept(params);
            if (space == PortSpace.TCP) {
                events.take(ANSWER_TIMEOUT).expect(CmEvent.Type.ESTABLISHED);
            }
            return new Connection(id, qp, events, null);
        }

        @Override
        public void close() {
            listener.close();
        }
    }
}
