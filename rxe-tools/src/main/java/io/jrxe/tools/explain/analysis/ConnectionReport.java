package io.jrxe.tools.explain.analysis;

import io.jrxe.tools.capture.FrameTime;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;

/**
 * The result of analysing one connection.
 *
 * @param number counts connections in order of appearance, from 1
 * @param service the port or service that the connection manager was asked for, or empty
 * @param sides the side that connected, or else the first to send, and then the other
 */
public record ConnectionReport(
        long number,
        Transport transport,
        String service,
        FrameTime first,
        FrameTime last,
        List<SideReport> sides,
        Verdict verdict,
        List<TimelineEvent> events) {

    /** What a connection carries. */
    public enum Transport {
        RC,
        UC,
        UD,
        /** A look-up of a UD service by the connection manager. */
        SIDR,
        /** Packets too damaged to belong to any connection. */
        UNKNOWN
    }

    /** One side. A number that the capture does not show is absent. */
    public record SideReport(
            String address,
            OptionalInt qp,
            OptionalInt mtu,
            Map<RequestType, RequestType.Volume> operations,
            Map<Metric, Long> counts,
            Plot plot) {

        public String name() {
            return qp.isPresent() ? address + " " + TextFormat.qp(qp.getAsInt()) : address;
        }
    }

    /** The progress of one side's requests and of their responses, counted in PSNs from {@code firstPsn}. */
    public record Plot(int firstPsn, List<Point> requests, List<Point> responses) {}

    /** One packet or, in a long connection, several. It then has the most severe of their kinds. */
    public record Point(long nanos, long offset, EventKind kind) {}

    /**
     * A packet, a run of packets, a PSN gap or a stall.
     *
     * @param from the index of the side that sent or waited
     * @param omittedBefore how many packets since the last event were not kept
     */
    public record TimelineEvent(FrameTime at, int from, EventKind kind, String text, long omittedBefore) {}

    public long total(Metric metric) {
        return sides.stream()
                .mapToLong(side -> side.counts.getOrDefault(metric, 0L))
                .sum();
    }
}
