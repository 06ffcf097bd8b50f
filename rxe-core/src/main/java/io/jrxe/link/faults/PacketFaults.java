package io.jrxe.link.faults;

import io.jrxe.config.FaultRule;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** What is to happen to one packet. It is reused from packet to packet. */
public final class PacketFaults {
    boolean isDropped;
    boolean isCorrupted;
    boolean isDuplicated;
    boolean isMarked;
    long delayNanos;

    /** How much later than the packet its duplicate leaves. */
    long duplicateDelayNanos;

    int overtakers;

    public void clear() {
        isDropped = isCorrupted = isDuplicated = isMarked = false;
        delayNanos = duplicateDelayNanos = 0;
        overtakers = 0;
    }

    /** Adds the action of a rule, whatever packets that rule selects. */
    public void add(FaultRule rule) {
        switch (rule.action()) {
            case DROP -> isDropped = true;
            case CORRUPT -> isCorrupted = true;
            case ECN -> isMarked = true;
            case DELAY -> delayNanos += rule.delay().toNanos();
            case REORDER -> overtakers = Math.max(overtakers, rule.overtakers());
            case DUPLICATE -> {
                isDuplicated = true;
                duplicateDelayNanos = Math.max(duplicateDelayNanos, rule.delay().toNanos());
            }
        }
    }

    void add(PacketFaults more) {
        isDropped |= more.isDropped;
        isCorrupted |= more.isCorrupted;
        isDuplicated |= more.isDuplicated;
        isMarked |= more.isMarked;
        delayNanos += more.delayNanos;
        duplicateDelayNanos = Math.max(duplicateDelayNanos, more.duplicateDelayNanos);
        overtakers = Math.max(overtakers, more.overtakers);
    }

    /** Rules that do the same to every packet of a class. */
    public List<FaultRule> toRules(FaultRule.Traffic traffic) {
        List<FaultRule> rules = new ArrayList<>();
        if (isDropped) {
            rules.add(FaultRule.drop(traffic));
        }
        if (isCorrupted) {
            rules.add(FaultRule.corrupt(traffic));
        }
        if (isDuplicated) {
            rules.add(FaultRule.duplicate(traffic, Duration.ofNanos(duplicateDelayNanos)));
        }
        if (isMarked) {
            rules.add(FaultRule.ecn(traffic));
        }
        if (delayNanos > 0) {
            rules.add(FaultRule.delay(traffic, Duration.ofNanos(delayNanos)));
        }
        if (overtakers > 0) {
            rules.add(FaultRule.reorder(traffic, overtakers));
        }
        return rules;
    }
}
