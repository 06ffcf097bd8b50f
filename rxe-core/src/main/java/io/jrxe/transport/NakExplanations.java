package io.jrxe.transport;

import io.jrxe.memory.AccessFlags;
import io.jrxe.observe.Cause;
import io.jrxe.verbs.Access;
import io.jrxe.verbs.Mtu;
import io.jrxe.verbs.Operation;
import io.jrxe.wire.Syndrome;

/** A fatal NAK carries only a code. This says what the request was, and so what the peer can have objected to. */
final class NakExplanations {
    private NakExplanations() {}

    static Cause of(Qp qp, SendWqe wqe, int psn, int syndrome) {
        Cause answer = qp.diagnostics
                .peerAsSubject()
                .then(Cause.of("answered PSN %d with %s.", psn, Syndrome.describe(syndrome)));
        return answer.then(
                switch (syndrome) {
                    case Syndrome.NAK_ACCESS -> access(wqe);
                    case Syndrome.NAK_INVALID_REQUEST -> invalidRequest(qp, wqe);
                    default ->
                        wqe.operation == Operation.SEND
                                ? Cause.of(
                                        "Its receive buffer is smaller than the %d bytes sent, or has a wrong lkey.",
                                        wqe.length)
                                : Cause.of("Its own log has the reason.");
                });
    }

    private static Cause access(SendWqe wqe) {
        if (wqe.operation == Operation.SEND) {
            return Cause.of(
                    "It cannot invalidate rkey 0x%x, which must name a type 2 window bound through that QP.", wqe.key);
        }
        return Cause.of(
                "It refused rkey 0x%x for %d bytes at 0x%x: the rkey is wrong or stale, the range is outside its region, or the region lacks %s.",
                wqe.key, wqe.operation == Operation.FLUSH ? wqe.operand : wqe.length, wqe.remoteAddress, rightFor(wqe));
    }

    private static Cause invalidRequest(Qp qp, SendWqe wqe) {
        Cause mtu = wqe.length > Mtu.MTU_256.bytes()
                ? Cause.of("The path MTUs may differ: it is %d here, and must be the same there.", qp.mtuBytes())
                : () -> "";
        return switch (wqe.operation) {
            case SEND -> mtu.then(Cause.of("Its receive buffer may be smaller than the %d bytes sent.", wqe.length));
            case WRITE -> mtu.then(Cause.of("Its QP's access may lack REMOTE_WRITE."));
            case READ, FLUSH -> Cause.of("Its QP's access lacks %s, or it has no responder resources.", rightFor(wqe));
            default ->
                wqe.remoteAddress % Long.BYTES != 0
                        ? Cause.of("The address 0x%x is not a multiple of 8.", wqe.remoteAddress)
                        : Cause.of("Its QP's access lacks %s, or it has no responder resources.", rightFor(wqe));
        };
    }

    private static Object rightFor(SendWqe wqe) {
        return switch (wqe.operation) {
            case READ -> Access.REMOTE_READ;
            case COMPARE_AND_SWAP, FETCH_AND_ADD -> Access.REMOTE_ATOMIC;
            case FLUSH -> AccessFlags.toSet(wqe.rights);
            default -> Access.REMOTE_WRITE;
        };
    }
}
