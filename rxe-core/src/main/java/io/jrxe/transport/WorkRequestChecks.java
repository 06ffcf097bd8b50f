package io.jrxe.transport;

import io.jrxe.memory.AccessFlags;
import io.jrxe.transport.context.QpCaps;
import io.jrxe.transport.context.QpContext;
import io.jrxe.transport.path.Ah;
import io.jrxe.verbs.Access;
import io.jrxe.verbs.Operation;
import io.jrxe.verbs.QpState;
import io.jrxe.verbs.QpType;
import io.jrxe.verbs.SendRequest;
import org.jspecify.annotations.Nullable;

/** Checks a work request before it is posted, so that a mistake throws with nothing changed (rxe: validate_send_wr). */
final class WorkRequestChecks {
    private WorkRequestChecks() {}

    static void check(QpContext qp, SendRequest request, @Nullable Ah ah) {
        Operation operation = request.operation();
        QpCaps caps = qp.caps();
        if (qp.state() == QpState.RESET || qp.state() == QpState.INIT || qp.state() == QpState.RTR) {
            throw new IllegalStateException(
                    "Cannot post a send on %s: it is in %s. Connect it with a CmId, or move it through INIT and RTR to RTS."
                            .formatted(qp, qp.state()));
        }
        if (!isOffered(qp.type(), request)) {
            throw invalidRequest(qp, request, qp.type() + " does not offer it", "Use an RC queue pair");
        }
        if (request.entryCount() > caps.maxSendEntries()) {
            throw invalidRequest(
                    qp,
                    request,
                    "it has %d buffers, and the QP takes %d".formatted(request.entryCount(), caps.maxSendEntries()),
                    "Raise QpSpec.maxSendEntries");
        }
        if ((qp.type() == QpType.UD) != (ah != null)) {
            throw invalidRequest(
                    qp, request, "a UD send needs a destination, and no other takes one", "See SendRequest.to");
        }
        boolean carriesData = operation == Operation.SEND || operation == Operation.WRITE;
        if (request.hasImmediate() && (!carriesData || request.invalidates())) {
            throw invalidRequest(
                    qp,
                    request,
                    "only a plain SEND or WRITE takes an immediate",
                    "Call clear() before reusing a request");
        }
        if (request.inlineLength() > 0) {
            checkInline(qp, request, carriesData);
        }
        long bytes = 0;
        for (int i = 0; i < request.entryCount(); i++) {
            bytes += request.entryLength(i);
        }
        if (bytes > QpContext.MAX_MESSAGE_BYTES && operation != Operation.BIND_WINDOW) {
            throw invalidRequest(
                    qp,
                    request,
                    "it has %d bytes, and a message holds at most %d".formatted(bytes, QpContext.MAX_MESSAGE_BYTES),
                    "Split it");
        }
        if (!carriesData) {
            checkOperands(qp, request, bytes);
        }
    }

    private static boolean isOffered(QpType type, SendRequest request) {
        return switch (request.operation()) {
            case SEND -> type == QpType.RC || !request.invalidates();
            case WRITE, BIND_WINDOW, LOCAL_INVALIDATE -> type != QpType.UD;
            default -> type == QpType.RC;
        };
    }

    private static void checkInline(QpContext qp, SendRequest request, boolean carriesData) {
        if (!carriesData || request.entryCount() > 0) {
            throw invalidRequest(
                    qp,
                    request,
                    "only a SEND or WRITE with no buffers takes inline data",
                    "Call clear() before reusing a request");
        }
        if (request.inlineLength() > qp.caps().maxInlineBytes()) {
            throw invalidRequest(
                    qp,
                    request,
                    "it has %d inline bytes, and the QP takes %d"
                            .formatted(request.inlineLength(), qp.caps().maxInlineBytes()),
                    "Raise QpSpec.maxInlineBytes, or send from a region");
        }
    }

    private static void checkOperands(QpContext qp, SendRequest request, long bytes) {
        switch (request.operation()) {
            case READ, ATOMIC_WRITE -> checkDepth(qp, request);
            case COMPARE_AND_SWAP, FETCH_AND_ADD -> {
                checkDepth(qp, request);
                if (bytes != Long.BYTES) {
                    throw invalidRequest(
                            qp, request, "its buffer has " + bytes + " bytes", "Give it 8, for the old value");
                }
            }
            case FLUSH -> {
                int placement = AccessFlags.of(request.access());
                if (placement == AccessFlags.NONE
                        || (placement
                                        & ~(AccessFlags.of(Access.FLUSH_GLOBAL)
                                                | AccessFlags.of(Access.FLUSH_PERSISTENT)))
                                != 0) {
                    throw invalidRequest(
                            qp,
                            request,
                            "its placement is " + request.access(),
                            "Give FLUSH_GLOBAL, FLUSH_PERSISTENT or both");
                }
                if (request.operand() < 0 || request.operand() > QpContext.MAX_MESSAGE_BYTES) {
                    throw invalidRequest(
                            qp,
                            request,
                            "its length is " + request.operand(),
                            "Give at most 2^31 bytes, or flush the whole region");
                }
            }
            case BIND_WINDOW -> {
                if (request.entryCount() > 1) {
                    throw invalidRequest(qp, request, "a window covers one buffer", "Give it no more");
                }
            }
            default -> {}
        }
    }

    private static void checkDepth(QpContext qp, SendRequest request) {
        if (qp.attributes().initiatorDepth() == 0 && qp.state() != QpState.ERR) {
            throw invalidRequest(
                    qp,
                    request,
                    "its initiator depth is 0, so the request would wait for ever",
                    "Connect with a depth of at least 1 on both sides");
        }
    }

    private static IllegalArgumentException invalidRequest(
            QpContext qp, SendRequest request, String cause, String remedy) {
        return new IllegalArgumentException(
                "Cannot post this %s on %s: %s. %s.".formatted(request.operation(), qp, cause, remedy));
    }
}
