package io.jrxe.wire;

import static io.jrxe.verbs.QpType.RC;
import static io.jrxe.verbs.QpType.UC;
import static io.jrxe.verbs.QpType.UD;
import static io.jrxe.wire.Header.AETH;
import static io.jrxe.wire.Header.ATOMIC_ACK_ETH;
import static io.jrxe.wire.Header.ATOMIC_ETH;
import static io.jrxe.wire.Header.DETH;
import static io.jrxe.wire.Header.FETH;
import static io.jrxe.wire.Header.IETH;
import static io.jrxe.wire.Header.IMMDT;
import static io.jrxe.wire.Header.RETH;

import io.jrxe.verbs.QpType;
import org.jspecify.annotations.Nullable;

/** Every supported opcode, with its operation, its place in a message and its headers (rxe: rxe_opcode.c). */
public enum Opcode {
    RC_SEND_FIRST(0x00, RC, Kind.SEND, Part.FIRST),
    RC_SEND_MIDDLE(0x01, RC, Kind.SEND, Part.MIDDLE),
    RC_SEND_LAST(0x02, RC, Kind.SEND, Part.LAST),
    RC_SEND_LAST_IMMEDIATE(0x03, RC, Kind.SEND, Part.LAST, IMMDT),
    RC_SEND_ONLY(0x04, RC, Kind.SEND, Part.ONLY),
    RC_SEND_ONLY_IMMEDIATE(0x05, RC, Kind.SEND, Part.ONLY, IMMDT),
    RC_WRITE_FIRST(0x06, RC, Kind.WRITE, Part.FIRST, RETH),
    RC_WRITE_MIDDLE(0x07, RC, Kind.WRITE, Part.MIDDLE),
    RC_WRITE_LAST(0x08, RC, Kind.WRITE, Part.LAST),
    RC_WRITE_LAST_IMMEDIATE(0x09, RC, Kind.WRITE, Part.LAST, IMMDT),
    RC_WRITE_ONLY(0x0A, RC, Kind.WRITE, Part.ONLY, RETH),
    RC_WRITE_ONLY_IMMEDIATE(0x0B, RC, Kind.WRITE, Part.ONLY, RETH, IMMDT),
    RC_READ_REQUEST(0x0C, RC, Kind.READ, Part.ONLY, RETH),
    RC_READ_RESPONSE_FIRST(0x0D, RC, Kind.READ_RESPONSE, Part.FIRST, AETH),
    RC_READ_RESPONSE_MIDDLE(0x0E, RC, Kind.READ_RESPONSE, Part.MIDDLE),
    RC_READ_RESPONSE_LAST(0x0F, RC, Kind.READ_RESPONSE, Part.LAST, AETH),
    RC_READ_RESPONSE_ONLY(0x10, RC, Kind.READ_RESPONSE, Part.ONLY, AETH),
    RC_ACK(0x11, RC, Kind.ACK, Part.ONLY, AETH),
    RC_ATOMIC_ACK(0x12, RC, Kind.ATOMIC_ACK, Part.ONLY, AETH, ATOMIC_ACK_ETH),
    RC_COMPARE_AND_SWAP(0x13, RC, Kind.COMPARE_AND_SWAP, Part.ONLY, ATOMIC_ETH),
    RC_FETCH_AND_ADD(0x14, RC, Kind.FETCH_AND_ADD, Part.ONLY, ATOMIC_ETH),
    RC_SEND_LAST_INVALIDATE(0x16, RC, Kind.SEND, Part.LAST, IETH),
    RC_SEND_ONLY_INVALIDATE(0x17, RC, Kind.SEND, Part.ONLY, IETH),
    RC_FLUSH(0x1C, RC, Kind.FLUSH, Part.ONLY, FETH, RETH),
    RC_ATOMIC_WRITE(0x1D, RC, Kind.ATOMIC_WRITE, Part.ONLY, RETH),
    UC_SEND_FIRST(0x20, UC, Kind.SEND, Part.FIRST),
    UC_SEND_MIDDLE(0x21, UC, Kind.SEND, Part.MIDDLE),
    UC_SEND_LAST(0x22, UC, Kind.SEND, Part.LAST),
    UC_SEND_LAST_IMMEDIATE(0x23, UC, Kind.SEND, Part.LAST, IMMDT),
    UC_SEND_ONLY(0x24, UC, Kind.SEND, Part.ONLY),
    UC_SEND_ONLY_IMMEDIATE(0x25, UC, Kind.SEND, Part.ONLY, IMMDT),
    UC_WRITE_FIRST(0x26, UC, Kind.WRITE, Part.FIRST, RETH),
    UC_WRITE_MIDDLE(0x27, UC, Kind.WRITE, Part.MIDDLE),
    UC_WRITE_LAST(0x28, UC, Kind.WRITE, Part.LAST),
    UC_WRITE_LAST_IMMEDIATE(0x29, UC, Kind.WRITE, Part.LAST, IMMDT),
    UC_WRITE_ONLY(0x2A, UC, Kind.WRITE, Part.ONLY, RETH),
    UC_WRITE_ONLY_IMMEDIATE(0x2B, UC, Kind.WRITE, Part.ONLY, RETH, IMMDT),
    UD_SEND_ONLY(0x64, UD, Kind.SEND, Part.ONLY, DETH),
    UD_SEND_ONLY_IMMEDIATE(0x65, UD, Kind.SEND, Part.ONLY, DETH, IMMDT),
    /** The congestion notification, which serves UC too. Its payload is {@link Packet#CNP_PAYLOAD_BYTES} of zeros. */
    CNP(0x81, RC, Kind.CNP, Part.ONLY);

