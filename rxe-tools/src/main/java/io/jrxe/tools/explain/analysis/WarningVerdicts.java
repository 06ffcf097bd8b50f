package io.jrxe.tools.explain.analysis;

import java.util.Collections;
import java.util.Comparator;
import java.util.Optional;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/** The verdicts for a connection that worked, but had loss, stalls, damaged packets or congestion. */
final class WarningVerdicts {
    private static final String LOSS_REMEDY =
            "Look for drops on the way: the receivers' socket buffers (nstat UdpRcvbufErrors),"
                    + " the interfaces (ip -s link) and the switches.";

    private final TrackedConnection connection;
    private final long droppedByCapture;

    WarningVerdicts(TrackedConnection connection, long droppedByCapture) {
        this.connection = connection;
        this.droppedByCapture = droppedByCapture;
    }

    Optional<Verdict> verdict() {
        return Optional.ofNullable(find());
    }

    static Verdict captureDropped(long frames, String evidence) {
        return new Verdict(
                Finding.CAPTURE_DROPPED,
                "the capture itself dropped " + TextFormat.count(frames, "frame"),
                evidence,
                "Record again with a larger buffer (tcpdump -B), a snap length or a narrower filter.");
    }

    private @Nullable Verdict find() {
        if (connection.sides().stream().anyMatch(side -> side.damaged.copies(side) > 0)) {
            return damaged();
        }
        if (total(Metric.RNR_NAKS) > 0 && total(Metric.RNR_WAIT_NANOS) >= total(Metric.STALL_NANOS)) {
            return receiverSlow();
        }
        if (connection.transport == ConnectionReport.Transport.UC && total(Metric.MISSING) > 0) {
            if (total(Metric.MISSING) <= droppedByCapture) {
                return captureDropped(
                        droppedByCapture,
                        "That can explain the %s, so the network may have lost none."
                                .formatted(count(Metric.MISSING, "missing packet")));
            }
            return new Verdict(
                    Finding.LOST_FOR_GOOD,
                    "lost for good: " + count(Metric.MISSING, "packet") + " of an unreliable connection",
                    "UC never resends, so each message that lost a packet was dropped.",
                    LOSS_REMEDY);
        }
        if (connection.transport != ConnectionReport.Transport.UC
                && total(Metric.RESENT) + total(Metric.SEQUENCE_NAKS) > 0) {
            return recovered();
        }
        if (total(Metric.BAD_ICRC) + total(Metric.MALFORMED) > 0) {
            return damaged();
        }
        if (total(Metric.STALLS) > 0) {
            return new Verdict(
                    Finding.STALLED,
                    "stalled: " + stalls(),
                    "Nothing was resent, so one end was slow rather than a packet lost.",
                    "Look for a paused or overloaded process at the times shown.");
        }
        if (total(Metric.CNPS) + total(Metric.ECN_MARKED) > 0) {
            var signs = new StringJoiner(", ");
            addIfAny(signs, Metric.CNPS, "congestion notification");
            addIfAny(signs, Metric.ECN_MARKED, "ECN mark");
            return new Verdict(
                    Finding.CONGESTED,
                    "congested: " + signs,
                    "A switch marks packets when its queue fills, and their receiver tells the sender to slow down.",
                    "Look for the oversubscribed port on the path.");
        }
        return null;
    }

    private Verdict receiverSlow() {
        ConnectionSide slow =
                Collections.max(connection.sides(), Comparator.comparingLong(side -> side.count(Metric.RNR_NAKS)));
        return new Verdict(
                Finding.RECEIVER_SLOW,
                "slow receiver: %s ran out of receives, and caught up".formatted(slow),
                "%s cost %s of waiting."
                        .formatted(
                                count(Metric.RNR_NAKS, "RNR NAK"), TextFormat.duration(total(Metric.RNR_WAIT_NANOS))),
                "Post more receives on %s, and sooner. A smaller min_rnr_timer there shortens each wait."
                        .formatted(slow));
    }

    private Verdict recovered() {
        var signs = new StringJoiner(", ", "Signs of loss: ", ".")
                .setEmptyValue(
                        "No PSN was skipped or asked for. Either a last packet or its ACK was lost, or these were"
                                + " probes of a peer that was slow to answer.");
        addIfAny(signs, Metric.MISSING, "skipped PSN");
        addIfAny(signs, Metric.SEQUENCE_NAKS, "sequence NAK");
        addIfAny(signs, Metric.BAD_ICRC, "wrong ICRC");

        boolean lost = total(Metric.MISSING) + total(Metric.SEQUENCE_NAKS) + total(Metric.BAD_ICRC) > 0;
        boolean stalled = total(Metric.STALLS) > 0;
        return new Verdict(
                Finding.RECOVERED,
                (lost ? "recovered from packet loss: " : "recovered: ") + resends(),
                signs.toString(),
                lost
                        ? LOSS_REMEDY + (stalled ? " A smaller ACK timeout shortens the stalls." : "")
                        : "See whether the peer was overloaded at the times shown, and if not, look for drops on the way.");
    }

    /** The resends and their cost, as a clause. */
    String resends() {
        String resent = total(Metric.RESENT) == 0
                ? count(Metric.SEQUENCE_NAKS, "sequence NAK")
                : TextFormat.number(total(Metric.RESENT)) + " of " + count(Metric.PACKETS, "packet") + " resent";
        return total(Metric.STALLS) > 0 ? resent + ", " + stalls() : resent;
    }

    private Verdict damaged() {
        var kinds = new StringJoiner(", ");
        addIfAny(kinds, Metric.BAD_ICRC, "wrong ICRC");
        addIfAny(kinds, Metric.MALFORMED, "malformed or unknown packet");
        return new Verdict(
                Finding.DAMAGED,
                "damaged: " + kinds,
                "A receiver drops such packets without a word.",
                "Look for a bad cable, or for something on the path that changes packets. XRC and RD count as unknown here.");
    }

    private String stalls() {
        return TextFormat.duration(total(Metric.STALL_NANOS)) + " spent in " + count(Metric.STALLS, "stall");
    }

    private void addIfAny(StringJoiner list, Metric metric, String noun) {
        if (total(metric) > 0) {
            list.add(count(metric, noun));
        }
    }

    private String count(Metric metric, String noun) {
        return TextFormat.count(total(metric), noun);
    }

    private long total(Metric metric) {
        return connection.total(metric);
    }
}
