package io.jrxe.transport.requester;

import io.jrxe.memory.MemoryFault;
import io.jrxe.memory.QpMemory;
import io.jrxe.observe.Cause;
import io.jrxe.observe.Counter;
import io.jrxe.observe.Drop;
import io.jrxe.observe.Incident;
import io.jrxe.time.Timer;
import io.jrxe.time.Timers;
import io.jrxe.transport.congestion.CongestionControl;
import io.jrxe.transport.context.CqeWriter;
import io.jrxe.transport.context.QpContext;
import io.jrxe.transport.context.QpDiagnostics;
import io.jrxe.transport.context.Stall;
import io.jrxe.transport.path.PeerPath;
import io.jrxe.transport.path.PeerSendWindow;
import io.jrxe.transport.recovery.RecoveryMode;
import io.jrxe.transport.recovery.ReorderStore;
import io.jrxe.transport.recovery.RetransmitPolicy;
import io.jrxe.transport.recovery.RnrBackoff;
import io.jrxe.transport.recovery.TailLossProbe;
import io.jrxe.verbs.CompletionStatus;
import io.jrxe.verbs.Operation;
import io.jrxe.wire.Opcode;
import io.jrxe.wire.Packet;
import io.jrxe.wire.PacketSink;
import io.jrxe.wire.Psn;
import io.jrxe.wire.Syndrome;
import io.jrxe.wire.TimeoutCode;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.Objects;
import java.util.SplittableRandom;
import org.jspecify.annotations.Nullable;

/**
 * The RC requester and completer (rxe: rxe_req.c and rxe_comp.c). It alone moves the cursors of its {@link SendQueue},
 * and owns the retry counts and the timers. The file has three sections: sending, responses, and retransmission.
 */
public final class RcRequester extends Requester {
    private static final long NO_POSITION = -1;
    private static final String LOST_RESPONSE = "a response was lost";
    private static final String REPORTED_GAP = "the peer reported a gap";
    private static final int UNLIMITED_RNR_RETRIES = 7;
    private static final long LONG_RNR_WAIT_NANOS = 1_000_000_000;

    /** So many responses in a row are not lost at random. */
    private static final int CONGESTION_RESPONSES = 4;

    private final Timers timers;
    private final Timer ackTimer;
    private final Timer rnrTimer;
    private final Timer probeTimer;
    private final RnrBackoff rnrBackoff;
    private final SplittableRandom random;
    private final PeerSendWindow.Credit readCredit;
    private final MemorySegment atomicResult = MemorySegment.ofArray(new byte[Long.BYTES]);

    private final RecoveryMode mode;
    private final ReadHoles holes;
    private final CongestionControl congestion;

    // What depends on the path.
    private PeerPath path;
    private PeerSendWindow.Credit credit;
    private RetransmitPolicy retransmitPolicy;
    private @Nullable TailLossProbe probe;
    private RttSampler rtt;

    /** The packets to retransmit without a rewind: a range, and for a probe the newest packet too. */
    private long resendNext;

    private long resendEnd = NO_POSITION;
    private long resendTail = NO_POSITION;

    /** The position whose loss has been counted as a retry. Another report of that loss is not counted. */
    private long retriedAt = NO_POSITION;

    /** The oldest packet at the last probe. A NAK for the next one then shows that both were lost. */
    private long probedAt = NO_POSITION;

    /** The position after the last READ request that was sent again alone, if later ones had been sent by then. */
    private long repairedReadEnd = NO_POSITION;

    /** When the QP last made progress, or began to wait for some. */
    private long silentSince;

    private int retriesSpent;
    private long rnrRetriesSpent;
    private long notReadySince;

    /** When the QP stalls, the truesize that it has sent so far. That much is no longer charged to the window. */
    private long releasedTruesize;

    /** Whether the newest packet asks for an ACK. Sending must not pause for one otherwise. */
    private boolean hasAskedForAck;

    private boolean stopped;

