package io.jrxe.workload;

import io.jrxe.verbs.QpType;
import io.jrxe.verbs.ReceiveRequest;
import io.jrxe.workload.LocalMemory.Buffer;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.function.Predicate;

/** The model of a receive queue, a queue pair's own or a shared one. */
final class ReceiveQueueModel {
    /** Receives that no message needs. A duplicate delivery would consume one, and so be detected. */
    static final int SPARE_RECEIVES = 2;

    private static final long FIRST_ID = 1L << 32;

    private final TrafficPhase traffic;
    private final LocalMemory memory;
    private final Predicate<ReceiveRequest> post;
    private final int depth;
    private final boolean shared;
    private final List<Buffer> buffers = new ArrayList<>();
    private final BitSet completed = new BitSet();
    private final ReceiveRequest request = new ReceiveRequest();
    private final boolean postedLate;
    private int due;
    private int posted;

    ReceiveQueueModel(
            TrafficPhase traffic, LocalMemory memory, Predicate<ReceiveRequest> post, int depth, boolean shared) {
        this.depth = depth;
        this.traffic = traffic;
        this.memory = memory;
        this.post = post;
        this.shared = shared;
        postedLate = traffic.harness.random.oneIn(2);
    }

    static boolean owns(long id) {
        return id >= FIRST_ID;
    }

    /** Plans one more receive. It may be posted late on RC only, where an RNR NAK makes the sender retry. */
    void add(int bytes, QpType type) {
        buffers.add(memory.allocate(bytes, LocalMemory.MAX_ENTRIES));
        if (postedLate && type == QpType.RC) {
            traffic.scheduleAtRandomTime(() -> due++);
        } else {
            due++;
        }
    }

    void postDueRequests() {
        for (; posted < due; posted++) {
            boolean hasRoom = posted - completed.cardinality() < depth;
            // A QP in ERR accepts and flushes any number of receives, which would overflow the CQ.
            // An SRQ may have room even so, since it can free a slot without a completion.
            if (!hasRoom && !shared) {
                return;
            }
            buffers.get(posted).addTo(request.clear().id(FIRST_ID + posted));
            if (!traffic.harness.retryInjectedFailures(() -> post.test(request))) {
                Check.that(!hasRoom, "A receive was refused, though its queue has room.");
                return;
            }
        }
    }

    /** Notes a completion, and returns its buffer. */
    Buffer complete(long id, QpModel consumer) {
        long index = id - FIRST_ID;
        Check.that(
                index < posted && !completed.get((int) index),
                "%s completed receive %d twice, or unposted.",
                consumer,
                index);
        Check.that(shared || index == completed.length(), "%s completed receive %d out of order.", consumer, index);
        completed.set((int) index);
        return buffers.get((int) index);
    }

    void checkAllFlushed(QpModel owner) {
        Check.that(shared || completed.length() == posted, "%s never flushed receive %d.", owner, completed.length());
    }
}
