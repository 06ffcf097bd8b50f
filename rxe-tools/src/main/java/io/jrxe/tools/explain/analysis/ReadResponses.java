package io.jrxe.tools.explain.analysis;

import io.jrxe.tools.capture.CapturedPacket;
import io.jrxe.wire.Opcode;
import io.jrxe.wire.Psn;

/**
 * Tracks the responses to one side's READs and atomics, and detects missing ones. They use the PSNs of the requests.
 */
final class ReadResponses {
    private final PsnRanges expected;
    private final PsnRanges holes;

    /** The holes that the next response continues. A READ of only the hole ends there, but the first READ does not. */
    private final PsnRanges continued;

    private long next = Long.MIN_VALUE;
    /** Responses before this position answer requests from before the capture. */
    private long firstAsked = Long.MAX_VALUE;

    private boolean insideMessage;
    private long seen;
    private long reads;
    private long bytes;

    ReadResponses(MemoryQuota quota) {
        expected = new PsnRanges(quota);
        holes = new PsnRanges(quota);
        continued = new PsnRanges(quota);
    }

    void expect(long from, long to) {
        expected.append(Math.max(from, next), to);
        firstAsked = Math.min(firstAsked, from);
    }

    /** Forgets what was expected, because the PSNs start anew. */
    void restart() {
        expected.removeBelow(Long.MAX_VALUE);
        holes.removeBelow(Long.MAX_VALUE);
        continued.removeBelow(Long.MAX_VALUE);
        next = Long.MIN_VALUE;
        firstAsked = Long.MAX_VALUE;
        insideMessage = false;
    }

    /** The position of the oldest response that is due and not in the capture, or {@code Long.MAX_VALUE}. */
    long firstMissing() {
        long rest = insideMessage && next > firstAsked ? next : Long.MAX_VALUE;
        return Math.min(Math.min(holes.firstFrom(firstAsked), expected.firstFrom(firstAsked)), rest);
    }

    boolean isMissing(long position) {
        return holes.contains(position) || expected.contains(position);
    }

    /** How many different responses the capture has shown. */
    long seen() {
        return seen;
    }

    /** Returns the packet's kind for the plot. The first packet after a gap is plotted as {@code MISSING}. */
    EventKind onResponse(CapturedPacket captured, long position, ConnectionSide responder) {
        Opcode opcode = captured.packet().opcode();
        boolean again = position < next;
        boolean afterGap = !again && noteGap(captured, position, responder);
        if (!again) {
            next = position + 1;
            insideMessage = !opcode.endsMessage() && !captured.hasHiddenPackets();
        }
        if (!again || holes.remove(position, position + 1) > 0) {
            countFirstSight(captured, position);
        }
        if (captured.hasHiddenPackets()) {
            expected.removeBelow(Long.MAX_VALUE);
        }
        responder.add(Metric.RESENT, again ? 1 : 0);
        EventKind kind = again ? EventKind.RESENT : EventKind.RESPONSE;
        responder.record(TimelineRow.transport(captured, responder, kind));
        return afterGap ? EventKind.MISSING : kind;
    }

    private void countFirstSight(CapturedPacket captured, long position) {
        Opcode opcode = captured.packet().opcode();
        seen++;
        boolean isContinued = continued.remove(position, position + 1) > 0;
        if (!opcode.startsMessage() && holes.contains(position - 1)) {
            continued.add(position - 1);
        }

        // An empty response answers a FLUSH or an ATOMIC_WRITE as well, so it proves no READ.
        if (captured.packet().payloadBytes() > 0) {
            reads += opcode.endsMessage() && !isContinued ? 1 : 0;
            bytes += captured.payloadBytes();
        }
    }

    private boolean noteGap(CapturedPacket captured, long position, ConnectionSide responder) {
        long missing;
        if (insideMessage && !captured.packet().opcode().startsMessage()) {
            holes.append(next, position);
            missing = position - next;
        } else {
            missing = expected.moveBelow(position, holes);
        }
        expected.removeBelow(position + 1);
        if (missing > 0) {
            responder.add(Metric.MISSING, missing);
            String text = "missing: " + TextFormat.count(missing, "response") + " before PSN " + Psn.of(position);
            responder.record(TimelineRow.annotation(captured.at(), responder, EventKind.MISSING, text));
        }
        return missing > 0;
    }

    /** A missing response that was never requested again probably arrived, so only the capture lacks it. */
    void countHolesAsNotCaptured(long end, ConnectionSide responder) {
        long arrived = holes.countBelow(end) + holes.evicted();
        responder.add(Metric.MISSING, -arrived);
        responder.add(Metric.NOT_CAPTURED, arrived);
    }

    RequestType.Volume volume() {
        return new RequestType.Volume(reads, bytes);
    }

    void release() {
        expected.release();
        holes.release();
        continued.release();
    }
}
