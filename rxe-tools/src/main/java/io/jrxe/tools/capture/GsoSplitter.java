package io.jrxe.tools.capture;

import io.jrxe.tools.capture.CapturedPacket.Condition;
import io.jrxe.wire.Datagram;
import io.jrxe.wire.Icrc;
import io.jrxe.wire.IpHeader;
import io.jrxe.wire.Opcode;
import io.jrxe.wire.Packet;

/**
 * Splits a UDP datagram into RoCEv2 packets, and checks the ICRC of each.
 *
 * <p>A capture taken above GSO or GRO shows many packets as one datagram. All but the last have the same size. The
 * capture does not record that size, so this class searches for it.
 */
final class GsoSplitter {
    private static final int MIN_PACKET_BYTES = Packet.BTH_BYTES + Packet.ICRC_BYTES;

    private final boolean ignoreIcrc;
    private final CaptureInfo captureInfo;
    private final CaptureListener listener;
    private final Icrc strict = new Icrc();
    private final Icrc lenient = new Icrc(true);
    private final Datagram datagram = new Datagram();
    private final Packet packet = new Packet();

    GsoSplitter(boolean ignoreIcrc, CaptureInfo captureInfo, CaptureListener listener) {
        this.ignoreIcrc = ignoreIcrc;
        this.captureInfo = captureInfo;
        this.listener = listener;
    }

    /** Whether the datagram is one packet with exactly the right ICRC. */
    boolean hasValidIcrc(CapturedFrame frame, IpPacket ip) {
        int start = ip.start() + IpHeader.UDP_BYTES;
        int length = ip.end() - start;
        return ip.plain()
                && length >= MIN_PACKET_BYTES
                && ip.end() <= frame.capturedBytes
                && lenient.verify(view(frame, ip, start, length).withIpHeader()) != Icrc.MISMATCH;
    }

    void split(CapturedFrame frame, FrameTime at, IpPacket ip) {
        int start = ip.start() + IpHeader.UDP_BYTES;
        int length = ip.end() - start;
        if (hasValidIcrc(frame, ip)) {
            emit(frame, at, ip, start, length, Condition.INTACT, 0);
            return;
        }
        int size = segmentSize(frame, ip, start, length);
        if (size < length) {
            captureInfo.add(CaptureCounter.MERGED_FRAMES, 1);
            emitAll(frame, at, ip, start, size);
        } else if (ip.end() > frame.capturedBytes && isOverlong(frame, start, length)) {
            // The end of the first packet is unknown, so it is passed on with a placeholder payload.
            int placeholderBytes = packet.opcode().headerBytes() + Integer.BYTES + Packet.ICRC_BYTES;
            emit(frame, at, ip, start, placeholderBytes, Condition.UNCHECKED, Math.max(length - placeholderBytes, 1));
        } else {
            emit(frame, at, ip, start, length, check(frame, ip, start, length, Condition.WRONG_IP_ID), 0);
        }
    }

    private void emitAll(CapturedFrame frame, FrameTime at, IpPacket ip, int first, int size) {
        for (int start = first; start < ip.end(); start += size) {
            int length = Math.min(size, ip.end() - start);
            boolean hasHiddenPackets = start + size < ip.end() && start + size + Packet.BTH_BYTES > frame.capturedBytes;
            int hidden = hasHiddenPackets ? ip.end() - start - size : 0;
            // The merged datagram has only one of its packets' IP IDs, so an ICRC for any ID is accepted.
            emit(frame, at, ip, start, length, check(frame, ip, start, length, Condition.INTACT), hidden);
            if (hasHiddenPackets) {
                return;
            }
        }
    }

    /**
     * Returns the offset of a second BTH, confirmed by a valid ICRC on the packet before or after it. Without one,
     * returns the whole length.
     */
    private int segmentSize(CapturedFrame frame, IpPacket ip, int start, int length) {
        int longest = Math.min(
                Math.min(length - MIN_PACKET_BYTES, Packet.MAX_BYTES), frame.capturedBytes - start - Packet.BTH_BYTES);
        for (int size = MIN_PACKET_BYTES; size <= longest; size += 4) {
            int next = start + size;
            boolean looksLikeBth = Opcode.of(frame.u8(next)) != null
                    && (frame.u8(next + 1) & 0x0F) == 0
                    && frame.u16(next + 2) == frame.u16(start + 2);
            if (looksLikeBth
                    && (ipIdMatchingIcrc(frame, ip, start, size) != Icrc.MISMATCH
                            || ipIdMatchingIcrc(frame, ip, next, Math.min(size, length - size)) != Icrc.MISMATCH)) {
                return size;
            }
        }
        return length;
    }

