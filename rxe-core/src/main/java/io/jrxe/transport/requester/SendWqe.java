package io.jrxe.transport.requester;

import io.jrxe.memory.AccessFlags;
import io.jrxe.memory.SgList;
import io.jrxe.observe.Cause;
import io.jrxe.transport.path.Ah;
import io.jrxe.verbs.CompletionStatus;
import io.jrxe.verbs.Operation;
import io.jrxe.verbs.SendRequest;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** A posted send request, and its place in the stream of packets. */
final class SendWqe {
    private static final MemorySegment NO_BYTES = MemorySegment.ofArray(new byte[0]);

    final SgList sgList = new SgList();
    long id;
    Operation operation = Operation.SEND;
    boolean signaled;
    boolean solicited;
    boolean fenced;
    boolean hasImmediate;
    boolean invalidates;
    boolean flushesRegion;
    boolean isInline;
    MemorySegment inline = NO_BYTES;
    long length;
    long remoteAddress;
    long operand;
    long compare;
    int key;
    int immediate;
    int access;

    /** Where a UD send goes. */
    @Nullable
    Ah ah;

    int remoteQp;
    int qKey;

    /** The position of its first packet, and how many PSNs it takes. A local operation takes none. */
    long first;

    int packets;
    /** The truesize of each of its packets, and the total truesize of all earlier requests. */
    int packetTruesize;

    long truesizeBefore;
    /** How many request packets before it take one of the responder's resources. */
    long rdAtomicsBefore;
    /** The truesize of the responses to those. */
    long responsesBefore;

    /** Why it cannot be carried out. It is reported once every earlier request has finished. */
    @Nullable
    Cause failure;

    CompletionStatus failureStatus = CompletionStatus.SUCCESS;

    void copyFrom(SendRequest request, @Nullable Ah ah) {
        sgList.copyFrom(request);
        id = request.id();
        operation = request.operation();
        signaled = request.signaled();
        solicited = request.solicited();
        fenced = request.fenced();
        hasImmediate = request.hasImmediate();
        invalidates = request.invalidates();
        flushesRegion = request.flushesRegion();
        remoteAddress = request.remoteAddress();
        operand = request.operand();
        compare = request.expected();
        key = request.key();
        immediate = request.immediate();
        access = request.access().isEmpty() ? AccessFlags.NONE : AccessFlags.of(request.access());
        this.ah = ah;
        remoteQp = request.remoteQpNumber();
        qKey = request.qKey();
        failure = null;
        isInline = request.inlineLength() > 0;
        if (isInline) {
            if (inline.byteSize() < request.inlineLength()) {
                inline = MemorySegment.ofArray(new byte[request.inlineLength()]);
            }
            request.copyInlineTo(inline);
        }
        length = switch (operation) {
            case ATOMIC_WRITE -> Long.BYTES;
            case FLUSH, BIND_WINDOW, LOCAL_INVALIDATE -> 0;
            default -> isInline ? request.inlineLength() : sgList.totalBytes();
        };
    }

    long end() {
        return first + packets;
    }

    boolean isLocal() {
        return operation == Operation.BIND_WINDOW || operation == Operation.LOCAL_INVALIDATE;
    }

    /** Whether it is a READ, atomic or FLUSH. Those need a response of their own, and no later ACK completes them. */
    boolean isRdAtomic() {
        return !isLocal() && operation != Operation.SEND && operation != Operation.WRITE;
    }

    void fail(CompletionStatus status, Cause cause) {
        failureStatus = status;
        failure = cause;
    }
}
