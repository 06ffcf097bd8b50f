package io.jrxe.tools.explain.capture;

import io.jrxe.tools.explain.capture.Sighting.Condition;
import io.jrxe.wire.Datagram;
import io.jrxe.wire.Icrc;
import io.jrxe.wire.IpHeader;
import io.jrxe.wire.Opcode;
import io.jrxe.wire.Packet;

/**
 * Finds the packets in a UDP datagram and checks each. A capture taken above segmentation offload (GSO, GRO) shows many
 * packets as one datagram. All but the last have one size, which the capture does not record, so it is searched for.
 */
final class Segments {
    private static final int SHORTEST = Packet.BTH_BYTES + Packet.ICRC_BYTES;

    private final boolean ignoreIcrc;
    private final Survey survey;
    private final Traffic traffic;
    private final Icrc strict = new Icrc();
    private final Icrc lenient = new Icrc(true);
    private final Datagram datagram = new Datagram();
    private final Packet packet = new Packet();

    Segments(boolean ignoreIcrc, Survey survey, Traffic traffic) {
        this.ignoreIcrc = ignoreIcrc;
        this.survey = survey;
        this.traffic = traffic;
    }

    /** Whether the datagram is one packet with exactly the right ICRC. */
    boolean isSealed(Frame frame, IpPacket ip) {
        int start = ip.start() + IpHeader.UDP_BYTES;
        return sealedFor(frame, ip, start, ip.end() - start) == ip.id();
    }

    void split(Frame frame, Moment at, IpPacket ip) {
        int start = ip.start() + IpHeader.UDP_BYTES;
        int length = ip.end() - start;
        if (isSealed(frame, ip)) {
            emit(frame, at, ip, start, length, Condition.INTACT, 0);
            return;
        }
        int size = segmentSize(frame, ip, start, length);
        if (size < length) {
            survey.add(Tally.MERGED_FRAMES, 1);
            emitAll(frame, at, ip, start, size);
        } else if (ip.end() > frame.capturedBytes && isOverlong(frame, start, length)) {
            // Where the first packet ends is unknown, so it is handed on with a token payload.
            int token = packet.opcode().headerBytes() + Integer.BYTES + Packet.ICRC_BYTES;
            emit(frame, at, ip, start, token, Condition.UNCHECKED, Math.max(length - token, 1));
        } else {
            emit(frame, at, ip, start, length, check(frame, ip, start, length, Condition.WRONG_IP_ID), 0);
        }
    }

    private void emitAll(Frame frame, Moment at, IpPacket ip, int first, int size) {
        for (int start = first; start < ip.end(); start += size) {
            int length = Math.min(size, ip.end() - start);
            boolean hidesMore = start + size < ip.end() && start + size + Packet.BTH_BYTES > frame.capturedBytes;
            int hidden = hidesMore ? ip.end() - start - size : 0;
            // Merging kept only one of the IDs, so any will do.
            emit(frame, at, ip, start, length, check(frame, ip, start, length, Condition.INTACT), hidden);
            if (hidesMore) {
                return;
            }
        }
    }

    /** The distance to a second BTH that an ICRC vouches for, before or after it. Otherwise the whole length. */
    private int segmentSize(Frame frame, IpPacket ip, int start, int length) {
        int longest =
                Math.min(Math.min(length - SHORTEST, Packet.MAX_BYTES), frame.capturedBytes - start - Packet.BTH_BYTES);
        for (int size = SHORTEST; size <= longest; size += 4) {
            int next = start + size;
            boolean looksLikeBth = Opcode.of(frame.u8(next)) != null
                    && (frame.u8(next + 1) & 0x0F) == 0
                    && frame.u16(next + 2) == frame.u16(start + 2);
            if (looksLikeBth
                    && (sealedFor(frame, ip, start, size) != Icrc.MISMATCH
                            || sealedFor(frame, ip, next, Math.min(size, length - size)) != Icrc.MISMATCH)) {
                return size;
            }
        }
        return length;
    }

    /** Whether the length alone shows that there is more than one packet. */
    private boolean isOverlong(Frame frame, int start, int length) {
        Packet.Shape shape = packet.wrap(frame.buffer, start, length);
        if (shape != Packet.Shape.VALID) {
            return shape == Packet.Shape.BAD_LENGTH && length > Packet.MAX_BYTES;
        }
        return switch (packet.opcode().kind()) {
            case SEND, WRITE, READ_RESPONSE ->
                !packet.opcode().endsMessage() && Integer.bitCount(packet.payloadBytes()) != 1;
            case ATOMIC_WRITE -> packet.payloadBytes() > Long.BYTES;
            case READ, COMPARE_AND_SWAP, FETCH_AND_ADD, FLUSH, ACK, ATOMIC_ACK -> packet.payloadBytes() > 0;
        };
    }

    private Condition check(Frame frame, IpPacket ip, int start, int length, Condition ifSealedForAnyId) {
        if (start + length > frame.capturedBytes || !ip.plain() || ignoreIcrc) {
            return Condition.UNCHECKED;
        }
        return sealedFor(frame, ip, start, length) == Icrc.MISMATCH ? Condition.BAD_ICRC : ifSealedForAnyId;
    }

    /** The IP ID for which these bytes are a packet with the right ICRC. */
    private int sealedFor(Frame frame, IpPacket ip, int start, int length) {
        if (length < SHORTEST || length > Packet.MAX_BYTES || start + length > frame.capturedBytes) {
            return Icrc.MISMATCH;
        }
        return (ip.dontFragment() ? strict : lenient).verify(view(frame, ip, start, length));
    }

    private Datagram view(Frame frame, IpPacket ip, int start, int length) {
        return datagram.payload(frame.buffer, start, length)
                .from(ip.source(), frame.u16(ip.start()))
                .to(ip.destination(), frame.u16(ip.start() + 2));
    }

    private void emit(Frame frame, Moment at, IpPacket ip, int start, int length, Condition seal, int hiddenBytes) {
        Condition condition = seal;
        if (packet.wrap(frame.buffer, start, length) != Packet.Shape.VALID && seal != Condition.BAD_ICRC) {
            condition = frame.u8(start) == Packet.CNP_CODE ? Condition.CNP : Condition.MALFORMED;
        }
        int captured = Math.min(length, frame.capturedBytes - start);
        survey.add(Tally.ROCE_PACKETS, 1);
        survey.add(Tally.CUT_PACKETS, captured < length ? 1 : 0);
        survey.add(Tally.MERGED_AND_CUT_FRAMES, hiddenBytes > 0 ? 1 : 0);
        traffic.onRoce(new Sighting(
                at, view(frame, ip, start, length), packet, condition, captured, hiddenBytes, ip.congested()));
    }
}
