package io.jrxe.cm;

import io.jrxe.time.Timer;
import io.jrxe.time.Timers;
import io.jrxe.verbs.Gid;
import io.jrxe.wire.Flow;
import io.jrxe.wire.cm.CmMessage;
import java.util.ArrayDeque;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Limits the DREQs that are on their way to each peer. A closing device does not resend them, so thousands at once
 * would overflow the peer's socket and leave its connections standing.
 */
final class DreqPacer {
    /** The usual socket buffer holds 166. */
    private static final int WINDOW = 64;

    /** Linux sends a DREP only when its application disconnects, so after this long all count as read. */
    private static final long READ_WITHIN_NANOS = 50_000_000;

    private record Queued(Flow flow, CmMessage dreq) {}

    private final Map<Gid, Peer> peers = new LinkedHashMap<>();
    private final Timers timers;
    private final BiConsumer<Flow, CmMessage> sender;
    private long nextSweepAt;

    DreqPacer(Timers timers, BiConsumer<Flow, CmMessage> sender) {
        this.timers = timers;
        this.sender = sender;
    }

    private final class Peer {
        final ArrayDeque<Queued> waiting = new ArrayDeque<>();
        int unanswered;
        long lastSentAt;

        @Nullable
        Timer timer;

        void sendWhatFits() {
            if (timers.now() - lastSentAt >= READ_WITHIN_NANOS) {
                unanswered = 0;
            }
            for (; !waiting.isEmpty() && unanswered < WINDOW; unanswered++) {
                sendOldest();
            }
            if (!waiting.isEmpty()) {
                timer = timer == null ? timers.newTimer(this::sendWhatFits) : timer;
                timer.armAfter(lastSentAt + READ_WITHIN_NANOS - timers.now());
            } else if (timer != null) {
                timer.dispose();
                timer = null;
            }
        }

        void sendOldest() {
            Queued oldest = waiting.removeFirst();
            lastSentAt = timers.now();
            sender.accept(oldest.flow, oldest.dreq);
        }
    }

    void send(Flow flow, CmMessage dreq) {
        if (timers.now() >= nextSweepAt) {
            peers.values()
                    .removeIf(peer -> peer.waiting.isEmpty() && timers.now() - peer.lastSentAt >= READ_WITHIN_NANOS);
            nextSweepAt = timers.now() + READ_WITHIN_NANOS;
        }
        Peer peer = peers.computeIfAbsent(flow.destination(), _ -> new Peer());
        peer.waiting.addLast(new Queued(flow, dreq));
        peer.sendWhatFits();
    }

    void onDrep(Gid source) {
        Peer peer = peers.get(source);
        if (peer != null && peer.unanswered > 0) {
            peer.unanswered--;
            peer.sendWhatFits();
        }
    }

    boolean hasQueued() {
        return peers.values().stream().anyMatch(peer -> !peer.waiting.isEmpty());
    }

    void releaseAll() {
        for (Peer peer : peers.values()) {
            while (!peer.waiting.isEmpty()) {
                peer.sendOldest();
            }
        }
    }
}
