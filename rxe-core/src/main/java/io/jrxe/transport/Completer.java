package io.jrxe.transport;

import io.jrxe.memory.MemoryFault;
import io.jrxe.observe.Cause;
import io.jrxe.observe.Counter;
import io.jrxe.verbs.CompletionStatus;
import io.jrxe.verbs.Operation;
import io.jrxe.wire.Opcode;
import io.jrxe.wire.Packet;
import io.jrxe.wire.Psn;
import io.jrxe.wire.Syndrome;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;

/** Matches the responses of an RC peer with the requests that they answer. */
final class Completer {
    private final Qp qp;
    private final RcRequester requester;
    private final SendQueue queue;
    private final LossRecovery recovery;

    Completer(Qp qp, RcRequester requester, LossRecovery recovery) {
        this.qp = qp;
        this.requester = requester;
        this.queue = requester.queue;
        this.recovery = recovery;
    }

    void onResponse(Packet response) {
        qp.diagnostics.count(Counter.ACK_DEFERRED);
        long position = Psn.positionNear(queue.acknowledged(), response.psn());
        boolean isData = response.opcode() != Opcode.RC_ACK;
        int syndrome = isData ? Syndrome.ACK : response.syndrome();
        if (position >= queue.highest()) {
            qp.diagnostics.drop(Counter.DROP_UNEXPECTED_RESPONSE);
        } else if (Syndrome.isNak(syndrome) && syndrome != Syndrome.NAK_SEQUENCE) {
            onFatalNak(position, syndrome);
        } else if (position < queue.acknowledged()) {
            qp.diagnostics.count(Counter.DUPLICATE_RESPONSE);
        } else if (isData) {
            onData(position, response);
        } else {
            onAcknowledge(position, syndrome);
        }
    }

    private void onAcknowledge(long position, int syndrome) {
        if (Syndrome.isAck(syndrome)) {
            if (reach(position + 1)) {
                recovery.onAck();
            }
        } else if (Syndrome.isRnrNak(syndrome)) {
            qp.diagnostics.count(Counter.RCVD_RNR_ERR);
            if (reach(position)) {
                recovery.onRnrNak(syndrome);
            }
        } else if (syndrome == Syndrome.NAK_SEQUENCE) {
            qp.diagnostics.count(Counter.RCVD_SEQ_ERR);
            if (reach(position)) {
                recovery.onSequenceNak();
            }
        } else {
            qp.diagnostics.drop(Counter.DROP_MALFORMED);
        }
    }

    /**
     * Takes all before {@code position} as arrived, which any response implies. Returns false if a fetch on the way
     * still lacks its answer, which was therefore lost, or if the QP failed.
     */
    private boolean reach(long position) {
        long reached = queue.reachOfAcknowledgement(position);
        if (reached > queue.acknowledged()) {
            requester.acknowledge(reached);
        }
        if (requester.isStopped()) {
            return false;
        }
        if (reached < position) {
            recovery.onMissingResponse();
            return false;
        }
        return true;
    }

    private void onData(long position, Packet response) {
        if (!reach(position)) {
            return;
        }
        SendWqe wqe = queue.oldest();
        long offset = (position - wqe.first) * qp.mtuBytes();
        int bytes = wqe.operation == Operation.READ ? (int) Math.min(qp.mtuBytes(), wqe.length - offset) : 0;
        boolean isAtomic = wqe.operation == Operation.COMPARE_AND_SWAP || wqe.operation == Operation.FETCH_AND_ADD;
        if (!wqe.isRdAtomic() || isAtomic != (response.opcode() == Opcode.RC_ATOMIC_ACK)) {
            requester.failOldest(
                    CompletionStatus.BAD_RESP_ERR,
                    Cause.of("The peer answered PSN %d with %s.", response.psn(), response.opcode()));
        } else if (response.payloadBytes() != bytes) {
            requester.failOldest(
                    CompletionStatus.BAD_RESP_ERR,
                    Cause.of(
                            "The response with PSN %d has %d bytes, not %d. The path MTU is %d here: set the same on both sides.",
                            response.psn(), response.payloadBytes(), bytes, qp.mtuBytes()));
        } else {
            try {
                if (isAtomic) {
                    storeOriginal(wqe, response.originalValue());
                } else {
                    wqe.sgList.scatter(qp.keys(), qp.pd(), offset, response.memory(), response.payloadOffset(), bytes);
                }
                requester.acknowledge(position + 1);
            } catch (MemoryFault fault) {
                requester.failOldest(CompletionStatus.LOC_PROT_ERR, fault.why());
            }
        }
    }

    private void storeOriginal(SendWqe wqe, long value) throws MemoryFault {
        MemorySegment number = qp.shared().scratch();
        number.set(ValueLayout.JAVA_LONG_UNALIGNED, 0, value);
        wqe.sgList.scatter(qp.keys(), qp.pd(), 0, number, 0, Long.BYTES);
    }

    /** Linux refuses a READ that fails halfway under its first PSN, which by then counts as acknowledged. */
    private void onFatalNak(long position, int syndrome) {
        if (position < queue.acknowledged() && (!queue.hasStartedRequests() || position < queue.oldest().first)) {
            qp.diagnostics.count(Counter.DUPLICATE_RESPONSE);
        } else if (position < queue.acknowledged() || reach(position)) {
            CompletionStatus status = switch (syndrome) {
                case Syndrome.NAK_INVALID_REQUEST -> CompletionStatus.REM_INV_REQ_ERR;
                case Syndrome.NAK_ACCESS -> CompletionStatus.REM_ACCESS_ERR;
                default -> CompletionStatus.REM_OP_ERR;
            };
            requester.failOldest(status, NakExplanations.of(qp, queue.oldest(), Psn.of(position), syndrome));
        }
    }
}
