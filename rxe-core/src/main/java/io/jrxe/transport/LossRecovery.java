package io.jrxe.transport;

import io.jrxe.observe.Cause;
import io.jrxe.observe.Counter;
import io.jrxe.observe.Incident;
import io.jrxe.time.Timer;
import io.jrxe.verbs.CompletionStatus;
import io.jrxe.wire.Psn;
import io.jrxe.wire.Syndrome;

/** Decides when an RC requester sends again, how much, and when it gives up: the timers and both retry counts. */
final class LossRecovery {
    private static final long ACK_TIMEOUT_UNIT_NANOS = 4096;
    private static final int UNLIMITED_RNR_RETRIES = 7;
    private static final long NO_POSITION = -1;
    /** A gap that reaches this length is an overrun buffer, and not a stray loss. */
    private static final int LONG_GAP_PACKETS = 16;

    private static final long LONG_RNR_WAIT_NANOS = 1_000_000_000;
    private static final String TIMED_OUT = "no acknowledgement came in time";

    private final Qp qp;
    private final RcRequester requester;
    private final SendQueue queue;
    private final PeerPath peer;
    private final Timer ackTimer;
    private final Timer rnrTimer;
    private final TailLossProbe prober;

    private int retriesSpent;
    private long rnrRetriesSpent;
    private long notReadySince;
    /** The position whose loss is being made good. More news of it starts nothing. */
    private long recoveringAt = NO_POSITION;

    private long repairEnd = NO_POSITION;
    private int repairPackets;
    private boolean repairHadFollowers;

    LossRecovery(Qp qp, RcRequester requester, PeerPath peer) {
        this.qp = qp;
        this.requester = requester;
        this.queue = requester.queue;
        this.peer = peer;
        this.ackTimer = qp.timers().newTimer(this::onTimeout);
        this.rnrTimer = qp.timers().newTimer(qp::scheduleTx);
        this.prober = new TailLossProbe(qp, requester, peer);
    }

    void stop() {
        ackTimer.dispose();
        rnrTimer.dispose();
        prober.stop();
    }

    boolean isWaitingOutRnr() {
        return rnrTimer.isArmed();
    }

    /** A packet that ends at {@code end} has left. One that is new and asks for an answer can time a round trip. */
    void onSent(long end, boolean timeable) {
        if (!ackTimer.isArmed()) {
            armAckTimer();
        }
        prober.onSent(end, timeable);
    }

    void onProgress() {
        retriesSpent = 0;
        rnrRetriesSpent = 0;
        rnrTimer.cancel();
        boolean outstanding = queue.acknowledged() < queue.highest();
        if (outstanding) {
            armAckTimer();
        } else {
            ackTimer.cancel();
        }
        prober.onProgress(outstanding);
    }

    /** A peer that kept what followed a gap acknowledges beyond the repair, or reports the next gap. */
    void onAck() {
        if (queue.acknowledged() == repairEnd && repairHadFollowers) {
            peer.onOutOfOrderPacketsDiscarded();
            goBack();
        }
    }

    void onSequenceNak() {
        long gap = queue.acknowledged();
        if (gap < repairEnd || !startRetry("the peer reported a gap")) {
            return;
        }
        if (qp.shared().strict() || queue.oldest().isRdAtomic() || !peer.allowsSelectiveRepeat()) {
            goBack();
            return;
        }
        // A NAK names only the start of a gap, so each repair that does not close it is followed by a longer one.
        repairPackets = gap == repairEnd ? Math.min(4 * repairPackets, 4 * LONG_GAP_PACKETS) : 1;
        if (repairPackets >= LONG_GAP_PACKETS) {
            peer.window.onLoss();
        }
        repairEnd = Math.min(gap + repairPackets, queue.next());
        repairHadFollowers = repairEnd < queue.next();
        prober.timeUntil(repairEnd);
        requester.repair(repairEnd);
    }