    public RcRequester(
            QpContext context,
            QpMemory memory,
            CqeWriter completions,
            QpDiagnostics diagnostics,
            Listener listener,
            Timers timers,
            RecoveryMode mode,
            SplittableRandom random,
            PeerSendWindow readWindow,
            ReorderStore responseStore,
            CongestionControl congestion,
            PeerPath path) {
        super(
                context,
                memory,
                completions,
                diagnostics,
                listener,
                mode.packetsPerReadRequest(path.window(), context.mtuBytes()));
        this.timers = timers;
        this.ackTimer = timers.newTimer(this::onAckTimeout);
        this.rnrTimer = timers.newTimer(listener::onSendDue);
        this.probeTimer = timers.newTimer(this::onProbeTimeout);
        this.rnrBackoff = mode.newRnrBackoff();
        this.random = random;
        this.readCredit = readWindow.newCredit(listener::onSendDue);
        this.mode = mode;
        this.holes = new ReadHoles(queue, responseStore);
        this.congestion = congestion;
        usePath(path);
    }

    /** Changes the peer or the port, with nothing in flight. */
    public void setPath(PeerPath newPath) {
        credit.close();
        usePath(newPath);
    }

    private void usePath(PeerPath newPath) {
        path = newPath;
        credit = newPath.window().newCredit(listener::onSendDue);
        retransmitPolicy = mode.newRetransmitPolicy(newPath);
        probe = mode.newTailLossProbe(newPath, random);
        rtt = new RttSampler(newPath);
    }

    @Override
    public void stop() {
        if (!stopped) {
            stopped = true;
            cancelResends();
            holes.close();
            ackTimer.dispose();
            rnrTimer.dispose();
            probeTimer.dispose();
            credit.close();
            readCredit.close();
        }
    }

    @Override
    public @Nullable Stall stall() {
        if (rnrRetriesSpent > 0) {
            return stall(
                    Stall.Reason.PEER_HAS_NO_RECEIVE,
                    Cause.of("The peer has no receive posted: it has sent %d RNR NAKs in a row.", rnrRetriesSpent));
        }
        SendWqe unsent = queue.current();
        boolean isWindowFull = unsent != null && mayStart(unsent);
        if (queue.highest() == queue.acknowledged()) {
            return isWindowFull
                    ? stall(Stall.Reason.WINDOW_FULL, () -> "Window full: other QPs to this peer are using all of it.")
                    : super.stall();
        }
        Cause ack = SendErrorMessages.awaitedAck(
                Psn.of(queue.acknowledged()), retriesSpent, context.attributes().retryCount(), hasAckTimeout());
        return isWindowFull
                ? stall(
                        Stall.Reason.WINDOW_FULL,
                        Cause.of("Window full, with %d packets in flight.", queue.highest() - queue.acknowledged())
                                .then(ack))
                : stall(Stall.Reason.WAITING_FOR_ACK, ack);
    }

    // Sending (rxe: rxe_requester).

    @Override
    public boolean transmit(PacketSink sink) {
        boolean more = false;
        if (rnrTimer.isArmed()) {
            credit.endBurst();
        } else {
            more = sendResends(sink) || sendBurst(sink);
        }
        if (!more) {
            readCredit.endBurst();
        }
        updateCredit();
        return more;
    }

    /**
     * Retransmits the packets that are due, and returns whether some remain. They take no credit, because the packets
     * that they replace have left the network.
     */
    private boolean sendResends(PacketSink sink) {
        while (holes.hasRequestDue()) {
            if (!sink.hasRoom()) {
                return true;
            }
            ReadHoles.Request request = holes.takeRequest();
            if (request != null) {
                resend(sink, queue.requestAt(request.from()), request.from(), request.to());
            }
        }

        resendNext = Math.max(resendNext, queue.acknowledged());
        while (resendNext < Math.min(resendEnd, queue.next())) {
            if (!sink.hasRoom()) {
                return true;
            }
            resendNext = resend(sink, resendNext);
        }
        if (resendTail >= resendNext && resendTail < queue.next()) {
            if (!sink.hasRoom()) {
                return true;
            }
            resend(sink, resendTail);
        }
        cancelResends();
        return false;
    }

    private long resend(PacketSink sink, long position) {
        SendWqe wqe = queue.requestAt(position);
        long end = queue.packetEnd(wqe, position);
        resend(sink, wqe, holes.firstMissing(queue.packetStart(wqe, position), end), end);
        return end;
    }

