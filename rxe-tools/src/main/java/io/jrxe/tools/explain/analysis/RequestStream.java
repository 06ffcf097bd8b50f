package io.jrxe.tools.explain.analysis;

import io.jrxe.tools.explain.capture.Moment;
import io.jrxe.tools.explain.capture.Sighting;
import io.jrxe.verbs.Mtu;
import io.jrxe.verbs.QpType;
import io.jrxe.wire.Header;
import io.jrxe.wire.Opcode;
import io.jrxe.wire.Packet;
import io.jrxe.wire.Psn;
import io.jrxe.wire.Syndrome;
import org.jspecify.annotations.Nullable;

/** One direction of an RC or UC connection: one side's requests, and what the other side answers to them. */
final class RequestStream {
    /** No window is this large: a PSN further away belongs to another sequence. */
    private static final int FAR = 1 << 16;

    /** A request this far from the last means that the QP was reset and is used again. */
    private static final int RESTART = 1 << 20;
    /** A packet this late, which nobody asked for, was overtaken rather than resent. */
    private static final long OVERTAKEN_NANOS = 1_000_000;

    final Resends resends = new Resends();
    final Pace pace = new Pace();

    @Nullable
    Refusal refusal;

    @Nullable
    Moment lastAnswer;
    /** The PSN of an answer that fits none of the requests. */
    int strayPsn = Side.UNKNOWN;
    /** RNR NAKs since the last progress, and the syndrome of the latest. */
    int rnrNaks;

    int rnrSyndrome;
    /** Whether a sequence NAK has come since the last progress, so that later packets must have arrived. */
    boolean gapReported;
    /** The longest packet that was acknowledged, and the longest since. */
    int longestAcknowledged;

    int longestPending;

    private final PsnSpace space;
    private final ReadResponses responses;
    private final Curve sent;
    private final Curve answered;
    private final Object identity = new Object();
    private Side requester;
    private boolean started;
    private long first;
    private long acknowledged;
    private long lastPosition;

    private long overtakenUntil = Long.MIN_VALUE;
    private long requestPackets;

    RequestStream(Side requester, Budgets budgets) {
        this.space = new PsnSpace(budgets.ranges);
        this.responses = new ReadResponses(budgets.ranges);
        this.requester = requester;
        this.sent = new Curve(budgets.points);
        this.answered = new Curve(budgets.points);
    }

    void moveTo(Side newRequester) {
        requester = newRequester;
    }

    /** Keeps, of another view of this same stream, that its answers fit none of our requests. */
    void absorb(RequestStream other) {
        if (other.isAnswersOnly() && isInVain()) {
            strayPsn = other.firstPsn();
        }
    }

    /** Starts the stream, unless it has started. The handshake announces this PSN, or else the first packet shows it. */
    void startAt(int psn) {
        if (!started) {
            started = true;
            first = psn;
            restartAt(psn);
        }
    }

    private void restartAt(long position) {
        space.startAt(position);
        acknowledged = position;
        lastPosition = position - 1;
    }

    void onRequest(Sighting sighting, RecentRequests recent) {
        long position = locate(sighting);
        int mtu = requester.peer().mtu != Side.UNKNOWN ? requester.peer().mtu : requester.mtu;
        space.settle(mtu);
        long readLength = readLength(sighting);
        int largestMtu = mtu == Side.UNKNOWN ? Packet.MAX_PAYLOAD_BYTES : mtu;
        long end = position + (readLength == PsnSpace.ANY_LENGTH ? 1 : Psn.packetsFor(readLength, largestMtu));
        Mark mark;
        if (position >= space.next()) {
            mark = onNew(sighting, position, end);
            if (readLength == PsnSpace.ANY_LENGTH || (mtu == Side.UNKNOWN && readLength > Mtu.MTU_256.bytes())) {
                space.leaveOpen(position, readLength);
            }
        } else {
            mark = onOld(sighting, position, end);
        }
        requestPackets++;
        lastPosition = position;
        if (end > acknowledged) {
            longestPending = Math.max(longestPending, sighting.packet().length());
        }
        pace.afterRequest(sighting);
        recent.add(Request.of(identity, position, sighting));
        sent.add(sighting.at().nanos(), position - first, mark);
        requester.record(Row.transport(sighting, requester, mark));
    }

