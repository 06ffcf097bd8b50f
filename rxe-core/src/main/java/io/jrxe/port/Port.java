package io.jrxe.port;

import io.jrxe.verbs.Gid;
import io.jrxe.wire.PacketSink;
import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;

/**
 * Where packets leave a device: a send queue, and the sources that wait for room in it, served round robin. Ports are
 * independent, so one whose socket is full holds up no other.
 */
public final class Port {
    private final TxQueue queue;
    private final PacketSink sink;
    private final ArrayDeque<Source> waiting = new ArrayDeque<>();
    /** The sources whose destination is paused. */
    private final ArrayDeque<Source> held = new ArrayDeque<>();

    private boolean sendRequested;

    /** Something that has packets to send from time to time: a QP, or the CM. It waits on one port at a time. */
    public abstract static class Source {
        private @Nullable Port waitingOn;
        private @Nullable Port heldBy;

        /** The port of the next packet, or null if there is none to send. */
        protected abstract @Nullable Port nextPort();

        /** Writes a bounded number of packets for {@link #nextPort}, and returns whether more could follow at once. */
        protected abstract boolean transmit(PacketSink sink);

        /** Where the next packet goes, or null if this source sends so little that no pause need hold it. */
        protected @Nullable Gid nextDestination() {
            return null;
        }

        /** Takes the place of {@link #transmit} while the destination is paused. It may write one packet. */
        protected void transmitWhilePaused(PacketSink sink) {}

        /** Has {@link #transmit} called when the next packet's port has room, after the sources that wait already. */
        public final void schedule() {
            Port port = nextPort();
            if (port == null) {
                return;
            }
            port.sendRequested = true;
            if (port != waitingOn) {
                if (waitingOn != null) {
                    waitingOn.waiting.remove(this);
                }
                waitingOn = port;
                port.waiting.addLast(this);
            }
        }
    }

    /** Puts a source ahead of all that wait. It must not be scheduled already. */
    public void scheduleFirst(Source source) {
        sendRequested = true;
        source.waitingOn = this;
        waiting.addFirst(source);
    }

    /** {@code sink} is the queue itself, or a fault injector in front of it. */
    public Port(TxQueue queue, PacketSink sink) {
        this.queue = queue;
        this.sink = sink;
        queue.onResume(this::scheduleHeld);
    }

    private void scheduleHeld() {
        for (Source source = held.pollFirst(); source != null; source = held.pollFirst()) {
            source.heldBy = null;
            source.schedule();
        }
    }

    public TxQueue queue() {
        return queue;
    }

    /** Whether a source waits, or a packet that it wrote has not left. */
    public boolean hasUnsent() {
        return !waiting.isEmpty() || queue.size() > 0;
    }

    /** Whether a source waits although the link has taken every packet so far. */
    public boolean canSendMore() {
        return !waiting.isEmpty() && queue.size() == 0 && sink.hasRoom();
    }

    /** Lets the sources write one burst each, until the queue is full or {@code maxBursts} bursts are written. */
    public void fill(int maxBursts) {
        for (int burst = 0; burst < maxBursts && !waiting.isEmpty() && sink.hasRoom(); burst++) {
            Source source = waiting.removeFirst();
            source.waitingOn = null;
            if (source.nextPort() != this) {
                source.schedule();
            } else if (queue.hasPaused() && isPaused(source.nextDestination())) {
                hold(source);
            } else if (source.transmit(sink)) {
                source.schedule();
            }
        }
    }

    private boolean isPaused(@Nullable Gid destination) {
        return destination != null && queue.isPaused(destination);
    }

    private void hold(Source source) {
        source.transmitWhilePaused(sink);
        if (source.heldBy != this) {
            source.heldBy = this;
            held.addLast(source);
        }
    }

    /** Whether a source has been scheduled since the last call. */
    boolean takeSendRequest() {
        boolean requested = sendRequested;
        sendRequested = false;
        return requested;
    }
}