    private void resend(PacketSink sink, SendWqe wqe, long from, long to) {
        if (from < to && send(sink, wqe, from, to, /* ackRequested= */ true)) {
            diagnostics.count(Counter.RESENT_PKTS);
        }
    }

    private boolean sendBurst(PacketSink sink) {
        while (sink.hasRoom()) {
            SendWqe wqe = queue.current();
            if (wqe == null || !mayStart(wqe) || !isWithinLimits(wqe)) {
                credit.endBurst();
                return false;
            }
            if (wqe.isLocal()) {
                executeLocally(wqe);
                continue;
            }
            // The ACK timer of a retry is running already, so it must not wait behind other QPs.
            boolean startsRetry = queue.next() == queue.acknowledged() && queue.next() < queue.highest();
            if (!credit.tryBurst(queue.truesizeUnsent(), truesizeInFlight(queue.truesizeAcknowledged()), startsRetry)
                    || (wqe.isRdAtomic() && !takeRoomForResponses(wqe, startsRetry))) {
                return false;
            }
            if (sendNext(sink, wqe)) {
                return queue.current() != null;
            }
        }
        return true;
    }

    /** A QP that has stalled takes none, so that a dead peer holds up no other. */
    private boolean takeRoomForResponses(SendWqe wqe, boolean urgent) {
        long truesize = (queue.packetEnd(wqe, queue.next()) - queue.next()) * wqe.packetTruesize;
        if (releasedTruesize == 0) {
            readCredit.setInFlight(responsesInFlight());
            if (!readCredit.tryBurst(truesize, 0, urgent)) {
                return false;
            }
            readCredit.spend(truesize);
        }
        return true;
    }

    /**
     * Checks the limits on unacknowledged PSNs (rxe: RXE_MAX_UNACKED_PSNS), on data in a congested network, and on
     * outstanding READs and atomics (rxe: check_init_depth).
     */
    private boolean isWithinLimits(SendWqe wqe) {
        return packetsInFlight() < rnrBackoff.maxPsnsInFlight()
                && (wqe.isRdAtomic() || !hasAskedForAck || packetsInFlight() < congestion.maxPacketsInFlight())
                && !(wqe.isRdAtomic()
                        && queue.rdAtomicsInFlight()
                                >= Math.max(1, context.attributes().initiatorDepth()));
    }

    /** Sends one packet, and returns whether it ended the burst. */
    private boolean sendNext(PacketSink sink, SendWqe wqe) {
        long position = queue.next();
        long end = queue.packetEnd(wqe, position);
        boolean endsBurst = credit.spend((end - position) * wqe.packetTruesize);
        // A paced burst could outlast the ACK timeout.
        boolean ackRequested = endsBurst
                || congestion.isPaced()
                || end == wqe.end()
                || wqe.isRdAtomic()
                || end - queue.acknowledged() >= rnrBackoff.maxPsnsInFlight();
        long from = holes.firstMissing(position, end);
        if (from == end) {
            queue.advanceTo(end);
        } else if (send(sink, wqe, from, end, ackRequested)) {
            hasAskedForAck = ackRequested;
            boolean again = position < queue.highest();
            if (again) {
                diagnostics.count(Counter.RESENT_PKTS);
            }
            if (queue.highest() == queue.acknowledged() || rnrRetriesSpent > 0) {
                silentSince = timers.now();
            }
            queue.advanceTo(end);
            if (!ackTimer.isArmed()) {
                restartAckTimer();
            }
            rtt.onSent(queue.acknowledged(), end, ackRequested && !again, timers.now());
            if (!probeTimer.isArmed()) {
                restartProbeTimer();
            }
        }
        return endsBurst;
    }

    private void updateCredit() {
        if (!stopped) {
            credit.setInFlight(truesizeInFlight(Math.max(queue.truesizeAcknowledged(), releasedTruesize)));
            readCredit.setInFlight(releasedTruesize == 0 ? responsesInFlight() : 0);
        }
    }

    private long truesizeInFlight(long truesizeDelivered) {
        return Math.max(0, queue.truesizeSent() - truesizeDelivered - keptTruesize());
    }

    private long responsesInFlight() {
        return Math.max(0, queue.responsesInFlight() - keptTruesize());
    }

