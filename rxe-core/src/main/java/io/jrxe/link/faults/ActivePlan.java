package io.jrxe.link.faults;

import io.jrxe.config.FaultPlan;
import io.jrxe.wire.Flow;
import io.jrxe.wire.Packet;
import io.jrxe.wire.PacketWriter;
import java.util.SplittableRandom;
import org.jspecify.annotations.Nullable;

/**
 * A plan that is in force, with its counts and its random numbers. It decides, and a {@link FaultInjector} acts. It
 * holds nothing of a device, so a simulated one that restarts can go on with it.
 */
public final class ActivePlan {
    private static final int MAX_OVERTAKERS = 3;

    /** The BTH's congestion bits lie outside the ICRC, so damage to their byte would not be a fault. */
    private static final int UNCHECKED_BYTE = 4;

    private final FaultPlan plan;
    private final SplittableRandom random;
    private final long startNanos;
    private final @Nullable RandomFaultEditor editor;
    private final RuleMatcher rules;
    private final double burstStartShare;
    private final Packet packet = new Packet();
    private final PacketFaults faults = new PacketFaults();
    private final PacketFaults randomFaults = new PacketFaults();
    private int burstLeft;
    long creates;
    long posts;

    public ActivePlan(FaultPlan plan, long seed, long startNanos, @Nullable RandomFaultEditor editor) {
        this.plan = plan;
        this.random = new SplittableRandom(seed);
        this.startNanos = startNanos;
        this.editor = editor;
        this.rules = new RuleMatcher(plan.rules());
        // Each burst loses several packets, so bursts must start less often than packets are lost.
        this.burstStartShare = plan.loss() / (plan.loss() + plan.burst() * (1 - plan.loss()));
    }

    FaultPlan plan() {
        return plan;
    }

    long startNanos() {
        return startNanos;
    }

    /** The result is valid until the next call. */
    PacketFaults decide(Flow flow, PacketWriter written, long nowNanos) {
        faults.clear();
        faults.delayNanos = plan.delay().toNanos();
        faults.isDropped = plan.isPartitionedAt(nowNanos - startNanos);
        if (editor != null || !rules.isEmpty()) {
            packet.wrap(written.buffer(), written.start(), written.length());
            rules.apply(flow, packet, faults);
        }
        randomFaults.clear();
        if (!faults.isDropped) {
            drawRandomFaults();
        }
        if (editor != null) {
            editor.edit(flow, packet, nowNanos, randomFaults);
        }
        faults.add(randomFaults);
        return faults;
    }

    private void drawRandomFaults() {
        randomFaults.isDropped = isLostAtRandom();
        if (randomFaults.isDropped) {
            return;
        }
        randomFaults.isDuplicated = happens(plan.duplicate());
        randomFaults.isCorrupted = happens(plan.corrupt());
        randomFaults.isMarked = happens(plan.ecn());
        randomFaults.overtakers = happens(plan.reorder()) ? 1 + random.nextInt(MAX_OVERTAKERS) : 0;
        long jitter = jitterNanos();
        long otherJitter = randomFaults.isDuplicated ? jitterNanos() : jitter;
        randomFaults.delayNanos = Math.min(jitter, otherJitter);
        randomFaults.duplicateDelayNanos = Math.abs(jitter - otherJitter);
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

    private boolean happens(double share) {
        return share > 0 && random.nextDouble() < share;
    }

    private long jitterNanos() {
        return plan.jitter().isPositive() ? random.nextLong(plan.jitter().toNanos() + 1) : 0;
    }

    int bitToFlip(int packetBytes) {
        int bit = random.nextInt((packetBytes - 1) * Byte.SIZE);
        return bit < UNCHECKED_BYTE * Byte.SIZE ? bit : bit + Byte.SIZE;
    }
}