    /** Whether the length alone shows that there is more than one packet. */
    private boolean isOverlong(CapturedFrame frame, int start, int length) {
        Packet.Shape shape = packet.wrap(frame.buffer, start, length);
        if (shape != Packet.Shape.VALID) {
            return shape == Packet.Shape.BAD_LENGTH && length > Packet.MAX_BYTES;
        }
        return switch (packet.opcode().kind()) {
            case SEND, WRITE, READ_RESPONSE ->
                !packet.opcode().endsMessage() && Integer.bitCount(packet.payloadBytes()) != 1;
            case ATOMIC_WRITE -> packet.payloadBytes() > Long.BYTES;
            case CNP -> false;
            case READ, COMPARE_AND_SWAP, FETCH_AND_ADD, FLUSH, ACK, ATOMIC_ACK -> packet.payloadBytes() > 0;
        };
    }

    private Condition check(CapturedFrame frame, IpPacket ip, int start, int length, Condition ifValidForAnyIpId) {
        if (length < MIN_PACKET_BYTES || start + length > frame.capturedBytes || !ip.plain() || ignoreIcrc) {
            return Condition.UNCHECKED;
        }
        return ipIdMatchingIcrc(frame, ip, start, length) == Icrc.MISMATCH ? Condition.BAD_ICRC : ifValidForAnyIpId;
    }

    /** Returns the IP ID for which these bytes have a valid ICRC, or {@code Icrc.MISMATCH}. */
    private int ipIdMatchingIcrc(CapturedFrame frame, IpPacket ip, int start, int length) {
        if (length < MIN_PACKET_BYTES || length > Packet.MAX_BYTES || start + length > frame.capturedBytes) {
            return Icrc.MISMATCH;
        }
        return (ip.dontFragment() ? strict : lenient).verify(view(frame, ip, start, length));
    }

    private Datagram view(CapturedFrame frame, IpPacket ip, int start, int length) {
        return datagram.payload(frame.buffer, start, length)
                .from(ip.source(), frame.u16(ip.start()))
                .to(ip.destination(), frame.u16(ip.start() + 2));
    }

    private void emit(
            CapturedFrame frame,
            FrameTime at,
            IpPacket ip,
            int start,
            int length,
            Condition icrcCondition,
            int hiddenBytes) {
        Condition condition = icrcCondition;
        boolean isValid = packet.wrap(frame.buffer, start, length) == Packet.Shape.VALID;
        if (icrcCondition != Condition.BAD_ICRC && (!isValid || packet.opcode() == Opcode.CNP)) {
            condition = isValid ? Condition.CNP : Condition.MALFORMED;
        }
        int captured = Math.min(length, frame.capturedBytes - start);
        captureInfo.add(CaptureCounter.ROCE_PACKETS, 1);
        captureInfo.add(CaptureCounter.TRUNCATED_PACKETS, captured < length ? 1 : 0);
        captureInfo.add(CaptureCounter.MERGED_AND_TRUNCATED_FRAMES, hiddenBytes > 0 ? 1 : 0);
        captureInfo.add(CaptureCounter.CLEAR_DF_PACKETS, ip.dontFragment() ? 0 : 1);
        boolean rebuilt = captureInfo.deviceCapture && ip.source().isIpv4() && condition != Condition.WRONG_IP_ID;
        captureInfo.add(CaptureCounter.REBUILT_HEADERS, rebuilt ? 1 : 0);
        Datagram view = view(frame, ip, start, length);
        // A device that finds no ID to fit the ICRC records ID 0 with Don't Fragment.
        boolean headerIsGuessed = rebuilt && ip.id() == 0 && ip.dontFragment();
        boolean wholeDatagram = length == ip.end() - ip.start() - IpHeader.UDP_BYTES;
        if ((condition == Condition.BAD_ICRC || condition == Condition.WRONG_IP_ID)
                && wholeDatagram
                && !headerIsGuessed) {
            view.withIpHeader();
        }
        listener.onRoce(new CapturedPacket(
                at, view, packet, condition, captured, hiddenBytes, ip.ecnMarked(), !ip.dontFragment()));
    }
}