    /** The operation of a request, or the type of a response. */
    public enum Kind {
        SEND,
        WRITE,
        READ,
        COMPARE_AND_SWAP,
        FETCH_AND_ADD,
        ATOMIC_WRITE,
        FLUSH,
        READ_RESPONSE,
        ACK,
        ATOMIC_ACK,
        CNP
    }

    /** Where a packet stands in its message. */
    public enum Part {
        FIRST,
        MIDDLE,
        LAST,
        ONLY;

        public static Part of(boolean starts, boolean ends) {
            if (starts) {
                return ends ? ONLY : FIRST;
            }
            return ends ? LAST : MIDDLE;
        }
    }

    private static final @Nullable Opcode[] BY_CODE = new Opcode[256];
    private static final @Nullable Opcode[] BY_SHAPE = new Opcode[1 << 10];

    static {
        for (Opcode opcode : values()) {
            BY_CODE[opcode.code] = opcode;
            BY_SHAPE[shape(opcode.service, opcode.kind, opcode.part, opcode.has(IMMDT), opcode.has(IETH))] = opcode;
        }
    }

    private final int code;
    private final QpType service;
    private final Kind kind;
    private final Part part;
    private final int headerBytes;
    /** One byte for each header: its offset in the packet, or 0 if it is absent. */
    private final long offsets;

    Opcode(int code, QpType service, Kind kind, Part part, Header... headers) {
        this.code = code;
        this.service = service;
        this.kind = kind;
        this.part = part;
        int end = Packet.BTH_BYTES;
        long packed = 0;
        for (Header header : headers) {
            packed |= (long) end << (Byte.SIZE * header.ordinal());
            end += header.bytes();
        }
        this.offsets = packed;
        this.headerBytes = end;
    }

    /** The opcode with this number, or null if we know none. */
    public static @Nullable Opcode of(int code) {
        return BY_CODE[code];
    }

    /** The opcode of a packet. An immediate or an invalidation shows only on the one that ends its message. */
    public static Opcode of(QpType service, Kind kind, Part part, boolean immediate, boolean invalidate) {
        boolean ends = part == Part.LAST || part == Part.ONLY;
        Opcode opcode = BY_SHAPE[shape(service, kind, part, ends && immediate, ends && invalidate)];
        if (opcode == null) {
            throw new IllegalArgumentException("There is no such opcode: " + service + " " + kind + " " + part);
        }
        return opcode;
    }

    private static int shape(QpType service, Kind kind, Part part, boolean immediate, boolean invalidate) {
        return (service.ordinal() << 8)
                | (kind.ordinal() << 4)
                | (part.ordinal() << 2)
                | (immediate ? 2 : 0)
                | (invalidate ? 1 : 0);
    }

    public int code() {
        return code;
    }

    public QpType service() {
        return service;
    }

    public Kind kind() {
        return kind;
    }

    public boolean startsMessage() {
        return part == Part.FIRST || part == Part.ONLY;
    }

    public boolean endsMessage() {
        return part == Part.LAST || part == Part.ONLY;
    }

    public boolean isResponse() {
        return kind == Kind.READ_RESPONSE || kind == Kind.ACK || kind == Kind.ATOMIC_ACK;
    }

    public boolean has(Header header) {
        return offsetOf(header) != 0;
    }

    /** The length of the BTH and the extension headers. */
    public int headerBytes() {
        return headerBytes;
    }

    int offsetOf(Header header) {
        return (int) (offsets >>> (Byte.SIZE * header.ordinal())) & 0xFF;
    }
}
