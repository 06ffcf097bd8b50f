package io.jrxe.tools.explain.analysis;

import io.jrxe.tools.capture.CapturedPacket;
import io.jrxe.tools.capture.FrameTime;
import io.jrxe.wire.Header;
import io.jrxe.wire.Opcode;
import io.jrxe.wire.Packet;
import io.jrxe.wire.Psn;
import org.jspecify.annotations.Nullable;

/** An entry of a timeline. Its text is built only if it is kept to the end. */
final class TimelineRow {
    final FrameTime at;
    final EventKind kind;
    ConnectionSide from;
    long omittedBefore;

    private final @Nullable Opcode first;
    private String note;
    private RequestRecord.@Nullable RemoteRange target;
    /** The immediate data or the rkey to invalidate, as {@link #last} has, if the capture holds it. */
    private @Nullable Integer trailingWord;

    private int pKey = Packet.DEFAULT_PKEY;
    private boolean clearDf;
    private boolean severalMessages;
    private @Nullable Opcode last;
    private long packets;
    private long bytes;
    private int firstPsn;
    private int lastPsn;

    private TimelineRow(
            FrameTime at, ConnectionSide from, EventKind kind, @Nullable Opcode first, String note, int packets) {
        this.at = at;
        this.from = from;
        this.kind = kind;
        this.first = first;
        this.last = first;
        this.note = note;
        this.packets = packets;
    }

    /** A request or a response, which may grow into a run. */
    static TimelineRow transport(CapturedPacket captured, ConnectionSide from, EventKind kind) {
        Packet packet = captured.packet();
        var row = new TimelineRow(captured.at(), from, kind, packet.opcode(), "", 1);
        boolean asksForData =
                packet.opcode().kind() == Opcode.Kind.READ && captured.hasBytesAfterBth(Header.RETH.bytes());
        row.bytes = asksForData ? packet.dmaLength() : captured.payloadBytes();
        row.firstPsn = packet.psn();
        row.lastPsn = packet.psn();
        row.target = RequestRecord.RemoteRange.of(captured);
        row.pKey = packet.pKey();
        row.clearDf = captured.clearDf();
        if (captured.hasBytesAfterBth(packet.opcode().headerBytes() - Packet.BTH_BYTES)) {
            if (packet.opcode().has(Header.IMMDT)) {
                row.trailingWord = packet.immediate();
            } else if (packet.opcode().has(Header.IETH)) {
                row.trailingWord = packet.invalidateKey();
            }
        }
        return row;
    }

    /** Adds a clause to the text of a request or response. */
    TimelineRow remark(String clause) {
        note = clause;
        return this;
    }

    /** Any other packet. */
    static TimelineRow packet(FrameTime at, ConnectionSide from, EventKind kind, String text) {
        return new TimelineRow(at, from, kind, null, text, 1);
    }

    /** An event that is not a packet, such as a stall. */
    static TimelineRow annotation(FrameTime at, ConnectionSide from, EventKind kind, String text) {
        return new TimelineRow(at, from, kind, null, text, 0);
    }

    long packets() {
        return packets;
    }

    /**
     * Extends this row with the next packet of the same message, or of the same run of resends. Returns whether it did.
     */
    boolean tryExtend(TimelineRow next) {
        if (last == null || next.first == null || next.from != from || next.kind != kind) {
            return false;
        }
        boolean continues = last.kind() == next.first.kind()
                && next.firstPsn == Psn.add(lastPsn, 1)
                && (!last.endsMessage() || kind == EventKind.RESENT);
        if (continues) {
            // A run of several messages has no one address or immediate.
            severalMessages |= last.endsMessage() || next.severalMessages;
            trailingWord = next.trailingWord;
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
        var text = new StringBuilder(kind == EventKind.RESENT ? "resent " : "").append(name(first, last));
        text.append(", ").append(psns(firstPsn, lastPsn));
        if (bytes > 0) {
            text.append(", ").append(TextFormat.bytes(bytes));
        }
        if (target != null && !severalMessages) {
            text.append(", address 0x").append(Long.toHexString(target.address()));
            text.append(", rkey 0x").append(Integer.toHexString(target.key()));
        }
        if (trailingWord != null && !severalMessages) {
            text.append(last.has(Header.IMMDT) ? ", immediate 0x" : ", invalidates rkey 0x");
            text.append(Integer.toHexString(trailingWord));
        }
        if (pKey != Packet.DEFAULT_PKEY) {
            text.append(", P_Key 0x%04x".formatted(pKey));
        }
        text.append(clearDf ? ", DF clear" : "");
        return note.isEmpty() ? text.toString() : text + ": " + note;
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
            return name + extra + " (" + TextFormat.count(packets, "packet") + ")";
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
