package io.jrxe.tools.capture;

import io.jrxe.verbs.Gid;
import io.jrxe.wire.Datagram;
import io.jrxe.wire.Packet;
import io.jrxe.wire.Psn;

/**
 * One RoCEv2 packet in a capture. The packet is a view that is valid only during the listener's call.
 *
 * @param datagram has its IP header if the ICRC is wrong and the capture shows the true header
 * @param capturedBytes how much of the packet the capture holds; the rest reads as zeros, as far as a CM message
 *     reaches
 * @param hiddenBytes the length of further packets that were merged into this one's frame, beyond the snap length
 * @param ecnMarked whether a switch set the ECN mark
 * @param clearDf whether it is an IPv4 packet without Don't Fragment
 */
public record CapturedPacket(
        FrameTime at,
        Datagram datagram,
        Packet packet,
        Condition condition,
        int capturedBytes,
        int hiddenBytes,
        boolean ecnMarked,
        boolean clearDf) {

    /** The result of checking the packet's ICRC, opcode and length. */
    public enum Condition {
        INTACT,
        /** The ICRC is not in the capture. */
        UNCHECKED,
        /** The ICRC is right, but for another IPv4 Identification or other flags than the header has. */
        WRONG_IP_ID,
        BAD_ICRC,
        /** A congestion notification, which has no more than a BTH to read. */
        CNP,
        /** The opcode is unknown, or the length impossible. */
        MALFORMED
    }

    public Gid source() {
        return datagram.source();
    }

    public Gid destination() {
        return datagram.destination();
    }

    /** Unlike the packet's own fields, this can be read in any condition. */
    public int code() {
        return datagram.buffer().bytes().get(datagram.start()) & 0xFF;
    }

    /** Unlike the packet's own fields, this can be read in any condition. */
    public int destinationQp() {
        return datagram.buffer().bytes().getInt(datagram.start() + 4) & 0xFF_FFFF;
    }

    /** Unlike the packet's own fields, this can be read in any condition. */
    public int psn() {
        return datagram.buffer().bytes().getInt(datagram.start() + 8) & Psn.MASK;
    }

    public boolean hasHiddenPackets() {
        return hiddenBytes > 0;
    }

    /** Includes hidden packets and their headers, which cannot be separated from their payload. */
    public int payloadBytes() {
        return packet.payloadBytes() + hiddenBytes;
    }

    /** Whether the capture holds at least this many bytes after the BTH. */
    public boolean hasBytesAfterBth(int bytesAfterBth) {
        return capturedBytes >= Packet.BTH_BYTES + bytesAfterBth;
    }
}
