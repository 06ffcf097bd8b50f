package io.jrxe.transport;

import io.jrxe.memory.AccessFlags;
import io.jrxe.memory.KeyTable;
import io.jrxe.memory.KeyedMemory;
import io.jrxe.memory.MemoryFault;
import io.jrxe.memory.Pd;
import io.jrxe.observe.Cause;
import io.jrxe.observe.Counter;
import io.jrxe.observe.Counters;
import io.jrxe.observe.Incident;
import io.jrxe.pool.VerbsObject;
import io.jrxe.queue.ReceiveQueue;
import io.jrxe.time.Timers;
import io.jrxe.verbs.AsyncEvent;
import io.jrxe.verbs.CompletionStatus;
import io.jrxe.verbs.QpAttributes;
import io.jrxe.verbs.QpSpec;
import io.jrxe.verbs.QpState;
import io.jrxe.verbs.QpType;
import io.jrxe.verbs.ReceiveRequest;
import io.jrxe.verbs.SendRequest;
import io.jrxe.wire.Datagram;
import io.jrxe.wire.Flow;
import io.jrxe.wire.Opcode;
import io.jrxe.wire.Packet;
import io.jrxe.wire.PacketSink;
import io.jrxe.wire.PacketWriter;
import io.jrxe.wire.Psn;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A queue pair: its state machine, and what its requester and responder need from it. */
public final class Qp extends VerbsObject {
    public static final long MAX_MESSAGE_BYTES = 1L << 31;

    private static final Cause MOVED_BY_OWNER = () -> "The QP was moved to ERR, as a disconnect does.";

    final QpDiagnostics diagnostics;
    final CqeWriter completions;

    private final TransportContext shared;
    private final QpInit parts;
    private final TxSource sender = new TxSource() {
        @Override
        protected boolean transmit(PacketSink sink) {
            return Qp.this.transmit(sink);
        }
    };

    private QpState state = QpState.RESET;
    private QpAttributes attributes = new QpAttributes();
    private @Nullable Flow flow;
    private int rights;
    /** Present from RTR on. */
    private @Nullable Responder responder;
    /** Present from RTS on. */
    private @Nullable Requester requester;

    private Cause flushCause = MOVED_BY_OWNER;
    private boolean draining;

    public Qp(TransportContext shared, QpInit parts) {
        this.shared = shared;
        this.parts = parts;
        this.diagnostics = new QpDiagnostics(this, shared.services(), parts.listener());
        this.completions = new CqeWriter(this, parts.sendCq(), parts.receiveCq());
    }

    public QpState state() {
        return state;
    }

    public QpSpec spec() {
        return parts.spec();
    }

    public QpType type() {
        return spec().type();
    }

    public Counters counters() {
        return diagnostics.counters;
    }

    public boolean isDraining() {
        return draining;
    }

    public QpAttributes query() {
        QpAttributes snapshot =
                QpTransitions.apply(attributes, new QpAttributes()).state(state);
        if (requester != null) {
            snapshot.sendPsn(Psn.of(requester.queue.next()));
        }
        if (responder != null) {
            snapshot.receivePsn(Psn.of(responder.expected));
        }
        return snapshot;
    }

    /** Makes a change, whole or not at all. {@code newFlow} stands for its address vector, if it has one. */
    public void modify(QpAttributes change, @Nullable Flow newFlow) {
        QpState target = change.fields().contains(QpAttributes.Field.STATE) ? change.state() : state;
        QpTransitions.check(this, target, change);
        QpState from = state;
        QpTransitions.apply(change, attributes);
        rights = AccessFlags.of(attributes.access());
        flow = newFlow == null ? flow : newFlow;
        switch (target) {
            case RESET -> reset();
            case ERR -> enterError(MOVED_BY_OWNER);
            case RTR ->
                responder = type() == QpType.RC
                        ? new RcResponder(this, attributes.receivePsn())
                        : new UnreliableResponder(this, attributes.receivePsn());
            case RTS -> startSending();
            case SQD -> {
                attributes.notifyDrained(change.notifyDrained());
                draining = from == QpState.RTS;
            }
            default -> {}
        }
        assignNumber(target);
        if (requester != null && draining) {
            requester.completeFinished();
        }
    }

    private void startSending() {
        if (requester == null) {
            requester = type() == QpType.RC ? new RcRequester(this) : new UnreliableRequester(this);
            requester.start(attributes.sendPsn());
        }
        scheduleTx();
    }

    private void assignNumber(QpState target) {
        if (target != state) {
            diagnostics.report(Incident.Kind.STATE_CHANGE, Cause.of("%s moves from %s to %s.", this, state, target));
            state = target;
        }
    }

    private void reset() {
        stop();
        requester = null;
        responder = null;
        flow = null;
        attributes = new QpAttributes();
        diagnostics.reset();
        completions.reset();
        if (spec().srq() == null) {
            receives().wqes().clear();
        }
    }

    private void stop() {
        draining = false;
        if (requester != null) {
            requester.stop();
        }
        if (responder != null) {
            responder.stop();
        }
    }

    @Override
    protected void cleanUp() {
        reset();
        state = QpState.RESET;
    }

    /** Moves to ERR for a reason of the QP's own. */
    void fail(Cause cause) {
        if (state != QpState.ERR) {
            diagnostics.report(
                    Incident.Kind.ERROR, Cause.of("%s has failed.", this).then(cause));
            enterError(Cause.of("The QP had failed before.").then(cause));
        }
    }