    private long locate(Sighting sighting) {
        int psn = sighting.packet().psn();
        startAt(psn);
        long position = Psn.positionNear(space.next(), psn);
        boolean beganEarlier = requestPackets == 0 && position < space.next();
        if (beganEarlier || (Math.abs(position - space.next()) > RESTART && !space.isOpen())) {
            restartAt(position);
        }
        return position;
    }

    /** How many bytes of responses the packet asks for, which take PSNs too. */
    private static long readLength(Sighting sighting) {
        boolean read = sighting.packet().opcode().kind() == Opcode.Kind.READ;
        if (sighting.hidesMore() || (read && !sighting.holds(Header.RETH.bytes()))) {
            return PsnSpace.ANY_LENGTH;
        }
        return read ? sighting.packet().dmaLength() : 0;
    }

    private Mark onNew(Sighting sighting, long position, long end) {
        pace.beforeNewRequest(sighting.at(), requester);
        long skipped = space.advance(position, end);
        if (skipped > 0 && position > acknowledged) {
            String text = "missing: " + Row.psns(Psn.of(position - skipped), Psn.of(position - 1));
            requester.record(Row.remark(sighting.at(), requester, Mark.MISSING, text));
            sent.add(sighting.at().nanos(), position - skipped - first, Mark.MISSING);
            overtakenUntil = sighting.at().nanos() + OVERTAKEN_NANOS;
        }
        Operation operation = Operation.of(sighting.packet().opcode());
        if (operation != Operation.SEND && operation != Operation.WRITE) {
            responses.expect(position, end);
        }
        resends.onNewRequest(position, lastAnswer != null);
        requester.countRequest(sighting);
        return Mark.REQUEST;
    }

    private Mark onOld(Sighting sighting, long position, long end) {
        long filled = space.fill(position, end);
        boolean unreliable = sighting.packet().opcode().service() == QpType.UC;
        if (filled > 0) {
            requester.countRequest(sighting);
            if (unreliable || position < acknowledged || sighting.at().nanos() <= overtakenUntil) {
                requester.add(Metric.REORDERED, 1);
                return Mark.REQUEST;
            }
            requester.add(Metric.MISSING, filled);
        }
        requester.add(Metric.RESENT, 1);
        if (position <= lastPosition && !unreliable) {
            resends.onRound(
                    position,
                    end <= acknowledged,
                    pace.lastNanos(),
                    sighting.at().nanos());
        }
        overtakenUntil = Long.MIN_VALUE;
        pace.beforeResend(sighting.at(), requester, rnrNaks > 0);
        return Mark.RESENT;
    }

    void onResponse(Sighting sighting, RecentRequests recent) {
        Packet packet = sighting.packet();
        Side responder = requester.peer();
        startAt(packet.psn());
        long position = Psn.positionNear(Math.max(acknowledged, space.next()), packet.psn());
        boolean isAck = packet.opcode().kind() == Opcode.Kind.ACK;
        int syndrome = isAck && sighting.holds(1) ? packet.syndrome() : Syndrome.ACK;
        if (isStray(position, syndrome)) {
            strayPsn = packet.psn();
            String text = Syndrome.describe(syndrome) + " for PSN " + packet.psn() + ", which was never sent";
            responder.record(Row.packet(sighting.at(), responder, Mark.NAK, text));
            return;
        }
        if (requestPackets == 0) {
            space.startAt(Math.max(space.next(), position));
        }
        boolean positive = Syndrome.isAck(syndrome);
        acknowledge(positive ? position + 1 : position);
        pace.onAnswer(sighting.at(), requester, positive && acknowledged < space.next());
        lastAnswer = sighting.at();
        Mark mark;
        if (!isAck) {
            mark = responses.onResponse(sighting, position, responder);
        } else if (positive) {
            mark = Mark.RESPONSE;
            responder.add(Metric.ACKS, 1);
            responder.record(Row.transport(sighting, responder, mark));
        } else {
            mark = onNak(sighting.at(), position, syndrome, recent);
            String text = Syndrome.describe(syndrome) + ", PSN " + packet.psn();
            responder.record(Row.packet(sighting.at(), responder, mark, text));
        }
        answered.add(sighting.at().nanos(), position - first, mark);
    }

    private boolean isStray(long position, int syndrome) {
        boolean wantsEarlierStart = syndrome == Syndrome.NAK_SEQUENCE && position < first && acknowledged == first;
        return requestPackets > 0 && (wantsEarlierStart || (distanceFrom(position) > FAR && !space.isOpen()));
    }

