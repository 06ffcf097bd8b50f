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

/** The messages that are sent to one queue pair, against which its receive completions are judged. */
final class Inbox {
    private final World world;
    private final Endpoint owner;
    private final QpType type;
    private final List<Message> messages = new ArrayList<>();
    private final BitSet delivered = new BitSet();
    private int promised;
    private boolean sawMixUp;
    private boolean failed;

    private record Message(Endpoint sender, Request request, Gid destination) {}

    Inbox(World world, Endpoint owner, QpType type) {
        this.world = world;
        this.owner = owner;
        this.type = type;
    }

    void expect(Endpoint sender, Request request, Gid destination) {
        messages.add(new Message(sender, request, destination));
    }

    /** Notes that the sender was told of this request's success, and so of all before it. */
    void promise(Request request) {
        while (promised < messages.size() && messages.get(promised).request.index() <= request.index()) {
            promised++;
        }
    }

    void checkPromises() {
        Check.that(
                delivered.length() >= promised,
                "%s lacks message %d, which its sender saw succeed.",
                owner,
                delivered.length());
    }

    void onCompletion(WorkCompletion completion, Buffer buffer) {
        if (!completion.succeeded()) {
            boolean rightly = owner.qp.state() == QpState.ERR
                    && (completion.status() == CompletionStatus.WR_FLUSH_ERR
                            || (!failed
                                    && type == QpType.RC
                                    && owner.peer().sends.hasPostedInvalidRequest()));
            Check.that(
                    rightly,
                    "%s failed a receive with %s, for no good reason: %s",
                    owner,
                    completion.status(),
                    completion.explain());
            failed = true;
            buffer.discard();
            return;
        }
        Check.that(!failed, "%s let a receive succeed after a failure.", owner);
        world.count(type.name().toLowerCase(Locale.ROOT), completion.operation());
        int length = completion.operation() == Operation.RECEIVE ? (int) completion.length() : 0;
        Check.that(length <= buffer.length(), "%s received more than its buffer holds.", owner);
        byte[] content = buffer.takeBack(length);
        if (type == QpType.RC) {
            deliverNext(completion, content);
        } else {
            // An abandoned UC message may have used the buffer before.
            if (type == QpType.UC) {
                buffer.discard();
            }
            deliverAny(completion, content);
        }
    }

    private void deliverNext(WorkCompletion completion, byte[] content) {
        int index = delivered.length();
        Check.that(index < messages.size(), "%s received more messages than were sent.", owner);
        Message message = messages.get(index);
        Check.that(fits(message, completion, content), "%s received something other than %s.", owner, message.request);
        delivered.set(index);
        message.sender.target().checkRanThrough(message.request);
    }

    /** Short messages may look alike, so the reading that flatters the device most is taken. */
    private void deliverAny(WorkCompletion completion, byte[] content) {
        int[] candidates = IntStream.range(0, messages.size())
                .filter(index -> fits(messages.get(index), completion, content))
                .toArray();
        Check.that(candidates.length > 0, "%s received %d bytes that nobody sent to it.", owner, completion.length());
        OptionalInt fresh = IntStream.of(candidates)
                .filter(index -> type == QpType.UD ? !delivered.get(index) : index >= delivered.length())
                .findFirst();
        sawMixUp |= fresh.isEmpty();
        fresh.ifPresent(delivered::set);
        if (type == QpType.UC && candidates.length == 1) {
            Message message = messages.get(candidates[0]);
            message.sender.target().checkStored(message.request, 0);
        }
    }

    private boolean fits(Message message, WorkCompletion completion, byte[] content) {
        Request request = message.request;
        SendRequest verb = request.verb;
        boolean isSend = verb.operation() == Operation.SEND;
        int headerBytes = type == QpType.UD ? Grh.BYTES : 0;
        return request.posted
                && request.isValid()
                && completion.operation() == (isSend ? Operation.RECEIVE : Operation.RECEIVE_WRITE_IMMEDIATE)
                && completion.length() == headerBytes + request.data.length
                && completion.hasImmediate() == verb.hasImmediate()
                && (!verb.hasImmediate() || completion.immediate() == verb.immediate())
                && completion.hasInvalidatedKey() == verb.invalidates()
                && (!verb.invalidates() || completion.invalidatedKey() == verb.key())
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

    /** UC and UD promise little, but may lose or repeat a message only if the network did. */
    void checkUnreliableDelivery() {
        Check.that(!sawMixUp || world.weather.mixUps() > 0, "%s received a message twice or out of order.", owner);
        int missing = delivered.nextClearBit(0);
        Check.that(
                missing == messages.size() || world.weather.mishaps() > 0,
                "%s never received message %d.",
                owner,
                missing);
    }
}