    /** Later responses are not kept: a READ must never return older data than the READ before it. */
    void onMissingResponse() {
        qp.diagnostics.drop(Counter.DROP_OUT_OF_SEQUENCE);
        if (startRetry("a response was lost")) {
            goBack();
        }
    }

    void onRnrNak(int syndrome) {
        if (isWaitingOutRnr()) {
            return;
        }
        int allowed = qp.attributes().rnrRetryCount();
        if (rnrRetriesSpent == 0) {
            notReadySince = qp.timers().now();
        }
        if (rnrRetriesSpent++ >= allowed && allowed != UNLIMITED_RNR_RETRIES) {
            qp.diagnostics.count(Counter.RETRY_RNR_EXCEEDED_ERR);
            requester.failOldest(
                    CompletionStatus.RNR_RETRY_EXC_ERR,
                    qp.diagnostics
                            .peerAsSubject()
                            .then(Cause.of(
                                    "had no receive posted for PSN %d, after %d retries %.2f ms apart. Post receives there first, or set the RNR retry count to 7, which waits for ever.",
                                    Psn.of(queue.acknowledged()), allowed, Syndrome.rnrDelayNanos(syndrome) / 1e6)));
            return;
        }
        if (allowed == UNLIMITED_RNR_RETRIES && qp.timers().now() - notReadySince >= LONG_RNR_WAIT_NANOS) {
            qp.diagnostics.warnOnce(qp.diagnostics
                    .peerAsSubject()
                    .then(Cause.of(
                            "has had no receive posted for a second. Post one there: with an RNR retry count of 7, %s waits for ever.",
                            qp)));
        }
        retriesSpent = 0;
        ackTimer.cancel();
        prober.pause();
        rnrTimer.armAfter(Syndrome.rnrDelayNanos(syndrome));
        rewind();
    }

    private void onTimeout() {
        qp.diagnostics.count(Counter.ACK_TIMEOUTS);
        if (spendRetry(TIMED_OUT)) {
            goBack();
            recoveringAt = NO_POSITION;
            armAckTimer();
        }
    }

    private boolean startRetry(String reason) {
        if (recoveringAt == queue.acknowledged() || !spendRetry(reason)) {
            return false;
        }
        recoveringAt = queue.acknowledged();
        armAckTimer();
        prober.onRetry();
        return true;
    }

    private boolean spendRetry(String reason) {
        int psn = Psn.of(queue.acknowledged());
        if (retriesSpent++ >= qp.attributes().retryCount()) {
            qp.diagnostics.count(Counter.RETRY_EXCEEDED_ERR);
            Cause spent = Cause.of(
                    "did not acknowledge PSN %d after %d retries with a timeout of %.1f ms%s.",
                    psn,
                    retriesSpent - 1,
                    timeoutNanos() / 1e6,
                    reason.equals(TIMED_OUT) ? "" : "; the last time, " + reason);
            requester.failOldest(
                    CompletionStatus.RETRY_EXC_ERR,
                    qp.diagnostics
                            .peerAsSubject()
                            .then(spent)
                            .then(qp.diagnostics.describeLastActivity(peer.lastDrop())));
            return false;
        }
        peer.onLoss(qp.timers().now());
        qp.diagnostics.count(Counter.COMPLETER_RETRY_ERR);
        qp.diagnostics.report(Incident.Kind.RETRANSMISSION, Cause.of("%s resends from PSN %d: %s.", qp, psn, reason));
        return true;
    }

    private void goBack() {
        peer.window.onLoss();
        rewind();
    }

    private void rewind() {
        recoveringAt = queue.acknowledged();
        repairEnd = NO_POSITION;
        prober.stopTiming();
        requester.goBack();
    }

    private void armAckTimer() {
        if (timeoutNanos() > 0) {
            ackTimer.armAfter(timeoutNanos());
        }
    }

    private long timeoutNanos() {
        int code = qp.attributes().ackTimeout();
        return code == 0 ? 0 : ACK_TIMEOUT_UNIT_NANOS << code;
    }
}
