package io.jrxe.workload;

import io.jrxe.verbs.CompletionStatus;
import io.jrxe.verbs.Gid;
import io.jrxe.verbs.Grh;
import io.jrxe.verbs.Operation;
import io.jrxe.verbs.QpState;
import io.jrxe.verbs.QpType;
import io.jrxe.verbs.SendRequest;
import io.jrxe.verbs.WorkCompletion;
import io.jrxe.workload.LocalMemory.Buffer;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Locale;
import java.util.OptionalInt;
import java.util.stream.IntStream;

/** The messages that are sent to one queue pair, against which its receive completions are checked. */
final class ExpectedMessages {
    private final Harness harness;
    private final QpModel owner;
    private final QpType type;
    private final List<Message> messages = new ArrayList<>();
    private final BitSet delivered = new BitSet();
    private int acknowledged;
    private boolean sawDuplicateOrReordering;
    private boolean failed;

    private record Message(QpModel sender, PlannedRequest request, Gid destination) {}

    ExpectedMessages(Harness harness, QpModel owner, QpType type) {
        this.harness = harness;
        this.owner = owner;
        this.type = type;
    }

    void expect(QpModel sender, PlannedRequest request, Gid destination) {
        messages.add(new Message(sender, request, destination));
    }

    /** Notes that this request succeeded at the sender. Its message and all earlier ones must have been delivered. */
    void onSenderSuccess(PlannedRequest request) {
        while (acknowledged < messages.size()
                && messages.get(acknowledged).request.index() <= request.index()) {
            acknowledged++;
        }
    }

    void checkAcknowledgedWereDelivered() {
        Check.that(
                delivered.length() >= acknowledged,
                "%s lacks message %d, which its sender saw succeed.",
                owner,
                delivered.length());
    }

    void onCompletion(WorkCompletion completion, Buffer buffer) {
        if (!completion.succeeded()) {
            boolean allowed = owner.qp.state() == QpState.ERR
                    && (completion.status() == CompletionStatus.WR_FLUSH_ERR
                            || (!failed
                                    && type == QpType.RC
                                    && owner.peer().sendQueue.hasPostedInvalidRequest()));
            Check.that(
                    allowed,
                    "%s failed a receive with %s, for no good reason: %s",
                    owner,
                    completion.status(),
                    completion.explain());
            failed = true;
            buffer.poison();
            return;
        }
        Check.that(!failed, "%s let a receive succeed after a failure.", owner);
        harness.count(type.name().toLowerCase(Locale.ROOT), completion.operation());
        int length = completion.operation() == Operation.RECEIVE ? (int) completion.length() : 0;
        Check.that(length <= buffer.length(), "%s received more than its buffer holds.", owner);
        byte[] content = buffer.readAndPoison(length);
        if (type == QpType.RC) {
            deliverNext(completion, content);
        } else {
            // An abandoned UC message may have used the buffer before.
            if (type == QpType.UC) {
                buffer.poison();
            }
            deliverAny(completion, content);
        }
    }

    private void deliverNext(WorkCompletion completion, byte[] content) {
        int index = delivered.length();
        Check.that(index < messages.size(), "%s received more messages than were sent.", owner);
        Message message = messages.get(index);
        Check.that(
                matches(message, completion, content), "%s received something other than %s.", owner, message.request);
        delivered.set(index);
        message.sender.target().checkExecutedThrough(message.request);
    }

    /** Short messages may be identical, so a completion is matched with an undelivered one if there is any. */
    private void deliverAny(WorkCompletion completion, byte[] content) {
        int[] candidates = IntStream.range(0, messages.size())
                .filter(index -> matches(messages.get(index), completion, content))
                .toArray();
        Check.that(candidates.length > 0, "%s received %d bytes that nobody sent to it.", owner, completion.length());
        OptionalInt undelivered = IntStream.of(candidates)
                .filter(index -> type == QpType.UD ? !delivered.get(index) : index >= delivered.length())
                .findFirst();
        sawDuplicateOrReordering |= undelivered.isEmpty();
        undelivered.ifPresent(delivered::set);
        if (type == QpType.UC && candidates.length == 1) {
            Message message = messages.get(candidates[0]);
            message.sender.target().checkStored(message.request, 0);
        }
    }

    private boolean matches(Message message, WorkCompletion completion, byte[] content) {
        PlannedRequest request = message.request;
        SendRequest wr = request.wr;
        boolean isSend = wr.operation() == Operation.SEND;
        int headerBytes = type == QpType.UD ? Grh.BYTES : 0;
        return request.posted
                && request.isValid()
                && completion.operation() == (isSend ? Operation.RECEIVE : Operation.RECEIVE_WRITE_IMMEDIATE)
                && completion.length() == headerBytes + request.data.length
                && completion.hasImmediate() == wr.hasImmediate()
                && (!wr.hasImmediate() || completion.immediate() == wr.immediate())
                && completion.hasInvalidatedKey() == wr.invalidates()
                && (!wr.invalidates() || completion.invalidatedKey() == wr.key())
                && (!isSend
                        || Arrays.equals(content, headerBytes, content.length, request.data, 0, request.data.length))
                && (type != QpType.UD || cameFrom(message, completion, MemorySegment.ofArray(content)));
    }

    private static boolean cameFrom(Message message, WorkCompletion completion, MemorySegment header) {
        return completion.hasGrh()
                && completion.sourceQpNumber() == message.sender.qp.number()
                && Grh.source(header).address().equals(message.sender.host.address())
                && Grh.destination(header).equals(message.destination);
    }

    /** UC and UD may lose, duplicate or reorder a message only if the network did. */
    void checkUnreliableDelivery() {
        Check.that(
                !sawDuplicateOrReordering || harness.faults.duplicatedOrReorderedPackets() > 0,
                "%s received a message twice or out of order.",
                owner);
        int missing = delivered.nextClearBit(0);
        Check.that(
                missing == messages.size() || harness.faults.faultedPackets() > 0,
                "%s never received message %d.",
                owner,
                missing);
    }
}
