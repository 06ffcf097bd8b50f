package io.jrxe.tools.explain.analysis;

import io.jrxe.tools.capture.CapturedPacket;
import io.jrxe.tools.capture.FrameTime;
import io.jrxe.verbs.Mtu;
import io.jrxe.verbs.QpType;
import io.jrxe.wire.Header;
import io.jrxe.wire.Opcode;
import io.jrxe.wire.Packet;
import io.jrxe.wire.Psn;
import io.jrxe.wire.Syndrome;
import org.jspecify.annotations.Nullable;

/** One direction of an RC or UC connection: one side's requests, and the other side's responses to them. */
final class RequestStream {
    /** No window is this large: a PSN further away belongs to another sequence. */
    private static final int MAX_WINDOW_PSNS = 1 << 16;

    /** A request this far from the last means that the QP was reset and is used again. */
    private static final int RESTART_DISTANCE_PSNS = 1 << 20;
    /** A packet that fills a gap within this time, before any NAK, was reordered rather than resent. */
    private static final long REORDER_WINDOW_NANOS = 1_000_000;

    final ResendTracker resends = new ResendTracker();
    final StallDetector stallDetector = new StallDetector();

    @Nullable
    FatalNak fatalNak;

    @Nullable
    FrameTime lastResponse;
    /** The PSN of a response that matches none of the requests. */
    int strayPsn = ConnectionSide.UNKNOWN;
    /** RNR NAKs since the last progress, and the syndrome of the latest. */
    int rnrNaks;

    int rnrSyndrome;
    /**
     * Whether a sequence NAK has come since the last progress. It shows that a later packet arrived (rxe: check_psn).
     */
    boolean gapReported;
    /** The longest packet that was acknowledged, and the longest since. */
    int longestAcknowledged;

    int longestPending;

    private final PsnSpace space;
    private final ReadResponses responses;
    private final PsnSeries requestPlot;
    private final PsnSeries responsePlot;
    private final Object identity = new Object();
    private ConnectionSide requester;
    private boolean started;
    private long first;
    private long acknowledged;
    private long lastPosition;

    private long reorderDeadlineNanos = Long.MIN_VALUE;
    private long requestPackets;

    RequestStream(ConnectionSide requester, MemoryQuotas quotas) {
        this.space = new PsnSpace(quotas.ranges);
        this.responses = new ReadResponses(quotas.ranges);
        this.requester = requester;
        this.requestPlot = new PsnSeries(quotas.points);
        this.responsePlot = new PsnSeries(quotas.points);
    }

    void moveTo(ConnectionSide newRequester) {
        requester = newRequester;
    }

    /**
     * Merges another half's view of this stream. If its responses match none of our requests, their PSN is kept as
     * stray.
     */
    void merge(RequestStream other) {
        if (other.hasOnlyResponses() && isResendingWithoutResponse()) {
            strayPsn = other.firstPsn();
        }
    }

    /**
     * Starts the stream, unless it has started. The handshake announces this PSN, or else the first packet shows it.
     */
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

    void onRequest(CapturedPacket captured, RecentRequests recent) {
        long position = unwrapPsn(captured);
        int mtu = requester.peer().mtu != ConnectionSide.UNKNOWN ? requester.peer().mtu : requester.mtu;
        space.resolveOpenEnd(mtu);
        long readLength = readLength(captured);
        int largestMtu = mtu == ConnectionSide.UNKNOWN ? Packet.MAX_PAYLOAD_BYTES : mtu;
        long end = position + (readLength == PsnSpace.ANY_LENGTH ? 1 : Psn.packetsFor(readLength, largestMtu));
        EventKind kind;
        if (position >= space.next()) {
            kind = onNew(captured, position, end);
            if (readLength == PsnSpace.ANY_LENGTH
                    || (mtu == ConnectionSide.UNKNOWN && readLength > Mtu.MTU_256.bytes())) {
                space.leaveOpen(position, readLength);
            }
        } else {
            kind = onOld(captured, position, end);
        }
        requestPackets++;
        lastPosition = position;
        if (end > acknowledged) {
            longestPending = Math.max(longestPending, captured.packet().length());
        }
        stallDetector.afterRequest(captured);
        recent.add(RequestRecord.of(identity, position, captured));
        requestPlot.add(captured.at().nanos(), position - first, kind);
        requester.record(TimelineRow.transport(captured, requester, kind));
    }

