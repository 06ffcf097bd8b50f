package io.jrxe.tools.rping;

import io.jrxe.tools.cli.ToolException;
import io.jrxe.verbs.Access;
import io.jrxe.verbs.CompletionBatch;
import io.jrxe.verbs.CompletionQueue;
import io.jrxe.verbs.Device;
import io.jrxe.verbs.MemoryRegion;
import io.jrxe.verbs.Operation;
import io.jrxe.verbs.ProtectionDomain;
import io.jrxe.verbs.QpSpec;
import io.jrxe.verbs.QpState;
import io.jrxe.verbs.QpType;
import io.jrxe.verbs.QueuePair;
import io.jrxe.verbs.ReceiveRequest;
import io.jrxe.verbs.RemoteRegion;
import io.jrxe.verbs.SendRequest;
import io.jrxe.verbs.VerbsException;
import io.jrxe.verbs.VerbsException.Reason;
import io.jrxe.verbs.WorkCompletion;
import io.jrxe.verbs.cm.CmChannel;
import io.jrxe.verbs.cm.CmEvent;
import io.jrxe.verbs.cm.CmId;
import io.jrxe.verbs.cm.ConnectionParams;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.function.Consumer;

/**
 * One end of an rping connection. Its only message is the description of a buffer, and the two ends take turns.
 * A wait throws {@link VerbsException} with {@code DISCONNECTED} once the peer has disconnected.
 */
final class RpingSession implements AutoCloseable {
    private static final int MESSAGE_BYTES = 16;
    private static final int QUEUE_DEPTH = 16;
    /** Longer than the CM's retries, so that a failure is reported with its cause rather than as a timeout. */
    private static final Duration HANDSHAKE_TIMEOUT = Duration.ofMinutes(10);
    /** Long enough to resend a lost DREQ a few times. */
    private static final Duration DISCONNECT_TIMEOUT = Duration.ofSeconds(5);

    private static final Duration EVENT_CHECK_INTERVAL = Duration.ofMillis(50);
    private static final Duration IDLE_BEFORE_PROBE = Duration.ofSeconds(2);

    private final CmChannel events;
    private final CmId id;
    private final boolean managesQp;
    private final Consumer<String> debug;
    private final ProtectionDomain pd;
    private final CompletionQueue cq;
    private final CompletionBatch batch;
    private final QueuePair qp;
    private final List<MemoryRegion> regions = new ArrayList<>();
    private final byte[] receiveBuffer = new byte[MESSAGE_BYTES];
    private final ReceiveRequest receive;
    private final Queue<RemoteRegion> received = new ArrayDeque<>();
    private int sendsOutstanding;

    /** Takes over an ID that is resolved or came with a request. */
    RpingSession(CmId id, boolean managesQp, Consumer<String> debug) {
        this.id = id;
        this.managesQp = managesQp;
        this.debug = debug;
        Device device = id.device();
        events = device.createCmChannel();
        id.migrate(events);
        pd = device.allocatePd();
        cq = device.createCq(2 * QUEUE_DEPTH);
        batch = cq.newBatch(1);
        var spec =
                new QpSpec(QpType.RC, cq).sendDepth(QUEUE_DEPTH).receiveDepth(1).signalAll(true);
        qp = managesQp ? pd.createQp(spec) : id.createQp(pd, spec);
        moveQpTo(QpState.INIT);
        debug.accept("created qp 0x%06x".formatted(qp.number()));
        receive = new ReceiveRequest()
                .add(register(receiveBuffer, Access.LOCAL_WRITE).slice());
        qp.postReceive(receive);
    }

    MemoryRegion register(byte[] buffer, Access... access) {
        regions.add(pd.register(buffer, access));
        return regions.getLast();
    }

    void connect() {
        id.connect(params());
        if (managesQp) {
            awaitEvent(CmEvent.Type.CONNECT_RESPONSE);
            moveQpTo(QpState.RTR, QpState.RTS);
            id.establish();
        } else {
            awaitEvent(CmEvent.Type.ESTABLISHED);
        }
    }

