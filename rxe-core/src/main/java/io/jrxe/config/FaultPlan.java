package io.jrxe.config;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.Set;
import java.util.StringJoiner;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * The faults to inject into a device, the packets that it sends and the calls made on it. The same plan works on real
 * sockets and in a simulation. It is immutable, and two plans are equal when their texts are.
 *
 * {@snippet :
 * FaultPlan.parse("loss=1%,reorder=0.5%,drop=rtu:nth=1,seed=7");
 * FaultPlan.builder().loss(0.01).reorder(0.005).rule(FaultRule.drop(Traffic.RTU).nth(1)).seed(7).build();
 * }
 */
public final class FaultPlan {
    private static final Duration MAX_TIME = Duration.ofDays(1);
    private static final FaultPlan NONE = builder().build();

    private final Builder values;

    private FaultPlan(Builder values) {
        this.values = values;
    }

    /** Returns the plan with no faults. */
    public static FaultPlan none() {
        return NONE;
    }

    /** Returns a builder with no faults. */
    public static Builder builder() {
        return new Builder();
    }

    /**
     * Reads a plan: {@code none}, or items with commas between them.
     *
     * <table>
     *   <caption>The items</caption>
     *   <tr><td>{@code loss=1%}, {@code burst=4}<td>Random loss, in runs of so many packets
     *   <tr><td>{@code duplicate=1%}, {@code reorder=1%}, {@code corrupt=1%}<td>Other random faults
     *   <tr><td>{@code ecn=1%}<td>Random congestion marks
     *   <tr><td>{@code delay=2ms}, {@code jitter=500us}<td>A fixed and a random delay
     *   <tr><td>{@code partition=1s..3s}, {@code partition=1s..}<td>A time in which nothing is sent
     *   <tr><td>{@code drop=rtu}, {@code duplicate=ack:nth=2..4}, {@code corrupt=write:psn=9}, {@code ecn=write},
     *       {@code delay=read_response:qp=0x11:nth=3:by=5ms}, {@code reorder=send:from=10.0.0.1:to=10.0.0.2:by=2}
     *       <td>A {@link FaultRule}
     *   <tr><td>{@code fail=create:nth=3}, {@code fail=post:nth=1}<td>A call that throws
     *   <tr><td>{@code port=down}, {@code port=up:at=3s}, {@code fail=qp}, {@code fail=qp:qp=0x11:at=1s},
     *       {@code fail=device}<td>A {@link FaultEvent}
     *   <tr><td>{@code seed=7}<td>What decides the random faults
     * </table>
     *
     * @throws IllegalArgumentException if an item is wrong; the message names it and lists the valid forms
     */
    public static FaultPlan parse(String text) {
        return FaultText.parse(text);
    }

    /** Returns a builder that starts as a copy of this plan. */
    public Builder toBuilder() {
        return values.copy();
    }

    /** Returns the share of packets lost. */
    public double loss() {
        return values.loss;
    }

    /** Returns how many packets are lost in a row. */
    public int burst() {
        return values.burst;
    }

    /** Returns the share of packets sent twice. */
    public double duplicate() {
        return values.duplicate;
    }

    /** Returns the share of packets that later ones overtake. */
    public double reorder() {
        return values.reorder;
    }

    /** Returns the share of packets with a flipped bit. */
    public double corrupt() {
        return values.corrupt;
    }

    /** Returns the share of packets that get a congestion mark. */
    public double ecn() {
        return values.ecn;
    }

    /** Returns the delay of every packet. */
    public Duration delay() {
        return values.delay;
    }

    /** Returns the longest random delay of a packet. */
    public Duration jitter() {
        return values.jitter;
    }

    /** Returns the scripted faults. */
    public List<FaultRule> rules() {
        return Collections.unmodifiableList(values.rules);
    }

    /** Returns what happens to the port, the QPs and the device. */
    public List<FaultEvent> events() {
        return Collections.unmodifiableList(values.events);
    }

    /** Returns the seed, if the plan has one of its own. */
    public OptionalLong seed() {
        return values.seed;
    }

