package io.jrxe.queue;

import io.jrxe.observe.Cause;
import io.jrxe.verbs.CompletionStatus;
import io.jrxe.verbs.Operation;
import io.jrxe.verbs.WorkCompletion;
import io.jrxe.wire.Header;
import io.jrxe.wire.Opcode;
import io.jrxe.wire.Packet;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** A reusable completion, in a queue or in a user's batch. */
public final class Cqe implements WorkCompletion {
    private long id;
    private long length;
    private CompletionStatus status = CompletionStatus.SUCCESS;
    private Operation operation = Operation.SEND;
    private @Nullable Cause cause;
    private int qpNumber;
    private int sourceQpNumber;
    private int immediate;
    private int invalidatedKey;
    private boolean hasImmediate;
    private boolean hasInvalidatedKey;
    private boolean hasGrh;
    private boolean cameOverIpv4;
    private boolean solicited;

    /** Resets this to a successful completion with no optional fields. */
    public Cqe of(int qp, long requestId, Operation done, long bytes) {
        qpNumber = qp;
        id = requestId;
        operation = done;
        length = bytes;
        status = CompletionStatus.SUCCESS;
        cause = null;
        sourceQpNumber = immediate = invalidatedKey = 0;
        hasImmediate = hasInvalidatedKey = hasGrh = cameOverIpv4 = solicited = false;
        return this;
    }

    public Cqe failed(CompletionStatus failure, Cause why) {
        status = failure;
        cause = why;
        length = 0;
        return this;
    }

    /** Adds the fields that come from the last packet of a received message (rxe: do_complete in rxe_resp.c). */
    public Cqe withLastPacket(Packet packet, int connectedQp) {
        Opcode opcode = packet.opcode();
        solicited = packet.solicited();
        hasGrh = opcode.has(Header.DETH);
        sourceQpNumber = hasGrh ? packet.sourceQp() : connectedQp;
        hasImmediate = opcode.has(Header.IMMDT);
        immediate = hasImmediate ? packet.immediate() : 0;
        hasInvalidatedKey = opcode.has(Header.IETH);
        invalidatedKey = hasInvalidatedKey ? packet.invalidateKey() : 0;
        return this;
    }

    public Cqe withIpVersion(boolean isIpv4) {
        cameOverIpv4 = isIpv4;
        return this;
    }

    public Cqe copyFrom(Cqe other) {
        of(other.qpNumber, other.id, other.operation, other.length);
        status = other.status;
        cause = other.cause;
        sourceQpNumber = other.sourceQpNumber;
        immediate = other.immediate;
        invalidatedKey = other.invalidatedKey;
        hasImmediate = other.hasImmediate;
        hasInvalidatedKey = other.hasInvalidatedKey;
        hasGrh = other.hasGrh;
        cameOverIpv4 = other.cameOverIpv4;
        solicited = other.solicited;
        return this;
    }

    /** Whether it wakes a queue that is armed for solicited completions only. */
    public boolean isSolicitedOrError() {
        return solicited || !succeeded();
    }

    @Override
    public long id() {
        return id;
    }

    @Override
    public CompletionStatus status() {
        return status;
    }

    @Override
    public Operation operation() {
        return operation;
    }

    @Override
    public long length() {
        return length;
    }

    @Override
    public int qpNumber() {
        return qpNumber;
    }

    @Override
    public int sourceQpNumber() {
        return sourceQpNumber;
    }

    @Override
    public boolean hasImmediate() {
        return hasImmediate;
    }

    @Override
    public int immediate() {
        return immediate;
    }

    @Override
    public boolean hasInvalidatedKey() {
        return hasInvalidatedKey;
    }

    @Override
    public int invalidatedKey() {
        return invalidatedKey;
    }

    @Override
    public boolean hasGrh() {
        return hasGrh;
    }

    /** Whether the GRH holds an IPv4 header. It means nothing without {@link #hasGrh}. */
    public boolean cameOverIpv4() {
        return cameOverIpv4;
    }

    @Override
    public String explain() {
        String request = String.format(Locale.ROOT, "%s (id %d) on QP 0x%06x", operation, id, qpNumber);
        return cause == null
                ? request + " succeeded with " + length + " bytes."
                : request + " failed with " + status + ". " + cause.explain();
    }

    @Override
    public String toString() {
        return explain();
    }
}
