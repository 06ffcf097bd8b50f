package io.jrxe.transport;

import io.jrxe.memory.QpMemory;
import io.jrxe.observe.Cause;
import io.jrxe.observe.Counter;
import io.jrxe.observe.Counters;
import io.jrxe.observe.Incident;
import io.jrxe.pool.VerbsObject;
import io.jrxe.port.Port;
import io.jrxe.queue.ReceiveQueue;
import io.jrxe.queue.ReceiveWqe;
import io.jrxe.transport.congestion.CongestionControl;
import io.jrxe.transport.context.CqeWriter;
import io.jrxe.transport.context.QpContext;
import io.jrxe.transport.context.QpDiagnostics;
import io.jrxe.transport.context.Stall;
import io.jrxe.transport.path.Ah;
import io.jrxe.transport.path.PeerPath;
import io.jrxe.transport.requester.RcRequester;
import io.jrxe.transport.requester.Requester;
import io.jrxe.transport.requester.UnreliableRequester;
import io.jrxe.transport.responder.RcResponder;
import io.jrxe.transport.responder.Responder;
import io.jrxe.transport.responder.UnreliableResponder;
import io.jrxe.verbs.AsyncEvent;
import io.jrxe.verbs.CompletionStatus;
import io.jrxe.verbs.Gid;
import io.jrxe.verbs.Operation;
import io.jrxe.verbs.QpAttributes;
import io.jrxe.verbs.QpState;
import io.jrxe.verbs.QpType;
import io.jrxe.verbs.SendRequest;
import io.jrxe.wire.Datagram;
import io.jrxe.wire.Ecn;
import io.jrxe.wire.Flow;
import io.jrxe.wire.Packet;
import io.jrxe.wire.PacketSink;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A queue pair's state machine (rxe: rxe_qp.c). It creates the requester and the responder, and passes them their work.
 */
public final class Qp extends VerbsObject {
    private static final Cause MOVED_BY_OWNER = () -> "The QP was moved to ERR, as a disconnect does.";

    private final TransportContext transport;
    private final QpContext context;
    private final QpMemory memory;
    private final ReceiveQueue receives;
    private final int owner;
    private final Counters counters;
    private final QpDiagnostics diagnostics;
    private final CqeWriter completions;
    private final ReceiveWqe flushed = new ReceiveWqe();
    private final Adapter adapter = new Adapter();
    private final CongestionControl congestion;

    /** Present from RTR on. */
    private @Nullable Responder responder;

    /** Present from RTS on. */
    private @Nullable Requester requester;

    /** Present from RTR on, except on UD, where each send names its own destination. */
    private @Nullable PeerPath path;

    private @Nullable Runnable firstPacketAction;
    private Cause flushCause = MOVED_BY_OWNER;
    private boolean draining;

    public Qp(int number, TransportContext transport, QpInit init) {
        EngineServices services = transport.services();
        this.transport = transport;
        this.context = new QpContext(number, init.caps());
        this.memory = new QpMemory(transport.keys(), init.pd(), number);
        this.receives = init.receives();
        this.owner = init.owner();
        this.counters = new Counters(init.counters());
        this.diagnostics = new QpDiagnostics(
                context,
                services.timers(),
                counters,
                services.incidents(),
                init.asyncEvents(),
                transport.peers()::isVacant);
        this.completions = new CqeWriter(context, counters, init.sendCq(), init.receiveCq(), init.onSendRetired());
        this.congestion = new CongestionControl(context, counters, services.timers(), adapter::schedule);
    }

    public QpState state() {
        return context.state();
    }

    public QpType type() {
        return context.type();
    }

    public Counters counters() {
        return counters;
    }

    /** The {@link Flow#owner} of its packets. */
    public int owner() {
        return owner;
    }

    public QpStatus status() {
        boolean hasFailed = state() == QpState.ERR || state() == QpState.SQE;
        return new QpStatus(
                number(),
                context.caps(),
                query(),
                packetsInFlight(),
                new QpStatus.Depth(
                        requester == null ? 0 : requester.queuedRequests(),
                        context.caps().sendDepth()),
                new QpStatus.Depth(receives.size(), receives.capacity()),
                counters.snapshot(),
                stall(),
                hasFailed ? flushCause : null);
    }

