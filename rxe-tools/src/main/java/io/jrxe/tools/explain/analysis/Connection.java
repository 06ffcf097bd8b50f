package io.jrxe.tools.explain.analysis;

import io.jrxe.tools.explain.analysis.Story.Transport;
import io.jrxe.tools.explain.capture.Moment;
import io.jrxe.tools.explain.capture.Sighting;
import io.jrxe.verbs.Gid;
import java.util.ArrayList;
import java.util.List;

/** Two ends and what passed between them. */
final class Connection {
    final Side first;
    final Side second;
    final Timeline timeline;
    final Handshake handshake = new Handshake();
    /** The names under which the table finds this connection. */
    final List<Object> keys = new ArrayList<>(2);

    long number;
    Transport transport;
    Moment began;
    Moment latest;

    Connection(long number, Transport transport, Moment at, Gid first, Gid second, Budgets budgets) {
        this.number = number;
        this.transport = transport;
        this.began = at;
        this.latest = at;
        this.timeline = new Timeline(budgets.rows);
        this.first = new Side(this, first, budgets);
        this.second = new Side(this, second, budgets);
    }

    List<Side> sides() {
        return List.of(first, second);
    }

    long total(Metric metric) {
        return first.count(metric) + second.count(metric);
    }

    /** Books a packet, once it has been followed: until then {@link #latest} tells how long the connection was quiet. */
    void book(Sighting sighting, Side sender) {
        sender.add(Metric.PACKETS, 1);
        sender.add(Metric.ECN_MARKED, sighting.congested() ? 1 : 0);
        sender.add(Metric.WRONG_IP_ID, sighting.condition() == Sighting.Condition.WRONG_IP_ID ? 1 : 0);
        sender.lastSent = sighting.at();
        latest = sighting.at();
    }

    /** Takes over another connection that turns out to be this one. {@code theirs} is the same end as {@code ours}. */
    void absorb(Side ours, Side theirs) {
        Connection other = theirs.connection;
        ours.absorb(theirs);
        ours.peer().absorb(theirs.peer());
        for (Row row : other.timeline.rows()) {
            row.from = row.from == theirs ? ours : ours.peer();
        }
        timeline.absorb(other.timeline);
        if (other.number < number) {
            number = other.number;
            began = other.began;
        }
        other.release();
    }

    Story tell(long place, Verdict verdict) {
        List<Story.Event> events = timeline.rows().stream()
                .map(row -> new Story.Event(row.at, row.from == first ? 0 : 1, row.mark, row.text(), row.omittedBefore))
                .toList();
        List<Story.End> ends = List.of(first.toEnd(), second.toEnd());
        return new Story(place, transport, handshake.service(), began, latest, ends, verdict, events);
    }

    /** Gives the detail's share of the budgets back. */
    void release() {
        timeline.drain();
        first.stream.release();
        second.stream.release();
    }
}
