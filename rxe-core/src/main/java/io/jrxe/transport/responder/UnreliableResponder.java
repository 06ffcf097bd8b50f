package io.jrxe.transport.responder;

import io.jrxe.memory.QpMemory;
import io.jrxe.observe.Drop;
import io.jrxe.queue.ReceiveQueue;
import io.jrxe.transport.context.CqeWriter;
import io.jrxe.transport.context.QpContext;
import io.jrxe.transport.context.QpDiagnostics;
import io.jrxe.verbs.Grh;
import io.jrxe.verbs.QpType;
import io.jrxe.wire.Datagram;
import io.jrxe.wire.IpHeader;
import io.jrxe.wire.Packet;
import io.jrxe.wire.PacketBuffer;
import io.jrxe.wire.Psn;

/**
 * The responder of UC and UD. It drops an invalid request (rxe: do_class_d1e_error). Only an unusable receive WQE fails
 * the QP.
 */
public final class UnreliableResponder extends Responder {
    private final PacketBuffer grh = PacketBuffer.wrap(new byte[Grh.BYTES]);

    public UnreliableResponder(
            QpContext context,
            QpMemory memory,
            ReceiveQueue receives,
            CqeWriter completions,
            QpDiagnostics diagnostics,
            Listener listener) {
        super(context, memory, receives, completions, diagnostics, listener);
    }

    @Override
    public boolean onRequest(Packet request, Datagram datagram, int ipId) {
        try {
            return context.type() == QpType.UD ? onDatagram(request, datagram, ipId) : onConnected(request);
        } catch (RequestError error) {
            assembler.abandon();
            if (error.kind == RequestError.Kind.RECEIVE_UNUSABLE) {
                fail(request.opcode(), request.psn(), error);
            } else {
                Drop drop = error.kind == RequestError.Kind.ACCESS ? Drop.ACCESS_DENIED : Drop.INVALID_REQUEST;
                if (diagnostics.countDrop(drop)) {
                    diagnostics.reportDrop(drop, request, datagram.source(), error.why.explain());
                }
            }
            return false;
        }
    }

    private boolean onDatagram(Packet request, Datagram datagram, int ipId) throws RequestError {

        grh.memory().fill((byte) 0);
        IpHeader.write(datagram, ipId, grh.bytes(), Grh.BYTES - IpHeader.bytes(datagram));
        lackedReceive = !assembler.acceptDatagram(
                request, grh.memory(), datagram.source().isIpv4());
        if (lackedReceive && diagnostics.countDrop(Drop.NO_RECEIVE)) {
            diagnostics.reportDrop(Drop.NO_RECEIVE, request, datagram.source());
        }
        return !lackedReceive;
    }

    /** Any First or Only packet starts a new message, so a loss costs one message (rxe: check_psn in rxe_resp.c). */
    private boolean onConnected(Packet request) throws RequestError {
        if (request.opcode().startsMessage()) {
            assembler.abandon();
        } else if (request.psn() != Psn.of(expected) || !assembler.isInProgress()) {
            assembler.abandon();
            diagnostics.dropRequest(Drop.UC_GAP, request, 0);
            return false;
        }
        expected = request.psn() + 1L;
        assembler.checkOrder(request.opcode());
        lackedReceive = !assembler.accept(request);
        if (lackedReceive) {
            assembler.abandon();
            diagnostics.dropRequest(Drop.NO_RECEIVE, request, 0);
            return false;
        }
        return true;
    }
}
