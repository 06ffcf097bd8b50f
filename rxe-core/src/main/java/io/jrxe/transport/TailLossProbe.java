package io.jrxe.transport;

import io.jrxe.observe.Counter;
import io.jrxe.time.Timer;

/**
 * Measures the round trip, and breaks a silence that lasts much longer with a probe, so that a loss which no NAK can
 * report does not cost an ACK timeout. It spends no retry, and in strict mode does nothing.
 */
final class TailLossProbe {
    /** After this long without progress, what a QP has in flight is taken to have left the network. */
    private static final long STALL_NANOS = 20_000_000;

    private static final long NOT_TIMING = Long.MAX_VALUE;

    private final Qp qp;
    private final RcRequester requester;
    private final PeerPath peer;
    private final Timer timer;
    private long silentSince;
    private long delayNanos;
    private long timedEnd = NOT_TIMING;
    private long timedSince;

    TailLossProbe(Qp qp, RcRequester requester, PeerPath peer) {
        this.qp = qp;
        this.requester = requester;
        this.peer = peer;
        this.timer = qp.timers().newTimer(this::onSilence);
    }

    void stop() {
        timer.dispose();
    }

    void pause() {
        timer.cancel();
    }

    void onSent(long end, boolean timeable) {
        if (timedEnd == NOT_TIMING && !peer.hasRoundTrip()) {
            // Under heavy loss no clean sample may ever come, and a rough one beats an ACK timeout for every loss.
            timeUntil(requester.queue.acknowledged() + 1);
        } else if (timedEnd == NOT_TIMING && timeable) {
            timeUntil(end);
        }
        if (!timer.isArmed()) {
            restart();
        }
    }

    void onRetry() {
        restart();
    }

    void onProgress(boolean outstanding) {
        if (requester.queue.acknowledged() >= timedEnd) {
            peer.onRoundTrip(now() - timedSince);
            stopTiming();
        }
        if (outstanding) {
            restart();
        } else {
            pause();
        }
    }

    void timeUntil(long end) {
        timedEnd = end;
        timedSince = now();
    }

    /** The answer to a packet that was sent twice could be to either copy. */
    void stopTiming() {
        timedEnd = NOT_TIMING;
    }

    private void restart() {
        if (!qp.shared().strict()) {
            silentSince = now();
            delayNanos = mayProbe() ? peer.probeDelayNanos(now()) : STALL_NANOS;
            timer.armAfter(delayNanos);
        }
    }

    private void onSilence() {
        if (now() - silentSince >= STALL_NANOS) {
            requester.releaseCredit();
        }
        if (mayProbe()) {
            // The timing goes on: without it, a path that has slowed down would be probed for ever.
            qp.diagnostics.count(Counter.PROBES);
            requester.probe();
            delayNanos *= 2;
            timer.armAfter(delayNanos);
        }
    }

    private boolean mayProbe() {
        return qp.attributes().ackTimeout() != 0 && peer.hasRoundTrip();
    }

    private long now() {
        return qp.timers().now();
    }
}
