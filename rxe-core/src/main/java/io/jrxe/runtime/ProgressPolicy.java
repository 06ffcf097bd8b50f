package io.jrxe.runtime;

import io.jrxe.link.Progress;
import io.jrxe.time.Timers;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;

/**
 * Decides when a device flushes, defers, spins and parks. It is given events and the time, and does nothing itself.
 * Only a caller-driven link defers or spins. Guarded by the device's lock, except where a method says otherwise.
 *
 * <p>As long as no callback holds up the progress thread, it keeps these bounds:
 *
 * <ul>
 *   <li>A deferred packet, an unread datagram or a due timer waits for at most {@link #MAX_DELAY_NANOS}.
 *   <li>A post is never deferred unless its QP has packets in flight, and an ACK never.
 *   <li>No spin lasts longer than {@link #SPIN_NANOS}, and one that finds nothing is tried ever less often.
 *   <li>From {@link #HISTORY_NANOS} after the last call, packet or timer on, the thread takes no more naps.
 * </ul>
 */
final class ProgressPolicy {
    /** What happens to the packets that a call has made due. */
    enum Send {
        FLUSH,
        /** They leave with the next flush, so that several share a system call. */
        DEFER
    }

    /** The longest that the progress thread sleeps while packets may be deferred, or a caller reads the sockets. */
    static final long NAP_NANOS = 1_000_000;

    /** A caller's last poll counts for one more nap, and only the nap after that shows that it has stopped. */
    static final long MAX_DELAY_NANOS = 2 * NAP_NANOS;

    static final long SPIN_NANOS = 100_000;

    /** How long a one-sided request or a stream of posts is expected to be followed by more. */
    static final long HISTORY_NANOS = 50_000_000;

    private static final long MAX_NO_WAIT_SPINS_NANOS = 1_000_000_000;

    /** Polls within a nap that show a busy loop. An event-driven program polls only a few times before each wait. */
    private static final int BUSY_POLLS = 16;

    private static final int SMALL_POST_BYTES = 16 << 10;
    /** Well below the usual depth of a send queue, so that the peer works on one batch while the next is posted. */
    private static final int MAX_DEFERRED_POSTS = 48;

    private static final int MAX_DEFERRED_BYTES = 128 << 10;

    /** With this many packets in flight an ACK comes soon, and the deferred posts leave when it does. */
    private static final int STREAMING_PACKETS = 4;

    /** Fewer datagrams between two waits are a request and its reply, and then the application needs the core next. */
    private static final int BURST_DATAGRAMS = 8;

    /** A stream has short runs between its bursts, such as the first packet of each WRITE. */
    private static final int SPINS_AFTER_BURST = 4;

    /** Posts in a row, each answered by exactly one one-sided request, that show a ping-pong on memory. */
    private static final int PING_PONG_ROUNDS = 8;

    private final BooleanSupplier callerDriven;
    private final boolean mayDeferPosts;

    // Who reads the sockets.
    private final AtomicInteger polls = new AtomicInteger();
    private volatile boolean callerPolls;
    private long countingPollsSince;
    private long oneSidedUntil;

    // When the progress thread runs next.
    private long threadDueAt;
    private boolean wakeWanted;
    private boolean threadNaps;

    // Deferred posts.
    private boolean streamSeen;
    private long streamUntil;
    private int deferredPosts;
    private long deferredBytes;

    // The progress thread's spin.
    private final Backoff threadSpins = new Backoff();
    private int datagramsSinceWait;
    private int spinsLeft;
    private long threadSpinEnd = Timers.NEVER;

    // A wait's spin.
    private final Backoff waitSpins = new Backoff();
    private boolean waitHasPolled;
    private long noWaitSpinsUntil;
    private long noWaitSpinsFor = MAX_DELAY_NANOS;
    private long lastNeglectAt;

    // A poll's spin.
    private final Backoff pollSpins = new Backoff();
    private long oneSidedSincePost;
    private int pingPongRounds;
    private boolean pollMaySpin;

    ProgressPolicy(BooleanSupplier callerDriven, boolean mayDeferPosts) {
        this.callerDriven = callerDriven;
        this.mayDeferPosts = mayDeferPosts;
    }

    /** A batch held requests that give no completion here, so that no poll can be expected to serve the next ones. */
    void onOneSidedRequests(int count, long now) {
        oneSidedUntil = now + HISTORY_NANOS;
        oneSidedSincePost += count;
    }

    /** Whatever was deferred has been sent. */
    void onFlush() {
        deferredPosts = 0;
        deferredBytes = 0;
    }

    /** A post has queued this many bytes on a QP that has this many packets in flight. */
    Send onPost(long bytes, long packetsInFlight) {
        if (!callerDriven.getAsBoolean()) {
            return Send.FLUSH;
        }
        pingPongRounds = oneSidedSincePost == 1 ? Math.min(pingPongRounds + 1, PING_PONG_ROUNDS) : 0;
        oneSidedSincePost = 0;
        pollMaySpin = pingPongRounds == PING_PONG_ROUNDS;
        if (!mayDeferPosts || bytes > SMALL_POST_BYTES || packetsInFlight < (callerPolls ? 1 : STREAMING_PACKETS)) {
            return Send.FLUSH;
        }
        // Only a napping thread bounds the delay. It starts to nap when the next ACK wakes it.
        streamSeen = true;
        deferredBytes += bytes;
        return threadNaps && ++deferredPosts < MAX_DEFERRED_POSTS && deferredBytes < MAX_DEFERRED_BYTES
                ? Send.DEFER
                : Send.FLUSH;
    }

