package io.jrxe.tools.perftest;

import io.jrxe.verbs.Mtu;
import java.io.PrintWriter;
import java.util.List;
import java.util.Locale;
import java.util.StringJoiner;

/** Writes perftest's output, down to its spacing, since scripts read it. */
final class PerftestOutput {
    private static final String RULE = "-".repeat(87);

    private final PerftestOptions options;
    private final PrintWriter out;

    PerftestOutput(PerftestOptions options, PrintWriter out) {
        this.options = options;
        this.out = out;
    }

    void waiting() {
        out.printf("%n%1$s%n* Waiting for client to connect... *%n%1$s%n", "*".repeat(36));
    }

    void rule() {
        out.println(RULE);
    }

    void settings(String device, Mtu mtu, int gidIndex, int readDepth) {
        boolean client = options.peer.isClient();
        rule();
        line(
                "%s%s %s%s%s%s Test",
                " ".repeat(20),
                options.verb.title(),
                options.verb == Verb.ATOMIC ? options.atomicType + " " : "",
                options.bidirectional ? "Bidirectional " : "",
                options.postList > 1 ? "Post List " : "",
                options.latency ? "Latency" : "BW");
        setting("Dual-port", "OFF\t\tDevice         : " + device);
        setting("Number of qps", options.qps + "\t\tTransport type : IB");
        setting("Connection type", options.type + "\t\tUsing SRQ      : OFF");
        setting("PCIe relax order", "OFF");
        setting("ibv_wr* API", "OFF");
        if (client || options.bidirectional) {
            setting("TX depth", options.sendDepth());
        }
        if (options.postList > 1) {
            setting("Post List", options.postList);
        }
        if (options.verb == Verb.SEND && (!client || options.bidirectional)) {
            setting("RX depth", options.receiveDepth());
        }
        if (!options.latency) {
            setting("CQ Moderation", options.cqModeration());
        }
        setting("Mtu", mtu.bytes() + "[B]");
        setting("Link type", "Ethernet");
        setting("GID index", gidIndex);
        if (options.verb.isRdAtomic()) {
            setting("Outstand reads", readDepth);
        } else {
            setting("Max inline data", options.inlineBytes + "[B]");
        }
        line(" rdma_cm QPs\t : %s", options.dataOverCm ? "ON" : "OFF");
        setting("Data ex. method", options.controlOverCm() ? "rdma_cm" : "Ethernet");
        setting("JIT warm-up", options.warmUpSeconds + "[s]");
        rule();
    }

    private void setting(String name, Object value) {
        line(" %-16s: %s", name, value);
    }

    void addresses(String side, List<QpRecord> records) {
        for (QpRecord each : records) {
            line(
                    " %s address: LID 0000 QPN %#06x PSN %#06x%s%s",
                    side,
                    each.qp().qpNumber(),
                    each.qp().psn(),
                    options.verb == Verb.READ ? " OUT %#04x".formatted(each.readDepth()) : "",
                    options.verb == Verb.READ || options.verb == Verb.WRITE
                            ? " RKey %#08x VAddr %#016x".formatted(each.remoteKey(), each.address())
                            : "");
            var gid = new StringJoiner(":");
            for (byte part : each.qp().gid().toBytes()) {
                gid.add(String.format(Locale.ROOT, "%02d", Byte.toUnsignedInt(part)));
            }
            line(" GID: %s", gid);
        }
    }

    void columns() {
        rule();
        if (!options.latency) {
            line(
                    " #bytes     #iterations    BW peak[%1$s]    BW average[%1$s]   MsgRate[Mpps]",
                    options.gigabits ? "Gb/sec" : "MB/sec");
        } else if (options.timed()) {
            line(" #bytes        #iterations       t_avg[usec]    tps average");
        } else {
            line(" #bytes #iterations    t_min[usec]    t_max[usec]  t_typical[usec]    t_avg[usec]    t_stdev[usec]"
                    + "   99%% percentile[usec]   99.9%% percentile[usec] ");
        }
    }

    void row(PerftestResult result) {
        switch (result) {
            case BandwidthResult it -> {
                // Gb/s of small messages would round to nothing in two decimals.
                boolean tiny = options.gigabits && it.inUnits(it.rate(), true) < 0.1;
                line(
                        tiny
                                ? " %-7d    %d           %-7.6f            %-7.6f            %-7.6f"
                                : " %-7d    %-10d       %-7.2f            %-7.2f\t\t   %-7.6f",
                        it.bytes(),
                        it.messages(),
                        it.inUnits(it.peakRate(), options.gigabits),
                        it.inUnits(it.rate(), options.gigabits),
                        it.rate() / 1e6);
            }
            case LatencyResult it
            when options.timed() ->
                line(
                        " %-7d       %d            %-7.2f        %-7.2f",
                        it.bytes(), it.iterations(), it.meanMicros(), it.roundTripsPerSecond());
            case LatencyResult it ->
                line(
                        " %-7d %d          %-7.2f        %-7.2f      %-7.2f  \t       %-7.2f     \t%-7.2f\t\t%-7.2f \t\t%-7.2f",
                        it.bytes(),
                        it.iterations(),
                        it.micros(0),
                        it.micros(100),
                        it.micros(50),
                        it.meanMicros(),
                        it.deviationMicros(),
                        it.micros(99),
                        it.micros(99.9));
        }
    }

    @SuppressWarnings("AnnotateFormatMethod") // The annotation would be one more dependency.
    private void line(String format, Object... values) {
        out.println(String.format(Locale.ROOT, format, values));
    }
}