    private long unwrapPsn(CapturedPacket captured) {
        int psn = captured.packet().psn();
        startAt(psn);
        long position = Psn.positionNear(space.next(), psn);
        boolean beganEarlier = requestPackets == 0 && position < space.next();
        if (beganEarlier || (Math.abs(position - space.next()) > RESTART_DISTANCE_PSNS && !space.isOpen())) {
            restartAt(position);
        }
        return position;
    }

    /** How many bytes of responses the packet asks for, which take PSNs too. */
    private static long readLength(CapturedPacket captured) {
        boolean read = captured.packet().opcode().kind() == Opcode.Kind.READ;
        if (captured.hasHiddenPackets() || (read && !captured.hasBytesAfterBth(Header.RETH.bytes()))) {
            return PsnSpace.ANY_LENGTH;
        }
        return read ? captured.packet().dmaLength() : 0;
    }

    private EventKind onNew(CapturedPacket captured, long position, long end) {
        stallDetector.beforeNewRequest(captured.at(), requester);
        long skipped = space.advance(position, end);
        if (skipped > 0 && position > acknowledged) {
            String text = "missing: " + TimelineRow.psns(Psn.of(position - skipped), Psn.of(position - 1));
            requester.record(TimelineRow.annotation(captured.at(), requester, EventKind.MISSING, text));
            requestPlot.add(captured.at().nanos(), position - skipped - first, EventKind.MISSING);
            reorderDeadlineNanos = captured.at().nanos() + REORDER_WINDOW_NANOS;
        }
        RequestType operation = RequestType.of(captured.packet().opcode());
        if (operation != RequestType.SEND && operation != RequestType.WRITE) {
            responses.expect(position, end);
        }
        resends.onNewRequest(position, lastResponse != null);
        requester.countRequest(captured);
        return EventKind.REQUEST;
    }

    private EventKind onOld(CapturedPacket captured, long position, long end) {
        long filled = space.fill(position, end);
        boolean unreliable = captured.packet().opcode().service() == QpType.UC;
        if (filled > 0) {
            requester.countRequest(captured);
            if (unreliable || position < acknowledged || captured.at().nanos() <= reorderDeadlineNanos) {
                requester.add(Metric.REORDERED, 1);
                return EventKind.REQUEST;
            }
            requester.add(Metric.MISSING, filled);
        }
        requester.add(Metric.RESENT, 1);
        if (position <= lastPosition && !unreliable) {
            resends.onRound(
                    position,
                    end <= acknowledged,
                    stallDetector.lastNanos(),
                    captured.at().nanos());
        }
        reorderDeadlineNanos = Long.MIN_VALUE;
        stallDetector.beforeResend(captured.at(), requester, rnrNaks > 0);
        return EventKind.RESENT;
    }

    void onResponse(CapturedPacket captured, RecentRequests recent) {
        Packet packet = captured.packet();
        ConnectionSide responder = requester.peer();
        startAt(packet.psn());
        long position = Psn.positionNear(Math.max(acknowledged, space.next()), packet.psn());
        boolean isAck = packet.opcode().kind() == Opcode.Kind.ACK;
        int syndrome = isAck && captured.hasBytesAfterBth(1) ? packet.syndrome() : Syndrome.ACK;
        if (isStray(position, syndrome)) {
            strayPsn = packet.psn();
            String text = Syndrome.describe(syndrome) + " for PSN " + packet.psn() + ", which was never sent";
            responder.record(TimelineRow.packet(captured.at(), responder, EventKind.NAK, text));
            return;
        }
        if (requestPackets == 0) {
            space.startAt(Math.max(space.next(), position));
        }
        boolean positive = Syndrome.isAck(syndrome);
        acknowledge(positive ? position + 1 : position);
        stallDetector.onResponse(captured.at(), requester, positive && acknowledged < space.next());
        lastResponse = captured.at();
        EventKind kind;
        if (!isAck) {
            kind = responses.onResponse(captured, position, responder);
        } else if (positive) {
            kind = EventKind.RESPONSE;
            responder.add(Metric.ACKS, 1);
            responder.record(TimelineRow.transport(captured, responder, kind));
        } else {
            kind = onNak(captured.at(), position, syndrome, recent);
            String text = Syndrome.describe(syndrome) + ", PSN " + packet.psn();
            responder.record(TimelineRow.packet(captured.at(), responder, kind, text));
        }
        responsePlot.add(captured.at().nanos(), position - first, kind);
    }

