package io.jrxe.tools.perftest;

import io.jrxe.tools.cli.ToolException;
import io.jrxe.verbs.AddressHandle;
import io.jrxe.verbs.QueuePair;
import io.jrxe.verbs.ReceiveRequest;
import io.jrxe.verbs.SendRequest;
import io.jrxe.verbs.Slice;
import io.jrxe.verbs.WorkCompletion;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.VarHandle;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One QP of a test, with its local and remote buffers. Its work requests have its index as their ID. */
final class PerftestQp {
    private static final VarHandle BYTE = ValueLayout.JAVA_BYTE.varHandle().withInvokeExactBehavior();

    private final PerftestOptions options;
    private final int index;
    private final QueuePair queuePair;
    private final MemorySegment source;
    private final MemorySegment target;
    private final int localKey;

    private final ReceiveRequest receive;

    private long remoteAddress;
    private int remoteKey;
    private @Nullable AddressHandle destination;
    private int remoteQpNumber;
    private int qKey;

    PerftestQp(PerftestOptions options, int index, QueuePair queuePair, Slice source, Slice target) {
        this.options = options;
        this.index = index;
        this.queuePair = queuePair;
        this.source = source.memory();
        this.target = target.memory();
        localKey = source.region().localKey();
        receive = new ReceiveRequest().id(index).add(target);
    }

    QueuePair queuePair() {
        return queuePair;
    }

    long targetAddress() {
        return target.address();
    }

    void setRemoteBuffer(long address, int key) {
        remoteAddress = address;
        remoteKey = key;
    }

    void setUdDestination(AddressHandle handle, int qpNumber, int remoteQKey) {
        destination = handle;
        remoteQpNumber = qpNumber;
        qKey = remoteQKey;
    }

    /** Fills in a request for the test's verb, with the same offset into the local and the remote buffer. */
    void buildRequest(SendRequest request, long offset, long bytes, boolean signaled) {
        request.clear().id(index).signaled(signaled);
        long remote = remoteAddress + offset;
        switch (options.verb) {
            case SEND -> {
                if (destination != null) {
                    request.to(destination, remoteQpNumber, qKey);
                }
            }
            case WRITE -> request.write(remote, remoteKey);
            case READ -> request.read(remote, remoteKey);
            case ATOMIC -> {
                if (options.atomicType == PerftestOptions.AtomicType.FETCH_AND_ADD) {
                    request.fetchAndAdd(remote, remoteKey, 1);
                } else {
                    request.compareAndSwap(remote, remoteKey, 0, 0);
                }
            }
        }
        if (bytes <= options.inlineBytes) {
            request.addInline(source, offset, bytes);
        } else {
            request.add(source.address() + offset, bytes, localKey);
        }
    }

    void post(SendRequest request) {
        requireRoom(queuePair.postSend(request));
    }

    void post(List<SendRequest> requests) {
        requireRoom(queuePair.postSend(requests));
    }

    void postReceive() {
        requireRoom(queuePair.postReceive(receive));
    }

    private void requireRoom(boolean posted) {
        if (!posted) {
            throw new AssertionError("The test overfilled a queue of " + queuePair);
        }
    }

    /** Puts a sequence number in the last byte of the next WRITE. ib_write_lat's peer polls that byte. */
    void writeSequenceByte(long bytes, long number) {
        source.set(ValueLayout.JAVA_BYTE, bytes - 1, (byte) number);
    }

    boolean hasSequenceByte(long bytes, long number) {
        return (byte) BYTE.getAcquire(target, bytes - 1) == (byte) number;
    }

    static WorkCompletion requireSuccess(WorkCompletion completion) {
        if (!completion.succeeded()) {
            throw new ToolException("Completion with error, status %d: %s"
                    .formatted(completion.status().code(), completion.explain()));
        }
        return completion;
    }
}
