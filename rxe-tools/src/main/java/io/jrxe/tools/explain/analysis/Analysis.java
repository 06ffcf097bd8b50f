package io.jrxe.tools.explain.analysis;

import io.jrxe.host.Rendezvous;
import io.jrxe.tools.capture.CaptureCounter;
import io.jrxe.tools.capture.CaptureInfo;
import io.jrxe.tools.capture.CaptureListener;
import io.jrxe.tools.capture.CaptureReader;
import io.jrxe.tools.capture.CapturedPacket;
import io.jrxe.tools.capture.FrameTime;
import io.jrxe.tools.capture.IcmpError;
import io.jrxe.tools.capture.ReadOptions;
import io.jrxe.verbs.Gid;
import io.jrxe.verbs.QpType;
import io.jrxe.wire.Packet;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;

/** Tracks a capture's connections packet by packet, and builds the {@link Explanation} at the end. */
public final class Analysis implements CaptureListener {
    /** Connections beyond this number are counted, but not reported in detail. */
    public static final int MAX_REPORTED_CONNECTIONS = 1000;

    private static final Comparator<ConnectionVerdict> WORST_FIRST = Comparator.comparing(
                    (ConnectionVerdict entry) -> entry.verdict.finding().rank(), Comparator.reverseOrder())
            .thenComparingLong(entry -> entry.connection.number);

    private final HostTable hosts = new HostTable();
    private final RecentRequests recent = new RecentRequests();
    private final ConnectionTable table = new ConnectionTable(this::finishConnection);
    private final Map<Finding, Long> findings = new EnumMap<>(Finding.class);
    private final TreeSet<ConnectionVerdict> worst = new TreeSet<>(WORST_FIRST);
    private long nowNanos;
    private long notCaptured;
    /** Known only at the end of the file. */
    private long droppedByCapture;

    private int portWithoutListener;

    private record ConnectionVerdict(TrackedConnection connection, Verdict verdict) {}

    private Analysis() {}

    public static Explanation explain(InputStream capture, ReadOptions options) throws IOException {
        var analysis = new Analysis();
        return analysis.finish(CaptureReader.read(capture, options, analysis), options.rocePort());
    }

    @Override
    public void onRoce(CapturedPacket captured) {
        nowNanos = Math.max(nowNanos, captured.at().nanos());
        hosts.get(captured.source()).onRoce(captured);
        ConnectionSide sender = switch (captured.condition()) {
            case INTACT, UNCHECKED, WRONG_IP_ID -> track(captured);
            case BAD_ICRC ->
                recordUntrackedPacket(captured, Metric.BAD_ICRC, EventKind.DAMAGED, "packet with a wrong ICRC");
            case CNP -> recordUntrackedPacket(captured, Metric.CNPS, EventKind.CONGESTION, "congestion notification");
            case MALFORMED ->
                recordUntrackedPacket(
                        captured,
                        Metric.MALFORMED,
                        EventKind.DAMAGED,
                        "malformed or unknown packet, opcode 0x%02x".formatted(captured.code()));
        };
        sender.connection.countPacket(captured, sender);
    }

    private ConnectionSide track(CapturedPacket captured) {
        boolean datagram = captured.packet().opcode().service() == QpType.UD;
        ConnectionSide sender = datagram ? trackDatagram(captured) : trackTransport(captured);
        sender.checkHeaders(captured);
        return sender;
    }

    private ConnectionSide trackTransport(CapturedPacket captured) {
        Packet packet = captured.packet();
        ConnectionSide sender = table.senderOfTransport(captured);
        sender.learnMtu(packet);
        if (packet.opcode().isResponse()) {
            sender.peer().stream.onResponse(captured, recent);
        } else {
            sender.stream.onRequest(captured, recent);
        }
        sender.lastHeard = captured.at();
        table.onTracked(sender);
        return sender;
    }

    private ConnectionSide trackDatagram(CapturedPacket captured) {
        CmPacket message = CmPacket.of(captured);
        if (message != null) {
            hosts.get(captured.source()).onCmPacket(captured.at(), captured.psn());
            return table.deliver(captured, message);
        }
        ConnectionSide sender = table.senderOfDatagram(captured);
        sender.countRequest(captured);
        sender.record(TimelineRow.transport(captured, sender, EventKind.REQUEST));
        return sender;
    }

    private ConnectionSide recordUntrackedPacket(CapturedPacket captured, Metric metric, EventKind kind, String text) {
        ConnectionSide sender = table.senderOfUntrackedPacket(captured);
        sender.add(metric, 1);
        if (kind == EventKind.DAMAGED) {
            sender.damaged.onDamaged(captured, sender);
        }
        sender.record(TimelineRow.packet(captured.at(), sender, kind, text));
        return sender;
    }

    @Override
    public void onIcmpError(IcmpError icmpError) {
        hosts.get(icmpError.destination()).icmpError = icmpError;
        if (icmpError.reason() == IcmpError.Reason.PORT_CLOSED) {
            // On one host, jrxe sends no REQ if no socket is bound to the port's rendezvous address.
            Rendezvous.port(icmpError.destination().address()).ifPresent(port -> portWithoutListener = port);
        }
    }

    @Override
    public void onOther(FrameTime at, Gid source, Gid destination) {
        HostTable.HostActivity host = hosts.get(source);
        host.lastOtherNanos = at.nanos();
        host.lastOtherDestination = destination.isMulticast() ? host.lastOtherDestination : destination;
    }

    private void finishConnection(TrackedConnection connection) {
        connection.sides().forEach(side -> side.stream.finish(connection.transport == ConnectionReport.Transport.RC));
        Verdict verdict = new VerdictSelector(connection, table, hosts, nowNanos, droppedByCapture).verdict();
        connection.markUnanswered(verdict);
        findings.merge(verdict.finding(), 1L, Long::sum);
        notCaptured += connection.total(Metric.NOT_CAPTURED);
        worst.add(new ConnectionVerdict(connection, verdict));
        if (worst.size() > MAX_REPORTED_CONNECTIONS) {
            worst.removeLast().connection.release();
        }
    }

    private Explanation finish(CaptureInfo captureInfo, int rocePort) {
        nowNanos = captureInfo.durationNanos();
        droppedByCapture = captureInfo.count(CaptureCounter.DROPPED_BY_CAPTURE);
        table.finishAll();
        long[] order = worst.stream()
                .mapToLong(entry -> entry.connection.number)
                .sorted()
                .toArray();
        List<ConnectionReport> reports = worst.stream()
                .map(entry -> entry.connection.toReport(
                        Arrays.binarySearch(order, entry.connection.number) + 1, entry.verdict))
                .toList();
        var overview = new Overview(captureInfo, rocePort, portWithoutListener);
        return new Explanation(
                captureInfo,
                overview.verdict(reports, findings),
                overview.notes(notCaptured, table.evicted()),
                findings,
                reports);
    }
}