    /** A missing receive comes first, because it is this side's to mend. */
    public @Nullable Stall stall() {
        if (responder == null || state() == QpState.ERR) {
            return null;
        }
        if (responder.lackedReceive() && receives.size() == 0) {
            return new Stall(
                    Stall.Reason.NO_RECEIVE_POSTED,
                    (int) counters.get(Counter.RDMA_RECVS),
                    Cause.of(
                            "No receive posted: a message has come, and %s.",
                            type() == QpType.RC ? "the peer is told to try again" : "was dropped"));
        }
        return requester == null ? null : requester.stall();
    }

    public boolean isDraining() {
        return draining;
    }

    /** Sets what runs, under the lock, when the first packet since RESET arrives. */
    public void onFirstPacket(Runnable action) {
        firstPacketAction = action;
    }

    public void onHandshake() {
        diagnostics.onHandshake();
    }

    public QpAttributes query() {
        QpAttributes snapshot =
                QpTransitions.apply(context.attributes(), new QpAttributes()).state(state());
        if (requester != null) {
            snapshot.sendPsn(requester.nextPsn());
        }
        if (responder != null) {
            snapshot.receivePsn(responder.expectedPsn());
        }
        return snapshot;
    }

    /** Applies all the attributes or none. {@code flow} is the resolved address vector (rxe: rxe_qp_from_attr). */
    public void modify(QpAttributes change, @Nullable Flow flow) {
        QpState from = state();
        QpState to = change.fields().contains(QpAttributes.Field.STATE) ? change.state() : from;
        QpTransitions.check(context, draining, to, change);
        context.setAttributes(QpTransitions.apply(change, context.attributes()));
        if (flow != null) {
            setFlow(flow);
        }
        switch (to) {
            case RESET -> reset();
            case ERR -> enterError(MOVED_BY_OWNER);
            case RTR -> responder = newResponder();
            case RTS -> {
                requester = requester == null ? newRequester() : requester;
                adapter.schedule();
            }
            case SQD -> {
                context.attributes().notifyDrained(change.notifyDrained());
                draining = from == QpState.RTS;
            }
            default -> {}
        }
        setState(to);
        if (requester != null && draining) {
            requester.completeFinished();
        }
    }

    /** A new address vector comes at RTR, or in SQD with nothing in flight. */
    private void setFlow(@Nullable Flow flow) {
        PeerPath old = path;
        path = flow == null ? null : transport.paths().acquire(flow);
        context.setFlow(flow == null ? null : flow.ecnCapable());
        if (path != null && requester instanceof RcRequester rc) {
            rc.setPath(path);
        }
        if (old != null) {
            transport.paths().release(old);
        }
    }

    private Responder newResponder() {
        return type() == QpType.RC
                ? new RcResponder(
                        context,
                        memory,
                        receives,
                        completions,
                        diagnostics,
                        adapter,
                        transport.recovery(),
                        transport.requestStore(),
                        transport.syncRunner())
                : new UnreliableResponder(context, memory, receives, completions, diagnostics, adapter);
    }

    private Requester newRequester() {
        if (type() != QpType.RC) {
            return new UnreliableRequester(context, memory, completions, diagnostics, adapter);
        }

        return new RcRequester(
                context,
                memory,
                completions,
                diagnostics,
                adapter,
                transport.services().timers(),
                transport.recovery(),
                transport.services().random(),
                transport.readWindow(),
                transport.responseStore(),
                congestion,
                Objects.requireNonNull(path));
    }

    private void setState(QpState to) {
        if (to != state()) {
            diagnostics.report(Incident.Kind.STATE_CHANGE, Cause.of("%s moves from %s to %s.", context, state(), to));
            context.setState(to);
        }
    }

    /** rxe: rxe_qp_reset. */
    private void reset() {
        stop();
        if (responder instanceof RcResponder rc) {
            rc.detachAck(Objects.requireNonNull(path).port());
        }
        requester = null;
        responder = null;
        setFlow(null);
        context.setAttributes(new QpAttributes());
        diagnostics.reset();
        completions.reset();
        if (!context.caps().usesSrq()) {
            receives.clear();
        }
    }

