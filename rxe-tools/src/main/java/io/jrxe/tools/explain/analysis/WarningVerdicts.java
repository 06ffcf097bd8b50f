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

    WarningVerdicts(TrackedConnection connection) {
        this.connection = connection;
    }

    Optional<Verdict> verdict() {
        return Optional.ofNullable(find());
    }

    private @Nullable Verdict find() {
        if (total(Metric.RNR_NAKS) > 0 && total(Metric.RNR_WAIT_NANOS) >= total(Metric.STALL_NANOS)) {
            return receiverSlow();
        }
        if (connection.transport == ConnectionReport.Transport.UC && total(Metric.MISSING) > 0) {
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
        if (total(Metric.BAD_ICRC) + total(Metric.MALFORMED) + total(Metric.WRONG_IP_ID) > 0) {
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
        String resent = total(Metric.RESENT) == 0
                ? count(Metric.SEQUENCE_NAKS, "sequence NAK")
                : TextFormat.number(total(Metric.RESENT)) + " of " + count(Metric.PACKETS, "packet") + " resent";
        boolean unrepaired = connection.sides().stream().anyMatch(side -> side.stream.isRecovering());
        boolean stalled = total(Metric.STALLS) > 0;
        return new Verdict(
                Finding.RECOVERED,
                (unrepaired ? "still recovering" : "recovered")
                        + (lost ? " from packet loss: " : ": ")
                        + resent
                        + (stalled ? ", " + stalls() : ""),
                signs.toString(),
                lost
                        ? LOSS_REMEDY + (stalled ? " A smaller ACK timeout shortens the stalls." : "")
                        : "See whether the peer was overloaded at the times shown, and if not, look for drops on the way.");
    }

    private Verdict damaged() {
        var kinds = new StringJoiner(", ");
        addIfAny(kinds, Metric.BAD_ICRC, "wrong ICRC");
        addIfAny(kinds, Metric.MALFORMED, "malformed or unknown packet");
        addIfAny(kinds, Metric.WRONG_IP_ID, "foreign IP ID");
        return total(Metric.WRONG_IP_ID) > 0
                ? new Verdict(
                        Finding.DAMAGED,
                        "damaged: " + kinds,
                        "The ICRC fits another IPv4 Identification than the header has. jrxe accepts that; Linux and NICs do not.",
                        NoResponseVerdicts.IP_ID_REMEDY)
                : new Verdict(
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
