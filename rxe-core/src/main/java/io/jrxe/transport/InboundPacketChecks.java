package io.jrxe.transport;

import io.jrxe.observe.Drop;
import io.jrxe.transport.context.QpContext;
import io.jrxe.transport.context.QpDiagnostics;
import io.jrxe.verbs.Gid;
import io.jrxe.verbs.QpState;
import io.jrxe.verbs.QpType;
import io.jrxe.wire.Datagram;
import io.jrxe.wire.Flow;
import io.jrxe.wire.Packet;

/**
 * Checks a packet against its QP's type, state, Q_Key and addresses (rxe: check_type_state, check_keys, check_addr).
 */
final class InboundPacketChecks {
    private InboundPacketChecks() {}

    /** Returns whether the QP takes the packet. If not, the drop has been counted. */
    static boolean admits(QpContext qp, QpDiagnostics diagnostics, Packet packet, Datagram datagram) {
        Gid source = datagram.source();
        if (packet.opcode().service() != qp.type()) {
            diagnostics.drop(Drop.WRONG_TRANSPORT, packet, source, qp.type());
        } else if (!isReady(qp.state(), packet)) {
            diagnostics.drop(qp.state() == QpState.ERR ? Drop.IN_ERROR : Drop.NOT_READY, packet, source, qp.state());
        } else if (qp.type() == QpType.UD && packet.qKey() != qp.attributes().qKey()) {
            diagnostics.drop(Drop.BAD_QKEY, packet, source, qp.attributes().qKey(), packet.qKey());
        } else if (qp.type() != QpType.UD && !isFromPeer(qp.flow(), datagram)) {
            Flow flow = qp.flow();
            diagnostics.drop(
                    Drop.WRONG_ADDRESS,
                    packet,
                    source,
                    flow.destination(),
                    flow.source(),
                    source,
                    datagram.destination());
        } else {
            return true;
        }
        return false;
    }

    private static boolean isReady(QpState state, Packet packet) {
        return switch (state) {
            case RESET, INIT, ERR -> false;
            case RTR -> !packet.opcode().isResponse();
            case RTS, SQD, SQE -> true;
        };
    }

    private static boolean isFromPeer(Flow flow, Datagram datagram) {
        return flow.destination().equals(datagram.source()) && flow.source().equals(datagram.destination());
    }
}
