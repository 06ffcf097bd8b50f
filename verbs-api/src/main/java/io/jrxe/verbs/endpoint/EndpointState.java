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
 * <p>A callback polls the CM channel, and so do the threads that wait for the handshake. On DISCONNECTED the queue pair
 * is flushed, which wakes every thread that waits for a completion.
 */
final class EndpointState {
    private final CmChannel channel;
    private final CmId id;
    private final Callbacks callbacks;
    private final SharedPoller events;
    private volatile boolean accepted;
    private volatile byte[] privateData;
    private volatile boolean established;
    /** The event that ended the connection or its handshake. */
    private volatile @Nullable CmEvent finalEvent;

    private volatile boolean closed;

    EndpointState(CmChannel channel, CmId id, byte[] privateData, Callbacks callbacks) {
        this.channel = channel;
        this.id = id;
        this.privateData = privateData;
        this.callbacks = callbacks;
        this.events = new SharedPoller(id.device(), this::poll);
        channel.onReady(this::onEvents);
    }

    /** Returns whether the connection was established in time, even if it has ended since. Throws if it failed. */
    boolean awaitEstablished(Deadline deadline) {
        if (!established && events.pollUntil(() -> established || finalEvent != null, deadline) && !established) {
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
            events.pollUntil(() -> established || finalEvent != null, new Deadline(id.device(), Duration.ZERO));
        }
        return closed || finalEvent != null;
    }

    boolean isEstablished() {
        return established;
    }

    void onAccept() {
        accepted = true;
    }

    boolean isAccepted() {
        return accepted;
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

    /** A word or two for {@code toString}. */
    String describe() {
        if (closed) {
            return "closed";
        }
        if (finalEvent != null) {
            return established ? "disconnected" : "failed to connect";
        }
        return established || accepted ? "connected" : "connecting";
    }

    private void onEvents() {
        try {
            events.pollNow();
        } catch (IllegalStateException _) {
            // Another thread has closed the endpoint or the device, which wakes the waiters too.
        }
    }

    private void poll(Duration timeout) {
        for (CmEvent event = channel.poll(timeout);
                event != null;
                event = closed ? null : channel.poll(Duration.ZERO)) {
            if (finalEvent == null) {
                onEvent(event);
                callbacks.signalReady();
            }
        }
    }

    private void onEvent(CmEvent event) {
        if (!established && (event.type() == CmEvent.Type.ESTABLISHED || event.type() == CmEvent.Type.REJECTED)) {
            privateData = event.params().privateData();
        }
        if (event.type() == CmEvent.Type.ESTABLISHED) {
            established = true;
        } else if (!established) {
            finalEvent = event;
        } else if (event.type() == CmEvent.Type.DISCONNECTED) {
            finalEvent = event;
            id.disconnect();
        }
    }
}
