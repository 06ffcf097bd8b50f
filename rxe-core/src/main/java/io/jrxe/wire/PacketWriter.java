package io.jrxe.wire;

import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;

/** Writes one packet in place. The caller fills every header of the opcode and the payload; the link adds the ICRC. */
public final class PacketWriter {
    private static final int BECN = 0x4000_0000;

    private PacketBuffer buffer = PacketBuffer.EMPTY;
    private ByteBuffer bytes = buffer.bytes();
    private Opcode opcode = Opcode.RC_ACK;
    private int start;
    private int length;

    /** Writes the BTH and the pad. */
    public PacketWriter begin(
            PacketBuffer target, int offset, Opcode newOpcode, int destinationQp, int psn, int payloadBytes) {
        int padBytes = -payloadBytes & 3;
        buffer = target;
        bytes = target.bytes();
        opcode = newOpcode;
        start = offset;
        length = newOpcode.headerBytes() + payloadBytes + padBytes + Packet.ICRC_BYTES;
        if (padBytes != 0) {
            bytes.putInt(start + length - Packet.ICRC_BYTES - 4, 0);
        }
        bytes.putInt(start, (newOpcode.code() << 24) | (padBytes << 20) | Packet.DEFAULT_PKEY);
        bytes.putInt(start + 4, newOpcode == Opcode.CNP ? BECN | destinationQp : destinationQp);
        bytes.putInt(start + 8, psn);
        return this;
    }

    public PacketWriter solicited(boolean value) {
        return topBit(start + 1, value);
    }

    public PacketWriter ackRequested(boolean value) {
        return topBit(start + 8, value);
    }

    public PacketWriter deth(int qKey, int sourceQp) {
        bytes.putInt(at(Header.DETH), qKey).putInt(at(Header.DETH) + 4, sourceQp);
        return this;
    }

    public PacketWriter feth(int placement, boolean wholeRegion) {
        bytes.putInt(at(Header.FETH), placement | (wholeRegion ? 0x10 : 0));
        return this;
    }

    public PacketWriter reth(long address, int key, long dmaLength) {
        int at = at(Header.RETH);
        bytes.putLong(at, address).putInt(at + 8, key).putInt(at + 12, (int) dmaLength);
        return this;
    }

    public PacketWriter atomicEth(long address, int key, long swapOrAdd, long compare) {
        int at = at(Header.ATOMIC_ETH);
        bytes.putLong(at, address)
                .putInt(at + 8, key)
                .putLong(at + 12, swapOrAdd)
                .putLong(at + 20, compare);
        return this;
    }

    public PacketWriter aeth(int syndrome, int msn) {
        bytes.putInt(at(Header.AETH), (syndrome << 24) | (msn & 0xFF_FFFF));
        return this;
    }

    public PacketWriter originalValue(long value) {
        bytes.putLong(at(Header.ATOMIC_ACK_ETH), value);
        return this;
    }

    public PacketWriter immediate(int value) {
        bytes.putInt(at(Header.IMMDT), value);
        return this;
    }

    public PacketWriter invalidateKey(int key) {
        bytes.putInt(at(Header.IETH), key);
        return this;
    }

    public PacketWriter payload(byte[] payload) {
        bytes.put(payloadOffset(), payload);
        return this;
    }

    public PacketBuffer buffer() {
        return buffer;
    }

    public MemorySegment memory() {
        return buffer.memory();
    }

    public int start() {
        return start;
    }

    /** Where the payload starts in {@link #memory()}. */
    public int payloadOffset() {
        return start + opcode.headerBytes();
    }

    /** The whole length, with pad and ICRC. */
    public int length() {
        return length;
    }

    private PacketWriter topBit(int index, boolean value) {
        if (value) {
            bytes.put(index, (byte) (bytes.get(index) | 0x80));
        }
        return this;
    }

    private int at(Header header) {
        return start + opcode.offsetOf(header);
    }
}
