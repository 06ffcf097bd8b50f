package io.jrxe.transport.responder;

import io.jrxe.observe.Counter;
import io.jrxe.port.Port;
import io.jrxe.transport.context.QpContext;
import io.jrxe.transport.context.QpDiagnostics;
import io.jrxe.wire.Flow;
import io.jrxe.wire.Opcode;
import io.jrxe.wire.PacketSink;

/**
 * The ACK or NAK that a QP still had to send when it was reset or closed. It keeps its own copy of the QP's addresses.
 */
final class ClosedQpAck extends Port.Source {
    private final Port port;
    private final Flow flow;
    private final int destinationQp;
    private final int psn;
    private final int syndrome;
    private final int msn;
    private final QpDiagnostics diagnostics;

    ClosedQpAck(Port port, QpContext context, int psn, int syndrome, int msn, QpDiagnostics diagnostics) {
        this.port = port;
        this.flow = context.flow();
        this.destinationQp = context.attributes().destinationQp();
        this.psn = psn;
        this.syndrome = syndrome;
        this.msn = msn;
        this.diagnostics = diagnostics;
    }

    @Override
    protected Port nextPort() {
        return port;
    }

    @Override
    protected boolean transmit(PacketSink sink) {
        sink.begin(flow, Opcode.RC_ACK, destinationQp, psn, 0).aeth(syndrome, msn);
        sink.commit();
        diagnostics.count(Counter.SENT_PKTS);
        return false;
    }
}
