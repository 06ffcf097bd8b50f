package io.jrxe.transport;

import io.jrxe.observe.Cause;
import io.jrxe.observe.Counter;
import io.jrxe.observe.Counters;
import io.jrxe.observe.Incident;
import io.jrxe.verbs.AsyncEvent;
import io.jrxe.verbs.Gid;
import io.jrxe.wire.Packet;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** What a QP says about itself: counters, events, log lines, and the facts that explain a failure. */
final class QpDiagnostics {
    final Counters counters;

    private final Qp qp;
    private final EngineServices context;
    private final QpInit.Listener listener;
    private LastPeerActivity activity = new LastPeerActivity();
    private boolean hasWarned;

    QpDiagnostics(Qp qp, EngineServices context, QpInit.Listener listener) {
        this.qp = qp;
        this.context = context;
        this.listener = listener;
        this.counters = new Counters(context.counters());
    }

    /** Forgets the peer, and keeps the counters. */
    void reset() {
        activity = new LastPeerActivity();
        hasWarned = false;
    }

    void count(Counter counter) {
        counters.count(counter);
    }

    /** Records a packet that was admitted, and returns whether it is the first. */
    boolean onPacket(Packet packet) {
        boolean first = !activity.hasHeard();
        count(Counter.RCVD_PKTS);
        activity.onPacket(packet, context.timers().now());
        return first;
    }

    /** Records a response that was of no use. */
    void drop(Counter reason) {
        drop(reason, qp.flow().destination());
    }

    void drop(Counter reason, Gid source) {
        count(reason);
        activity.onDrop(new DroppedPacket(reason, source, context.timers().now()));
    }

    void raise(AsyncEvent.Type type, Cause cause) {
        listener.onEvent(type, cause);
    }

    void report(Incident.Kind kind, Cause cause) {
        context.incidents().accept(new Incident(kind, qp.number(), cause));
    }

    /** A peer that makes a mistake repeats it, and once tells the user enough. */
    void warnOnce(Cause cause) {
        if (!hasWarned) {
            hasWarned = true;
            report(Incident.Kind.WARNING, cause);
        }
    }

    /** The start of a sentence. */
    Cause peerAsSubject() {
        return Cause.of(
                "The peer, QP 0x%06x at %s,",
                qp.attributes().destinationQp(), qp.flow().destination());
    }

    /** The end of a sentence. */
    Cause fromPeer() {
        return Cause.of(
                "from QP 0x%06x at %s.",
                qp.attributes().destinationQp(), qp.flow().destination());
    }

    Cause describeLastActivity(@Nullable DroppedPacket droppedByDevice) {
        Gid peer = qp.flow().destination();
        Predicate<Gid> vacant = qp.shared().vacant();
        return activity.describe(context.timers().now(), droppedByDevice, () -> vacant.test(peer));
    }
}
