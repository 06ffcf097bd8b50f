package io.jrxe.tools.explain.analysis;

import io.jrxe.tools.explain.capture.Sighting;
import io.jrxe.wire.Opcode;
import io.jrxe.wire.Psn;

/** Follows the responses to one side's READs and atomics. They carry the PSNs of the requests, and can go missing too. */
final class ReadResponses {
    private final Ranges owed;
    private final Ranges holes;
    private long next = Long.MIN_VALUE;
    private boolean insideMessage;
    private long reads;
    private long bytes;

    ReadResponses(Budget budget) {
        owed = new Ranges(budget);
        holes = new Ranges(budget);
    }

    void expect(long from, long to) {
        owed.append(from, to);
    }

    /** Returns the packet's mark on the plot, where one that follows a gap stands for the gap too. */
    Mark onResponse(Sighting sighting, long position, Side responder) {
        Opcode opcode = sighting.packet().opcode();
        boolean again = position < next;
        boolean afterGap = !again && noteGap(sighting, position, responder);
        if (!again) {
            next = position + 1;
            insideMessage = !opcode.endsMessage() && !sighting.hidesMore();
        }
        // An empty response answers a FLUSH or an ATOMIC_WRITE as well, so it proves no READ.
        if ((!again || holes.remove(position, position + 1) > 0)
                && sighting.packet().payloadBytes() > 0) {
            reads += opcode.endsMessage() ? 1 : 0;
            bytes += sighting.payloadBytes();
        }
        if (sighting.hidesMore()) {
            owed.removeBelow(Long.MAX_VALUE);
        }
        responder.add(Metric.RESENT, again ? 1 : 0);
        Mark mark = again ? Mark.RESENT : Mark.RESPONSE;
        responder.record(Row.transport(sighting, responder, mark));
        return afterGap ? Mark.MISSING : mark;
    }

    private boolean noteGap(Sighting sighting, long position, Side responder) {
        long missing;
        if (insideMessage && !sighting.packet().opcode().startsMessage()) {
            holes.append(next, position);
            missing = position - next;
        } else {
            missing = owed.moveBelow(position, holes);
        }
        owed.removeBelow(position + 1);
        if (missing > 0) {
            responder.add(Metric.MISSING, missing);
            String text = "missing: " + Words.count(missing, "response") + " before PSN " + Psn.of(position);
            responder.record(Row.remark(sighting.at(), responder, Mark.MISSING, text));
        }
        return missing > 0;
    }

    /** Responses that were never asked for again did arrive. */
    void excuseHolesBelow(long end, Side responder) {
        long arrived = holes.removeBelow(end) + holes.forgotten();
        responder.add(Metric.MISSING, -arrived);
        responder.add(Metric.NOT_CAPTURED, arrived);
    }

    Operation.Volume volume() {
        return new Operation.Volume(reads, bytes);
    }

    void release() {
        owed.release();
        holes.release();
    }
}