    /**
     * A poll has read the sockets.
     *
     * @param mayRepeat whether the caller is likely to poll again soon, unlike one that has a callback on its CQ
     */
    void onPoll(long now, boolean mayRepeat) {
        if (now < oneSidedUntil) {
            // The caller may turn to spinning on its memory at any moment.
            onCallerWaits();
        } else if (mayRepeat && polls.incrementAndGet() == BUSY_POLLS && !callerPolls) {
            wakeWanted = true;
        }
    }

    /** A caller that yields between its polls makes few of them, and is in a busy loop all the same. Needs no lock. */
    void onYield() {
        polls.addAndGet(BUSY_POLLS);
    }

    /** The caller is about to block or to wait for an event, so the progress thread must read the sockets. */
    void onCallerWaits() {
        polls.set(0);
        if (callerPolls) {
            callerPolls = false;
            wakeWanted = true;
        }
    }

    /** Whether a caller that is about to block should first poll for a while, which saves two wake-ups if it works. */
    boolean startsWaitSpin(long now) {
        waitHasPolled = false;
        return callerDriven.getAsBoolean() && now >= noWaitSpinsUntil && waitSpins.allows();
    }

    void onWaitSpinEnd(boolean succeeded) {
        waitSpins.onTried(succeeded);
        waitHasPolled = succeeded;
    }

    /**
     * The caller has left its last wait and done something else, while packets waited for it. One thread that drives
     * two devices does that all the time, so its waits must leave the sockets to the progress threads.
     */
    private void onNeglectedPackets(long now) {
        boolean isRepeated = now - lastNeglectAt < noWaitSpinsFor + HISTORY_NANOS;
        noWaitSpinsFor = isRepeated ? Math.min(2 * noWaitSpinsFor, MAX_NO_WAIT_SPINS_NANOS) : MAX_DELAY_NANOS;
        noWaitSpinsUntil = now + noWaitSpinsFor;
        lastNeglectAt = now;
    }

    /** Whether {@link #startsPollSpin} is worth taking the lock for. Called without it, so it may be out of date. */
    boolean pollMaySpin() {
        return pollMaySpin;
    }

    /**
     * Whether a poll that has found completions should first spin for the peer's next WRITE, at most once for a post.
     * In a ping-pong the caller next spins on its memory, on a core that the progress thread would have to take back.
     */
    boolean startsPollSpin() {
        boolean spins = pollMaySpin && oneSidedSincePost == 0 && pollSpins.allows();
        pollMaySpin = false;
        return spins;
    }

    /** Whether that spin is over, because the WRITE has come or the time is up. */
    boolean endsPollSpin(boolean timeIsUp) {
        boolean answered = oneSidedSincePost > 0;
        if (answered || timeIsUp) {
            pollSpins.onTried(answered);
        }
        return answered || timeIsUp;
    }

    /** Whether a caller must wake the progress thread as it leaves, given when the engine next has work. */
    boolean wakesThread(long engineDeadline) {
        boolean wakes = wakeWanted;
        if (!callerPolls && engineDeadline < threadDueAt) {
            threadDueAt = engineDeadline;
            wakes = true;
        }
        if (wakes) {
            wakeWanted = false;
        }
        return wakes;
    }

    /** Whether the progress thread may nap again at once, because the caller still polls. Called without the lock. */
    boolean napsAgain() {
        return callerPolls && polls.getAndSet(0) > 1;
    }

    /** The progress thread is about to read the sockets. */
    void onIterationStart(long now) {
        if (threadSpinEnd != Timers.NEVER) {
            threadSpins.onTried(now < threadSpinEnd);
            threadSpinEnd = Timers.NEVER;
        }
    }

    /** The progress thread has received and sent. Returns how it waits until {@link #threadDueAt}. */
    Progress.Wait onIterationEnd(long now, int datagrams, long engineDeadline) {
        boolean busy = polls.get() >= BUSY_POLLS;
        if (callerPolls && !busy && waitHasPolled && datagrams > 0) {
            onNeglectedPackets(now);
        }
        if (busy || now - countingPollsSince >= NAP_NANOS) {
            polls.set(0);
            countingPollsSince = now;
        }
        callerPolls = busy && now >= oneSidedUntil;
        if (streamSeen) {
            streamSeen = false;
            streamUntil = now + HISTORY_NANOS - MAX_DELAY_NANOS;
        }
        threadNaps = callerPolls || now < streamUntil;
        wakeWanted = false;
        datagramsSinceWait += datagrams;
        if (callerPolls) {
            threadDueAt = now + NAP_NANOS;
            return Progress.Wait.PARK_UNWATCHED;
        }
        threadDueAt = threadNaps ? Math.min(engineDeadline, now + NAP_NANOS) : engineDeadline;
        if (threadDueAt > now && startsThreadSpin()) {
            threadDueAt = Math.min(threadDueAt, now + SPIN_NANOS);
            threadSpinEnd = threadDueAt;
            return Progress.Wait.SPIN;
        }
        return Progress.Wait.PARK;
    }

    long threadDueAt() {
        return threadDueAt;
    }

    /** In a stream the next burst is microseconds away, and waking a parked thread is much of the sender's cost. */
    private boolean startsThreadSpin() {
        spinsLeft = datagramsSinceWait >= BURST_DATAGRAMS ? SPINS_AFTER_BURST : Math.max(0, spinsLeft - 1);
        datagramsSinceWait = 0;
        return spinsLeft > 0 && callerDriven.getAsBoolean() && threadSpins.allows();
    }
}
