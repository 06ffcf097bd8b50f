package io.jrxe.wire;

import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;

/**
 * A reusable view of one RoCEv2 packet, from its BTH to its ICRC (rxe: rxe_hdr.h). The length is checked once, by
 * {@link #wrap}. An extension header may be read only if the opcode has it. Valid until the buffer is recycled.
 */
public final class Packet {
    public static final int UDP_PORT = 4791;
    public static final int BTH_BYTES = 12;
    public static final int ICRC_BYTES = 4;
    public static final int MAX_PAYLOAD_BYTES = 4096;
    /** The longest packet: a WRITE Only with an immediate, at the largest MTU. */
    public static final int MAX_BYTES = BTH_BYTES + 20 + MAX_PAYLOAD_BYTES + ICRC_BYTES;

    public static final int DEFAULT_PKEY = 0xFFFF;
    public static final int CM_QP = 1;
    public static final int MULTICAST_QP = 0xFF_FFFF;
    public static final int CNP_PAYLOAD_BYTES = 16;

    public static final int FLUSH_GLOBAL = 1;
    public static final int FLUSH_PERSISTENT = 2;

    /** What {@link #wrap} found. Only a {@code VALID} packet may be read. */
    public enum Shape {
        VALID,
        TRUNCATED,
        UNKNOWN_OPCODE,
        UNKNOWN_VERSION,
        BAD_LENGTH
    }

    private PacketBuffer buffer = PacketBuffer.EMPTY;
    private ByteBuffer bytes = buffer.bytes();
    private Opcode opcode = Opcode.RC_ACK;
    private int start;
    private int length;
    private int payloadBytes;

    public Shape wrap(PacketBuffer newBuffer, int newStart, int newLength) {
        if (newLength < BTH_BYTES + ICRC_BYTES) {
            return Shape.TRUNCATED;
        }
        buffer = newBuffer;
        bytes = newBuffer.bytes();
        start = newStart;
        length = newLength;
        Opcode known = Opcode.of(bytes.get(start) & 0xFF);
        if (known == null) {
            return Shape.UNKNOWN_OPCODE;
        }
        opcode = known;
        if ((flags() & 0x0F) != 0) {
            return Shape.UNKNOWN_VERSION;
        }
        payloadBytes = length - known.headerBytes() - padBytes() - ICRC_BYTES;
        if (payloadBytes < 0) {
            return Shape.TRUNCATED;
        }
        return length % 4 != 0 || payloadBytes > MAX_PAYLOAD_BYTES || length > MAX_BYTES
                ? Shape.BAD_LENGTH
                : Shape.VALID;
    }

    public PacketBuffer buffer() {
        return buffer;
    }

    public int start() {
        return start;
    }

    public int length() {
        return length;
    }

    public Opcode opcode() {
        return opcode;
    }

    public boolean solicited() {
        return (flags() & 0x80) != 0;
    }

    public int padBytes() {
        return (flags() >>> 4) & 3;
    }

    public int pKey() {
        return bytes.getShort(start + 2) & 0xFFFF;
    }

    public int destinationQp() {
        return bytes.getInt(start + 4) & 0xFF_FFFF;
    }

    public boolean ackRequested() {
        return bytes.get(start + 8) < 0;
    }

    public int psn() {
        return bytes.getInt(start + 8) & Psn.MASK;
    }

    public int qKey() {
        return bytes.getInt(at(Header.DETH));
    }

    public int sourceQp() {
        return bytes.getInt(at(Header.DETH) + 4) & 0xFF_FFFF;
    }

    /** {@link #FLUSH_GLOBAL}, {@link #FLUSH_PERSISTENT} or both. */
    public int flushPlacement() {
        return bytes.getInt(at(Header.FETH)) & 0x0F;
    }

    public boolean flushesRegion() {
        return (bytes.getInt(at(Header.FETH)) & 0x30) != 0;
    }

    /** From the RETH or the AtomicETH, which begin alike. */
    public long remoteAddress() {
        return bytes.getLong(target());
    }

    /** From the RETH or the AtomicETH. */
    public int remoteKey() {
        return bytes.getInt(target() + 8);
    }

    /** The length of the whole operation, from the RETH. */
    public long dmaLength() {
        return Integer.toUnsignedLong(bytes.getInt(at(Header.RETH) + 12));
    }

    public long swapOrAdd() {
        return bytes.getLong(at(Header.ATOMIC_ETH) + 12);
    }

    public long compare() {
        return bytes.getLong(at(Header.ATOMIC_ETH) + 20);
    }

    public int syndrome() {
        return bytes.get(at(Header.AETH)) & 0xFF;
    }

    public int msn() {
        return bytes.getInt(at(Header.AETH)) & 0xFF_FFFF;
    }

    public long originalValue() {
        return bytes.getLong(at(Header.ATOMIC_ACK_ETH));
    }

    public int immediate() {
        return bytes.getInt(at(Header.IMMDT));
    }

    public int invalidateKey() {
        return bytes.getInt(at(Header.IETH));
    }

    public MemorySegment memory() {
        return buffer.memory();
    }

    /** Where the payload starts in {@link #memory()}. */
    public int payloadOffset() {
        return start + opcode.headerBytes();
    }

    public int payloadBytes() {
        return payloadBytes;
    }

    private int flags() {
        return bytes.get(start + 1);
    }

    private int target() {
        return at(opcode.has(Header.RETH) ? Header.RETH : Header.ATOMIC_ETH);
    }

    private int at(Header header) {
        return start + opcode.offsetOf(header);
    }

    @Override
    public String toString() {
        StringBuilder text = new StringBuilder("%s to QP 0x%06x, PSN %d".formatted(opcode, destinationQp(), psn()));
        if (opcode.has(Header.RETH)) {
            text.append(", %d bytes at 0x%x, rkey 0x%x".formatted(dmaLength(), remoteAddress(), remoteKey()));
        }
        if (opcode.kind() == Opcode.Kind.ACK) {
            text.append(", ").append(Syndrome.describe(syndrome()));
        }
        if (payloadBytes > 0) {
            text.append(", payload ").append(payloadBytes);
        }
        return text.toString();
    }
}
