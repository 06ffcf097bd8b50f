package io.jrxe.workload;

import io.jrxe.config.FaultPlan;
import io.jrxe.config.FaultRule;
import io.jrxe.sim.Simulation;
import io.jrxe.verbs.Device;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Chooses the faults of a run and when they end, and counts the packets that they affected. */
final class FaultSchedule {
    /** Which failures the faults may cause. */
    enum Severity {
        /** No faults. */
        NONE,
        /** The faults end within two ACK timeouts, and queue pairs have seven retries. No retry count may run out. */
        RECOVERABLE,
        /** Any faults with any retry settings. Retry counts may run out. */
        UNLIMITED
    }

    static final int MIN_RECOVERABLE_ACK_TIMEOUT = 12;

    private static final int MAX_RECOVERABLE_NANOS = 30_000_000;
    private static final int FIXED_PLAN_NANOS = 2_000_000_000;
    private static final int MAX_DELAY_NANOS = 5_000_000;

    final Severity severity;

    private final Simulation simulation;
    private final SeededRandom random;
    private final @Nullable FaultPlan fixedPlan;

    FaultSchedule(Simulation simulation, SeededRandom random, @Nullable FaultPlan fixedPlan) {
        this.simulation = simulation;
        this.random = random;
        this.fixedPlan = fixedPlan;
        if (fixedPlan != null) {
            severity = Severity.UNLIMITED;
        } else {
            severity = random.oneIn(8) ? Severity.NONE : random.oneIn(2) ? Severity.RECOVERABLE : Severity.UNLIMITED;
        }
    }

    void begin(List<SimulatedHost> hosts) {
        if (fixedPlan != null) {
            simulation.faults(fixedPlan);
        } else if (severity != Severity.NONE) {
            simulation.faults(randomPlan());
            if (random.oneIn(3)) {
                simulation.faults(random.pick(hosts).device, random.oneIn(2) ? FaultPlan.none() : randomPlan());
            }
        }
    }

    /** Schedules the end of the faults, and perhaps a partition before it. */
    void scheduleEnd(Harness harness) {
        int nanos = fixedPlan != null
                ? FIXED_PLAN_NANOS
                : random.between(
                        0,
                        severity == Severity.UNLIMITED ? random.pick(1, 30, 500) * 1_000_000 : MAX_RECOVERABLE_NANOS);
        if (fixedPlan == null && severity != Severity.NONE && random.oneIn(5)) {
            Device a = random.pick(harness.hosts).device;
            Device b = random.pick(harness.hosts).device;
            harness.schedule(
                    random.between(0, Math.min(nanos, random.pick(50_000, nanos))), () -> simulation.partition(a, b));
        }
        harness.schedule(nanos, this::end);
    }

    void end() {
        simulation.faults(FaultPlan.none());
        simulation.heal();
    }

    /** How long after the end a delayed packet may still be on its way. */
    long maxPacketDelayNanos() {
        if (fixedPlan == null) {
            return 4L * MAX_DELAY_NANOS;
        }
        long ruleNanos = fixedPlan.rules().stream()
                .mapToLong(rule -> rule.delay().toNanos())
                .sum();
        return MAX_DELAY_NANOS + fixedPlan.delay().plus(fixedPlan.jitter()).toNanos() + ruleNanos;
    }

    /** How many packets so far did not arrive once and on time. */
    long faultedPackets() {
        return duplicatedOrReorderedPackets() + sum("dropped", "corrupted", "partitioned", "overflowed");
    }

    /** How many packets so far may have arrived twice or out of order. */
    long duplicatedOrReorderedPackets() {
        return sum("duplicated", "reordered", "delayed");
    }

    long overflowedPackets() {
        return sum("overflowed");
    }

    private long sum(String... names) {
        Map<String, Long> counters = simulation.counters();
        return Stream.of(names)
                .mapToLong(name -> counters.getOrDefault(name, 0L))
                .sum();
    }

    private FaultPlan randomPlan() {
        int maxPercent = severity == Severity.UNLIMITED ? random.pick(3, 10, 40) : random.pick(2, 10);
        FaultPlan.Builder plan = FaultPlan.builder()
                .loss(random.oneIn(5) ? 0 : randomProbability(maxPercent))
                .burst(random.pick(1, 1, 1, 2, 6))
                .duplicate(random.oneIn(2) ? 0 : randomProbability(maxPercent))
                .reorder(random.oneIn(2) ? 0 : randomProbability(maxPercent))
                .corrupt(random.oneIn(4) ? randomProbability(2) : 0)
                .ecn(random.oneIn(6) ? randomProbability(100) : 0);
        if (random.oneIn(5)) {
            plan.delay(delay());
        }
        if (random.oneIn(8)) {
            plan.jitter(delay());
        }
        for (int i = random.pick(0, 0, 1, 3); i > 0; i--) {
            plan.rule(randomRule());
        }
        if (random.oneIn(10)) {
            plan.failCreate(random.between(1, 10)).failPost(random.between(1, 20));
        }
        return plan.build();
    }

    private FaultRule randomRule() {
        FaultRule.Traffic traffic = random.pick(FaultRule.Traffic.values());
        FaultRule rule = switch (random.between(0, 3)) {
            case 0 -> FaultRule.duplicate(traffic);
            case 1 -> FaultRule.delay(traffic, Duration.ofNanos(random.between(0, MAX_DELAY_NANOS)));
            default -> FaultRule.drop(traffic);
        };
        return severity == Severity.UNLIMITED && random.oneIn(3) ? rule : rule.nth(random.between(1, 4));
    }

    private double randomProbability(int maxPercent) {
        return random.between(1, 10 * maxPercent) / 1000.0;
    }

    private Duration delay() {
        return Duration.ofNanos(
                random.between(0, random.pick(20_000, 300_000, severity == Severity.UNLIMITED ? MAX_DELAY_NANOS : 0)));
    }
}
