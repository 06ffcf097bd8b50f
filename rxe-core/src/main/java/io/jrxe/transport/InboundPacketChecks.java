package io.jrxe.transport;

import io.jrxe.observe.Cause;
import io.jrxe.observe.Counter;
import io.jrxe.transport.context.QpContext;
import io.jrxe.transport.context.QpDiagnostics;
import io.jrxe.verbs.QpType;
import io.jrxe.wire.Datagram;
import io.jrxe.wire.Flow;
import io.jrxe.wire.Packet;
import org.jspecify.annotations.Nullable;

/**
 * Checks a packet against its QP's type, state, Q_Key and addresses (rxe: check_type_state, check_keys, check_addr).
 */
final class InboundPacketChecks {
    private InboundPacketChecks() {}

    /** The reason to drop the packet, or null. */
    static @Nullable Counter dropReason(QpContext qp, Packet packet, Datagram datagram) {
        if (packet.opcode().service() != qp.type()) {
            return Counter.DROP_WRONG_TRANSPORT;
        }
        boolean ready = switch (qp.state()) {
            case RESET, INIT, ERR -> false;
            case RTR -> !packet.opcode().isResponse();
            case RTS, SQD, SQE -> true;
        };
        if (!ready) {
            return Counter.DROP_WRONG_STATE;
        }
        if (qp.type() == QpType.UD) {
            return packet.qKey() == qp.attributes().qKey() ? null : Counter.DROP_BAD_QKEY;
        }
        Flow flow = qp.flow();
        return flow.destination().equals(datagram.source()) && flow.source().equals(datagram.destination())
                ? null
                : Counter.DROP_WRONG_ADDRESS;
    }

    /**
     * Logs a drop that shows a mistake in the set-up. A wrong QP state is not logged, as it is normal around a
     * disconnect.
     */
    static void warnOfMistake(
            QpContext qp, QpDiagnostics diagnostics, Counter dropReason, Packet packet, Datagram datagram) {
        switch (dropReason) {
            case DROP_WRONG_TRANSPORT ->
                diagnostics.warnOnce(Cause.of(
                        "%s is %s, and dropped %s from %s. Use one QP type on both sides.",
                        qp, qp.type(), packet.opcode(), datagram.source()));
            case DROP_BAD_QKEY ->
                diagnostics.warnOnce(Cause.of(
                        "%s has Q_Key 0x%x, and dropped a datagram with 0x%x from %s.",
                        qp, qp.attributes().qKey(), packet.qKey(), datagram.source()));
            case DROP_WRONG_ADDRESS ->
                diagnostics.warnOnce(Cause.of(
                        "%s expects packets from %s to %s, and dropped one from %s to %s. Check the GIDs on both sides.",
                        qp, qp.flow().destination(), qp.flow().source(), datagram.source(), datagram.destination()));
            default -> {}
        }
    }
}