    /** The responses that are kept have left the network. */
    private long keptTruesize() {
        return (long) holes.keptPackets() * PeerSendWindow.truesizeOf(context.mtuBytes());
    }

    // Responses (rxe: rxe_completer).

    /** Handles an ACK, a NAK, a READ response or an atomic's result (rxe: check_psn, check_ack). */
    public void onResponse(Packet response) {
        diagnostics.count(Counter.ACK_DEFERRED);
        long position = Psn.positionNear(queue.acknowledged(), response.psn());
        boolean isData = response.opcode() != Opcode.RC_ACK;
        int syndrome = isData ? Syndrome.ACK : response.syndrome();
        if (position >= queue.highest()) {
            diagnostics.drop(Drop.UNEXPECTED_RESPONSE, response, Psn.of(queue.highest()));
        } else if (Syndrome.isNak(syndrome) && syndrome != Syndrome.NAK_SEQUENCE) {
            onFatalNak(position, syndrome);
        } else if (position < queue.acknowledged()) {
            diagnostics.count(Counter.DUPLICATE_RESPONSE);
        } else if (isData) {
            onData(position, response);
        } else if (Syndrome.isAck(syndrome)) {
            onAck(position);
        } else if (Syndrome.isRnrNak(syndrome)) {
            onRnrNak(position, syndrome);
        } else if (syndrome == Syndrome.NAK_SEQUENCE) {
            onSequenceNak(position);
        } else {
            diagnostics.drop(Drop.RESERVED_SYNDROME, response, syndrome);
        }

        if (!holes.isEmpty()) {
            placeKeptResponses();
            continueRepair(isData ? position : NO_POSITION);
        }
    }

    /** Acknowledges and places what had come after a hole, as far as the next one. */
    private void placeKeptResponses() {
        while (!stopped) {
            long reached = queue.reachOfAcknowledgement(holes.answeredEnd());
            if (reached > queue.acknowledged()) {
                advanceAcknowledged(reached);
            }
            Packet kept = holes.takeOldest();
            if (kept == null) {
                return;
            }
            place(queue.acknowledged(), kept);
        }
    }

    private void continueRepair(long responsePosition) {
        if (stopped) {
            return;
        }

        if (!holes.isRewindDue()) {
            holes.afterResponse(responsePosition);
            updateCredit();
            listener.onSendDue();
        } else if (queue.acknowledged() == queue.highest()) {
            holes.onRewind();
        } else if (startRetry(LOST_RESPONSE) || !stopped) {
            goBackN();
        }
    }

    private void onAck(long position) {
        if (acknowledgeBefore(position + 1)) {
            retransmit(retransmitPolicy.onAck(queue.acknowledged()));
        }
    }

    private void onSequenceNak(long position) {
        diagnostics.count(Counter.RCVD_SEQ_ERR);
        boolean isOldest = acknowledgeBefore(position);
        if (stopped || resendsLostRead(position, isOldest)) {
            return;
        }

        if (!isOldest) {
            rewindAfterHoles(position);
        } else if (!retransmitPolicy.isRepairing(position) && startRetry(REPORTED_GAP)) {
            if (position == probedAt + 1 && probedAt != NO_POSITION) {
                path.window().onOverrun();
            }
            retransmit(retransmitPolicy.onSequenceNak(
                    position,
                    queue.next(),
                    queue.oldest().isRdAtomic(),
                    path.window().packets(context.mtuBytes())));
        }
    }

    /** Sends a lost READ request again alone, if the peer has probably stored the later ones. Returns whether so. */
    private boolean resendsLostRead(long position, boolean isOldest) {
        if (!isRepairable(position) || position >= queue.next() || (isOldest && retriedAt == position)) {
            return false;
        }
        if (holes.isAskedFor(position)) {
            return true;
        }
        // A peer that discards what follows a gap reports the next request as another gap.
        if (position == repairedReadEnd || !path.allowsSelectiveRepeat()) {
            return false;
        }

        if (!isOldest || startRetry(REPORTED_GAP)) {
            long end = queue.packetEnd(queue.requestAt(position), position);
            repairedReadEnd = end < queue.next() ? end : NO_POSITION;
            rtt.cancel();
            holes.askForChunkOf(position);
            listener.onSendDue();
        }
        return true;
    }

