package io.jrxe.transport.responder;

import io.jrxe.memory.AccessFlags;
import io.jrxe.memory.MemoryFault;
import io.jrxe.observe.Cause;
import io.jrxe.transport.context.QpContext;
import io.jrxe.verbs.AsyncEvent;
import io.jrxe.verbs.CompletionStatus;
import io.jrxe.wire.Packet;
import io.jrxe.wire.Syndrome;

/** A request that the responder will not carry out. It ends as a NAK or a drop, and never reaches a user. */
final class RequestError extends Exception {
    private static final long serialVersionUID = 1L;

    /**
     * How the error is reported. The peer gets the NAK. The application gets the status on the receive WQE in use, or
     * the asynchronous event if none is in use.
     */
    enum Kind {
        INVALID_REQUEST(Syndrome.NAK_INVALID_REQUEST, CompletionStatus.REM_INV_REQ_ERR, AsyncEvent.Type.QP_REQ_ERR),
        ACCESS(Syndrome.NAK_ACCESS, CompletionStatus.LOC_ACCESS_ERR, AsyncEvent.Type.QP_ACCESS_ERR),
        RECEIVE_TOO_SMALL(Syndrome.NAK_INVALID_REQUEST, CompletionStatus.LOC_LEN_ERR, AsyncEvent.Type.QP_REQ_ERR),
        RECEIVE_UNUSABLE(Syndrome.NAK_OPERATION, CompletionStatus.LOC_PROT_ERR, AsyncEvent.Type.QP_FATAL);

        final int syndrome;
        final CompletionStatus status;
        final AsyncEvent.Type event;

        Kind(int syndrome, CompletionStatus status, AsyncEvent.Type event) {
            this.syndrome = syndrome;
            this.status = status;
            this.event = event;
        }
    }

    final Kind kind;
    final transient Cause why;

    RequestError(Kind kind, Cause why) {
        super(null, null, false, false);
        this.kind = kind;
        this.why = why;
    }

    /** Throws unless the QP's own access flags allow a request (rxe: check_op_valid). */
    static void checkQpAccess(QpContext context, int needed) throws RequestError {
        int missing = needed & ~context.accessFlags();
        if (missing != 0) {
            throw invalid(
                    Cause.of("This QP's access lacks %s. Add it when moving to INIT.", AccessFlags.toSet(missing)));
        }
    }

    /** Returns the length in a RETH, or throws if no message can be that long (rxe: rxe_resp_check_length). */
    static long checkedLength(Packet request) throws RequestError {
        if (request.dmaLength() > QpContext.MAX_MESSAGE_BYTES) {
            throw invalid(Cause.of(
                    "It names %d bytes, and a message holds at most %d.",
                    request.dmaLength(), QpContext.MAX_MESSAGE_BYTES));
        }
        return request.dmaLength();
    }

    static RequestError invalid(Cause why) {
        return new RequestError(Kind.INVALID_REQUEST, why);
    }

    static RequestError access(MemoryFault fault) {
        return new RequestError(Kind.ACCESS, fault.why());
    }
}
