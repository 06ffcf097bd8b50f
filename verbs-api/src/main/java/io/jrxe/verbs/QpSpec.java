package io.jrxe.verbs;

import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** What a queue pair is created with, and keeps for life. {@link DeviceLimits} bounds each number. */
public final class QpSpec {
    private final QpType type;
    private final CompletionQueue sendCq;
    private final CompletionQueue receiveCq;
    private @Nullable SharedReceiveQueue srq;
    private int sendDepth = 128;
    private int receiveDepth = 128;
    private int maxSendEntries = 4;
    private int maxReceiveEntries = 4;
    private int maxInlineBytes = 256;
    private boolean signalAll;

    /** Starts a queue pair whose sends and receives complete on one queue. */
    public QpSpec(QpType type, CompletionQueue cq) {
        this(type, cq, cq);
    }

    /** Starts a queue pair whose sends and receives complete apart. */
    public QpSpec(QpType type, CompletionQueue sendCq, CompletionQueue receiveCq) {
        this.type = Objects.requireNonNull(type, "type");
        this.sendCq = Objects.requireNonNull(sendCq, "sendCq");
        this.receiveCq = Objects.requireNonNull(receiveCq, "receiveCq");
    }

    /** Returns an independent copy. */
    public QpSpec copy() {
        return new QpSpec(type, sendCq, receiveCq)
                .srq(srq)
                .sendDepth(sendDepth)
                .receiveDepth(receiveDepth)
                .maxSendEntries(maxSendEntries)
                .maxReceiveEntries(maxReceiveEntries)
                .maxInlineBytes(maxInlineBytes)
                .signalAll(signalAll);
    }

    /** Returns the transport service. */
    public QpType type() {
        return type;
    }

    /** Returns where sends complete. */
    public CompletionQueue sendCq() {
        return sendCq;
    }

    /** Returns where receives complete. */
    public CompletionQueue receiveCq() {
        return receiveCq;
    }

    /** Takes receives from a shared queue instead of one of its own. */
    public QpSpec srq(@Nullable SharedReceiveQueue value) {
        srq = value;
        return this;
    }

    /** Returns the shared receive queue, if any. */
    public @Nullable SharedReceiveQueue srq() {
        return srq;
    }

    /** Sets how many send requests may be outstanding. The default is 128. */
    public QpSpec sendDepth(int value) {
        sendDepth = Arguments.inRange("The send depth", value, 0, Integer.MAX_VALUE);
        return this;
    }

    /** Returns the send depth. */
    public int sendDepth() {
        return sendDepth;
    }

    /** Sets how many receives may wait. The default is 128. */
    public QpSpec receiveDepth(int value) {
        receiveDepth = Arguments.inRange("The receive depth", value, 0, Integer.MAX_VALUE);
        return this;
    }

    /** Returns the receive depth. */
    public int receiveDepth() {
        return receiveDepth;
    }

    /** Sets the most buffers in a send request. The default is 4. */
    public QpSpec maxSendEntries(int value) {
        maxSendEntries = Arguments.inRange("The number of send entries", value, 0, Integer.MAX_VALUE);
        return this;
    }

    /** Returns the most buffers in a send request. */
    public int maxSendEntries() {
        return maxSendEntries;
    }

    /** Sets the most buffers in a receive. The default is 4. */
    public QpSpec maxReceiveEntries(int value) {
        maxReceiveEntries = Arguments.inRange("The number of receive entries", value, 0, Integer.MAX_VALUE);
        return this;
    }

    /** Returns the most buffers in a receive. */
    public int maxReceiveEntries() {
        return maxReceiveEntries;
    }

    /** Sets the most inline data in a request. The default is 256. */
    public QpSpec maxInlineBytes(int value) {
        maxInlineBytes = Arguments.inRange("The inline size", value, 0, Integer.MAX_VALUE);
        return this;
    }

    /** Returns the most inline data in a request. */
    public int maxInlineBytes() {
        return maxInlineBytes;
    }

    /** Sets whether every send request completes, signalled or not. The default is false. */
    public QpSpec signalAll(boolean value) {
        signalAll = value;
        return this;
    }

    /** Tells whether every send request completes. */
    public boolean signalAll() {
        return signalAll;
    }
}
