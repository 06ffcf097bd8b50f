package io.jrxe.tools.explain.analysis;

import io.jrxe.tools.explain.capture.Moment;
import io.jrxe.tools.explain.capture.Sighting;
import io.jrxe.wire.Header;
import io.jrxe.wire.Opcode;
import io.jrxe.wire.Packet;
import io.jrxe.wire.Psn;
import org.jspecify.annotations.Nullable;

/** An entry of a timeline. Its text is built only if it is kept to the end. */
final class Row {
    final Moment at;
    final Mark mark;
    Side from;
    long omittedBefore;

    private final @Nullable Opcode first;
    private final String note;
    private @Nullable Opcode last;
    private long packets;
    private long bytes;
    private int firstPsn;
    private int lastPsn;

    private Row(Moment at, Side from, Mark mark, @Nullable Opcode first, String note, int packets) {
        this.at = at;
        this.from = from;
        this.mark = mark;
        this.first = first;
        this.last = first;
        this.note = note;
        this.packets = packets;
    }

    /** A request or a response, which may grow into a run. */
    static Row transport(Sighting sighting, Side from, Mark mark) {
        Packet packet = sighting.packet();
        var row = new Row(sighting.at(), from, mark, packet.opcode(), "", 1);
        boolean asksForData = packet.opcode().kind() == Opcode.Kind.READ && sighting.holds(Header.RETH.bytes());
        row.bytes = asksForData ? packet.dmaLength() : sighting.payloadBytes();
        row.firstPsn = packet.psn();
        row.lastPsn = packet.psn();
        return row;
    }

    /** Any other packet. */
    static Row packet(Moment at, Side from, Mark mark, String text) {
        return new Row(at, from, mark, null, text, 1);
    }

    /** Something that is no packet, such as a wait. */
    static Row remark(Moment at, Side from, Mark mark, String text) {
        return new Row(at, from, mark, null, text, 0);
    }

    long packets() {
        return packets;
    }

    /** Takes in the next packet of the same message, or of the same run of resends. */
    boolean tryExtend(Row next) {
        if (last == null || next.first == null || next.from != from || next.mark != mark) {
            return false;
        }
        boolean continues = last.kind() == next.first.kind()
                && next.firstPsn == Psn.add(lastPsn, 1)
                && (!last.endsMessage() || mark == Mark.RESENT);
        if (continues) {
            last = next.last;
            lastPsn = next.lastPsn;
            packets += next.packets;
            bytes += next.bytes;
        }
        return continues;
    }

    String text() {
        if (first == null || last == null) {
            return note;
        }
        var text = new StringBuilder(mark == Mark.RESENT ? "resent " : "").append(name(first, last));
        text.append(", ").append(psns(firstPsn, lastPsn));
        return bytes > 0 ? text.append(", ").append(Words.bytes(bytes)).toString() : text.toString();
    }

    static String psns(int first, int last) {
        return "PSN " + (first == last ? "" : first + "-") + last;
    }

    private String name(Opcode start, Opcode end) {
        String name = switch (start.kind()) {
            case READ -> "READ request";
            case READ_RESPONSE -> "READ response";
            case ATOMIC_ACK -> "atomic ACK";
            default -> start.kind().name();
        };
        String extra = end.has(Header.IMMDT) ? " with immediate" : end.has(Header.IETH) ? " with invalidate" : "";
        if (packets > 1) {
            return name + extra + " (" + Words.count(packets, "packet") + ")";
        }
        return name
                + switch (Opcode.Part.of(start.startsMessage(), start.endsMessage())) {
                    case FIRST -> " First";
                    case MIDDLE -> " Middle";
                    case LAST -> " Last";
                    case ONLY -> "";
                }
                + extra;
    }
}
