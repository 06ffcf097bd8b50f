package io.jrxe.tools.explain.analysis;

import io.jrxe.tools.capture.CapturedPacket;
import io.jrxe.tools.capture.FrameTime;

/** Detects and records the periods in which a request stream makes no progress. */
final class StallDetector {
    /** A resend after this long was caused by a timer, not by a NAK. */
    private static final long TIMEOUT_NANOS = 10_000_000;

    /** An answer that takes this long is late. */
    static final long SLOW_NANOS = 100_000_000;

    private long lastNanos = Long.MAX_VALUE;
    private boolean insideMessage;
    private boolean responseDue;

    /** The time of the latest request or response. */
    long lastNanos() {
        return lastNanos;
    }

    void beforeResend(FrameTime at, ConnectionSide requester, boolean afterRnrNak) {
        if (afterRnrNak) {
            requester.add(Metric.RNR_WAIT_NANOS, idleNanosAt(at));
        } else if (idleNanosAt(at) >= TIMEOUT_NANOS) {
            long timeout = requester.connection.handshake.ackTimeoutNanos();
            boolean timedOut = timeout > 0 && idleNanosAt(at) >= timeout * 9 / 10;
            recordStall(at, requester, idleNanosAt(at), timedOut ? "waiting for the ACK timeout" : "without an answer");
        }
    }

    void beforeNewRequest(FrameTime at, ConnectionSide requester) {
        TrackedConnection connection = requester.connection;
        long idle = at.nanos() - connection.latest.nanos();
        long timeout = connection.handshake.ackTimeoutNanos();
        if (insideMessage && idleNanosAt(at) >= SLOW_NANOS) {
            recordStall(at, requester, idleNanosAt(at), "in the middle of a message");
        } else if (timeout >= TIMEOUT_NANOS
                && idle >= timeout
                && idle <= timeout * 11 / 10
                && connection.total(Metric.RESENT) > 0) {
            // On a lossy path, this is probably a resend whose first copy was lost before the capture point.
            recordStall(at, requester, idle, "for one ACK timeout: a first copy was probably lost");
        }
    }

    void afterRequest(CapturedPacket captured) {
        lastNanos = captured.at().nanos();
        insideMessage = !captured.packet().opcode().endsMessage() && !captured.hasHiddenPackets();
        responseDue = captured.packet().ackRequested();
    }

    void onResponse(FrameTime at, ConnectionSide requester, boolean moreDue) {
        if (responseDue && idleNanosAt(at) >= SLOW_NANOS) {
            recordStall(at, requester, idleNanosAt(at), "waiting for an answer");
        }
        lastNanos = at.nanos();
        responseDue &= moreDue;
    }

    private long idleNanosAt(FrameTime at) {
        return at.nanos() > lastNanos ? at.nanos() - lastNanos : 0;
    }

    private static void recordStall(FrameTime at, ConnectionSide requester, long nanos, String reason) {
        requester.add(Metric.STALLS, 1);
        requester.add(Metric.STALL_NANOS, nanos);
        requester.record(TimelineRow.annotation(
                at, requester, EventKind.STALL, "stalled " + TextFormat.duration(nanos) + " " + reason));
    }
}