    private boolean isRepairable(long position) {
        return mode.keepsOutOfOrderPackets() && holes.isRepairable(position);
    }

    /** If there is no hole to repair first, the implied NAK has made the requester go back already. */
    private void rewindAfterHoles(long position) {
        if (holes.answeredEnd() > queue.acknowledged()) {
            holes.rewindAt(position);
        }
    }

    /** Waits as long as the NAK asks, and then goes back to its PSN (rxe: COMPST_RNR_RETRY, rnr_nak_timer). */
    private void onRnrNak(long position, int syndrome) {
        diagnostics.count(Counter.RCVD_RNR_ERR);
        if (!acknowledgeBefore(position)) {
            rewindAfterHoles(position);
            return;
        }
        if (rnrTimer.isArmed()) {
            return;
        }
        int allowed = context.attributes().rnrRetryCount();
        if (rnrRetriesSpent == 0) {
            notReadySince = timers.now();
        }
        if (rnrRetriesSpent++ >= allowed && allowed != UNLIMITED_RNR_RETRIES) {
            diagnostics.count(Counter.RETRY_RNR_EXCEEDED_ERR);
            failOldest(
                    CompletionStatus.RNR_RETRY_EXC_ERR,
                    diagnostics.aboutPeer(SendErrorMessages.rnrRetriesExceeded(Psn.of(position), allowed, syndrome)));
            return;
        }
        if (allowed == UNLIMITED_RNR_RETRIES && timers.now() - notReadySince >= LONG_RNR_WAIT_NANOS) {
            diagnostics.warnOnce(diagnostics.aboutPeer(SendErrorMessages.longRnrWait(context)));
        }
        retriesSpent = 0;
        ackTimer.cancel();
        probeTimer.cancel();
        rnrTimer.armAfter(rnrBackoff.onRnrNak(
                Syndrome.rnrDelayNanos(syndrome), allowed == UNLIMITED_RNR_RETRIES ? rnrRetriesSpent - 1 : 0));
        rewind();
    }

    /**
     * Fails the oldest WQE (rxe: check_ack). The NAK's PSN may count as acknowledged already, because rxe NAKs a READ
     * that fails halfway with the READ's first PSN.
     */
    private void onFatalNak(long position, int syndrome) {
        if (position < queue.acknowledged() && (!queue.hasStartedRequests() || position < queue.oldest().first)) {
            diagnostics.count(Counter.DUPLICATE_RESPONSE);
        } else if (position < queue.acknowledged() || acknowledgeBefore(position)) {
            CompletionStatus status = switch (syndrome) {
                case Syndrome.NAK_INVALID_REQUEST -> CompletionStatus.REM_INV_REQ_ERR;
                case Syndrome.NAK_ACCESS -> CompletionStatus.REM_ACCESS_ERR;
                default -> CompletionStatus.REM_OP_ERR;
            };
            failOldest(
                    status,
                    diagnostics.aboutPeer(SendErrorMessages.fatalNak(
                            queue.oldest(), Psn.of(position), syndrome, context.mtuBytes())));
        }
    }

    private void onData(long position, Packet response) {
        if (holes.isKept(position)) {
            diagnostics.count(Counter.DUPLICATE_RESPONSE);
        } else if (acknowledgeBefore(position)) {
            place(position, response);
        } else if (holes.answeredEnd() > queue.acknowledged() && holes.keep(position, response)) {
            diagnostics.count(Counter.REORDERED_PKTS);
        } else if (holes.answeredEnd() > queue.acknowledged()) {
            dropAfterGap();
        }
    }

    private void dropAfterGap() {
        diagnostics.drop(Drop.RESPONSE_AFTER_GAP, null, Psn.of(queue.acknowledged()));
    }

