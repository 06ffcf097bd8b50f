package io.jrxe.sim.search;

import io.jrxe.config.FaultPlan;
import io.jrxe.config.FaultRule;
import io.jrxe.link.faults.RandomFaultEditor;
import io.jrxe.link.faults.RuleMatcher;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Editors that put chosen faults in the place of all random ones. Each counts packets, so it serves one run. */
public final class FaultScripts {
    private FaultScripts() {}

    static RandomFaultEditor byPacketId(List<RecordedFault> script) {
        Map<PacketIds.Id, List<RecordedFault>> byPacket =
                script.stream().collect(Collectors.groupingBy(RecordedFault::packet));
        var ids = new PacketIds();
        return (flow, packet, _, faults) -> {
            faults.clear();
            byPacket.getOrDefault(ids.next(flow, packet), List.of()).forEach(fault -> faults.add(fault.rule()));
        };
    }

    /** The counts are those of the whole simulation, whatever plans its scenario applies. */
    static RandomFaultEditor byRules(List<FaultRule> script) {
        var matcher = new RuleMatcher(script);
        return (flow, packet, _, faults) -> {
            faults.clear();
            matcher.apply(flow, packet, faults);
        };
    }

    /** The script in a plan from {@link #scripted}, which is its rules that name a source. */
    public static RandomFaultEditor of(FaultPlan plan) {
        return byRules(
                plan.rules().stream().filter(rule -> rule.source().isPresent()).toList());
    }

    /** All of a plan but what {@link #of} takes. */
    public static FaultPlan withoutScript(FaultPlan plan) {
        return FaultPlan.parse(Stream.of(plan.toString().split(","))
                .filter(item -> !item.contains(":from="))
                .collect(Collectors.joining(",")));
    }

    /** The plan without its random faults, and with these rules after its own. */
    static FaultPlan scripted(FaultPlan plan, List<FaultRule> rules) {
        FaultPlan.Builder builder = plan.toBuilder()
                .loss(0)
                .burst(1)
                .duplicate(0)
                .reorder(0)
                .corrupt(0)
                .jitter(Duration.ZERO);
        rules.forEach(builder::rule);
        return builder.build();
    }
}
