package io.jrxe.link.faults;

import io.jrxe.config.FaultPlan;
import io.jrxe.config.FaultRule;
import io.jrxe.config.FaultRule.Traffic;
import io.jrxe.port.TxQueue;
import io.jrxe.time.Timers;
import io.jrxe.verbs.VerbsException;
import io.jrxe.wire.Flow;
import io.jrxe.wire.Opcode;
import io.jrxe.wire.Packet;
import io.jrxe.wire.PacketSink;
import io.jrxe.wire.PacketWriter;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.SplittableRandom;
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
        DELAYED
    }

    private static final int MAX_OVERTAKERS = 3;
    /** The BTH's congestion bits lie outside the ICRC, so damage to their byte would not be a fault. */
    private static final int UNCHECKED_BYTE = 4;

    private final long[] outcomes = new long[Outcome.values().length];
    private final Map<TxQueue, FaultySink> sinks = new HashMap<>();
    private final Timers timers;
    private FaultPlan plan = FaultPlan.none();
    private SplittableRandom random = new SplittableRandom(0);
    private List<FaultRule> rules = List.of();
    private long[] matchesByRule = {};
    private long startNanos;
    private double burstStartShare;
    private int burstLeft;
    private long creates;
    private long posts;

    /** Starts with no faults. */
    FaultInjector(Timers timers) {
        this.timers = timers;
    }

    FaultPlan plan() {
        return plan;
    }

    /** Puts a plan into force, and starts its counts afresh. Packets already held back keep their times. */
    void setPlan(FaultPlan newPlan, long seed) {
        plan = newPlan;
        random = new SplittableRandom(seed);
        rules = newPlan.rules();
        matchesByRule = new long[rules.size()];
        startNanos = timers.now();
        // Each burst loses several packets, so bursts must start less often than packets are lost.
        burstStartShare = newPlan.loss() / (newPlan.loss() + newPlan.burst() * (1 - newPlan.loss()));
        burstLeft = 0;
        creates = posts = 0;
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
        if (plan.failsCreate(++creates)) {
            throw plannedFailure("Cannot create the " + what, "create", creates);
        }
    }

    void beforePost() {
        if (plan.failsPost(++posts)) {
            throw plannedFailure("Cannot post the request", "post", posts);
        }
    }

    private static VerbsException plannedFailure(String failure, String call, long n) {
        return new VerbsException(
                VerbsException.Reason.NO_RESOURCES,
                "%s: the device's fault plan says so, with fail=%s:nth=%d.".formatted(failure, call, n));
    }

    private boolean happens(double share) {
        return share > 0 && random.nextDouble() < share;
    }

    private boolean isLostAtRandom() {
        if (burstLeft == 0 && happens(burstStartShare)) {
            burstLeft = plan.burst();
        }
        if (burstLeft == 0) {
            return false;
        }
        burstLeft--;
        return true;
    }

    private boolean countIf(Outcome outcome, boolean happened) {
        if (happened) {
            outcomes[outcome.ordinal()]++;
        }
        return happened;
    }

    private int bitToFlip(int packetBytes) {
        int bit = random.nextInt((packetBytes - 1) * Byte.SIZE);
        return bit < UNCHECKED_BYTE * Byte.SIZE ? bit : bit + Byte.SIZE;
    }

    /** Lets the engine write straight into the send queue, and applies the faults when a packet is committed. */
    private final class FaultySink implements PacketSink {
        private final TxQueue txQueue;
        private final DelayLine delayLine;
        private final Packet packet = new Packet();
        private final Set<Traffic> classes = EnumSet.noneOf(Traffic.class);
        private final Set<FaultRule.Action> scripted = EnumSet.noneOf(FaultRule.Action.class);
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
            long delayNanos = applyRules() + plan.delay().toNanos();
            boolean lost = scripted.contains(FaultRule.Action.DROP)
                    || plan.isPartitionedAt(timers.now() - startNanos)
                    || isLostAtRandom();
            if (countIf(Outcome.DROPPED, lost)) {
                return;
            }
            boolean twice = scripted.contains(FaultRule.Action.DUPLICATE) || happens(plan.duplicate());
            boolean damaged = scripted.contains(FaultRule.Action.CORRUPT) || happens(plan.corrupt());
            int overtakers =
                    countIf(Outcome.REORDERED, happens(plan.reorder())) ? 1 + random.nextInt(MAX_OVERTAKERS) : 0;
            boolean late =
                    countIf(Outcome.DELAYED, delayNanos > 0 || plan.jitter().isPositive());
            if (!twice && !damaged && !late && overtakers == 0 && delayLine.isOpen()) {
                txQueue.commit();
                delayLine.onPacketSent();
                return;
            }
            Flow route = Objects.requireNonNull(flow);
            byte[] bytes = writer.buffer().copyOfRange(writer.start(), writer.length());
            int bit = countIf(Outcome.CORRUPTED, damaged) ? bitToFlip(bytes.length) : DelayLine.INTACT;
            countIf(Outcome.DROPPED, !delayLine.add(route, bytes, bit, delayNanos + jitterNanos(), overtakers));
            countIf(Outcome.DUPLICATED, twice && delayLine.add(route, bytes, bit, delayNanos + jitterNanos(), 0));
        }

        /** Leaves the actions that the rules ask for in {@link #scripted}, and returns their delay. */
        private long applyRules() {
            scripted.clear();
            if (matchesByRule.length == 0) {
                return 0;
            }
            packet.wrap(writer.buffer(), writer.start(), writer.length());
            TrafficClasses.of(packet, classes);
            long delayNanos = 0;
            for (int i = 0; i < matchesByRule.length; i++) {
                FaultRule rule = rules.get(i);
                if (rule.matches(classes, packet.destinationQp(), packet.psn()) && rule.actsOn(++matchesByRule[i])) {
                    scripted.add(rule.action());
                    delayNanos += rule.delay().toNanos();
                }
            }
            return delayNanos;
        }

        private long jitterNanos() {
            return plan.jitter().isPositive() ? random.nextLong(plan.jitter().toNanos() + 1) : 0;
        }
    }
}
