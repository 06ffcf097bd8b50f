package io.jrxe.control;

import io.jrxe.config.FaultPlan;
import io.jrxe.observe.Cause;
import io.jrxe.transport.QpStatus;
import io.jrxe.transport.context.Stall;
import io.jrxe.verbs.AddressVector;
import io.jrxe.verbs.Gid;
import io.jrxe.verbs.QpAttributes;
import io.jrxe.verbs.cm.PortSpace;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Collects what {@code jrxe show} tells of one device. The members of its tree are those of that command's JSON, so
 * they never change.
 */
public final class DeviceStatus {
    /** Of more QPs than this, those that are waiting for something are listed first. */
    public static final int MAX_QPS = 4096;

    private record ListedQp(long pid, QpStatus status) {}

    private final Map<String, Object> device = new LinkedHashMap<>();
    private final List<Object> programs = new ArrayList<>();
    private final List<Object> listeners = new ArrayList<>();
    private final List<ListedQp> waitingQps = new ArrayList<>();
    private final List<ListedQp> otherQps = new ArrayList<>();
    private long qpCount;

    public DeviceStatus(String name, long guid, List<Gid> gids, Map<String, Long> counters) {
        device.put("name", name);
        device.put("guid", HexFormat.of().toHexDigits(guid));
        device.put("gids", gids.stream().distinct().map(Gid::toString).toList());
        device.put("port", "ACTIVE");
        device.put("counters", counters);
    }

    public void setPortDown() {
        device.put("port", "DOWN");
    }

    public void addProgram(long pid, FaultPlan faults) {
        Map<String, Object> program = ownedBy(pid);
        program.put("faults", faults.toString());
        programs.add(program);
    }

    public void addListener(long pid, PortSpace space, InetSocketAddress local) {
        Map<String, Object> listener = ownedBy(pid);
        listener.put("port_space", space.name());
        listener.put("address", Gid.of(local.getAddress()).toString());
        listener.put("port", local.getPort());
        listeners.add(listener);
    }

    /** The status is taken at once, or not at all. */
    public void addQp(long pid, boolean isWaiting, Supplier<QpStatus> status) {
        List<ListedQp> list = isWaiting ? waitingQps : otherQps;
        if (list.size() < MAX_QPS) {
            list.add(new ListedQp(pid, status.get()));
        }
        qpCount++;
    }

    /** Builds the texts, and so is called without the device's lock. */
    Map<String, Object> toTree() {
        device.put("programs", programs);
        device.put("listeners", listeners);
        device.put("qp_count", qpCount);
        device.put(
                "qps",
                Stream.concat(waitingQps.stream(), otherQps.stream())
                        .limit(MAX_QPS)
                        .sorted(Comparator.comparingLong(ListedQp::pid).thenComparingInt(qp -> qp.status.number()))
                        .map(qp -> treeOf(qp.pid, qp.status))
                        .toList());
        return device;
    }

    private static Map<String, Object> ownedBy(long pid) {
        return new LinkedHashMap<>(Map.of("pid", pid));
    }

    private static Map<String, Object> treeOf(long pid, QpStatus status) {
        Map<String, Object> qp = ownedBy(pid);
        QpAttributes attributes = status.attributes();
        qp.put("number", status.number());
        qp.put("type", status.caps().type().name());
        qp.put("state", attributes.state().name());
        AddressVector peer = attributes.addressVector();
        if (peer != null) {
            qp.put("peer_gid", peer.destination().toString());
            qp.put("peer_qp", attributes.destinationQp());
        }
        qp.put("send_psn", attributes.sendPsn());
        qp.put("receive_psn", attributes.receivePsn());
        qp.put("packets_in_flight", status.packetsInFlight());
        qp.put("sends_queued", status.sends().queued());
        qp.put("send_depth", status.sends().capacity());
        qp.put("receives_posted", status.receives().queued());
        qp.put("receive_depth", status.receives().capacity());
        qp.put("uses_srq", status.caps().usesSrq());
        Map<String, Long> counters = new LinkedHashMap<>(status.counters());
        counters.values().removeIf(count -> count == 0);
        qp.put("counters", counters);
        Stall stall = status.stall();
        if (stall != null) {
            Map<String, Object> stuck = new LinkedHashMap<>();
            stuck.put("reason", stall.reason().name().toLowerCase(Locale.ROOT));
            stuck.put("explanation", stall.cause().explain());
            stuck.put("progress", stall.progress());
            qp.put("stuck", stuck);
        }
        Cause failure = status.failure();
        if (failure != null) {
            qp.put("failure", failure.explain());
        }
        return qp;
    }
}
