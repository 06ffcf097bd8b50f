package io.jrxe.tools.perftest;

import io.jrxe.tools.twin.PeerOptions;
import io.jrxe.tools.twin.SideChannel;
import io.jrxe.tools.twin.Watchdog;
import io.jrxe.verbs.Access;
import io.jrxe.verbs.CompletionBatch;
import io.jrxe.verbs.CompletionQueue;
import io.jrxe.verbs.Device;
import io.jrxe.verbs.MemoryRegion;
import io.jrxe.verbs.Operation;
import io.jrxe.verbs.ProtectionDomain;
import io.jrxe.verbs.QpSpec;
import io.jrxe.verbs.QpType;
import io.jrxe.verbs.QueuePair;
import io.jrxe.verbs.ReceiveRequest;
import io.jrxe.verbs.SendRequest;
import io.jrxe.verbs.WorkCompletion;
import io.jrxe.verbs.cm.CmId;
import io.jrxe.verbs.cm.PortSpace;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.net.InetAddress;
import java.time.Duration;
import java.util.Objects;
import java.util.function.Function;

/** The side channel of {@code -R} and {@code -z}: an RC connection on which each item is one SEND. */
final class RdmaChannel implements SideChannel {
    private static final Duration WAIT = Duration.ofSeconds(1);
    private static final int DEPTH = 4;

    /** Room for the longer record of later releases, so that it is reported as such rather than as a QP's failure. */
    private static final int MAX_ITEM_BYTES = 256;

    private final CompletionQueue cq;
    private final CompletionBatch batch;
    private final MemoryRegion inbox;
    private final ReceiveRequest receive;
    private final SendRequest probe = new SendRequest().write(0, 0).signaled(true);
    private final CmDialer.Connection connection;

    private long unreadBytes = -1;
    private boolean probing;
    private boolean ended;

    /** Connects, or waits for a client. {@code listening} runs once a client could connect. */
    RdmaChannel(Device device, PeerOptions options, Runnable listening) throws InterruptedException {
        ProtectionDomain pd = device.allocatePd();
        CompletionQueue completions = device.createCq(2 * DEPTH);
        cq = completions;
        batch = cq.newBatch(2 * DEPTH);
        inbox = pd.register(new byte[MAX_ITEM_BYTES], Access.LOCAL_WRITE);
        ReceiveRequest first = new ReceiveRequest().add(inbox.slice());
        receive = first;
        Function<CmId, QueuePair> prepare = id -> {
            QueuePair qp = id.createQp(
                    pd, new QpSpec(QpType.RC, completions).sendDepth(DEPTH).receiveDepth(1));
            qp.postReceive(first);
            return qp;
        };
        var dialer = new CmDialer(device, PortSpace.TCP, options.rendezvous(), 0);
        if (options.isClient()) {
            connection = dialer.connect(prepare);
        } else {
            try (var listener = dialer.listen(1)) {
                listening.run();
                connection = listener.acceptFirst(prepare);
            }
        }
    }

    @Override
    public InetAddress peer() {
        return Objects.requireNonNull(connection.id().route()).destination().address();
    }

    @Override
    public void write(byte[] item) {
        SendRequest request = new SendRequest().addInline(item).signaled(true);
        // The peer's answers can overtake its ACKs, so the queue may be full for a moment.
        while (!connection.qp().postSend(request)) {
            if (take(cq.poll(batch, Watchdog.PATIENCE)) == 0 || ended) {
                throw SideChannel.peerLeftEarly();
            }
        }
    }

    @Override
    public boolean read(byte[] item) {
        if (unreadBytes < 0 && take(cq.poll(batch, WAIT)) == 0) {
            lookForPeer();
        }
        if (unreadBytes < 0) {
            if (ended) {
                throw SideChannel.peerLeftEarly();
            }
            return false;
        }
        if (unreadBytes != item.length) {
            throw SideChannel.outOfStep(item.length + " bytes");
        }
        MemorySegment.copy(inbox.memory(), ValueLayout.JAVA_BYTE, 0, item, 0, item.length);
        unreadBytes = -1;
        connection.qp().postReceive(receive);
        return true;
    }

    @Override
    public boolean peerLeft() {
        lookForPeer();
        return ended;
    }

    /** A peer that was killed sends no word, so this asks with an empty WRITE, and a later call has the answer. */
    private void lookForPeer() {
        ended |= connection.events().poll() != null;
        take(cq.poll(batch));
        if (!ended && !probing) {
            probing = connection.qp().postSend(probe);
        }
    }

    @Override
    public boolean peerWaits() {
        take(cq.poll(batch));
        return unreadBytes >= 0;
    }

    private int take(int completions) {
        for (int i = 0; i < completions; i++) {
            WorkCompletion completion = batch.get(i);
            if (!completion.succeeded()) {
                ended = true;
            } else if (completion.operation() == Operation.WRITE) {
                probing = false;
            } else if (completion.operation() == Operation.RECEIVE) {
                unreadBytes = completion.length();
            }
        }
        return completions;
    }

    @Override
    public long packetsReceived() {
        return connection.qp().counters().getOrDefault("rcvd_pkts", 0L);
    }

    @Override
    public void close() {
        connection.id().close();
    }
}
