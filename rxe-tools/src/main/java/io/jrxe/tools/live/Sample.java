package io.jrxe.tools.live;

import io.jrxe.control.ControlSocket;
import io.jrxe.control.Tree;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * What the processes have said of their devices at one time.
 *
 * @param unanswered a sentence for each process that has said nothing
 */
record Sample(List<Sample.TimedDevice> devices, List<String> unanswered) {
    record TimedDevice(Tree tree, long atNanos) {
        String key() {
            return String.join(" ", tree.text("pid"), tree.text("name"), tree.text("guid"));
        }
    }

    /** A process that does not answer is taken out of {@code sockets}, so that it costs only one timeout. */
    static Sample take(List<ControlSocket> sockets) {
        var sample = new Sample(new ArrayList<>(), new ArrayList<>());
        for (ControlSocket socket : List.copyOf(sockets)) {
            try {
                sample.add(socket.pid(), socket.show(), System.nanoTime());
            } catch (IOException e) {
                sockets.remove(socket);
                if (!Processes.hasEnded(socket)) {
                    sample.unanswered.add(Processes.unanswered(socket, e));
                }
            }
        }
        return sample;
    }

    void add(long pid, Tree reply, long atNanos) {
        for (Tree device : reply.trees("devices")) {
            devices.add(new TimedDevice(device.with("kind", reply.text("kind")).with("pid", pid), atNanos));
        }
    }

    boolean hasQps() {
        return devices.stream().anyMatch(device -> !device.tree.list("qps").isEmpty());
    }

    /** The devices, with what takes two samples: each QP's rates, and whether what it waits for has lasted. */
    List<Tree> devicesSince(Sample earlier) {
        Map<String, TimedDevice> before = new HashMap<>();
        earlier.devices.forEach(device -> before.put(device.key(), device));
        return devices.stream()
                .map(device -> compare(before.getOrDefault(device.key(), new TimedDevice(new Tree(), 0)), device))
                .toList();
    }

    private static Tree compare(TimedDevice before, TimedDevice now) {
        Map<Long, Tree> earlierQps = new HashMap<>();
        before.tree.trees("qps").forEach(qp -> earlierQps.put(qp.number("number"), qp));
        double seconds = Math.max(1, now.atNanos - before.atNanos) / 1e9;
        return copyOf(now.tree)
                .with(
                        "programs",
                        now.tree.trees("programs").stream()
                                .map(program -> copyOf(program)
                                        .with("command", Processes.commandOf(program.number("pid")))
                                        .members())
                                .toList())
                .with(
                        "qps",
                        now.tree.trees("qps").stream()
                                .map(qp -> compareQp(earlierQps.get(qp.number("number")), qp, seconds)
                                        .members())
                                .toList());
    }

    /** A QP that is new has no rates yet, and is not stuck. */
    private static Tree compareQp(@Nullable Tree before, Tree now, double seconds) {
        Tree counters = now.tree("counters");
        Tree earlier = before == null ? counters : before.tree("counters");
        ToLongFunction<String> rate = name -> Math.round((counters.number(name) - earlier.number(name)) / seconds);
        Tree qp = copyOf(now)
                .with("sent_bytes_per_second", rate.applyAsLong("sent_payload_bytes"))
                .with("received_bytes_per_second", rate.applyAsLong("rcvd_payload_bytes"))
                .with("sent_packets_per_second", rate.applyAsLong("sent_pkts"))
                .with("received_packets_per_second", rate.applyAsLong("rcvd_pkts"))
                .with("resends", counters.number("resent_pkts"))
                .with(
                        "drops",
                        dropsIn(counters).values().stream()
                                .mapToLong(Long::longValue)
                                .sum());
        Tree stuck = copyOf(now.tree("stuck"));
        Object progress = stuck.members().remove("progress");
        if (progress != null
                && before != null
                && progress.equals(before.tree("stuck").members().get("progress"))) {
            return qp.with("stuck", stuck.members());
        }
        qp.members().remove("stuck");
        return qp;
    }

    /** The counts of dropped packets that are not 0, by counter. */
    static Map<String, Long> dropsIn(Tree counters) {
        Map<String, Long> drops = new LinkedHashMap<>();
        counters.members().keySet().stream()
                .filter(name -> name.startsWith("drop_") && counters.number(name) > 0)
                .forEach(name -> drops.put(name, counters.number(name)));
        return drops;
    }

    private static Tree copyOf(Tree tree) {
        return new Tree(new LinkedHashMap<>(tree.members()));
    }
}
