package io.jrxe.link.faults;

import io.jrxe.config.FaultRule;
import io.jrxe.config.FaultRule.Traffic;
import io.jrxe.wire.Flow;
import io.jrxe.wire.Packet;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;

/** Scripted faults, and how many packets each has matched. */
public final class RuleMatcher {
    private final List<FaultRule> rules;
    private final long[] matchesByRule;
    private final Set<Traffic> classes = EnumSet.noneOf(Traffic.class);

    public RuleMatcher(List<FaultRule> rules) {
        this.rules = rules;
        this.matchesByRule = new long[rules.size()];
    }

    boolean isEmpty() {
        return rules.isEmpty();
    }

    /** Counts a packet, and adds what the rules do to it. */
    public void apply(Flow flow, Packet packet, PacketFaults faults) {
        TrafficClasses.of(packet, classes);
        for (int i = 0; i < matchesByRule.length; i++) {
            FaultRule rule = rules.get(i);
            if (rule.matches(classes, packet.destinationQp(), packet.psn())
                    && rule.matches(flow.source(), flow.destination())
                    && rule.actsOn(++matchesByRule[i])) {
                faults.add(rule);
            }
        }
    }
}
