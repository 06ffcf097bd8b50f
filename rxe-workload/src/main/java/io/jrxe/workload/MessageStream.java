package io.jrxe.workload;

import io.jrxe.verbs.Access;
import io.jrxe.verbs.CompletionStatus;
import io.jrxe.verbs.MemoryRegion;
import io.jrxe.verbs.Operation;
import io.jrxe.verbs.QueuePair;
import io.jrxe.verbs.ReceiveRequest;
import io.jrxe.verbs.SendRequest;
import io.jrxe.verbs.WorkCompletion;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Messages of one size and operation on one RC connection. It checks the order and the bytes of each, and measures how
 * long the requester waits for them.
 */
final class MessageStream {
    static final int MAX_MESSAGES = 16;

    /** One end of a connection. */
    record End(StreamHost host, QueuePair qp) {}

    /**
     * What a stream carries.
     *
     * @param depth how many requests are posted at a time
     */
    record Shape(Operation operation, int messages, int messageBytes, int depth) {
        int packetsPerMessage(int mtuBytes) {
            return Math.ceilDiv(messageBytes, mtuBytes);
        }
    }

    final Shape shape;

    private final Harness harness;
    private final End requester;
    private final End responder;
    private final byte[] sourceBytes;
    private final byte[] targetBytes;
    private final MemoryRegion source;
    private final MemoryRegion target;
    private Runnable onReceived = () -> {};
    private int released;
    private int posted;
    private int completed;
    private int receivesPosted;
    private int received;
    private long waitingSince;
    private long longestWaitNanos;
    private long lastCompletionAt;
    private @Nullable CompletionStatus failure;
    private String failureText = "";

    MessageStream(Harness harness, End requester, End responder, Shape shape) {
        this.harness = harness;
        this.requester = requester;
        this.responder = responder;
        this.shape = shape;
        sourceBytes = harness.random.bytes(shape.messages * shape.messageBytes);
        targetBytes = new byte[sourceBytes.length];
        boolean reads = shape.operation == Operation.READ;
        source = (reads ? responder : requester).host.pd.register(sourceBytes, Access.REMOTE_READ);
        target = (reads ? requester : responder).host.pd.register(targetBytes, Access.LOCAL_WRITE, Access.REMOTE_WRITE);
        requester.host.onCompletion(requester.qp, this::onRequestCompletion);
        responder.host.onCompletion(responder.qp, this::onReceiveCompletion);
    }

    /** Lets the requester post this many more messages. */
    void release(int messages) {
        released += messages;
        restartWaitAt(harness.now());
        postRequests();
    }

    private void postRequests() {
        for (; posted < released && posted - completed < shape.depth; posted++) {
            long offset = (long) posted * shape.messageBytes;
            SendRequest request = new SendRequest().id(posted);
            switch (shape.operation) {
                case READ -> request.read(source.remote().at(offset)).add(target, offset, shape.messageBytes);
                case WRITE -> request.write(target.remote().at(offset)).add(source, offset, shape.messageBytes);
                default -> request.send().add(source, offset, shape.messageBytes);
            }
            Check.that(requester.qp.postSend(request), "%s has no room for request %d.", this, posted);
        }
    }

    /** Posts receives for up to this many more messages. The last comes with a spare, which nothing may consume. */
    void postReceives(int messages) {
        if (shape.operation != Operation.SEND || receivesPosted >= shape.messages) {
            return;
        }
        if (receivesPosted == received) {
            restartWaitAt(harness.now());
        }
        int end = receivesPosted + messages >= shape.messages ? shape.messages + 1 : receivesPosted + messages;
        for (; receivesPosted < end; receivesPosted++) {
            long offset = (long) (receivesPosted % shape.messages) * shape.messageBytes;
            ReceiveRequest request = new ReceiveRequest().id(receivesPosted).add(target, offset, shape.messageBytes);
            Check.that(responder.qp.postReceive(request), "%s has no room for receive %d.", this, receivesPosted);
        }
    }

    void onReceived(Runnable action) {
        onReceived = action;
    }

    /** The time before this does not count as waiting. */
    void restartWaitAt(long nanos) {
        waitingSince = Math.max(waitingSince, nanos);
    }

    private void onRequestCompletion(WorkCompletion completion) {
        Check.that(completion.id() == completed, "%s expected request %d, but got %s.", this, completed, completion);
        if (failure != null) {
            Check.that(
                    completion.status() == CompletionStatus.WR_FLUSH_ERR,
                    "%s failed, and then got %s.",
                    this,
                    completion);
        } else if (completion.status() == CompletionStatus.SUCCESS) {
            checkBytes(completed);
        } else {
            failure = completion.status();
            failureText = completion.explain();
        }
        completed++;
        lastCompletionAt = harness.now();
        longestWaitNanos = Math.max(longestWaitNanos, lastCompletionAt - waitingSince);
        restartWaitAt(lastCompletionAt);
        postRequests();
    }

    private void onReceiveCompletion(WorkCompletion completion) {
        Check.that(
                completion.status() == CompletionStatus.SUCCESS
                        && completion.id() == received
                        && received < posted
                        && completion.length() == shape.messageBytes,
                "%s had sent %d messages and received %d, and then got %s.",
                this,
                posted,
                received,
                completion);
        checkBytes(received++);
        onReceived.run();
    }

    private void checkBytes(int message) {
        int from = message * shape.messageBytes;
        int to = from + shape.messageBytes;
        int at = Arrays.mismatch(sourceBytes, from, to, targetBytes, from, to);
        Check.that(at < 0, "Byte %d of message %d of %s is wrong.", at, message, this);
    }

    boolean isFinished() {
        return completed == shape.messages;
    }

    long longestWaitNanos() {
        return longestWaitNanos;
    }

    long lastCompletionAt() {
        return lastCompletionAt;
    }

    /** The status of the first request that failed. */
    @Nullable
    CompletionStatus failure() {
        return failure;
    }

    /** Call it when the network is idle, so that a late duplicate has had its effect. */
    void checkDelivered() {
        Check.that(failure == null, "%s failed: %s", this, failureText);
        Check.that(isFinished(), "%s completed only %d requests.", this, completed);
        Check.that(
                shape.operation != Operation.SEND || received == shape.messages,
                "%s received only %d messages.",
                this,
                received);
        Check.that(Arrays.equals(sourceBytes, targetBytes), "The bytes of %s changed after they had arrived.", this);
    }

    @Override
    public String toString() {
        return "The stream of %s from %s to %s"
                .formatted(shape, requester.host.device.name(), responder.host.device.name());
    }
}