    private void acknowledge(long end) {
        if (end > acknowledged) {
            acknowledged = end;
            space.reach(end);
            resends.onProgress();
            rnrNaks = 0;
            gapReported = false;
            if (end >= space.next()) {
                longestAcknowledged = Math.max(longestAcknowledged, longestPending);
                longestPending = 0;
            }
        }
    }

    private Mark onNak(Moment at, long position, int syndrome, RecentRequests recent) {
        overtakenUntil = Long.MIN_VALUE;
        boolean current = position >= acknowledged;
        if (Syndrome.isRnrNak(syndrome)) {
            requester.peer().add(Metric.RNR_NAKS, 1);
            rnrNaks += current ? 1 : 0;
            rnrSyndrome = syndrome;
            resends.onProgress();
            return Mark.RNR;
        }
        if (syndrome == Syndrome.NAK_SEQUENCE) {
            requester.peer().add(Metric.SEQUENCE_NAKS, 1);
            gapReported |= current;
            return Mark.NAK;
        }
        if (refusal == null) {
            refusal = Refusal.of(at, position, syndrome, recent.upTo(identity, position, requestPackets));
        }
        return Mark.FATAL;
    }

    /** Decides about the PSNs that never turned up. A reliable sender that went on was not told of any loss. */
    void finish(boolean reliable) {
        inferMtu();
        if (requestPackets > 0 && requester.count(Metric.RESENT) == 0) {
            responses.excuseHolesBelow(lastPosition, requester.peer());
        }
        if (reliable) {
            long delivered = lastAnswer == null && !resends.arePending() ? space.next() : acknowledged;
            long beyond = requestPackets == 0 || space.isOpen() ? 0 : Math.max(acknowledged - space.next(), 0);
            requester.add(Metric.NOT_CAPTURED, space.takeHolesBelow(delivered) + space.forgottenHoles() + beyond);
        }
        requester.add(Metric.MISSING, space.takeHolesBelow(Long.MAX_VALUE) + (reliable ? 0 : space.forgottenHoles()));
    }

    /** A READ that got too many PSNs looks like one followed by a loss, but then the NAK is never obeyed. */
    private void inferMtu() {
        PsnSpace.Stride stride = space.firstStride();
        if (stride != null && requester.mtu == Side.UNKNOWN && requester.peer().mtu != Side.UNKNOWN) {
            long excess = stride.excessOver(requester.peer().mtu);
            if (excess < 0 || (excess > 0 && gapReported && requester.count(Metric.RESENT) == 0)) {
                requester.mtu = stride.mtu().orElseThrow().bytes();
            }
        }
    }

    /** How far a PSN lies from those that the stream has used. */
    long distanceTo(int psn) {
        return started ? distanceFrom(Psn.positionNear(space.next(), psn)) : Long.MAX_VALUE;
    }

    private long distanceFrom(long position) {
        return Math.max(Math.max(first - position, position - space.next() + 1), 0);
    }

    boolean hasStarted() {
        return started;
    }

    /** Whether the capture has any of its packets. */
    boolean wasUsed() {
        return requestPackets > 0 || lastAnswer != null;
    }

    boolean isAnswersOnly() {
        return requestPackets == 0 && lastAnswer != null;
    }

    /** Whether it has been resending, and has never had an answer. */
    boolean isInVain() {
        return lastAnswer == null && resends.arePending();
    }

    long requestPackets() {
        return requestPackets;
    }

    /** How many PSNs wait for an answer. */
    long outstanding() {
        return Math.max(space.next() - acknowledged, 0);
    }

    int firstPsn() {
        return Psn.of(first);
    }

    int oldestUnansweredPsn() {
        return Psn.of(acknowledged);
    }

    /** Whether the latest resend began beyond the first packet, so that some answer must have got through. */
    boolean hasHeardAnswers() {
        return resends.from() > first;
    }

    /** Whether a NAK or a resend has had no effect yet. */
    boolean isRecovering() {
        return requestPackets > 0 && lastAnswer != null && (gapReported || resends.arePending());
    }

    boolean hasProgressed() {
        return acknowledged > first && lastAnswer != null;
    }

    Operation.Volume readsAnswered() {
        return responses.volume();
    }

    Story.Plot plot() {
        return new Story.Plot(firstPsn(), sent.points(), answered.points());
    }

    void release() {
        space.release();
        responses.release();
        sent.release();
        answered.release();
    }
}