    void accept() {
        moveQpTo(QpState.RTR, QpState.RTS);
        id.accept(params());
        awaitEvent(CmEvent.Type.ESTABLISHED);
    }

    /** Sends a buffer's description. */
    void send(RemoteRegion buffer) {
        debug.accept("sending " + buffer);
        var message = ByteBuffer.allocate(MESSAGE_BYTES)
                .putLong(buffer.address())
                .putInt(buffer.key())
                .putInt((int) buffer.length());
        post(new SendRequest().addInline(message.array()));
    }

    /** Waits for the peer's message. */
    RemoteRegion receive() {
        while (received.isEmpty()) {
            awaitCompletion();
        }
        // Posting only now keeps a peer that does not wait for its turn from filling our memory.
        qp.postReceive(receive);
        return received.remove();
    }

    /** Carries out a READ or a WRITE. */
    void transfer(SendRequest request) {
        post(request);
        while (sendsOutstanding > 0) {
            awaitCompletion();
        }
    }

    /** Disconnects, and waits for the peer to confirm it. */
    void disconnect() {
        id.disconnect();
        CmEvent event = events.poll(DISCONNECT_TIMEOUT);
        if (event != null) {
            trace(event);
        }
    }

    @Override
    public void close() {
        id.close();
        qp.close();
        regions.forEach(MemoryRegion::close);
        cq.close();
        pd.close();
        events.close();
    }

    private ConnectionParams params() {
        return new ConnectionParams().initiatorDepth(1).responderResources(1).qpNumber(qp.number());
    }

    private void moveQpTo(QpState... states) {
        if (managesQp) {
            for (QpState state : states) {
                qp.modify(id.qpAttributes(state));
            }
        }
    }

    private void awaitEvent(CmEvent.Type expected) {
        CmEvent event = events.take(HANDSHAKE_TIMEOUT);
        trace(event);
        if (event.type() != expected) {
            int status = event.timedOut() ? -Reason.TIMED_OUT.errno() : event.rejectReason();
            throw new ToolException(
                    "cma event RDMA_CM_EVENT_%s, error %d: %s".formatted(event.type(), status, event.explain()));
        }
    }

    private void trace(CmEvent event) {
        debug.accept("cma_event type RDMA_CM_EVENT_%s: %s".formatted(event.type(), event.explain()));
    }

    private void post(SendRequest request) {
        while (sendsOutstanding == QUEUE_DEPTH) {
            awaitCompletion();
        }
        qp.postSend(request);
        sendsOutstanding++;
    }

    private void awaitCompletion() {
        long start = id.device().nanoTime();
        while (cq.poll(batch, EVENT_CHECK_INTERVAL) == 0) {
            checkConnected();
            if (sendsOutstanding == 0 && id.device().nanoTime() - start > IDLE_BEFORE_PROBE.toNanos()) {
                // Only a request can detect a dead peer. A zero-length WRITE is invisible to the peer's program.
                post(new SendRequest().write(0, 0));
            }
        }
        WorkCompletion completion = batch.get(0);
        if (!completion.succeeded()) {
            checkConnected();
            throw new ToolException("cq completion failed status %d: %s"
                    .formatted(completion.status().code(), completion.explain()));
        }
        debug.accept(completion.operation() + " completion");
        if (completion.operation() == Operation.RECEIVE) {
            received.add(decode(completion.length()));
        } else {
            sendsOutstanding--;
        }
    }

    private RemoteRegion decode(long length) {
        if (length != MESSAGE_BYTES) {
            throw new ToolException(
                    "Received bogus data, size %d: every rping message has %d bytes. Check that the peer is rping."
                            .formatted(length, MESSAGE_BYTES));
        }
        var message = ByteBuffer.wrap(receiveBuffer);
        return RemoteRegion.of(message.getLong(0), Integer.toUnsignedLong(message.getInt(12)), message.getInt(8));
    }

    private void checkConnected() {
        CmEvent event = events.poll();
        if (event != null) {
            trace(event);
            throw new VerbsException(Reason.DISCONNECTED, event.explain());
        }
    }
}