    private boolean isStray(long position, int syndrome) {
        boolean wantsEarlierStart = syndrome == Syndrome.NAK_SEQUENCE && position < first && acknowledged == first;
        return requestPackets > 0
                && (wantsEarlierStart || (distanceFrom(position) > MAX_WINDOW_PSNS && !space.isOpen()));
    }

    private void acknowledge(long end) {
        if (end > acknowledged) {
            acknowledged = end;
            space.extendOpenEnd(end);
            resends.onProgress();
            rnrNaks = 0;
            gapReported = false;
            if (end >= space.next()) {
                longestAcknowledged = Math.max(longestAcknowledged, longestPending);
                longestPending = 0;
            }
        }
    }

    private EventKind onNak(FrameTime at, long position, int syndrome, RecentRequests recent) {
        reorderDeadlineNanos = Long.MIN_VALUE;
        boolean current = position >= acknowledged;
        if (Syndrome.isRnrNak(syndrome)) {
            requester.peer().add(Metric.RNR_NAKS, 1);
            rnrNaks += current ? 1 : 0;
            rnrSyndrome = syndrome;
            resends.onProgress();
            return EventKind.RNR;
        }
        if (syndrome == Syndrome.NAK_SEQUENCE) {
            requester.peer().add(Metric.SEQUENCE_NAKS, 1);
            gapReported |= current;
            return EventKind.NAK;
        }
        if (fatalNak == null) {
            fatalNak = FatalNak.of(at, position, syndrome, recent.upTo(identity, position, requestPackets));
        }
        return EventKind.FATAL;
    }

    /**
     * Classifies the PSNs that never appeared, as missing or as not captured. If an RC requester continued past one,
     * the packet arrived.
     */
    void finish(boolean reliable) {
        inferMtu();
        if (requestPackets > 0 && requester.count(Metric.RESENT) == 0) {
            responses.countHolesAsNotCaptured(lastPosition, requester.peer());
        }
        if (reliable) {
            long delivered = lastResponse == null && !resends.arePending() ? space.next() : acknowledged;
            long beyond = requestPackets == 0 || space.isOpen() ? 0 : Math.max(acknowledged - space.next(), 0);
            requester.add(Metric.NOT_CAPTURED, space.takeHolesBelow(delivered) + space.evictedHoles() + beyond);
        }
        requester.add(Metric.MISSING, space.takeHolesBelow(Long.MAX_VALUE) + (reliable ? 0 : space.evictedHoles()));
    }

    /**
     * Infers the requester's MTU from the PSNs that it reserved for a READ. Too many look like a READ followed by a
     * loss, except that the sequence NAK causes no resend.
     */
    private void inferMtu() {
        PsnSpace.ReadPsnSpan span = space.firstReadSpan();
        if (span != null && requester.mtu == ConnectionSide.UNKNOWN && requester.peer().mtu != ConnectionSide.UNKNOWN) {
            long excess = span.excessOver(requester.peer().mtu);
            if (excess < 0 || (excess > 0 && gapReported && requester.count(Metric.RESENT) == 0)) {
                requester.mtu = span.mtu().orElseThrow().bytes();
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
        return requestPackets > 0 || lastResponse != null;
    }

    boolean hasOnlyResponses() {
        return requestPackets == 0 && lastResponse != null;
    }

    boolean isResendingWithoutResponse() {
        return lastResponse == null && resends.arePending();
    }

    long requestPackets() {
        return requestPackets;
    }

    /** How many PSNs are unacknowledged. */
    long outstanding() {
        return Math.max(space.next() - acknowledged, 0);
    }

    int firstPsn() {
        return Psn.of(first);
    }

    int oldestUnansweredPsn() {
        return Psn.of(acknowledged);
    }

    /** Whether the latest resend began after the first PSN, which shows that a response reached the requester. */
    boolean hasReceivedResponses() {
        return resends.from() > first;
    }

    /** Whether a NAK or a resend has had no effect yet. */
    boolean isRecovering() {
        return requestPackets > 0 && lastResponse != null && (gapReported || resends.arePending());
    }

    boolean hasProgressed() {
        return acknowledged > first && lastResponse != null;
    }

    RequestType.Volume readsAnswered() {
        return responses.volume();
    }

    ConnectionReport.Plot plot() {
        return new ConnectionReport.Plot(firstPsn(), requestPlot.points(), responsePlot.points());
    }

    void release() {
        space.release();
        responses.release();
        requestPlot.release();
        responsePlot.release();
    }
}
