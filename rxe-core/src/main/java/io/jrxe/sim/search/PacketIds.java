package io.jrxe.sim.search;

import io.jrxe.config.FaultRule.Traffic;
import io.jrxe.link.faults.TrafficClasses;
import io.jrxe.verbs.Gid;
import io.jrxe.wire.Flow;
import io.jrxe.wire.Packet;
import java.util.HashMap;
import java.util.Map;

/**
 * Names the packets of one run by their PSNs. Such a name mostly means the same packet in a run with fewer faults,
 * where "the 40th ACK" would not.
 */
final class PacketIds {
    private record Content(Gid source, Gid destination, Traffic traffic, int qpNumber, int psn) {}

    /** {@code transmission} counts from 1. */
    record Id(Content content, int transmission) {}

    private final Map<Content, Integer> transmissions = new HashMap<>();

    /** Called once for each packet. */
    Id next(Flow flow, Packet packet) {
        // The PSNs of the CM count its resends too.
        int psn = packet.destinationQp() == Packet.CM_QP ? 0 : packet.psn();
        var content = new Content(
                flow.source(), flow.destination(), TrafficClasses.narrowest(packet), packet.destinationQp(), psn);
        return new Id(content, transmissions.merge(content, 1, Integer::sum));
    }
}
