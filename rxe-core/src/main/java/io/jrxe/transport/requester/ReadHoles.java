package io.jrxe.transport.requester;

import io.jrxe.transport.recovery.ReorderStore;
import io.jrxe.wire.Packet;
import java.util.ArrayDeque;
import java.util.Deque;
import org.jspecify.annotations.Nullable;

/**
 * The READ responses that an RC requester has received after a lost one, and the holes between them that it asks for
 * again. A hole is read later than the responses around it. Programs check a flag or a version with a short READ or an
 * atomic, and rely on its order, so nothing is kept from such a request on: the requester goes back to it instead.
 */
final class ReadHoles {
    private static final long NEVER = Long.MAX_VALUE;

    /**
     * A READ request for the responses from {@code from} to {@code to}.
     *
     * @param sentEnd all requests from this position on were sent after it
     */
    record Request(long from, long to, long sentEnd) {}

    private final SendQueue queue;
    private final ReorderStore.QpBuffer kept;

    /** The chunks to ask for, each by its last position. */
    private final Deque<Long> due = new ArrayDeque<>(0);

    /** The requests that have left and are not answered yet, oldest first. */
    private final Deque<Request> unanswered = new ArrayDeque<>(0);

    private long answeredEnd;
    private long rewindAt = NEVER;

    ReadHoles(SendQueue queue, ReorderStore store) {
        this.queue = queue;
        this.kept = store.newBuffer();
    }

    /** Whether nothing is known beyond the oldest packet that is not acknowledged. */
    boolean isEmpty() {
        return answeredEnd <= queue.acknowledged() && kept.isEmpty() && rewindAt == NEVER && unanswered.isEmpty();
    }

    /** The responder has executed every request before this position. */
    long answeredEnd() {
        return answeredEnd;
    }

    int keptPackets() {
        return kept.size();
    }

    /** Whether a position belongs to a READ that may be repaired out of order. */
    boolean isRepairable(long position) {
        return position < repairableEnd() && queue.requestAt(position).isRdAtomic();
    }

    private long repairableEnd() {
        return Math.min(rewindAt, queue.firstShortRdAtomic());
    }

    /** Whatever is missing before this position is lost. Returns how many responses that adds to the holes. */
    int onAnswered(long position) {
        long end = Math.min(position, repairableEnd());
        if (end < position) {
            rewindAt(end);
        }

        int lost = 0;
        for (long next = Math.max(answeredEnd, queue.acknowledged()); next < end; next++) {
            if (!isKept(next) && queue.requestAt(next).isRdAtomic()) {
                askForChunkOf(next);
                lost++;
            }
        }
        answeredEnd = Math.max(answeredEnd, position);
        return lost;
    }

    /** Returns false if the response is of no use, so that it must be asked for again. */
    boolean keep(long position, Packet response) {
        answeredEnd = Math.max(answeredEnd, position + 1);
        if (isRepairable(position) && kept.keep(queue.acknowledged(), position, response)) {
            return true;
        }
        rewindAt(position);
        return false;
    }

    boolean isKept(long position) {
        return kept.holds(queue.acknowledged(), position);
    }

    /** Removes the response for the oldest packet that is not acknowledged. */
    @Nullable
    Packet takeOldest() {
        return kept.take(queue.acknowledged());
    }

    /** The first position in a range whose response is not kept, or the end of the range. */
    long firstMissing(long from, long to) {
        long position = from;
        while (position < to && isKept(position)) {
            position++;
        }
        return position;
    }

    void askForChunkOf(long position) {
        Long last = queue.packetEnd(queue.requestAt(position), position) - 1;
        if (!due.contains(last)) {
            due.addLast(last);
        }
    }

    /** Whether a request for this position is due or has left. */
    boolean isAskedFor(long position) {
        return due.contains(queue.packetEnd(queue.requestAt(position), position) - 1) || isInRequest(position);
    }

    boolean hasRequestDue() {
        return !due.isEmpty();
    }

    /**
     * Returns the next request to send, or null if its holes have been filled meanwhile. One request covers all the
     * holes of a chunk, because rxe refuses a duplicate that starts before the last one did (rxe: duplicate_request).
     */
    @Nullable
    Request takeRequest() {
        long last = due.removeFirst();
        if (last < queue.acknowledged() || last >= queue.next()) {
            return null;
        }

        long start = queue.packetStart(queue.requestAt(last), last);
        // A request that the responder has never seen must keep its length.
        long to = answeredEnd > start ? Math.min(answeredEnd, last + 1) : last + 1;
        long from = firstMissing(start, to);
        if (from == to) {
            return null;
        }
        while (isKept(to - 1)) {
            to--;
        }

        var request = new Request(from, to, queue.highest());
        unanswered.addLast(request);
        return request;
    }

    /** Responses come in the order of their requests, so one shows that those asked for before it are lost. */
    void afterResponse(long position) {
        for (Request oldest = unanswered.peekFirst(); oldest != null; oldest = unanswered.peekFirst()) {
            boolean isOwn = oldest.from <= position && position < oldest.to;
            boolean isOver = isOwn ? position == oldest.to - 1 : position >= oldest.sentEnd || isInRequest(position);
            if (!isOver && oldest.to > queue.acknowledged()) {
                return;
            }
            askAgainIfMissing(unanswered.removeFirst());
            if (isOwn) {
                return;
            }
        }
    }

    private boolean isInRequest(long position) {
        for (Request request : unanswered) {
            if (request.from <= position && position < request.to) {
                return true;
            }
        }
        return false;
    }

    private void askAgainIfMissing(Request request) {
        long missing = firstMissing(Math.max(request.from, queue.acknowledged()), request.to);
        if (missing < Math.min(request.to, rewindAt)) {
            askForChunkOf(missing);
        }
    }

    /** Takes every request that is not answered to be lost. */
    void askAgain() {
        while (!unanswered.isEmpty()) {
            askAgainIfMissing(unanswered.removeFirst());
        }
    }

    /** Has the requester go back to this position, once all before it has arrived. */
    void rewindAt(long position) {
        rewindAt = Math.min(rewindAt, position);
    }

    boolean isRewindDue() {
        return queue.acknowledged() >= rewindAt;
    }

    /** The requester sends everything again. What is kept stays, and is not asked for. */
    void onRewind() {
        due.clear();
        unanswered.clear();
        answeredEnd = 0;
        rewindAt = NEVER;
    }

    void close() {
        onRewind();
        kept.close();
    }
}
