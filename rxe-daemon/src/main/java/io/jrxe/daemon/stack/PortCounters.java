package io.jrxe.daemon.stack;

import io.jrxe.cm.MadCounters;
import io.jrxe.observe.Counter;
import io.jrxe.observe.Counters;
import io.jrxe.wire.cm.CmMessage;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Set;

/**
 * A port's counters as rxe and the kernel's CM have them. The stack's CM messages count on each of its devices.
 *
 * @param byPath by the names of their files below the port's directory in sysfs
 */
public record PortCounters(Map<String, Long> byPath) {
    static final PortCounters NONE = new PortCounters(Map.of());

    private static final String HARDWARE = "hw_counters/";
    private static final Set<Counter> OF_RXE = EnumSet.range(Counter.SENT_PKTS, Counter.RDMA_RECVS);

    /** {@code qps} has the counts of the device's QPs, and {@code stack} those of the whole engine. */
    static PortCounters of(Counters qps, Counters stack, MadCounters mads, long timesDowned) {
        Map<String, Long> byPath = new LinkedHashMap<>();
        for (Counter counter : OF_RXE) {
            if (counter == Counter.RDMA_SENDS) {
                byPath.put(HARDWARE + "link_downed", timesDowned);
            }
            long others = switch (counter) {
                case SENT_PKTS, RDMA_SENDS -> mads.total(MadCounters.Group.TX_MSGS);
                case RCVD_PKTS, RDMA_RECVS -> mads.total(MadCounters.Group.RX_MSGS);
                case SEND_ERR -> stack.get(counter);
                default -> 0;
            };
            byPath.put(HARDWARE.concat(counter.key()), qps.get(counter) + others);
        }
        for (MadCounters.Group group : MadCounters.Group.values()) {
            for (CmMessage.Kind kind : CmMessage.Kind.values()) {
                byPath.put(pathOf(group, kind.name()), mads.get(group, kind));
            }
            // Alternate paths are never loaded.
            byPath.put(pathOf(group, "LAP"), 0L);
            byPath.put(pathOf(group, "APR"), 0L);
        }
        return new PortCounters(byPath);
    }

    private static String pathOf(MadCounters.Group group, String kind) {
        return String.join("", "cm_", group.name(), "/", kind).toLowerCase(Locale.ROOT);
    }

    /** These, with {@code others} added {@code times} times. */
    PortCounters plus(int times, PortCounters others) {
        Map<String, Long> sums = new LinkedHashMap<>(byPath);
        others.byPath.forEach((path, count) -> sums.merge(path, times * count, Long::sum));
        return new PortCounters(sums);
    }

    /** rxe's own, by name and in its order. */
    public Map<String, Long> hardware() {
        Map<String, Long> byName = new LinkedHashMap<>();
        byPath.forEach((path, count) -> {
            if (path.startsWith(HARDWARE)) {
                byName.put(path.substring(HARDWARE.length()), count);
            }
        });
        return byName;
    }
}