    private void stop() {
        draining = false;
        congestion.stop();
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
        context.setState(QpState.RESET);
    }

    /** As {@link #fail}, for an error that no completion reports. */
    public void failFatally(Cause cause) {
        if (state() != QpState.ERR && state() != QpState.RESET) {
            diagnostics.raise(AsyncEvent.Type.QP_FATAL, cause);
            fail(cause);
        }
    }

    /** Moves to ERR because of an error, and not at the application's request. */
    public void fail(Cause cause) {
        if (state() != QpState.ERR) {
            diagnostics.report(
                    Incident.Kind.ERROR, Cause.of("%s has failed.", context).then(cause));
            enterError(Cause.of("The QP had failed before.").then(cause));
        }
    }

    /** UC and UD go on receiving after a send error, because their two directions are independent. */
    private void enterSendQueueError(Cause cause) {
        diagnostics.report(
                Incident.Kind.ERROR,
                Cause.of("%s has stopped sending until it is moved to RTS.", context)
                        .then(cause));
        flushCause = Cause.of("The send queue had failed before.").then(cause);
        draining = false;
        setState(QpState.SQE);
        Objects.requireNonNull(requester).flush(flushCause);
    }

    /** Flushes both work queues (rxe: rxe_qp_error). An SRQ keeps its WQEs for its other QPs. */
    private void enterError(Cause cause) {
        if (state() == QpState.ERR) {
            return;
        }
        flushCause = cause;
        setState(QpState.ERR);
        stop();
        if (requester != null) {
            requester.flush(cause);
        }
        if (responder != null) {
            responder.flush(cause);
        }
        if (!context.caps().usesSrq()) {
            flushReceives();
        } else {
            diagnostics.raise(
                    AsyncEvent.Type.QP_LAST_WQE_REACHED,
                    Cause.of("%s takes no more from its SRQ.", context).then(cause));
        }
    }

    /** Completes the receives of a QP in ERR that has no SRQ, with WR_FLUSH_ERR (rxe: flush_recv_queue). */
    public void flushReceives() {
        // A program may refill a shared ring as fast as it is emptied.
        int wqes = receives.size();
        for (int i = 0; i < wqes && receives.take(flushed); i++) {
            completions.failReceive(flushed.id, CompletionStatus.WR_FLUSH_ERR, flushCause);
        }
        receives.onFlushed(wqes);
    }

    /** Throws unless the request may be posted. {@code ah} is where a UD send goes. */
    public void checkSend(SendRequest request, @Nullable Ah ah) {
        WorkRequestChecks.check(context, request, ah);
    }

    public boolean hasRoomForSends(int requests) {
        return requester == null || requester.hasRoomFor(requests);
    }

    /**
     * Queues a checked request, and returns how many bytes it will move. The queue must have room (rxe: post_one_send).
     */
    public long postSend(SendRequest request, @Nullable Ah ah) {
        if (requester == null || state() == QpState.ERR || state() == QpState.SQE) {
            completions.failSend(request.id(), request.operation(), CompletionStatus.WR_FLUSH_ERR, flushCause);
            failIfCqOverflowed();
            return 0;
        }
        return requester.post(request, ah);
    }

    /**
     * Queues an error completion in place of a request that was found invalid after its post had returned. The queue
     * must have room.
     */
    public void postInvalid(long id, CompletionStatus status, Cause cause) {
        if (requester == null || state() == QpState.ERR || state() == QpState.SQE) {
            completions.failSend(id, Operation.SEND, CompletionStatus.WR_FLUSH_ERR, flushCause);
        } else {
            requester.postInvalid(id, status, cause);
        }
        failIfCqOverflowed();
    }

    /** An RC responder's MSN, of which the wire carries the low 24 bits. */
    public long executedRequests() {
        return responder instanceof RcResponder rc ? Integer.toUnsignedLong(rc.msn()) : 0;
    }

    /** How many packets have been sent and not acknowledged. */
    public long packetsInFlight() {
        return requester == null ? 0 : requester.packetsInFlight();
    }