    /** Places a READ response or an atomic's result (rxe: do_read, do_atomic). */
    private void place(long position, Packet response) {
        SendWqe wqe = queue.oldest();
        int mtuBytes = context.mtuBytes();
        long offset = (position - wqe.first) * mtuBytes;
        int bytes = wqe.operation == Operation.READ ? (int) Math.min(mtuBytes, wqe.length - offset) : 0;
        boolean isAtomic = wqe.operation == Operation.COMPARE_AND_SWAP || wqe.operation == Operation.FETCH_AND_ADD;
        if (!wqe.isRdAtomic() || isAtomic != (response.opcode() == Opcode.RC_ATOMIC_ACK)) {
            failOldest(CompletionStatus.BAD_RESP_ERR, SendErrorMessages.wrongResponseOpcode(response));
            return;
        }
        if (response.payloadBytes() != bytes) {
            failOldest(CompletionStatus.BAD_RESP_ERR, SendErrorMessages.wrongResponseLength(response, bytes, mtuBytes));
            return;
        }
        try {
            if (isAtomic) {
                atomicResult.set(ValueLayout.JAVA_LONG_UNALIGNED, 0, response.originalValue());
                memory.scatter(wqe.sgList, 0, atomicResult, 0, Long.BYTES);
            } else {
                memory.scatter(wqe.sgList, offset, response.memory(), response.payloadOffset(), bytes);
            }
            advanceAcknowledged(position + 1);
        } catch (MemoryFault fault) {
            failOldest(CompletionStatus.LOC_PROT_ERR, fault.why());
        }
    }

    /**
     * Acknowledges every packet before {@code position}, as any response implies. Returns false if the QP has failed.
     * It also returns false if an earlier READ or atomic still lacks its response, which is an implied NAK
     * (rxe: check_psn in rxe_comp.c).
     */
    private boolean acknowledgeBefore(long position) {
        long reached = queue.reachOfAcknowledgement(position);
        if (reached > queue.acknowledged()) {
            advanceAcknowledged(reached);
        }
        if (stopped) {
            return false;
        }
        if (reached < position) {
            onImpliedNak(position);
        }
        return reached == position;
    }

    /** The responder has answered all before {@code position}, yet the response to the oldest packet has not come. */
    private void onImpliedNak(long position) {
        if (!isRepairable(queue.acknowledged())) {
            dropAfterGap();
            if (startRetry(LOST_RESPONSE)) {
                goBackN();
            }
        } else if (startRetry(LOST_RESPONSE) || !stopped) {
            rtt.cancel();
            if (holes.onAnswered(position) >= CONGESTION_RESPONSES) {
                path.window().onLoss();
            }
        }
    }

    /** Completes the WQEs that have finished. Progress resets both retry counts (rxe: reset_retry_counters). */
    private void advanceAcknowledged(long position) {
        long truesizeBefore = queue.truesizeAcknowledged();
        rnrBackoff.onAcknowledged(position - queue.acknowledged());
        queue.acknowledge(position);
        completeFinished();
        if (stopped) {
            return;
        }
        path.window().onDelivered(queue.truesizeAcknowledged() - truesizeBefore, timers.now());
        silentSince = timers.now();
        releasedTruesize = 0;
        retriesSpent = 0;
        rnrRetriesSpent = 0;
        rnrTimer.cancel();
        rtt.onAcknowledged(position, timers.now());
        if (position < queue.highest()) {
            restartAckTimer();
            restartProbeTimer();
        } else {
            ackTimer.cancel();
            probeTimer.cancel();
        }
        updateCredit();
        if (queue.current() != null) {
            listener.onSendDue();
        }
    }

    // Retransmission (rxe: COMPST_ERROR_RETRY, req_retry).

    /** rxe: retransmit_timer. */
    private void onAckTimeout() {
        if (path.slowPeer().suspendsRetries(timers.now(), silentSince)) {
            diagnostics.count(Counter.SLOW_PEER_WAITS);
            restartAckTimer();
            return;
        }
        diagnostics.count(Counter.ACK_TIMEOUTS);
        if (spendRetry(SendErrorMessages.ACK_TIMEOUT)) {
            shrinkWindowIfPeerIsSilent();
            congestion.onAckTimeout();
            goBackN();
            retriedAt = NO_POSITION;
            restartAckTimer();
        }
    }

