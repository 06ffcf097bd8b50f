package io.jrxe.tools.explain.analysis;

import io.jrxe.tools.capture.CapturedPacket;
import io.jrxe.tools.capture.FrameTime;
import io.jrxe.tools.explain.analysis.ConnectionReport.Transport;
import io.jrxe.verbs.Gid;
import java.util.ArrayList;
import java.util.List;

/** The state of one connection while the capture is read. */
final class TrackedConnection {
    final ConnectionSide first;
    final ConnectionSide second;
    final EventTimeline timeline;
    final CmHandshake handshake = new CmHandshake();
    /** The keys under which {@link ConnectionTable} holds this connection. */
    final List<Object> keys = new ArrayList<>(2);

    long number;
    Transport transport;
    FrameTime began;
    FrameTime latest;

    TrackedConnection(long number, Transport transport, FrameTime at, Gid first, Gid second, MemoryQuotas quotas) {
        this.number = number;
        this.transport = transport;
        this.began = at;
        this.latest = at;
        this.timeline = new EventTimeline(quotas.rows);
        this.first = new ConnectionSide(this, first, quotas);
        this.second = new ConnectionSide(this, second, quotas);
    }

    List<ConnectionSide> sides() {
        return List.of(first, second);
    }

    long total(Metric metric) {
        return first.count(metric) + second.count(metric);
    }

    /**
     * Counts a packet. Call this after tracking it, because stall detection needs the previous value of
     * {@link #latest}.
     */
    void countPacket(CapturedPacket captured, ConnectionSide sender) {
        sender.add(Metric.PACKETS, 1);
        sender.add(Metric.ECN_MARKED, captured.ecnMarked() ? 1 : 0);
        sender.add(Metric.WRONG_IP_ID, captured.condition() == CapturedPacket.Condition.WRONG_IP_ID ? 1 : 0);
        sender.lastSent = captured.at();
        latest = captured.at();
    }

    /** Merges in another connection that turns out to be this one. {@code theirs} is the same side as {@code ours}. */
    void merge(ConnectionSide ours, ConnectionSide theirs) {
        TrackedConnection other = theirs.connection;
        ours.merge(theirs);
        ours.peer().merge(theirs.peer());
        for (TimelineRow row : other.timeline.rows()) {
            row.from = row.from == theirs ? ours : ours.peer();
        }
        timeline.merge(other.timeline);
        if (other.number < number) {
            number = other.number;
            began = other.began;
        }
        other.release();
    }

    /** Ends the timeline with the requests that were left unanswered, unless its resends or NAKs show them. */
    void markUnanswered(Verdict verdict) {
        for (ConnectionSide side : sides()) {
            RequestStream stream = side.stream;
            if (transport == Transport.RC
                    && verdict.finding().rank() > Finding.IN_FLIGHT.rank()
                    && stream.hasUnanswered()
                    && !stream.resends.arePending()
                    && stream.rnrNaks == 0
                    && stream.fatalNak == null) {
                String text = "no answer to PSN " + stream.oldestUnansweredPsn() + " in the capture";
                side.record(TimelineRow.annotation(latest, side, EventKind.STALL, text));
            }
        }
    }

    ConnectionReport toReport(long reportNumber, Verdict verdict) {
        List<ConnectionReport.TimelineEvent> events = timeline.rows().stream()
                .map(row -> new ConnectionReport.TimelineEvent(
                        row.at, row.from == first ? 0 : 1, row.kind, row.text(), row.omittedBefore))
                .toList();
        List<ConnectionReport.SideReport> sides = List.of(first.toReport(), second.toReport());
        return new ConnectionReport(
                reportNumber, transport, handshake.service(), began, latest, sides, verdict, events);
    }

    /** Returns this connection's entries to the memory quotas. */
    void release() {
        timeline.drain();
        first.stream.release();
        second.stream.release();
    }
}
