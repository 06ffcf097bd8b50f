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

    /** A capture of two ports may show a response this much before its request. */
    private static final long CAPTURE_SKEW_NANOS = 100_000;

    final ExchangeMatcher matcher = new ExchangeMatcher();
    final ResendTracker resends = new ResendTracker();
    final StallDetector stallDetector = new StallDetector();
    final PathMtuEvidence lengths = new PathMtuEvidence();

    @Nullable
    FatalNak fatalNak;

    @Nullable
    FrameTime lastResponse;
    /** The PSN of a response that matches none of the requests. */
    int strayPsn = ConnectionSide.UNKNOWN;
    /** The first PSN that was unanswered when the requester went on from a distant one. */
    int abandonedPsn = ConnectionSide.UNKNOWN;
    /** RNR NAKs since the last progress, and the syndrome of the latest. */
    int rnrNaks;

    int rnrSyndrome;
    /**
     * Whether a sequence NAK has come since the last progress. It shows that a later packet arrived (rxe: check_psn).
     */
    boolean gapReported;

    private final PsnSpace space;
    private final ReadResponses responses;
    private final PsnSeries requestPlot;
    private final PsnSeries responsePlot;
    private final PsnReuseDetector reuseDetector = new PsnReuseDetector();
    private ConnectionSide requester;
    private boolean started;
    private long first;
    private long acknowledged;
    private long lastPosition;
    private long ghostAckPosition = Long.MIN_VALUE;

    private long reorderDeadlineNanos = Long.MIN_VALUE;
    private long requestPackets;
    private long latestRecord = RecentRequests.NONE;

    /** The highest position of a request that must be answered. */
    private long lastAsking = Long.MIN_VALUE;

    private long waitingSinceNanos;
    private long progressNanos = Long.MIN_VALUE;
    private long oldestGap;
    /** Whether the snap length cut further responses off the latest one's frame. */
    private boolean responsesAreHidden;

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
        int mtu = responseMtu();
        space.resolveOpenEnd(mtu);
        long readLength = readLength(captured);
        int largestMtu = mtu == ConnectionSide.UNKNOWN ? Packet.MAX_PAYLOAD_BYTES : mtu;
        long end = position + (readLength == PsnSpace.ANY_LENGTH ? 1 : Psn.packetsFor(readLength, largestMtu));
        discountEarlyResponse(captured, position);
        boolean wasDue = isAnswerDue();
        RequestRecord request = RequestRecord.of(position, captured);
        matcher.onRequest(captured, request, position < acknowledged);
        PsnReuseDetector.Reuse reuse = reuseDetector.onRequest(captured, request, mtu);
        EventKind kind;
        if (reuse != null) {
            kind = EventKind.FATAL;
            space.fill(position, end);
            requester.countRequest(captured);
        } else if (position >= space.next()) {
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
        long readBytes = readLength == PsnSpace.ANY_LENGTH ? 0 : readLength;
        lengths.onRequest(captured.packet(), position, readBytes, mtu, kind == EventKind.RESENT);
        if (captured.packet().ackRequested() || hasOwnResponse(captured)) {
            lastAsking = Math.max(lastAsking, end - 1);
        }
        if (!wasDue || kind == EventKind.RESENT) {
            waitingSinceNanos = captured.at().nanos();
        }
        stallDetector.afterRequest(captured);
        latestRecord = recent.add(request, latestRecord);
        requestPlot.add(captured.at().nanos(), position - first, kind);
        TimelineRow row = TimelineRow.transport(captured, requester, kind);
        requester.record(
                reuse == null
                        ? row
                        : row.remark("reuses a PSN of the READ in frame "
                                + reuse.read().at().frame()));
    }

    /**
     * A response to PSNs that had not been sent was not for requests that the capture missed, if they come after it.
     */
    private void discountEarlyResponse(CapturedPacket request, long position) {
        if (acknowledged > Math.max(space.next(), position)
                && lastResponse != null
                && request.at().nanos() - lastResponse.nanos() > CAPTURE_SKEW_NANOS) {
            ghostAckPosition = acknowledged - 1;
            acknowledged = position;
        }
    }

    /** The MTU that READ responses are cut to, which may be unknown. */
    int responseMtu() {
        return requester.peer().mtu != ConnectionSide.UNKNOWN ? requester.peer().mtu : requester.mtu;
    }

    /** Whether an ACK is no answer to this request. */
    private static boolean hasOwnResponse(CapturedPacket captured) {
        RequestType operation = RequestType.of(captured.packet().opcode());
        return operation != RequestType.SEND && operation != RequestType.WRITE;
    }

    private long unwrapPsn(CapturedPacket captured) {
        int psn = captured.packet().psn();
        startAt(psn);
        long position = Psn.positionNear(space.next(), psn);
        if (requestPackets == 0 && position < space.next()) {
            restartAt(position);
        } else if (Math.abs(position - space.next()) > RESTART_DISTANCE_PSNS && !space.isOpen()) {
            if (abandonedPsn == ConnectionSide.UNKNOWN && hasUnanswered()) {
                abandonedPsn = oldestUnansweredPsn();
            }
            lastAsking = Long.MIN_VALUE;
            responses.restart();
            reuseDetector.restart();
            matcher.restart();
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
        if (hasOwnResponse(captured)) {
            responses.expect(position, end);
        }
        if (requestPackets == 0 || skipped > 0) {
            lengths.onRequestAfterGap(captured.packet().opcode());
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
                    end <= acknowledged && !responses.isMissing(position),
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
            String text =
                    Syndrome.describe(syndrome) + " for PSN " + packet.psn() + ", which no request in the capture has";
            responder.record(TimelineRow.packet(captured.at(), responder, EventKind.NAK, text));
            return;
        }
        if (requestPackets == 0) {
            space.startAt(Math.max(space.next(), position));
        }
        boolean positive = Syndrome.isAck(syndrome);
        long oldest = oldestUnanswered();
        long acknowledgedBefore = acknowledged;
        long responsesBefore = responses.seen();
        acknowledge(positive ? position + 1 : position);
        stallDetector.onResponse(captured.at(), requester, positive && acknowledged < space.next());
        lastResponse = captured.at();
        EventKind kind;
        if (!isAck) {
            matcher.onData(captured);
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
        responsesAreHidden = captured.hasHiddenPackets();
        if (acknowledged > acknowledgedBefore || responses.seen() > responsesBefore) {
            progressNanos = captured.at().nanos();
            resends.onProgress();
            lengths.onProgress();
        }
        if (oldestUnanswered() > oldest) {
            waitingSinceNanos = captured.at().nanos();
        }
    }

    private boolean isStray(long position, int syndrome) {
        boolean wantsEarlierStart = syndrome == Syndrome.NAK_SEQUENCE && position < first && acknowledged == first;
        boolean repeatsGhostAck = position == ghostAckPosition && position >= space.next();
        return requestPackets > 0
                && (wantsEarlierStart
                        || repeatsGhostAck
                        || (distanceFrom(position) > MAX_WINDOW_PSNS && !space.isOpen()));
    }

    private void acknowledge(long end) {
        if (end > acknowledged) {
            acknowledged = end;
            space.extendOpenEnd(end);
            rnrNaks = 0;
            gapReported = false;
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
            waitingSinceNanos = current && !gapReported ? at.nanos() : waitingSinceNanos;
            gapReported |= current;
            return EventKind.NAK;
        }
        if (fatalNak == null) {
            fatalNak = FatalNak.of(at, position, syndrome, recent.upTo(latestRecord, position));
        }
        return EventKind.FATAL;
    }

    /**
     * Classifies the PSNs that never appeared, as missing or as not captured. If an RC requester continued past one,
     * the packet arrived.
     */
    void finish(boolean reliable) {
        inferMtu();
        space.resolveOpenEnd(responseMtu());
        oldestGap = space.holeAt(acknowledged);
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
            if ((excess < 0 && !isMiscounted()) || (excess > 0 && gapReported && requester.count(Metric.RESENT) == 0)) {
                requester.mtu = span.mtu().orElseThrow().bytes();
            }
        }
    }

    /**
     * Too few PSNs for a READ fit a larger MTU as well as a miscount. A count that is rounded down is taken for a
     * miscount, and a run of READs for another MTU.
     */
    private boolean isMiscounted() {
        PsnReuseDetector.Reuse reuse = psnReuse();
        return reuse != null
                && (reuse.kind() != Opcode.Kind.READ
                        || reuse.counted() == reuse.read().range().length() / responseMtu());
    }

    PsnReuseDetector.@Nullable Reuse psnReuse() {
        return reuseDetector.firstReuse(responseMtu());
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

    long lastPosition() {
        return lastPosition;
    }

    /** Whether a request lacks its ACK, or a READ or atomic its response. */
    boolean hasUnanswered() {
        return (space.next() > acknowledged && !responsesAreHidden)
                || gapReported
                || responses.firstMissing() != Long.MAX_VALUE;
    }

    /** Whether an unanswered request obliges the responder to answer. */
    boolean isAnswerDue() {
        return lastAsking >= oldestUnanswered() || responses.firstMissing() != Long.MAX_VALUE;
    }

    /** Whether a response is missing although a later PSN was answered. */
    boolean hasSkippedResponses() {
        return responses.firstMissing() < acknowledged;
    }

    /** When the oldest unanswered request became due, or was last resent. */
    long waitingSinceNanos() {
        return waitingSinceNanos;
    }

    boolean isAcknowledged(long position) {
        return position < acknowledged;
    }

    /** Whether this PSN is unanswered, or the next to be sent. */
    boolean awaits(int psn) {
        long position = Psn.positionNear(space.next(), psn);
        return !started || (position >= oldestUnanswered() && position <= Math.max(space.next(), acknowledged));
    }

    /** After {@link #finish}: how many PSNs in a row never appeared, from the oldest unacknowledged one on. */
    long oldestGap() {
        return oldestGap;
    }

    /** The position after the highest that was acknowledged. */
    long acknowledged() {
        return acknowledged;
    }

    int firstPsn() {
        return Psn.of(first);
    }

    int oldestUnansweredPsn() {
        return Psn.of(oldestUnanswered());
    }

    private long oldestUnanswered() {
        return Math.min(acknowledged, responses.firstMissing());
    }

    /** Whether the latest resend began after the first PSN, which shows that a response reached the requester. */
    boolean hasReceivedResponses() {
        return resends.from() > first;
    }

    boolean hasProgressedSince(long nanos) {
        return progressNanos > nanos;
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
