package io.jrxe.transport;

import io.jrxe.observe.Counter;
import io.jrxe.verbs.Grh;
import io.jrxe.verbs.QpType;
import io.jrxe.wire.Datagram;
import io.jrxe.wire.IpHeader;
import io.jrxe.wire.Packet;
import io.jrxe.wire.PacketBuffer;
import io.jrxe.wire.Psn;

/** The responder of UC and UD. What the sender got wrong is dropped, and only a bad receive fails the QP. */
final class UnreliableResponder extends Responder {
    UnreliableResponder(Qp qp, int psn) {
        super(qp, psn);
    }

    @Override
    void onRequest(Packet request, Datagram datagram, int ipId) {
        try {
            if (qp.type() == QpType.UD) {
                onDatagram(request, datagram, ipId);
            } else {
                onConnected(request);
            }
        } catch (RequestError refusal) {
            assembler.abandon();
            if (refusal.kind == RequestError.Kind.RECEIVE_UNUSABLE) {
                fail(request.opcode(), request.psn(), refusal);
            } else {
                qp.diagnostics.count(
                        refusal.kind == RequestError.Kind.ACCESS
                                ? Counter.DROP_ACCESS_DENIED
                                : Counter.DROP_INVALID_REQUEST);
                qp.diagnostics.warnOnce(describe(request.opcode(), request.psn(), refusal));
            }
        }
    }

    private void onDatagram(Packet request, Datagram datagram, int ipId) throws RequestError {
        PacketBuffer grh = qp.shared().grh();
        grh.memory().fill((byte) 0);
        IpHeader.write(datagram, ipId, grh.bytes(), Grh.BYTES - IpHeader.bytes(datagram));
        if (!assembler.acceptDatagram(request, grh.memory())) {
            qp.diagnostics.count(Counter.DROP_NO_RECEIVE);
        }
    }

    /** Any First or Only packet starts afresh, so that a loss costs one message and no more. */
    private void onConnected(Packet request) throws RequestError {
        if (request.opcode().startsMessage()) {
            assembler.abandon();
        } else if (request.psn() != Psn.of(expected) || !assembler.isInProgress()) {
            assembler.abandon();
            qp.diagnostics.count(Counter.DROP_OUT_OF_SEQUENCE);
            return;
        }
        expected = request.psn() + 1L;
        assembler.checkOrder(request.opcode());
        if (!assembler.accept(request)) {
            assembler.abandon();
            qp.diagnostics.count(Counter.DROP_NO_RECEIVE);
        }
    }
}
