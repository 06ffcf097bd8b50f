package io.jrxe.transport;

import io.jrxe.observe.Counter;
import io.jrxe.verbs.Gid;
import io.jrxe.wire.Packet;
import io.jrxe.wire.PacketSink;

/** The requester of RC: sends in bursts, within the window, and sends again what {@link LossRecovery} asks for. */
final class RcRequester extends Requester {
    /** The most PSNs in flight: rxe's window in strict mode, and otherwise what a responder of ours can store. */
    private static final int STRICT_SPAN = 128;

    private static final long NO_POSITION = -1;

    private final PeerPath peer;
    private final Gid peerAddress;
    private final PeerWindow.Credit credit;
    private final LossRecovery recovery;
    private final Completer completer;
    private final int span;

    private long repairNext;
    private long repairEnd;
    private long probeTail = NO_POSITION;
    /** What was sent before this weight is no longer charged to the budget, because the QP has stalled. */
    private long releasedTruesize;

    private boolean stopped;

    RcRequester(Qp qp) {
        super(qp);
        this.peerAddress = qp.flow().destination();
        this.peer = qp.shared().paths().acquire(peerAddress);
        this.credit = peer.window.newCredit(qp::scheduleTx);
        this.recovery = new LossRecovery(qp, this, peer);
        this.completer = new Completer(qp, this, recovery);
        this.span = qp.shared().strict() ? STRICT_SPAN : ReorderStore.SPAN;
    }

    @Override
    void start(int psn) {
        queue.start(
                psn,
                qp.mtuBytes(),
                qp.shared().strict() ? Integer.MAX_VALUE : peer.window.packetsPerBurst(qp.mtuBytes()));
    }

    @Override
    void stop() {
        if (!stopped) {
            stopped = true;
            cancelRepairs();
            recovery.stop();
            credit.close();
            qp.shared().paths().release(peerAddress);
        }
    }

    boolean isStopped() {
        return stopped;
    }

    void onResponse(Packet response) {
        completer.onResponse(response);
    }

    @Override
    boolean transmit(PacketSink sink) {
        boolean more = false;
        if (recovery.isWaitingOutRnr()) {
            credit.endBurst();
        } else {
            more = sendRepairs(sink) || sendBurst(sink);
        }
        updateCredit();
        return more;
    }

    /** Returns whether repairs remain. They take no budget: what they replace has left the network. */
    private boolean sendRepairs(PacketSink sink) {
        repairNext = Math.max(repairNext, queue.acknowledged());
        while (repairNext < Math.min(repairEnd, queue.next())) {
            if (!sink.hasRoom()) {
                return true;
            }
            repairNext = resend(sink, repairNext);
        }
        if (probeTail >= repairNext && probeTail < queue.next()) {
            if (!sink.hasRoom()) {
                return true;
            }
            resend(sink, probeTail);
        }
        cancelRepairs();
        return false;
    }

    private void cancelRepairs() {
        repairEnd = 0;
        probeTail = NO_POSITION;
    }

    private long resend(PacketSink sink, long position) {
        SendWqe wqe = queue.requestAt(position);
        long end = queue.packetEnd(wqe, position);
        if (send(sink, wqe, queue.packetStart(wqe, position), end, true)) {
            qp.diagnostics.count(Counter.RESENT_PKTS);
        }
        return end;
    }

    private boolean sendBurst(PacketSink sink) {
        while (sink.hasRoom()) {
            SendWqe wqe = queue.current();
            if (wqe == null || !mayStart(wqe) || !fitsPeer(wqe)) {
                credit.endBurst();
                return false;
            }
            if (wqe.isLocal()) {
                executeLocally(wqe);
                continue;
            }
            // A retry is timed from now, so it cannot queue behind other QPs.
            boolean startsRetry = queue.next() == queue.acknowledged() && queue.next() < queue.highest();
            if (!credit.tryBurst(
                    queue.truesizeUnsent(), queue.truesizeSent() - queue.truesizeAcknowledged(), startsRetry)) {
                return false;
            }
            if (sendNext(sink, wqe)) {
                return queue.current() != null;
            }
        }
        return true;
    }

    private boolean fitsPeer(SendWqe wqe) {
        return queue.next() - queue.acknowledged() < span
                && !(wqe.isRdAtomic()
                        && queue.rdAtomicsInFlight()
                                >= Math.max(1, qp.attributes().initiatorDepth()));
    }

    /** Sends one packet, and returns whether it ended the burst. */
    private boolean sendNext(PacketSink sink, SendWqe wqe) {
        long position = queue.next();
        long end = queue.packetEnd(wqe, position);
        boolean endsBurst = credit.spend((end - position) * wqe.packetTruesize);
        boolean ackRequested = endsBurst || end == wqe.end() || wqe.isRdAtomic() || end - queue.acknowledged() >= span;
        if (send(sink, wqe, position, end, ackRequested)) {
            boolean again = position < queue.highest();
            if (again) {
                qp.diagnostics.count(Counter.RESENT_PKTS);
            }
            queue.advanceTo(end);
            recovery.onSent(end, ackRequested && !again);
        }
        return endsBurst;
    }

    /** Records that all before {@code position} has arrived, and completes what that finishes. */
    void acknowledge(long position) {
        long weightBefore = queue.truesizeAcknowledged();
        queue.acknowledge(position);
        completeFinished();
        if (stopped) {
            return;
        }
        peer.window.onDelivered(queue.truesizeAcknowledged() - weightBefore);
        releasedTruesize = 0;
        recovery.onProgress();
        updateCredit();
        if (queue.current() != null) {
            qp.scheduleTx();
        }
    }

    /** Sends everything again from the oldest packet that is not acknowledged. */
    void goBack() {
        queue.rewind();
        cancelRepairs();
        credit.endBurst();
        updateCredit();
        qp.scheduleTx();
    }

    /** Sends the oldest packets again, as far as {@code end}, and no others. */
    void repair(long end) {
        repairNext = queue.acknowledged();
        repairEnd = end;
        qp.scheduleTx();
    }

    /** Sends the oldest packet again in case it was lost, and the newest, which makes the peer report any other gap. */
    void probe() {
        repair(queue.acknowledged() + 1);
        probeTail = queue.next() - 1;
    }

    /** Stops charging for what is in flight, so that one silent QP does not hold up the others to its peer. */
    void releaseCredit() {
        releasedTruesize = queue.truesizeSent();
        updateCredit();
    }

    private void updateCredit() {
        if (!stopped) {
            credit.setInFlight(
                    Math.max(0, queue.truesizeSent() - Math.max(queue.truesizeAcknowledged(), releasedTruesize)));
        }
    }
}
