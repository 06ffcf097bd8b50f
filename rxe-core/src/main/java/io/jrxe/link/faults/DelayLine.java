package io.jrxe.link.faults;

import io.jrxe.port.TxQueue;
import io.jrxe.time.Timer;
import io.jrxe.time.Timers;
import io.jrxe.wire.Flow;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.function.ObjLongConsumer;

/** Holds copies of packets back from the send queue, for a time or until others have overtaken them. */
final class DelayLine {
    static final int INTACT = -1;
    static final int MAX_PACKETS = 16_384;
    /** A reordered packet is sent after this long, even if no packet has overtaken it. */
    static final long MAX_WAIT_FOR_OVERTAKERS_NANOS = 1_000_000;

    private static final long FULL_QUEUE_RETRY_NANOS = 10_000;

    private final TxQueue txQueue;
    private final Timers timers;
    private final Timer timer;
    private final PriorityQueue<Held> byTime = new PriorityQueue<>(
            Comparator.<Held>comparingLong(held -> held.dueNanos).thenComparingLong(held -> held.order));
    /** Those of {@link #byTime} whose delay is over, and that leave early once they are overtaken. */
    private final List<Held> reordering = new ArrayList<>();

    private long added;

    private static final class Held {
        final Flow flow;
        final byte[] bytes;
        final int bitToFlip;
        final long order;
        long dueNanos;
        int overtakers;
        boolean isReordering;

        Held(Flow flow, byte[] bytes, int bitToFlip, long order) {
            this.flow = flow;
            this.bytes = bytes;
            this.bitToFlip = bitToFlip;
            this.order = order;
        }
    }

    DelayLine(TxQueue txQueue, Timers timers) {
        this.txQueue = txQueue;
        this.timers = timers;
        this.timer = timers.newTimer(this::release);
    }

    /** Whether a packet may go straight to the send queue. It must not pass one that only waits for room there. */
    boolean isOpen() {
        return !hasDuePacket();
    }

    /** Sends a packet after its delay, and after {@code overtakers} later ones. Returns false if the line is full. */
    boolean add(Flow flow, byte[] bytes, int bitToFlip, long delayNanos, int overtakers) {
        if (byTime.size() >= MAX_PACKETS) {
            return false;
        }
        Held held = new Held(flow, bytes, bitToFlip, added++);
        held.overtakers = overtakers;
        schedule(held, delayNanos);
        release();
        return true;
    }

    /** Notes a packet that went straight to the send queue. */
    void onPacketSent() {
        if (!reordering.isEmpty()) {
            countOvertaker();
            release();
        }
    }

    private void release() {
        while (hasDuePacket() && txQueue.hasRoom()) {
            Held held = byTime.remove();
            if (held.overtakers > 0 && !held.isReordering) {
                held.isReordering = true;
                reordering.add(held);
                schedule(held, MAX_WAIT_FOR_OVERTAKERS_NANOS);
            } else {
                send(held);
            }
        }
        if (!byTime.isEmpty()) {
            timer.armAfter(hasDuePacket() ? FULL_QUEUE_RETRY_NANOS : byTime.element().dueNanos - timers.now());
        }
    }

    /** Puts each packet into the send queue, and tells {@code sender} how long it was still to wait. */
    void releaseAll(ObjLongConsumer<TxQueue> sender) {
        while (!byTime.isEmpty() && txQueue.hasRoom()) {
            Held held = byTime.remove();
            reordering.remove(held);
            enqueue(held);
            sender.accept(txQueue, Math.max(0, held.dueNanos - timers.now()));
        }
    }

    private void enqueue(Held held) {
        txQueue.add(held.flow, held.bytes);
        if (held.bitToFlip != INTACT) {
            txQueue.corruptNewest(held.bitToFlip);
        }
    }

    private void send(Held held) {
        enqueue(held);
        if (held.isReordering) {
            reordering.remove(held);
        } else {
            countOvertaker();
        }
    }

    private void countOvertaker() {
        for (Held held : reordering) {
            if (--held.overtakers == 0) {
                byTime.remove(held);
                schedule(held, 0);
            }
        }
    }

    private void schedule(Held held, long delayNanos) {
        held.dueNanos = timers.now() + delayNanos;
        byTime.add(held);
    }

    private boolean hasDuePacket() {
        return !byTime.isEmpty() && byTime.element().dueNanos <= timers.now();
    }
}
