package io.jrxe.transport.context;

import io.jrxe.observe.Cause;
import io.jrxe.observe.Counter;
import io.jrxe.observe.Counters;
import io.jrxe.observe.Drop;
import io.jrxe.observe.Incident;
import io.jrxe.time.Timers;
import io.jrxe.transport.path.DroppedPacket;
import io.jrxe.verbs.AsyncEvent;
import io.jrxe.verbs.Gid;
import io.jrxe.wire.Packet;
import java.util.EnumSet;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** What a QP reports about itself: counters, asynchronous events, log lines, and the facts that explain a failure. */
public final class QpDiagnostics {
    private final QpContext context;
    private final Timers timers;
    private final Counters counters;
    private final Consumer<Incident> incidents;
    private final BiConsumer<AsyncEvent.Type, Cause> asyncEvents;
    private final Predicate<Gid> vacant;
    private LastPeerActivity activity = new LastPeerActivity();
    private final Set<Drop> reportedDrops = EnumSet.noneOf(Drop.class);
    private boolean hasWarned;

    /** {@code vacant} tells whether no device has an address. It is called only when a cause builds its text. */
    public QpDiagnostics(
            QpContext context,
            Timers timers,
            Counters counters,
            Consumer<Incident> incidents,
            BiConsumer<AsyncEvent.Type, Cause> asyncEvents,
            Predicate<Gid> vacant) {
        this.context = context;
        this.timers = timers;
        this.counters = counters;
        this.incidents = incidents;
        this.asyncEvents = asyncEvents;
        this.vacant = vacant;
    }

    /** Forgets the peer, and keeps the counters. */
    public void reset() {
        activity = new LastPeerActivity();
        hasWarned = false;
        reportedDrops.clear();
    }

    public void count(Counter counter) {
        counters.count(counter);
    }

    public void onSent(int payloadBytes) {
        count(Counter.SENT_PKTS);
        counters.add(Counter.SENT_PAYLOAD_BYTES, payloadBytes);
    }

    /** Records a packet that passed the QP's checks, and returns whether it is the first since RESET. */
    public boolean onPacket(Packet packet) {
        boolean first = !activity.hasHeard();
        count(Counter.RCVD_PKTS);
        counters.add(Counter.RCVD_PAYLOAD_BYTES, packet.payloadBytes());
        activity.onPacket(packet, timers.now());
        return first;
    }

    /** Records that the CM has connected the QP, so that the peer's address and QP number are known to be right. */
    public void onHandshake() {
        activity.onHandshake(timers.now());
    }

    /** Counts the drop of a packet from the QP's peer, and keeps it to explain a later failure. */
    public void drop(Drop drop, @Nullable Packet packet, long detail) {
        Gid peer = context.flow().destination();
        activity.onDrop(new DroppedPacket(drop.counter(), peer, timers.now()));
        if (countDrop(drop)) {
            reportDrop(drop, packet, peer, detail);
        }
    }

    /** As {@link #drop(Drop, Packet, long)}, for a packet from any address. */
    public void drop(Drop drop, Packet packet, Gid source, Object... details) {
        activity.onDrop(new DroppedPacket(drop.counter(), source, timers.now()));
        if (countDrop(drop)) {
            reportDrop(drop, packet, source, details);
        }
    }

    /** Counts the drop of a request. That says nothing about why a request of this QP gets no response. */
    public void dropRequest(Drop drop, Packet request, long detail) {
        if (countDrop(drop)) {
            reportDrop(drop, request, context.flow().destination(), detail);
        }
    }

    /** Counts a drop, and returns whether it is the first of its kind since RESET, which the caller then reports. */
    public boolean countDrop(Drop drop) {
        count(drop.counter());
        return reportedDrops.add(drop);
    }

    /** {@code packet} is null for a response that is no longer at hand. */
    public void reportDrop(Drop drop, @Nullable Packet packet, Gid source, Object... details) {
        String what = (packet == null ? "a response" : packet.toString()) + ", from " + source;
        incidents.accept(drop.toIncident(what, context.number(), details));
    }

    public void raise(AsyncEvent.Type type, Cause cause) {
        asyncEvents.accept(type, cause);
    }

    public void report(Incident.Kind kind, Cause cause) {
        incidents.accept(new Incident(kind, context.number(), cause));
    }

    /** Logs only the QP's first warning, because a misconfigured peer repeats its mistake in every packet. */
    public void warnOnce(Cause cause) {
        if (!hasWarned) {
            hasWarned = true;
            report(Incident.Kind.WARNING, cause);
        }
    }

    /** Builds a sentence that names the peer's QP and address, and goes on with {@code predicate}. */
    public Cause aboutPeer(Cause predicate) {
        return Cause.of(
                        "The peer, QP 0x%06x at %s,",
                        context.attributes().destinationQp(), context.flow().destination())
                .then(predicate);
    }

    /** Describes the last packet from the peer, and the last one that the QP or the device dropped. */
    public Cause describeLastActivity(@Nullable DroppedPacket droppedByDevice) {
        Gid peer = context.flow().destination();
        Predicate<Gid> isVacant = vacant;
        return activity.describe(timers.now(), droppedByDevice, () -> isVacant.test(peer));
    }
}
