package io.jrxe.transport;

import io.jrxe.observe.Cause;
import io.jrxe.verbs.QpType;
import io.jrxe.wire.Datagram;
import io.jrxe.wire.Opcode;
import io.jrxe.wire.Packet;
import io.jrxe.wire.PacketSink;

/** Carries out the requests that reach a QP. */
abstract sealed class Responder permits RcResponder, UnreliableResponder {
    final Qp qp;
    final MessageAssembler assembler;
    /** The position of the next request. */
    long expected;

    Responder(Qp qp, int psn) {
        this.qp = qp;
        this.assembler = new MessageAssembler(qp);
        this.expected = psn;
    }

    abstract void onRequest(Packet request, Datagram datagram, int ipId);

    /** Writes a bounded number of responses, and returns whether more could follow at once. */
    boolean transmit(PacketSink sink) {
        return false;
    }

    /** Lets go of timers and shared state. */
    void stop() {}

    /** Fails the QP, and tells its owner why through the receive in use or else an event. */
    final void fail(Opcode opcode, int psn, RequestError refusal) {
        Cause cause = describe(opcode, psn, refusal);
        if (!assembler.failReceive(refusal.kind.status, cause)) {
            qp.diagnostics.raise(refusal.kind.event, cause);
        }
        qp.fail(cause);
    }

    final Cause describe(Opcode opcode, int psn, RequestError refusal) {
        Cause sender = qp.type() == QpType.UD ? Cause.of("from a peer.") : qp.diagnostics.fromPeer();
        return Cause.of("We refused %s, PSN %d,", opcode, psn).then(sender).then(refusal.why);
    }
}
