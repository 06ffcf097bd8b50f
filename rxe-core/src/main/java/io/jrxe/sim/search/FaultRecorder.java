package io.jrxe.sim.search;

import io.jrxe.config.FaultRule;
import io.jrxe.config.FaultRule.Traffic;
import io.jrxe.link.faults.PacketFaults;
import io.jrxe.link.faults.RandomFaultEditor;
import io.jrxe.link.faults.TrafficClasses;
import io.jrxe.sim.virtual.VirtualClock;
import io.jrxe.verbs.Gid;
import io.jrxe.wire.Flow;
import io.jrxe.wire.Packet;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Lists the random faults of one run, as another editor leaves them. */
final class FaultRecorder implements RandomFaultEditor {
    private record Selection(Gid source, Gid destination, Traffic traffic) {}

    private final RandomFaultEditor editor;
    private final PacketIds ids = new PacketIds();
    private final Map<Selection, Long> counts = new HashMap<>();
    private final List<RecordedFault> recorded = new ArrayList<>();

    FaultRecorder(RandomFaultEditor editor) {
        this.editor = editor;
    }

    @Override
    public void edit(Flow flow, Packet packet, long nowNanos, PacketFaults faults) {
        editor.edit(flow, packet, nowNanos, faults);
        PacketIds.Id id = ids.next(flow, packet);
        Traffic traffic = TrafficClasses.narrowest(packet);
        boolean isCm = packet.destinationQp() == Packet.CM_QP;
        if (isCm && traffic != Traffic.CM) {
            count(flow, Traffic.CM);
        }
        long nth = count(flow, traffic);
        for (FaultRule rule : faults.toRules(traffic)) {
            String description = "%s  %s %s > %s %s"
                    .formatted(
                            VirtualClock.format(nowNanos),
                            rule.action().name().toLowerCase(Locale.ROOT),
                            flow.source(),
                            flow.destination(),
                            isCm ? "CM " + traffic : packet);
            recorded.add(new RecordedFault(
                    id, rule.from(flow.source()).to(flow.destination()).nth(nth), description));
        }
    }

    private long count(Flow flow, Traffic traffic) {
        return counts.merge(new Selection(flow.source(), flow.destination(), traffic), 1L, Long::sum);
    }

    List<RecordedFault> recorded() {
        return List.copyOf(recorded);
    }
}
