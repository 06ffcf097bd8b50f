package io.jrxe.tools.explain.analysis;

import io.jrxe.tools.explain.capture.Moment;
import io.jrxe.tools.explain.capture.Sighting;

/** Notices when a stream of requests stands still. */
final class Pace {
    /** A resend after this long was caused by a timer, not by a NAK. */
    private static final long TIMEOUT_NANOS = 10_000_000;

    private static final long SLOW_NANOS = 100_000_000;

    private long lastNanos = Long.MAX_VALUE;
    private boolean insideMessage;
    private boolean answerDue;

    /** When the stream last moved. */
    long lastNanos() {
        return lastNanos;
    }

    void beforeResend(Moment at, Side requester, boolean afterRnrNak) {
        if (afterRnrNak) {
            requester.add(Metric.RNR_WAIT_NANOS, quietUntil(at));
        } else if (quietUntil(at) >= TIMEOUT_NANOS) {
            long timeout = requester.connection.handshake.ackTimeoutNanos();
            boolean timedOut = timeout > 0 && quietUntil(at) >= timeout * 9 / 10;
            stall(at, requester, quietUntil(at), timedOut ? "waiting for the ACK timeout" : "without an answer");
        }
    }

    void beforeNewRequest(Moment at, Side requester) {
        Connection connection = requester.connection;
        long idle = at.nanos() - connection.latest.nanos();
        long timeout = connection.handshake.ackTimeoutNanos();
        if (insideMessage && quietUntil(at) >= SLOW_NANOS) {
            stall(at, requester, quietUntil(at), "in the middle of a message");
        } else if (timeout >= TIMEOUT_NANOS
                && idle >= timeout
                && idle <= timeout * 11 / 10
                && connection.total(Metric.RESENT) > 0) {
            // On a lossy path, this is how a packet looks whose first copy never reached the capture point.
            stall(at, requester, idle, "for one ACK timeout: a first copy was probably lost");
        }
    }

    void afterRequest(Sighting sighting) {
        lastNanos = sighting.at().nanos();
        insideMessage = !sighting.packet().opcode().endsMessage() && !sighting.hidesMore();
        answerDue = sighting.packet().ackRequested();
    }

    void onAnswer(Moment at, Side requester, boolean moreDue) {
        if (answerDue && quietUntil(at) >= SLOW_NANOS) {
            stall(at, requester, quietUntil(at), "waiting for an answer");
        }
        lastNanos = at.nanos();
        answerDue &= moreDue;
    }

    boolean isAnswerDue() {
        return answerDue;
    }

    private long quietUntil(Moment at) {
        return at.nanos() > lastNanos ? at.nanos() - lastNanos : 0;
    }

    private static void stall(Moment at, Side requester, long nanos, String reason) {
        requester.add(Metric.STALLS, 1);
        requester.add(Metric.STALL_NANOS, nanos);
        requester.record(Row.remark(at, requester, Mark.STALL, "stalled " + Words.duration(nanos) + " " + reason));
    }
}
