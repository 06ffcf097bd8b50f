package io.jrxe.transport.requester;

import io.jrxe.memory.QpMemory;
import io.jrxe.observe.Cause;
import io.jrxe.observe.Counter;
import io.jrxe.observe.Incident;
import io.jrxe.port.Port;
import io.jrxe.transport.context.CqeWriter;
import io.jrxe.transport.context.QpContext;
import io.jrxe.transport.context.QpDiagnostics;
import io.jrxe.transport.path.Ah;
import io.jrxe.wire.PacketSink;
import org.jspecify.annotations.Nullable;

/** The requester of UC and UD, where a request has finished once its packets have left. */
public final class UnreliableRequester extends Requester {
    private static final int PACKETS_PER_BURST = 32;

    public UnreliableRequester(
            QpContext context, QpMemory memory, CqeWriter completions, QpDiagnostics diagnostics, Listener listener) {
        super(context, memory, completions, diagnostics, listener, /* packetsPerReadRequest= */ 1);
    }

    @Override
    public boolean transmit(PacketSink sink) {
        Port port = nextDatagramPort();
        for (int sent = 0; sent < PACKETS_PER_BURST && sink.hasRoom(); sent++) {
            SendWqe wqe = queue.current();
            if (wqe == null || !mayStart(wqe)) {
                return false;
            }
            if (nextDatagramPort() != port || isPaused(wqe.ah)) {
                break;
            }
            long position = queue.next();
            if (wqe.isLocal()) {
                executeLocally(wqe);
            } else if (isTooLongToSend(wqe) || send(sink, wqe, position, position + 1, false)) {
                queue.advanceTo(position + 1);
                queue.acknowledge(position + 1);
                completeFinished();
            }
        }
        return true;
    }

    private static boolean isPaused(@Nullable Ah ah) {
        return ah != null && ah.port().queue().isPaused(ah.flow().destination());
    }

    /** A UD send above the MTU completes successfully but is not sent (IBA C10-93.1.1; rxe: rxe_requester). */
    private boolean isTooLongToSend(SendWqe wqe) {
        Ah ah = wqe.ah;
        if (ah == null || wqe.length <= ah.mtuBytes()) {
            return false;
        }
        diagnostics.count(Counter.SEND_ERR);
        diagnostics.report(
                Incident.Kind.WARNING,
                Cause.of("%s did not send a datagram of %d bytes: the MTU is %d.", context, wqe.length, ah.mtuBytes()));
        return true;
    }
}
