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

/** The faults of a run: which, for how long, and what they excuse. */
final class Weather {
    /** How bad it gets. */
    enum Kind {
        /** No faults. */
        CALM,
        /** Over within two ACK timeouts, on queue pairs with seven retries. Nothing may give up. */
        SHOWER,
        /** Anything goes, on any retry settings. */
        STORM
    }

    static final int MIN_SHOWER_ACK_TIMEOUT = 12;

    private static final int MAX_SHOWER_NANOS = 30_000_000;
    private static final int GIVEN_PLAN_NANOS = 2_000_000_000;
    private static final int MAX_DELAY_NANOS = 5_000_000;

    final Kind kind;

    private final Simulation simulation;
    private final Dice dice;
    private final @Nullable FaultPlan given;

    Weather(Simulation simulation, Dice dice, @Nullable FaultPlan given) {
        this.simulation = simulation;
        this.dice = dice;
        this.given = given;
        if (given != null) {
            kind = Kind.STORM;
        } else {
            kind = dice.oneIn(8) ? Kind.CALM : dice.oneIn(2) ? Kind.SHOWER : Kind.STORM;
        }
    }

    void begin(List<Host> hosts) {
        if (given != null) {
            simulation.faults(given);
        } else if (kind != Kind.CALM) {
            simulation.faults(randomPlan());
            if (dice.oneIn(3)) {
                simulation.faults(dice.pick(hosts).device, dice.oneIn(2) ? FaultPlan.none() : randomPlan());
            }
        }
    }

    /** Puts the end of the faults on the agenda, and perhaps a partition before it. */
    void scheduleEnd(World world) {
        int nanos = given != null
                ? GIVEN_PLAN_NANOS
                : dice.between(0, kind == Kind.STORM ? dice.pick(1, 30, 500) * 1_000_000 : MAX_SHOWER_NANOS);
        if (given == null && kind != Kind.CALM && dice.oneIn(5)) {
            Device a = dice.pick(world.hosts).device;
            Device b = dice.pick(world.hosts).device;
            world.after(dice.between(0, Math.min(nanos, dice.pick(50_000, nanos))), () -> simulation.partition(a, b));
        }
        world.after(nanos, this::end);
    }

    void end() {
        simulation.faults(FaultPlan.none());
        simulation.heal();
    }

    /** How long after the end a delayed packet may still be on its way. */
    long aftermathNanos() {
        if (given == null) {
            return 4L * MAX_DELAY_NANOS;
        }
        long ruleNanos =
                given.rules().stream().mapToLong(rule -> rule.delay().toNanos()).sum();
        return MAX_DELAY_NANOS + given.delay().plus(given.jitter()).toNanos() + ruleNanos;
    }

    /** How many packets so far did not arrive once and on time. */
    long mishaps() {
        return mixUps() + sum("dropped", "corrupted", "partitioned", "overflowed");
    }

    /** How many packets so far may have arrived twice or out of order. */
    long mixUps() {
        return sum("duplicated", "reordered", "delayed");
    }

    long overflows() {
        return sum("overflowed");
    }

    private long sum(String... names) {
        Map<String, Long> counters = simulation.counters();
        return Stream.of(names)
                .mapToLong(name -> counters.getOrDefault(name, 0L))
                .sum();
    }

    private FaultPlan randomPlan() {
        int maxPercent = kind == Kind.STORM ? dice.pick(3, 10, 40) : dice.pick(2, 10);
        FaultPlan.Builder plan = FaultPlan.builder()
                .loss(dice.oneIn(5) ? 0 : share(maxPercent))
                .burst(dice.pick(1, 1, 1, 2, 6))
                .duplicate(dice.oneIn(2) ? 0 : share(maxPercent))
                .reorder(dice.oneIn(2) ? 0 : share(maxPercent))
                .corrupt(dice.oneIn(4) ? share(2) : 0);
        if (dice.oneIn(5)) {
            plan.delay(delay());
        }
        if (dice.oneIn(8)) {
            plan.jitter(delay());
        }
        for (int i = dice.pick(0, 0, 1, 3); i > 0; i--) {
            plan.rule(randomRule());
        }
        if (dice.oneIn(10)) {
            plan.failCreate(dice.between(1, 10)).failPost(dice.between(1, 20));
        }
        return plan.build();
    }

    private FaultRule randomRule() {
        FaultRule.Traffic traffic = dice.pick(FaultRule.Traffic.values());
        FaultRule rule = switch (dice.between(0, 3)) {
            case 0 -> FaultRule.duplicate(traffic);
            case 1 -> FaultRule.delay(traffic, Duration.ofNanos(dice.between(0, MAX_DELAY_NANOS)));
            default -> FaultRule.drop(traffic);
        };
        return kind == Kind.STORM && dice.oneIn(3) ? rule : rule.nth(dice.between(1, 4));
    }

    private double share(int maxPercent) {
        return dice.between(1, 10 * maxPercent) / 1000.0;
    }

    private Duration delay() {
        return Duration.ofNanos(dice.between(0, dice.pick(20_000, 300_000, kind == Kind.STORM ? MAX_DELAY_NANOS : 0)));
    }
}
