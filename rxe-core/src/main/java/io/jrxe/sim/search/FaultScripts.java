package io.jrxe.sim.search;

import io.jrxe.config.FaultPlan;
import io.jrxe.config.FaultRule;
import io.jrxe.link.faults.RandomFaultEditor;
import io.jrxe.link.faults.RuleMatcher;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Editors that put chosen faults in the place of all random ones. Each counts packets, so it serves one run. */
public final class FaultScripts {
    /** A recorded rule selects one packet, by both its addresses and its number. */
    private static final Predicate<String> IS_RECORDED =
            Pattern.compile("\\w+=\\w+:from=[^=]+:to=[^=]+:nth=\\d+(:by=\\w+)?").asMatchPredicate();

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

    /** The script in a plan from {@link #scripted}. */
    public static RandomFaultEditor of(FaultPlan plan) {
        return byRules(filter(plan, IS_RECORDED).rules());
    }

    /** All of a plan but what {@link #of} takes. */
    public static FaultPlan withoutScript(FaultPlan plan) {
        return filter(plan, IS_RECORDED.negate());
    }

    private static FaultPlan filter(FaultPlan plan, Predicate<String> keepsItem) {
        return FaultPlan.parse(
                Stream.of(plan.toString().split(",")).filter(keepsItem).collect(Collectors.joining(",")));
    }

    /** The plan without its random faults, and with these rules after its own. */
    static FaultPlan scripted(FaultPlan plan, List<FaultRule> rules) {
        FaultPlan.Builder builder = plan.toBuilder()
                .loss(0)
                .burst(1)
                .duplicate(0)
                .reorder(0)
                .corrupt(0)
                .ecn(0)
                .jitter(Duration.ZERO);
        rules.forEach(builder::rule);
        return builder.build();
    }
}