    /** Tells whether nothing is sent at this time, counted from when the plan came into force. */
    public boolean isPartitionedAt(long elapsedNanos) {
        // The loop uses an index, because it runs for every packet and must not allocate.
        for (int i = 0; i < values.partitions.size(); i++) {
            Partition partition = values.partitions.get(i);
            if (partition.fromNanos <= elapsedNanos && elapsedNanos < partition.untilNanos) {
                return true;
            }
        }
        return false;
    }

    /** Tells whether the nth call that creates an object fails. */
    public boolean failsCreate(long n) {
        return !values.failedCreates.isEmpty() && values.failedCreates.contains(n);
    }

    /** Tells whether the nth post fails. */
    public boolean failsPost(long n) {
        return !values.failedPosts.isEmpty() && values.failedPosts.contains(n);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof FaultPlan plan && toString().equals(plan.toString());
    }

    @Override
    public int hashCode() {
        return toString().hashCode();
    }

    /** Returns the plan as {@link #parse} reads it. */
    @Override
    public String toString() {
        StringJoiner items = new StringJoiner(",").setEmptyValue("none");
        addShare(items, "loss", values.loss);
        if (values.burst > 1) {
            items.add("burst=" + values.burst);
        }
        addShare(items, "duplicate", values.duplicate);
        addShare(items, "reorder", values.reorder);
        addShare(items, "corrupt", values.corrupt);
        addShare(items, "ecn", values.ecn);
        addTime(items, "delay", values.delay);
        addTime(items, "jitter", values.jitter);
        values.partitions.forEach(partition -> items.add(partition.toString()));
        values.rules.forEach(rule -> items.add(rule.toString()));
        values.events.forEach(event -> items.add(event.toString()));
        values.failedCreates.forEach(n -> items.add("fail=create:nth=" + n));
        values.failedPosts.forEach(n -> items.add("fail=post:nth=" + n));
        values.seed.ifPresent(seed -> items.add("seed=" + seed));
        return items.toString();
    }

    private static void addShare(StringJoiner items, String name, double share) {
        if (share > 0) {
            items.add(name + "=" + FaultText.format(share));
        }
    }

    private static void addTime(StringJoiner items, String name, Duration time) {
        if (time.isPositive()) {
            items.add(name + "=" + FaultText.format(time));
        }
    }

    static Duration checkedTime(String what, Duration time) {
        if (time.isNegative() || time.compareTo(MAX_TIME) > 0) {
            throw new IllegalArgumentException(what + " must be from zero to one day, but is " + time + ".");
        }
        return time;
    }

    private record Partition(long fromNanos, long untilNanos) {
        @Override
        public String toString() {
            String until = untilNanos == Long.MAX_VALUE ? "" : FaultText.format(Duration.ofNanos(untilNanos));
            return "partition=" + FaultText.format(Duration.ofNanos(fromNanos)) + ".." + until;
        }
    }

    /** Collects a plan. A share is from 0 to 1, and a time at most a day. */
    public static final class Builder {
        private final List<Partition> partitions = new ArrayList<>();
        private final List<FaultRule> rules = new ArrayList<>();
        private final List<FaultEvent> events = new ArrayList<>();
        private final Set<Long> failedCreates = new TreeSet<>();
        private final Set<Long> failedPosts = new TreeSet<>();
        private double loss;
        private int burst = 1;
        private double duplicate;
        private double reorder;
        private double corrupt;
        private double ecn;
        private Duration delay = Duration.ZERO;
        private Duration jitter = Duration.ZERO;
        private OptionalLong seed = OptionalLong.empty();

        private Builder() {}

        /** Loses this share of packets. */
        public Builder loss(double share) {
            loss = checkedShare("The loss", share);
            return this;
        }

        /** Makes losses come in runs of this many packets. The overall loss rate stays the same. */
        public Builder burst(int packets) {
            burst = (int) checkedCount("A burst", packets);
            return this;
        }

        /** Sends this share of packets twice. */
        public Builder duplicate(double share) {
            duplicate = checkedShare("The duplication", share);
            return this;
        }

