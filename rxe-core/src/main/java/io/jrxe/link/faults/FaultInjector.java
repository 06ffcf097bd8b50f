package io.jrxe.link.faults;

import io.jrxe.config.FaultPlan;
import io.jrxe.port.TxQueue;
import io.jrxe.time.Timers;
import io.jrxe.verbs.VerbsException;
import io.jrxe.wire.Flow;
import io.jrxe.wire.Opcode;
import io.jrxe.wire.PacketSink;
import io.jrxe.wire.PacketWriter;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.function.ObjLongConsumer;
import org.jspecify.annotations.Nullable;

/** Applies one plan to packets and calls. A packet that is dropped or passed on costs no copy and no allocation. */
public final class FaultInjector {
    /** What was done to a packet. */
    public enum Outcome {
        OFFERED,
        DROPPED,
        DUPLICATED,
        REORDERED,
        CORRUPTED,
        DELAYED,
        MARKED
    }

    private final long[] outcomes = new long[Outcome.values().length];
    private final Map<TxQueue, FaultySink> sinks = new LinkedHashMap<>();
    private final Timers timers;
    private ActivePlan active = new ActivePlan(FaultPlan.none(), 0, 0, null);

    /** Starts with no faults. */
    FaultInjector(Timers timers) {
        this.timers = timers;
    }

    FaultPlan plan() {
        return active.plan();
    }

    /** Puts a plan into force. Packets already held back keep their times. */
    void setPlan(ActivePlan plan) {
        active = plan;
    }

    /** Takes out every packet that is held back. */
    void releaseDelayed(ObjLongConsumer<TxQueue> sender) {
        sinks.values().forEach(sink -> sink.delayLine.releaseAll(sender));
    }

    long count(Outcome outcome) {
        return outcomes[outcome.ordinal()];
    }

    PacketSink around(TxQueue txQueue) {
        FaultySink sink = sinks.get(txQueue);
        if (sink == null) {
            sink = new FaultySink(txQueue);
            sinks.put(txQueue, sink);
        }
        return sink;
    }

    void beforeCreate(String what) {
        if (plan().failsCreate(++active.creates)) {
            throw plannedFailure("Cannot create the " + what, "create", active.creates);
        }
    }

    void beforePost() {
        if (plan().failsPost(++active.posts)) {
            throw plannedFailure("Cannot post the request", "post", active.posts);
        }
    }

    private static VerbsException plannedFailure(String failure, String call, long n) {
        return new VerbsException(
                VerbsException.Reason.NO_RESOURCES,
                "%s: the device's fault plan says so, with fail=%s:nth=%d.".formatted(failure, call, n));
    }

    private boolean countIf(Outcome outcome, boolean happened) {
        if (happened) {
            outcomes[outcome.ordinal()]++;
        }
        return happened;
    }

    /** Lets the engine write straight into the send queue, and applies the faults when a packet is committed. */
    private final class FaultySink implements PacketSink {
        private final TxQueue txQueue;
        private final DelayLine delayLine;
        private @Nullable Flow flow;
        private PacketWriter writer = new PacketWriter();

        FaultySink(TxQueue txQueue) {
            this.txQueue = txQueue;
            this.delayLine = new DelayLine(txQueue, timers);
        }

        @Override
        public boolean hasRoom() {
            return txQueue.hasRoom();
        }

        @Override
        public PacketWriter begin(Flow newFlow, Opcode opcode, int destinationQp, int psn, int payloadBytes) {
            flow = newFlow;
            writer = txQueue.begin(newFlow, opcode, destinationQp, psn, payloadBytes);
            return writer;
        }

        @Override
        public void commit() {
            outcomes[Outcome.OFFERED.ordinal()]++;
            Flow route = Objects.requireNonNull(flow);
            PacketFaults faults = active.decide(route, writer, timers.now());
            if (countIf(Outcome.DROPPED, faults.isDropped)) {
                return;
            }
            if (countIf(Outcome.MARKED, faults.isMarked)) {
                route = route.marked();
                txQueue.setFlowOfNext(route);
            }
            boolean isOvertaken = countIf(Outcome.REORDERED, faults.overtakers > 0);
            boolean isLate = countIf(Outcome.DELAYED, faults.delayNanos + faults.duplicateDelayNanos > 0);
            if (!faults.isDuplicated && !faults.isCorrupted && !isLate && !isOvertaken && delayLine.isOpen()) {
                txQueue.commit();
                delayLine.onPacketSent();
                return;
            }
            byte[] bytes = writer.buffer().copyOfRange(writer.start(), writer.length());
            int bit =
                    countIf(Outcome.CORRUPTED, faults.isCorrupted) ? active.bitToFlip(bytes.length) : DelayLine.INTACT;
            countIf(Outcome.DROPPED, !delayLine.add(route, bytes, bit, faults.delayNanos, faults.overtakers));
            countIf(
                    Outcome.DUPLICATED,
                    faults.isDuplicated
                            && delayLine.add(route, bytes, bit, faults.delayNanos + faults.duplicateDelayNanos, 0));
        }
    }
}
