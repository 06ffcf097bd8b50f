package io.jrxe.device;

import io.jrxe.engine.Engine;
import io.jrxe.link.Link;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Notices a caller that polls in a loop. While one does, it reads the sockets itself, the link's thread only looks in
 * now and then, and small packets may wait for the caller's next call, so that several leave in one system call.
 */
final class Polling {
    /** How often the thread looks in, which bounds the delay when the caller stops without notice. */
    static final long NAP_NANOS = 1_000_000;

    /** An event-driven program polls a few times before each wait, and a busy one far more. */
    private static final int BUSY_POLLS = 16;
    /** A program that takes one-sided requests may turn to spinning on its memory at any moment. */
    private static final long ONE_SIDED_MEMORY_NANOS = 50_000_000;

    private static final int SMALL_POST_BYTES = 16 << 10;
    private static final int MOST_GATHERED = 128;
    private static final int MOST_GATHERED_BYTES = 128 << 10;
    /** With this many in flight an acknowledgement comes soon, and takes the gathered posts with it. */
    private static final int STREAMING_PACKETS = 4;

    private final Link link;
    private final Engine engine;
    private final boolean mayGather;
    private final AtomicInteger polls = new AtomicInteger();
    private volatile boolean standingDown;
    private long countingSince;
    private long oneSidedRequests;
    private long oneSidedUntil;
    private int gathered;
    private long gatheredBytes;

    Polling(Link link, Engine engine) {
        this.link = link;
        this.engine = engine;
        this.mayGather = link.isCallerDriven() && engine.recovery().allowsDeferredPosts();
    }

    boolean isStandingDown() {
        return standingDown;
    }

    /** For the link's thread, without the lock: whether the caller has gone on polling since it last looked. */
    boolean keepsStandingDown() {
        return standingDown && polls.getAndSet(0) > 1;
    }

    /** For the link's thread, after a turn: decides whether it stands down. */
    boolean review(long now) {
        boolean busy = polls.get() >= BUSY_POLLS;
        if (busy || now - countingSince >= NAP_NANOS) {
            polls.set(0);
            countingSince = now;
        }
        standingDown = !takesOneSidedRequests(now) && busy;
        return standingDown;
    }

    void onPoll(long now, boolean counts) {
        if (takesOneSidedRequests(now)) {
            stop();
        } else if (counts && polls.incrementAndGet() == BUSY_POLLS && !standingDown) {
            link.wake();
        }
    }

    void stop() {
        polls.set(0);
        if (standingDown) {
            standingDown = false;
            link.wake();
        }
    }

    private boolean takesOneSidedRequests(long now) {
        if (oneSidedRequests != engine.oneSidedRequests()) {
            oneSidedRequests = engine.oneSidedRequests();
            oneSidedUntil = now + ONE_SIDED_MEMORY_NANOS;
        }
        return now < oneSidedUntil;
    }

    /** Whether the ACK for a lone message, which may have come with an ACK of its own, can travel with the reply. */
    boolean holdsAcknowledgement(int datagramsReceived) {
        return standingDown && datagramsReceived <= 2;
    }

    /** Whether this post can wait for others. A lone one never does. */
    boolean gathers(long bytes, long packetsInFlight) {
        if (!mayGather || bytes > SMALL_POST_BYTES || packetsInFlight < (standingDown ? 1 : STREAMING_PACKETS)) {
            return false;
        }
        gatheredBytes += bytes;
        return ++gathered < MOST_GATHERED && gatheredBytes < MOST_GATHERED_BYTES;
    }

    void onSend() {
        gathered = 0;
        gatheredBytes = 0;
    }
}