    /**
     * Handles a packet whose length and ICRC have been checked (rxe: rxe_rcv_pkt). Returns whether it was a new request
     * that has been executed.
     */
    public boolean onPacket(Packet packet, Datagram datagram, int ipId) {
        if (!InboundPacketChecks.admits(context, diagnostics, packet, datagram)) {
            return false;
        }
        if (diagnostics.onPacket(packet)) {
            reportFirstPacket();
        }
        if (Ecn.isMarked(datagram.trafficClass())) {
            onMarkedPacket();
        }
        boolean executed = false;
        if (!packet.opcode().isResponse()) {
            executed = Objects.requireNonNull(responder).onRequest(packet, datagram, ipId);
        } else if (requester instanceof RcRequester rc) {
            rc.onResponse(packet);
        }
        failIfCqOverflowed();
        return executed;
    }

    /** A UD QP has no one peer to tell. */
    private void onMarkedPacket() {
        counters.count(Counter.RCVD_ECN_MARKED);
        if (path != null) {
            congestion.onMarkedPacket();
        }
    }

    /** Handles a CNP whose ICRC has been checked. Only the peer of an RC or UC QP can slow it down. */
    public void onCnp(Gid source) {
        counters.count(Counter.RCVD_CNP);
        if (path != null
                && state() != QpState.ERR
                && context.flow().destination().equals(source)) {
            congestion.onCnp(path.roundTripNanos());
        }
    }

    private void reportFirstPacket() {
        if (state() == QpState.RTR && type() != QpType.UD) {
            diagnostics.raise(
                    AsyncEvent.Type.COMM_EST, Cause.of("%s received its first packet while in RTR.", context));
        }
        if (firstPacketAction != null) {
            firstPacketAction.run();
        }
    }

    /** This runs after each packet, burst or post, so that the queues are not flushed in the middle of one. */
    private void failIfCqOverflowed() {
        Cause cause = completions.overflow();
        if (cause != null) {
            failFatally(cause);
        }
    }

    /** The only part of the QP that its port, its requester and its responder can reach. */
    private final class Adapter extends Port.Source implements Requester.Listener, Responder.Listener {
        @Override
        protected @Nullable Port nextPort() {
            if (path != null) {
                return path.port();
            }
            return requester == null ? null : requester.nextDatagramPort();
        }

        @Override
        protected @Nullable Gid nextDestination() {
            if (path != null) {
                return context.flow().destination();
            }
            return requester == null ? null : requester.nextDatagramDestination();
        }

        @Override
        protected void transmitWhilePaused(PacketSink sink) {
            if (responder != null) {
                responder.transmitAck(sink);
            }
        }

        @Override
        protected boolean transmit(PacketSink sink) {
            if (path == null) {
                return transmitBurst(sink);
            }
            PacketSink paced = congestion.startBurst(sink, path.roundTripNanos());
            boolean more = transmitBurst(paced);
            if (congestion.isPaced()) {
                // An ACK never waits for the pacer.
                transmitWhilePaused(sink);
            }
            return congestion.endBurst(more);
        }

        /** Requests go first, so that an ACK, which is shorter, can end the same GSO send. */
        private boolean transmitBurst(PacketSink sink) {
            boolean more = requester != null && state() != QpState.ERR && requester.transmit(sink);
            failIfCqOverflowed();
            return (responder != null && responder.transmit(sink)) || more;
        }

        @Override
        public void onSendDue() {
            schedule();
        }

        @Override
        public void onResponseDue() {
            schedule();
        }

        @Override
        public void onSendError(Cause cause) {
            if (type() == QpType.RC) {
                fail(cause);
            } else {
                enterSendQueueError(cause);
            }
        }

        @Override
        public void onResponderError(Cause cause) {
            fail(cause);
        }

        @Override
        public void onNothingOutstanding() {
            if (draining) {
                draining = false;
                if (context.attributes().notifyDrained()) {
                    diagnostics.raise(AsyncEvent.Type.SQ_DRAINED, Cause.of("%s has no request outstanding.", context));
                }
            }
        }
    }
}
