package io.jrxe.tools.live;

import io.jrxe.control.Tree;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.StringJoiner;
import java.util.stream.Collectors;

/** The text of {@code jrxe show}. */
final class ShowText {
    private static final List<String> HEADINGS = List.of(
            "QP",
            "PID",
            "TYPE",
            "STATE",
            "PEER",
            "SEND-PSN",
            "RECV-PSN",
            "SQ",
            "RQ",
            "TX-Mb/s",
            "RX-Mb/s",
            "RESENT",
            "DROPS");

    private ShowText() {}

    static String of(List<Tree> devices) {
        return devices.isEmpty()
                ? "No device is open in this network namespace.\n"
                : devices.stream().map(ShowText::describe).collect(Collectors.joining("\n"));
    }

    private static String describe(Tree device) {
        var lines = new StringJoiner("\n  ", "", "\n");
        lines.add("%s, in %s %d: port %s, GIDs %s"
                .formatted(
                        device.text("name"),
                        device.text("kind").equals("daemon") ? "the daemon, process" : "Java process",
                        device.number("pid"),
                        device.text("port"),
                        device.list("gids").stream().map(Object::toString).collect(Collectors.joining(" "))));
        for (Tree program : device.trees("programs")) {
            String faults = program.text("faults");
            lines.add(Processes.describe(program.number("pid")) + (faults.equals("none") ? "" : ", faults " + faults));
        }
        for (Tree listener : device.trees("listeners")) {
            lines.add("listening on %s, %s port %d: process %d"
                    .formatted(
                            listener.text("address"),
                            listener.text("port_space"),
                            listener.number("port"),
                            listener.number("pid")));
        }
        addQps(device.trees("qps"), lines);
        long unlisted = device.number("qp_count") - device.list("qps").size();
        if (unlisted > 0) {
            lines.add("and " + unlisted + " more QPs");
        }
        Map<String, Long> drops = Sample.dropsIn(device.tree("counters"));
        if (!drops.isEmpty()) {
            lines.add(drops.entrySet().stream()
                    .map(drop -> drop.getKey() + " " + drop.getValue())
                    .collect(Collectors.joining(", ", "dropped: ", "")));
        }
        return lines.toString();
    }

    private static void addQps(List<Tree> qps, StringJoiner lines) {
        List<List<String>> rows = qps.stream().map(ShowText::cellsOf).toList();
        var format = new StringJoiner("  ");
        for (int column = 0; column < HEADINGS.size(); column++) {
            int width = HEADINGS.get(column).length();
            for (List<String> row : rows) {
                width = Math.max(width, row.get(column).length());
            }
            format.add((column <= HEADINGS.indexOf("PEER") ? "%-" : "%") + width + "s");
        }
        for (int i = 0; i < qps.size(); i++) {
            if (i == 0) {
                lines.add(format.toString().formatted(HEADINGS.toArray()));
            }
            lines.add(format.toString().formatted(rows.get(i).toArray()));
            Tree qp = qps.get(i);
            if (qp.has("stuck")) {
                lines.add("  stuck: " + qp.tree("stuck").text("explanation"));
            } else if (qp.has("failure")) {
                lines.add("  " + qp.text("failure"));
            }
        }
    }

    private static List<String> cellsOf(Tree qp) {
        return List.of(
                qpNumber(qp.number("number")),
                qp.text("pid"),
                qp.text("type"),
                qp.text("state"),
                qp.has("peer_gid") ? qp.text("peer_gid") + "/" + qpNumber(qp.number("peer_qp")) : "-",
                qp.text("send_psn"),
                qp.text("receive_psn"),
                qp.text("sends_queued") + "/" + qp.text("send_depth"),
                (qp.text("uses_srq").equals("true") ? "SRQ:" : "") + qp.text("receives_posted") + "/"
                        + qp.text("receive_depth"),
                megabits(qp.number("sent_bytes_per_second")),
                megabits(qp.number("received_bytes_per_second")),
                qp.text("resends"),
                qp.text("drops"));
    }

    private static String qpNumber(long number) {
        return "0x%06x".formatted(number);
    }

    private static String megabits(long bytes) {
        return String.format(Locale.ROOT, "%.1f", bytes * Byte.SIZE / 1e6);
    }
}
