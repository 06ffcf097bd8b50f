package io.jrxe.transport;

import io.jrxe.observe.Cause;
import io.jrxe.observe.Counter;
import io.jrxe.verbs.QpType;
import io.jrxe.wire.Datagram;
import io.jrxe.wire.Flow;
import io.jrxe.wire.Packet;
import org.jspecify.annotations.Nullable;

/** Whether a packet is one that a QP should look at: its service, the QP's state, its addresses and its Q_Key. */
final class InboundPacketChecks {
    private InboundPacketChecks() {}

    /** The reason to drop the packet, or null. */
    static @Nullable Counter dropReason(Qp qp, Packet packet, Datagram datagram) {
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

    /** Tells of a drop that shows a mistake in setting up. A wrong state does not: it is normal around a disconnect. */
    static void warnOfMistake(Qp qp, Counter dropReason, Packet packet, Datagram datagram) {
        switch (dropReason) {
            case DROP_WRONG_TRANSPORT ->
                qp.diagnostics.warnOnce(Cause.of(
                        "%s is %s, and dropped %s from %s. Use one QP type on both sides.",
                        qp, qp.type(), packet.opcode(), datagram.source()));
            case DROP_BAD_QKEY ->
                qp.diagnostics.warnOnce(Cause.of(
                        "%s has Q_Key 0x%x, and dropped a datagram with 0x%x from %s.",
                        qp, qp.attributes().qKey(), packet.qKey(), datagram.source()));
            case DROP_WRONG_ADDRESS ->
                qp.diagnostics.warnOnce(Cause.of(
                        "%s expects packets from %s to %s, and dropped one from %s to %s. Check the GIDs on both sides.",
                        qp, qp.flow().destination(), qp.flow().source(), datagram.source(), datagram.destination()));
            default -> {}
        }
    }
}
