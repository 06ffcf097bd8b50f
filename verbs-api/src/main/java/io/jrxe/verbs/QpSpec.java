package io.jrxe.verbs;

import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The creation attributes of a queue pair ({@code struct ibv_qp_init_attr}). They cannot be changed once the queue pair
 * exists. {@link DeviceLimits} bounds each number.
 */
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

    /** Describes a queue pair with one CQ for both sends and receives. */
    public QpSpec(QpType type, CompletionQueue cq) {
        this(type, cq, cq);
    }

    /** Describes a queue pair with separate CQs for sends and receives. */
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

    /** Returns the CQ of the send queue. */
    public CompletionQueue sendCq() {
        return sendCq;
    }

    /** Returns the CQ of the receive queue. */
    public CompletionQueue receiveCq() {
        return receiveCq;
    }

    /** Sets a shared receive queue, which replaces the queue pair's own receive queue. */
    public QpSpec srq(@Nullable SharedReceiveQueue value) {
        srq = value;
        return this;
    }

    /** Returns the shared receive queue, if any. */
    public @Nullable SharedReceiveQueue srq() {
        return srq;
    }

    /** Sets how many send requests may be outstanding ({@code max_send_wr}). The default is 128. */
    public QpSpec sendDepth(int value) {
        sendDepth = Arguments.inRange("The send depth", value, 0, Integer.MAX_VALUE);
        return this;
    }

    /** Returns the send depth. */
    public int sendDepth() {
        return sendDepth;
    }

    /** Sets how many receives may be posted at a time ({@code max_recv_wr}). The default is 128. */
    public QpSpec receiveDepth(int value) {
        receiveDepth = Arguments.inRange("The receive depth", value, 0, Integer.MAX_VALUE);
        return this;
    }

    /** Returns the receive depth. */
    public int receiveDepth() {
        return receiveDepth;
    }

    /** Sets the maximum number of buffers in a send request ({@code max_send_sge}). The default is 4. */
    public QpSpec maxSendEntries(int value) {
        maxSendEntries = Arguments.inRange("The number of send entries", value, 0, Integer.MAX_VALUE);
        return this;
    }

    /** Returns the maximum number of buffers in a send request. */
    public int maxSendEntries() {
        return maxSendEntries;
    }

    /** Sets the maximum number of buffers in a receive ({@code max_recv_sge}). The default is 4. */
    public QpSpec maxReceiveEntries(int value) {
        maxReceiveEntries = Arguments.inRange("The number of receive entries", value, 0, Integer.MAX_VALUE);
        return this;
    }

    /** Returns the maximum number of buffers in a receive. */
    public int maxReceiveEntries() {
        return maxReceiveEntries;
    }

    /** Sets the maximum length of a request's inline data ({@code max_inline_data}). The default is 256. */
    public QpSpec maxInlineBytes(int value) {
        maxInlineBytes = Arguments.inRange("The inline size", value, 0, Integer.MAX_VALUE);
        return this;
    }

    /** Returns the maximum length of a request's inline data. */
    public int maxInlineBytes() {
        return maxInlineBytes;
    }

    /** Sets whether unsignalled send requests also generate completions ({@code sq_sig_all}). The default is false. */
    public QpSpec signalAll(boolean value) {
        signalAll = value;
        return this;
    }

    /** Tells whether every send request generates a completion. */
    public boolean signalAll() {
        return signalAll;
    }

    @Override
    public String toString() {
        return ("QpSpec[type=%s, sendCq=%s, receiveCq=%s, srq=%s, sendDepth=%d, receiveDepth=%d, maxSendEntries=%d,"
                        + " maxReceiveEntries=%d, maxInlineBytes=%d, signalAll=%b]")
                .formatted(
                        type,
                        sendCq,
                        receiveCq,
                        srq,
                        sendDepth,
                        receiveDepth,
                        maxSendEntries,
                        maxReceiveEntries,
                        maxInlineBytes,
                        signalAll);
    }
}