    /** Resends the oldest packet in case it was lost, and the newest, which makes the peer NAK any other gap. */
    private void onProbeTimeout() {
        if (TailLossProbe.isStalled(timers.now() - silentSince)) {
            shrinkWindowIfPeerIsSilent();
            releasedTruesize = queue.truesizeSent();
            updateCredit();
        }
        if (hasAckTimeout()) {
            // The RTT sample is not cancelled. Otherwise a path that has slowed down would be probed for ever.
            diagnostics.count(Counter.PROBES);
            probedAt = queue.acknowledged();
            retransmitPolicy.onProbe(probedAt);
            if (probedAt == repairedReadEnd && holes.isEmpty()) {
                path.onOutOfOrderPacketsDiscarded();
            }
            holes.askAgain();
            resendUntil(holes.hasRequestDue() && holes.isAskedFor(probedAt) ? probedAt : probedAt + 1);
            resendTail = queue.next() - 1;
            probeTimer.armAfter(Objects.requireNonNull(probe).onProbeSent(ackTimeoutNanos()));
        }
    }

    /** One QP with a wrong QPN says nothing about a peer that answers the others. */
    private void shrinkWindowIfPeerIsSilent() {
        if (path.window().isSilentSince(silentSince)) {
            path.window().onSilence();
        }
    }

    /** Counts a retry for the oldest packet, unless its loss is counted already. Returns whether to retransmit. */
    private boolean startRetry(String reason) {
        if (retriedAt == queue.acknowledged() || !spendRetry(reason)) {
            return false;
        }
        retriedAt = queue.acknowledged();
        restartAckTimer();
        restartProbeTimer();
        return true;
    }

    /** Counts a retry. If none is left, it fails the QP and returns false. */
    private boolean spendRetry(String reason) {
        int psn = Psn.of(queue.acknowledged());
        if (retriesSpent >= context.attributes().retryCount()) {
            diagnostics.count(Counter.RETRY_EXCEEDED_ERR);
            Cause cause = diagnostics.aboutPeer(
                    SendErrorMessages.retriesExceeded(psn, retriesSpent, ackTimeoutNanos(), reason));
            failOldest(CompletionStatus.RETRY_EXC_ERR, cause.then(diagnostics.describeLastActivity(path.lastDrop())));
            return false;
        }
        retriesSpent++;
        path.onLoss(timers.now());
        diagnostics.count(Counter.COMPLETER_RETRY_ERR);
        diagnostics.report(Incident.Kind.RETRANSMISSION, Cause.of("%s resends from PSN %d: %s.", context, psn, reason));
        return true;
    }

    private void retransmit(RetransmitPolicy.Retransmit decision) {
        switch (decision) {
            case NOTHING -> {}
            case GAP -> resendGap();
            case LONG_GAP -> {
                path.window().onOverrun();
                resendGap();
            }
            case GO_BACK_N -> goBackN();
        }
    }

    private void resendGap() {
        rtt.timeUntil(retransmitPolicy.repairEnd(), timers.now());
        resendUntil(retransmitPolicy.repairEnd());
    }

    private void resendUntil(long end) {
        resendNext = queue.acknowledged();
        resendEnd = end;
        listener.onSendDue();
    }

    private void cancelResends() {
        resendEnd = NO_POSITION;
        resendTail = NO_POSITION;
    }

    private void goBackN() {
        path.window().onLoss();
        rewind();
    }

    /** Sends everything again from the oldest packet that is not acknowledged. */
    private void rewind() {
        retriedAt = queue.acknowledged();
        retransmitPolicy.onRewind();
        holes.onRewind();
        repairedReadEnd = NO_POSITION;
        rtt.cancel();
        queue.rewind();
        cancelResends();
        credit.endBurst();
        updateCredit();
        listener.onSendDue();
    }

    private void restartAckTimer() {
        if (hasAckTimeout()) {
            ackTimer.armAfter(ackTimeoutNanos());
        }
    }

    private void restartProbeTimer() {
        if (probe != null) {
            probeTimer.armAfter(probe.restart(timers.now(), hasAckTimeout() ? ackTimeoutNanos() : 0));
        }
    }

    private boolean hasAckTimeout() {
        return context.attributes().ackTimeout() != 0;
    }

    private long ackTimeoutNanos() {
        return TimeoutCode.ackTimeoutNanos(context.attributes().ackTimeout());
    }
}
