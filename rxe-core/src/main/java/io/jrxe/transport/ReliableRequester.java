package io.jrxe.transport;

import io.jrxe.observe.Counter;
import io.jrxe.verbs.Gid;
import io.jrxe.wire.Packet;
import io.jrxe.wire.PacketSink;

/** The requester of RC: sends in bursts, within the window, and sends again what {@link Recovery} asks for. */
final class ReliableRequester extends Requester {
    /** The most PSNs in flight: rxe's window in strict mode, and otherwise what a responder of ours can store. */
    private static final int STRICT_SPAN = 128;

    private static final long NO_POSITION = -1;

    private final Peer peer;
    private final Gid peerAddress;
    private final Budget.Share share;
    private final Recovery recovery;
    private final Completer completer;
    private final int span;

    private long repairNext;
    private long repairEnd;
    private long probeTail = NO_POSITION;
    /** What was sent before this weight is no longer charged to the budget, because the QP has stalled. */
    private long forgivenWeight;

    private boolean stopped;

    ReliableRequester(Qp qp) {
        super(qp);
        this.peerAddress = qp.flow().destination();
        this.peer = qp.shared().peers().join(peerAddress);
        this.share = peer.budget.newShare(qp::requestTurn);
        this.recovery = new Recovery(qp, this, peer);
        this.completer = new Completer(qp, this, recovery);
        this.span = qp.shared().strict() ? STRICT_SPAN : ReorderStore.SPAN;
    }

    @Override
    void start(int psn) {
        queue.start(
                psn,
                qp.mtuBytes(),
                qp.shared().strict() ? Integer.MAX_VALUE : peer.budget.packetsPerBurst(qp.mtuBytes()));
    }

    @Override
    void stop() {
        if (!stopped) {
            stopped = true;
            cancelRepairs();
            recovery.stop();
            share.leave();
            qp.shared().peers().leave(peerAddress);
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
            share.endBurst();
        } else {
            more = sendRepairs(sink) || sendBurst(sink);
        }
        settle();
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
            qp.journal.count(Counter.RESENT_PKTS);
        }
        return end;
    }

    private boolean sendBurst(PacketSink sink) {
        while (sink.hasRoom()) {
            SendWqe wqe = queue.current();
            if (wqe == null || !isInTurn(wqe) || !fitsPeer(wqe)) {
                share.endBurst();
                return false;
            }
            if (wqe.isLocal()) {
                carryOutLocally(wqe);
                continue;
            }
            // A retry is timed from now, so it cannot queue behind other QPs.
            boolean startsRetry = queue.next() == queue.acknowledged() && queue.next() < queue.highest();
            if (!share.tryBurst(queue.weightUnsent(), queue.weightSent() - queue.weightAcknowledged(), startsRetry)) {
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
                && !(wqe.isFetch()
                        && queue.fetchesInFlight()
                                >= Math.max(1, qp.attributes().initiatorDepth()));
    }

    /** Sends one packet, and returns whether it ended the burst. */
    private boolean sendNext(PacketSink sink, SendWqe wqe) {
        long position = queue.next();
        long end = queue.packetEnd(wqe, position);
        boolean endsBurst = share.spend((end - position) * wqe.packetWeight);
        boolean ackRequested = endsBurst || end == wqe.end() || wqe.isFetch() || end - queue.acknowledged() >= span;
        if (send(sink, wqe, position, end, ackRequested)) {
            boolean again = position < queue.highest();
            if (again) {
                qp.journal.count(Counter.RESENT_PKTS);
            }
            queue.advanceTo(end);
            recovery.onSent(end, ackRequested && !again);
        }
        return endsBurst;
    }

    /** Records that all before {@code position} has arrived, and completes what that finishes. */
    void acknowledge(long position) {
        long weightBefore = queue.weightAcknowledged();
        queue.acknowledge(position);
        completeFinished();
        if (stopped) {
            return;
        }
        peer.budget.onDelivered(queue.weightAcknowledged() - weightBefore);
        forgivenWeight = 0;
        recovery.onProgress();
        settle();
        if (queue.current() != null) {
            qp.requestTurn();
        }
    }

    /** Sends everything again from the oldest packet that is not acknowledged. */
    void goBack() {
        queue.rewind();
        cancelRepairs();
        share.endBurst();
        settle();
        qp.requestTurn();
    }

    /** Sends the oldest packets again, as far as {@code end}, and no others. */
    void repair(long end) {
        repairNext = queue.acknowledged();
        repairEnd = end;
        qp.requestTurn();
    }

    /** Sends the oldest packet again in case it was lost, and the newest, which makes the peer report any other gap. */
    void probe() {
        repair(queue.acknowledged() + 1);
        probeTail = queue.next() - 1;
    }

    /** Stops charging for what is in flight, so that one silent QP does not hold up the others to its peer. */
    void forgive() {
        forgivenWeight = queue.weightSent();
        settle();
    }

    private void settle() {
        if (!stopped) {
            share.settle(Math.max(0, queue.weightSent() - Math.max(queue.weightAcknowledged(), forgivenWeight)));
        }
    }
}
