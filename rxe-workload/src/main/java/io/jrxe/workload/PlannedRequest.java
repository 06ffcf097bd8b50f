package io.jrxe.workload;

import io.jrxe.verbs.CompletionStatus;
import io.jrxe.verbs.Operation;
import io.jrxe.verbs.SendRequest;
import io.jrxe.workload.LocalMemory.Buffer;
import org.jspecify.annotations.Nullable;

/** A send request, with the outcome that the model expects. */
final class PlannedRequest {
    final SendRequest wr;
    Buffer buffer = new Buffer();
    /** The payload or, for a READ or an atomic, the expected response data. */
    byte[] data = {};
    /** The offset of the target range in the peer's memory. */
    int offset;
    /** The bytes that it writes at that offset. */
    byte[] stored = {};

    CompletionStatus expected = CompletionStatus.SUCCESS;
    /** A request of the other end that must succeed before this one is posted. */
    @Nullable
    PlannedRequest prerequisite;

    boolean posted;
    boolean succeeded;

    PlannedRequest(SendRequest wr) {
        this.wr = wr;
    }

    int index() {
        return (int) wr.id();
    }

    Operation operation() {
        return wr.operation();
    }

    boolean isValid() {
        return expected == CompletionStatus.SUCCESS;
    }

    boolean isLocallyInvalid() {
        return expected == CompletionStatus.LOC_PROT_ERR;
    }

    /** A READ's bad buffer may be noticed only when the response arrives, after later requests were sent. */
    boolean blocksLaterRequests() {
        return !isValid() && !(isLocallyInvalid() && operation() == Operation.READ);
    }

    boolean consumesReceive() {
        return operation() == Operation.SEND || wr.hasImmediate();
    }

    boolean returnsData() {
        return operation() == Operation.READ
                || operation() == Operation.COMPARE_AND_SWAP
                || operation() == Operation.FETCH_AND_ADD;
    }

    boolean stores(int at, byte value) {
        return at >= offset && at - offset < stored.length && stored[at - offset] == value;
    }

    @Override
    public String toString() {
        return "request %d (%s of %d bytes)".formatted(index(), operation(), data.length);
    }
}