    /** A request has completed in error. Only RC, where the two directions depend on each other, stops receiving. */
    void failSending(Cause cause) {
        if (type() == QpType.RC) {
            fail(cause);
        } else {
            diagnostics.report(
                    Incident.Kind.ERROR,
                    Cause.of("%s has stopped sending until it is moved to RTS.", this)
                            .then(cause));
            flushCause = Cause.of("The send queue had failed before.").then(cause);
            draining = false;
            assignNumber(QpState.SQE);
            Objects.requireNonNull(requester).flush(flushCause);
        }
    }

    private void enterError(Cause cause) {
        if (state == QpState.ERR) {
            return;
        }
        flushCause = cause;
        assignNumber(QpState.ERR);
        stop();
        if (requester != null) {
            requester.flush(cause);
        }
        if (responder != null) {
            responder.assembler.failReceive(CompletionStatus.WR_FLUSH_ERR, cause);
        }
        if (spec().srq() == null) {
            flushReceives();
        } else {
            diagnostics.raise(
                    AsyncEvent.Type.QP_LAST_WQE_REACHED,
                    Cause.of("%s takes no more from its SRQ.", this).then(cause));
        }
    }

    private void flushReceives() {
        while (!receives().wqes().isEmpty()) {
            long id = receives().wqes().removeFirst().id;
            completions.failReceive(id, CompletionStatus.WR_FLUSH_ERR, flushCause);
        }
    }

    void onNothingOutstanding() {
        if (draining) {
            draining = false;
            if (attributes.notifyDrained()) {
                diagnostics.raise(AsyncEvent.Type.SQ_DRAINED, Cause.of("%s has no request outstanding.", this));
            }
        }
    }

    /** Throws unless the request may be posted. {@code route} is where a UD send goes. */
    public void checkSend(SendRequest request, @Nullable Route route) {
        WorkRequestChecks.check(this, request, route);
    }

    public boolean hasRoomForSends(int requests) {
        return requester == null || requester.queue.hasRoomFor(requests);
    }

    /** Queues a request that has been checked, given room, and returns how many bytes it will move. */
    public long postSend(SendRequest request, @Nullable Route route) {
        if (requester == null || state == QpState.ERR || state == QpState.SQE) {
            completions.failSend(request.id(), request.operation(), CompletionStatus.WR_FLUSH_ERR, flushCause);
            failIfOverflowed();
            return 0;
        }
        scheduleTx();
        return requester.queue.append(request, route).length;
    }

    public boolean postReceive(ReceiveRequest request) {
        WorkRequestChecks.checkReceive(this);
        boolean queued = receives().post(request, this);
        if (state == QpState.ERR) {
            flushReceives();
        }
        return queued;
    }

    /** How many packets have been sent and not acknowledged. */
    public long packetsInFlight() {
        return requester == null ? 0 : requester.queue.next() - requester.queue.acknowledged();
    }

    /** Takes a packet whose shape and ICRC are right. */
    public void onPacket(Packet packet, Datagram datagram, int ipId) {
        Counter misfit = InboundPacketChecks.dropReason(this, packet, datagram);
        if (misfit != null) {
            diagnostics.drop(misfit, datagram.source());
            InboundPacketChecks.warnOfMistake(this, misfit, packet, datagram);
            return;
        }
        if (diagnostics.onPacket(packet)) {
            onFirstPacket();
        }
        if (!packet.opcode().isResponse()) {
            Objects.requireNonNull(responder).onRequest(packet, datagram, ipId);
        } else if (requester instanceof RcRequester reliable) {
            reliable.onResponse(packet);
        }
        failIfOverflowed();
    }

    private void onFirstPacket() {
        if (state == QpState.RTR && type() != QpType.UD) {
            diagnostics.raise(AsyncEvent.Type.COMM_EST, Cause.of("%s received its first packet while in RTR.", this));
        }
        parts.listener().onFirstPacket();
    }

    /** Requests go first, so that an acknowledgement, which is shorter, can end the same segmented send. */
    private boolean transmit(PacketSink sink) {
        boolean more = requester != null && state != QpState.ERR && requester.transmit(sink);
        failIfOverflowed();
        return (responder != null && responder.transmit(sink)) || more;
    }

    /** Left until the work under way is done, which would not expect its queues to be flushed beneath it. */
    private void failIfOverflowed() {
        Cause cause = completions.overflow();
        if (cause != null && state != QpState.ERR) {
            diagnostics.raise(AsyncEvent.Type.QP_FATAL, cause);
            fail(cause);
        }
    }

    void scheduleTx() {
        shared.services().scheduler().schedule(sender);
    }

    PacketWriter begin(PacketSink sink, Opcode opcode, long position, int payloadBytes) {
        return sink.begin(flow(), opcode, attributes.destinationQp(), Psn.of(position), payloadBytes);
    }

    void commit(PacketSink sink) {
        sink.commit();
        diagnostics.count(Counter.SENT_PKTS);
    }

    void checkAllows(int needed) throws RequestError {
        if ((needed & ~rights) != 0) {
            throw RequestError.invalid(Cause.of(
                    "This QP's access lacks %s. Add it when moving to INIT.", AccessFlags.toSet(needed & ~rights)));
        }
    }

    KeyedMemory remoteMemory(int key, long address, long bytes, int needed) throws MemoryFault {
        return keys().remote(pd(), number(), key, address, bytes, needed);
    }

    Flow flow() {
        return Objects.requireNonNull(flow);
    }

    QpAttributes attributes() {
        return attributes;
    }

    int mtuBytes() {
        return attributes.pathMtu().bytes();
    }

    TransportContext shared() {
        return shared;
    }

    Timers timers() {
        return shared.services().timers();
    }

    KeyTable keys() {
        return shared.keys();
    }

    Pd pd() {
        return parts.pd();
    }

    ReceiveQueue receives() {
        return parts.receives();
    }
}
