package io.jrxe.verbs.endpoint;

import io.jrxe.verbs.VerbsException;
import io.jrxe.verbs.cm.CmChannel;
import io.jrxe.verbs.cm.CmEvent;
import io.jrxe.verbs.cm.CmId;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Tracks an endpoint's connection state from its CM events.
 *
 * <p>Until the connection is established, the threads that need it poll the CM channel. After that a callback does. On
 * DISCONNECTED the callback flushes the queue pair, which wakes every thread that waits for a completion.
 */
final class EndpointState {
    private final CmChannel channel;
    private final CmId id;
    private final SharedPoller handshake = new SharedPoller(this::pollHandshake);
    private volatile byte[] privateData;
    private volatile boolean established;
    /** The event that ended the connection or its handshake. */
    private volatile @Nullable CmEvent finalEvent;

    private volatile boolean closed;

    EndpointState(CmChannel channel, CmId id, byte[] privateData) {
        this.channel = channel;
        this.id = id;
        this.privateData = privateData;
    }

    /** Returns whether the connection was established in time, even if it has ended since. Throws if it failed. */
    boolean awaitEstablished(Deadline deadline) {
        if (!established && handshake.pollUntil(() -> established || finalEvent != null, deadline) && !established) {
            Objects.requireNonNull(finalEvent).expect(CmEvent.Type.ESTABLISHED);
        }
        return established;
    }

    /** Cancels a handshake that has timed out, and returns the CM's explanation. */
    String abortHandshake() {
        id.disconnect();
        CmEvent event = hasEnded() ? finalEvent : null;
        return event == null ? "" : event.explain();
    }

    /** Whether either side has ended the connection, or it could not be made. */
    boolean hasEnded() {
        if (!established && !closed) {
            handshake.pollUntil(() -> established || finalEvent != null, new Deadline(id.device(), Duration.ZERO));
        }
        return closed || finalEvent != null;
    }

    boolean isEstablished() {
        return established;
    }

    boolean isClosed() {
        return closed;
    }

    void onClose() {
        closed = true;
    }

    byte[] privateData() {
        return privateData.clone();
    }

    /** Returns the exception for a transfer that failed because the connection ended. */
    VerbsException disconnected() {
        CmEvent event = finalEvent;
        return new VerbsException(
                VerbsException.Reason.DISCONNECTED, event == null ? "The endpoint was closed." : event.explain());
    }

    /** Describes the peer, for exception messages. */
    String peer() {
        InetSocketAddress address = Objects.requireNonNull(id.remoteAddress());
        return address.getHostString() + " port " + address.getPort();
    }

    private void pollHandshake(Duration timeout) {
        CmEvent event = channel.poll(timeout);
        if (event == null) {
            return;
        }
        if (event.type() == CmEvent.Type.ESTABLISHED || event.type() == CmEvent.Type.REJECTED) {
            privateData = event.params().privateData();
        }
        if (event.type() == CmEvent.Type.ESTABLISHED) {
            channel.onReady(this::onLaterEvents);
            established = true;
        } else {
            finalEvent = event;
        }
    }

    private void onLaterEvents() {
        try {
            for (CmEvent event = channel.poll(); event != null; event = channel.poll()) {
                if (event.type() == CmEvent.Type.DISCONNECTED) {
                    finalEvent = event;
                    id.disconnect();
                }
            }
        } catch (IllegalStateException _) {
            // Another thread has closed the endpoint or the device, which wakes the waiters too.
        }
    }
}
