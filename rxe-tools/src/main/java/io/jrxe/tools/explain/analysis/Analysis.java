package io.jrxe.tools.explain.analysis;

import io.jrxe.link.host.Rendezvous;
import io.jrxe.tools.explain.capture.Bounce;
import io.jrxe.tools.explain.capture.CaptureReader;
import io.jrxe.tools.explain.capture.Moment;
import io.jrxe.tools.explain.capture.ReadOptions;
import io.jrxe.tools.explain.capture.Sighting;
import io.jrxe.tools.explain.capture.Survey;
import io.jrxe.tools.explain.capture.Traffic;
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

/** Takes a capture's traffic packet by packet, and at the end explains it. */
public final class Analysis implements Traffic {
    /** The most connections that are told. The rest are only counted. */
    public static final int MAX_STORIES = 1000;

    private static final Comparator<Judged> WORST_FIRST = Comparator.comparing(
                    (Judged judged) -> judged.verdict.finding().severity(), Comparator.reverseOrder())
            .thenComparingLong(judged -> judged.connection.number);

    private final Hosts hosts = new Hosts();
    private final RecentRequests recent = new RecentRequests();
    private final ConnectionTable table = new ConnectionTable(this::retire);
    private final Map<Finding, Long> findings = new EnumMap<>(Finding.class);
    private final TreeSet<Judged> worst = new TreeSet<>(WORST_FIRST);
    private long nowNanos;
    private long notCaptured;
    private int vacantPort;

    private record Judged(Connection connection, Verdict verdict) {}

    private Analysis() {}

    public static Explanation explain(InputStream capture, ReadOptions options) throws IOException {
        var analysis = new Analysis();
        return analysis.finish(CaptureReader.read(capture, options, analysis), options.rocePort());
    }

    @Override
    public void onRoce(Sighting sighting) {
        nowNanos = Math.max(nowNanos, sighting.at().nanos());
        Hosts.Host host = hosts.get(sighting.source());
        host.lastRoceNanos = sighting.at().nanos();
        host.sentIntactPacket |= sighting.condition() != Sighting.Condition.BAD_ICRC;
        Side sender = switch (sighting.condition()) {
            case INTACT, UNCHECKED, WRONG_IP_ID -> follow(sighting);
            case BAD_ICRC -> noteOddity(sighting, Metric.BAD_ICRC, Mark.DAMAGED, "packet with a wrong ICRC");
            case CNP -> noteOddity(sighting, Metric.CNPS, Mark.CONGESTION, "congestion notification");
            case MALFORMED ->
                noteOddity(
                        sighting,
                        Metric.MALFORMED,
                        Mark.DAMAGED,
                        "malformed or unknown packet, opcode 0x%02x".formatted(sighting.code()));
        };
        sender.connection.book(sighting, sender);
    }

    private Side follow(Sighting sighting) {
        Packet packet = sighting.packet();
        if (packet.opcode().service() == QpType.UD) {
            return followDatagram(sighting);
        }
        Side sender = table.senderOfTransport(sighting);
        sender.learnMtu(packet);
        if (packet.opcode().isResponse()) {
            sender.peer().stream.onResponse(sighting, recent);
        } else {
            sender.stream.onRequest(sighting, recent);
        }
        return sender;
    }

    private Side followDatagram(Sighting sighting) {
        CmPacket message = CmPacket.of(sighting);
        if (message != null) {
            return table.deliver(sighting, message);
        }
        Side sender = table.senderOfDatagram(sighting);
        sender.countRequest(sighting);
        sender.record(Row.transport(sighting, sender, Mark.REQUEST));
        return sender;
    }

    private Side noteOddity(Sighting sighting, Metric metric, Mark mark, String text) {
        Side sender = table.senderOfOddity(sighting);
        sender.add(metric, 1);
        sender.record(Row.packet(sighting.at(), sender, mark, text));
        return sender;
    }

    @Override
    public void onBounce(Bounce bounce) {
        hosts.get(bounce.destination()).bounce = bounce;
        if (bounce.reason() == Bounce.Reason.PORT_CLOSED) {
            // On one host, jrxe sends no request at all when the port's rendezvous address is vacant.
            Rendezvous.port(bounce.destination().address()).ifPresent(port -> vacantPort = port);
        }
    }

    @Override
    public void onOther(Moment at, Gid source, Gid destination) {
        Hosts.Host host = hosts.get(source);
        host.lastOtherNanos = at.nanos();
        host.otherPartner = destination.isMulticast() ? host.otherPartner : destination;
    }

    private void retire(Connection connection) {
        connection.sides().forEach(side -> side.stream.finish(connection.transport == Story.Transport.RC));
        Verdict verdict = new Judge(connection, table, hosts, nowNanos).verdict();
        findings.merge(verdict.finding(), 1L, Long::sum);
        notCaptured += connection.total(Metric.NOT_CAPTURED);
        worst.add(new Judged(connection, verdict));
        if (worst.size() > MAX_STORIES) {
            worst.removeLast().connection.release();
        }
    }

    private Explanation finish(Survey survey, int rocePort) {
        nowNanos = survey.durationNanos();
        table.retireAll();
        long[] order = worst.stream()
                .mapToLong(judged -> judged.connection.number)
                .sorted()
                .toArray();
        List<Story> stories = worst.stream()
                .map(judged -> judged.connection.tell(
                        Arrays.binarySearch(order, judged.connection.number) + 1, judged.verdict))
                .toList();
        var overview = new Overview(survey, rocePort, vacantPort);
        return new Explanation(
                survey,
                overview.verdict(stories, findings),
                overview.notes(notCaptured, table.evicted()),
                findings,
                stories);
    }
}