        /** Holds this share of packets back until one to three others have left, or for 1 ms at most. */
        public Builder reorder(double share) {
            reorder = checkedShare("The reordering", share);
            return this;
        }

        /** Flips one bit in this share of packets, so that the receiver's ICRC check drops them. */
        public Builder corrupt(double share) {
            corrupt = checkedShare("The corruption", share);
            return this;
        }

        /** Marks this share of packets with ECN's "congestion experienced", which the receiver answers with CNPs. */
        public Builder ecn(double share) {
            ecn = checkedShare("The marking", share);
            return this;
        }

        /** Delays every packet. A device holds back at most 16,384 packets, and loses any more. */
        public Builder delay(Duration time) {
            delay = checkedTime("A delay", time);
            return this;
        }

        /** Delays each packet by a further random time up to this, which reorders those sent close together. */
        public Builder jitter(Duration time) {
            jitter = checkedTime("The jitter", time);
            return this;
        }

        /**
         * Loses every packet between two times, counted from when the plan comes into force. A plan may have several
         * partitions.
         */
        public Builder partition(Duration from, Duration until) {
            long fromNanos = checkedTime("The start of a partition", from).toNanos();
            long untilNanos = checkedTime("The end of a partition", until).toNanos();
            if (untilNanos <= fromNanos) {
                throw new IllegalArgumentException("A partition must end after it starts.");
            }
            partitions.add(new Partition(fromNanos, untilNanos));
            return this;
        }

        /** Loses every packet from this time on. */
        public Builder partition(Duration from) {
            long fromNanos = checkedTime("The start of a partition", from).toNanos();
            partitions.add(new Partition(fromNanos, Long.MAX_VALUE));
            return this;
        }

        /** Adds a scripted fault. Each device counts its own matches for each rule, before any random fault. */
        public Builder rule(FaultRule rule) {
            rules.add(Objects.requireNonNull(rule, "rule"));
            return this;
        }

        /** Adds an event. Those with the same time happen in the order in which they were added. */
        public Builder event(FaultEvent event) {
            events.add(Objects.requireNonNull(event, "event"));
            return this;
        }

        /** Makes the nth call that creates an object on the device, counting from 1, fail with {@code NO_RESOURCES}. */
        public Builder failCreate(long n) {
            failedCreates.add(checkedCount("The number of a call", n));
            return this;
        }

        /** Makes the nth post of a send or receive, counting from 1, fail with {@code NO_RESOURCES}. */
        public Builder failPost(long n) {
            failedPosts.add(checkedCount("The number of a call", n));
            return this;
        }

        /**
         * Seeds the random faults. Without a seed a real device picks one, and a simulated device uses the
         * simulation's.
         */
        public Builder seed(long value) {
            seed = OptionalLong.of(value);
            return this;
        }

        /** Returns the plan. */
        public FaultPlan build() {
            return new FaultPlan(copy());
        }

        /** Returns the text of the plan so far. */
        @Override
        public String toString() {
            return build().toString();
        }

        private Builder copy() {
            Builder copy = new Builder();
            copy.partitions.addAll(partitions);
            copy.rules.addAll(rules);
            copy.events.addAll(events);
            copy.failedCreates.addAll(failedCreates);
            copy.failedPosts.addAll(failedPosts);
            copy.seed = seed;
            return copy.loss(loss)
                    .burst(burst)
                    .duplicate(duplicate)
                    .reorder(reorder)
                    .corrupt(corrupt)
                    .ecn(ecn)
                    .delay(delay)
                    .jitter(jitter);
        }

        private static double checkedShare(String what, double share) {
            if (!(share >= 0 && share <= 1)) {
                throw new IllegalArgumentException(what + " must be from 0 to 1, which is 100%, but is " + share + ".");
            }
            return share;
        }

        private static long checkedCount(String what, long count) {
            if (count < 1) {
                throw new IllegalArgumentException(what + " must be at least 1, but is " + count + ".");
            }
            return count;
        }
    }
}
