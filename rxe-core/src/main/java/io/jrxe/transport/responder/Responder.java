package io.jrxe.transport.responder;

import io.jrxe.memory.QpMemory;
import io.jrxe.observe.Cause;
import io.jrxe.queue.ReceiveQueue;
import io.jrxe.transport.context.CqeWriter;
import io.jrxe.transport.context.QpContext;
import io.jrxe.transport.context.QpDiagnostics;
import io.jrxe.verbs.CompletionStatus;
import io.jrxe.verbs.QpType;
import io.jrxe.wire.Datagram;
import io.jrxe.wire.Opcode;
import io.jrxe.wire.Packet;
import io.jrxe.wire.PacketSink;
import io.jrxe.wire.Psn;

/** What the responders of all transports do alike: place messages, track the expected PSN, and fail the QP. */
public abstract class Responder {
    /** What a responder needs its QP to do. */
    public interface Listener {
        /** There are responses to send, so {@link #transmit} must be called. */
        void onResponseDue();

        /** The QP must move to ERR. It stops the responder before this returns. */
        void onResponderError(Cause cause);
    }

    final QpContext context;
    final QpDiagnostics diagnostics;
    final MessageAssembler assembler;
    final Listener listener;

    /** The position of the next request: the specification's ePSN. */
    long expected;

    /** Whether the last message found no receive posted. */
    boolean lackedReceive;

    Responder(
            QpContext context,
            QpMemory memory,
            ReceiveQueue receives,
            CqeWriter completions,
            QpDiagnostics diagnostics,
            Listener listener) {
        this.context = context;
        this.diagnostics = diagnostics;
        this.assembler = new MessageAssembler(context, memory, receives, completions, diagnostics);
        this.listener = listener;
        this.expected = context.attributes().receivePsn();
    }

    /** Handles a request that has passed the QP's checks, and returns whether it was new and has been executed. */
    public abstract boolean onRequest(Packet request, Datagram datagram, int ipId);

    /** Writes a bounded number of responses, and returns whether more could follow at once. */
    public boolean transmit(PacketSink sink) {
        return false;
    }

    /** Writes the ACK or NAK that is due, unless a response must go before it. */
    public void transmitAck(PacketSink sink) {}

    /** Cancels the timers, and frees what is stored for this QP. */
    public void stop() {}

    public final boolean lackedReceive() {
        return lackedReceive;
    }

    public final int expectedPsn() {
        return Psn.of(expected);
    }

    /** Completes the receive WQE in use, if there is one, with WR_FLUSH_ERR. */
    public final void flush(Cause cause) {
        assembler.failReceive(CompletionStatus.WR_FLUSH_ERR, cause);
    }

    /** Fails the QP, and says why through the receive WQE in use, or else an asynchronous event. */
    final void fail(Opcode opcode, int psn, RequestError error) {
        Cause cause = describe(opcode, psn, error);
        if (!assembler.failReceive(error.kind.status, cause)) {
            diagnostics.raise(error.kind.event, cause);
        }
        listener.onResponderError(cause);
    }

    private Cause describe(Opcode opcode, int psn, RequestError error) {
        Cause sender = context.type() == QpType.UD
                ? Cause.of("from a peer.")
                : Cause.of(
                        "from QP 0x%06x at %s.",
                        context.attributes().destinationQp(), context.flow().destination());
        return Cause.of("We refused %s, PSN %d,", opcode, psn).then(sender).then(error.why);
    }
}
