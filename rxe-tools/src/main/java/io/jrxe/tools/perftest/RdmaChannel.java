package io.jrxe.tools.perftest;

import io.jrxe.tools.cli.ToolException;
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
import io.jrxe.verbs.ReceiveRequest;
import io.jrxe.verbs.SendRequest;
import io.jrxe.verbs.WorkCompletion;
import io.jrxe.verbs.cm.CmEvent;
import io.jrxe.verbs.cm.PortSpace;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.net.InetAddress;
import java.time.Duration;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The side channel of {@code -R} and {@code -z}: an RC connection on which each item is one SEND. */
final class RdmaChannel implements SideChannel {
    private static final Duration READ_TIMEOUT = Duration.ofSeconds(1);
    private static final int DEPTH = 4;

    /**
     * Fits the longer record of later perftest releases. That is then reported as a protocol mismatch rather than as a
     * QP error.
     */
    private static final int MAX_ITEM_BYTES = 256;

    private final CompletionQueue cq;
    private final CompletionBatch batch;
    private final MemoryRegion receiveBuffer;
    private final ReceiveRequest receive;
    private final SendRequest probe = new SendRequest().write(0, 0).signaled(true);
    private final CmConnector.ConnectedId connection;

    private long unreadBytes = -1;
    private boolean probing;
    /** Why the connection ended, once it has. */
    private @Nullable String endReason;

    /** Connects, or waits for a client. {@code listening} runs once a client could connect. */
    RdmaChannel(Device device, PeerOptions options, Runnable listening) throws IOException, InterruptedException {
        ProtectionDomain pd = device.allocatePd();
        cq = device.createCq(2 * DEPTH);
        batch = cq.newBatch(2 * DEPTH);
        receiveBuffer = pd.register(new byte[MAX_ITEM_BYTES], Access.LOCAL_WRITE);
        receive = new ReceiveRequest().add(receiveBuffer.slice());
        QpSpec spec = new QpSpec(QpType.RC, cq).sendDepth(DEPTH).receiveDepth(1);
        var connector = new CmConnector(device, PortSpace.TCP, options.serverAddress(), 0, id -> id.createQp(pd, spec));
        if (options.isClient()) {
            connection = connector.connect();
            connection.qp().postReceive(receive);
        } else {
            try (var listener = connector.listen(1)) {
                listening.run();
                connection = listener.acceptFirst(qp -> qp.postReceive(receive));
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
            if (handleCompletions(cq.poll(batch, Watchdog.STALL_TIMEOUT)) == 0 || endReason != null) {
                throw peerLeftEarly();
            }
        }
    }

    @Override
    public boolean read(byte[] item) {
        if (unreadBytes < 0 && handleCompletions(cq.poll(batch, READ_TIMEOUT)) == 0) {
            probePeer();
        }
        if (unreadBytes < 0) {
            if (endReason != null) {
                throw peerLeftEarly();
            }
            return false;
        }
        if (unreadBytes != item.length) {
            throw SideChannel.protocolMismatch(item.length + " bytes");
        }
        MemorySegment.copy(receiveBuffer.memory(), ValueLayout.JAVA_BYTE, 0, item, 0, item.length);
        unreadBytes = -1;
        connection.qp().postReceive(receive);
        return true;
    }

    @Override
    public boolean peerLeft() {
        probePeer();
        return endReason != null;
    }

    @Override
    public ToolException peerLeftEarly() {
        return new ToolException(PEER_LEFT + (endReason == null ? "" : " " + endReason));
    }

    /**
     * A peer that was killed sends no DREQ, so this probes it with a zero-length WRITE. A later call sees the
     * completion.
     */
    private void probePeer() {
        CmEvent event = connection.events().poll();
        if (event != null && endReason == null) {
            endReason = event.explain();
        }
        handleCompletions(cq.poll(batch));
        if (endReason == null && !probing) {
            probing = connection.qp().postSend(probe);
        }
    }

    @Override
    public boolean hasUnreadItem() {
        handleCompletions(cq.poll(batch));
        return unreadBytes >= 0;
    }

    private int handleCompletions(int completions) {
        for (int i = 0; i < completions; i++) {
            WorkCompletion completion = batch.get(i);
            if (!completion.succeeded()) {
                endReason = Objects.requireNonNullElseGet(endReason, completion::explain);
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
