package io.jrxe.transport.requester;

import io.jrxe.memory.AccessFlags;
import io.jrxe.observe.Cause;
import io.jrxe.transport.context.QpContext;
import io.jrxe.verbs.Access;
import io.jrxe.verbs.Mtu;
import io.jrxe.verbs.Operation;
import io.jrxe.wire.Packet;
import io.jrxe.wire.Syndrome;

/**
 * Builds the text that says why an RC request failed. A method about the peer returns a predicate, for {@code
 * QpDiagnostics.aboutPeer}.
 */
final class SendErrorMessages {
    /** The reason for a retry that needs no mention, because it is the usual one. */
    static final String ACK_TIMEOUT = "no acknowledgement came in time";

    private SendErrorMessages() {}

    static Cause awaitedAck(int psn, int retriesSpent, int retries, boolean hasTimeout) {
        return hasTimeout
                ? Cause.of("Waiting for an ACK of PSN %d, with %d of %d retries spent.", psn, retriesSpent, retries)
                : Cause.of("Waiting for an ACK of PSN %d, for ever, because the ACK timeout is 0.", psn);
    }

    static Cause retriesExceeded(int psn, int retries, long timeoutNanos, String lastReason) {
        return Cause.of(
                "did not acknowledge PSN %d after %d retries with a timeout of %.1f ms%s.",
                psn,
                retries,
                timeoutNanos / 1e6,
                lastReason.equals(ACK_TIMEOUT) ? "" : "; the last time, " + lastReason);
    }

    static Cause rnrRetriesExceeded(int psn, int retries, int syndrome) {
        return Cause.of(
                "had no receive posted for PSN %d, after %d retries %.2f ms apart. Post receives there first, or set the RNR retry count to 7, which waits for ever.",
                psn, retries, Syndrome.rnrDelayNanos(syndrome) / 1e6);
    }

    static Cause longRnrWait(QpContext context) {
        return Cause.of(
                "has had no receive posted for a second. Post one there: with an RNR retry count of 7, %s waits for ever.",
                context);
    }

    static Cause wrongResponseOpcode(Packet response) {
        return Cause.of("The peer answered PSN %d with %s.", response.psn(), response.opcode());
    }

    static Cause wrongResponseLength(Packet response, int expectedBytes, int mtuBytes) {
        return Cause.of(
                "The response with PSN %d has %d bytes, not %d. The path MTU is %d here: set the same on both sides.",
                response.psn(), response.payloadBytes(), expectedBytes, mtuBytes);
    }

    /** A fatal NAK carries only a code, so this lists what the peer can have objected to in such a request. */
    static Cause fatalNak(SendWqe wqe, int psn, int syndrome, int mtuBytes) {
        return Cause.of("answered PSN %d with %s.", psn, Syndrome.describe(syndrome))
                .then(
                        switch (syndrome) {
                            case Syndrome.NAK_ACCESS -> access(wqe);
                            case Syndrome.NAK_INVALID_REQUEST -> invalidRequest(wqe, mtuBytes);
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

    private static Cause invalidRequest(SendWqe wqe, int mtuBytes) {
        Cause mtu = wqe.length > Mtu.MTU_256.bytes()
                ? Cause.of("The path MTUs may differ: it is %d here, and must be the same there.", mtuBytes)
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
            case FLUSH -> AccessFlags.toSet(wqe.access);
            default -> Access.REMOTE_WRITE;
        };
    }
}
