package io.jrxe.wire;

import io.jrxe.verbs.Gid;

/**
 * A reusable view of one UDP datagram: its payload, and the parts of its IP and UDP headers that a socket shows. One
 * that came in a frame has its whole IP header.
 */
public final class Datagram {
    private static final Gid NOWHERE = Gid.of(0, 0);

    private PacketBuffer buffer = PacketBuffer.EMPTY;
    private int start;
    private int length;
    private Gid source = NOWHERE;
    private Gid destination = NOWHERE;
    private int sourcePort;
    private int destinationPort;
    private int trafficClass;
    private int likelyIpId;
    private boolean hasIcrc;
    private boolean hasIpHeader;

    public Datagram payload(PacketBuffer newBuffer, int newStart, int newLength) {
        buffer = newBuffer;
        start = newStart;
        length = newLength;
        hasIcrc = true;
        hasIpHeader = false;
        return this;
    }

    /** Marks the present payload as following its UDP header and an IP header without options in the buffer. */
    public Datagram withIpHeader() {
        hasIpHeader = true;
        return this;
    }

    public boolean hasIpHeader() {
        return hasIpHeader;
    }

    /** Where the IP header starts in the buffer, if {@link #hasIpHeader}. */
    public int ipHeaderStart() {
        return start - IpHeader.UDP_BYTES - IpHeader.bytes(this);
    }

    /** Marks the present payload as one that never left its sender's memory, and whose ICRC was left unwritten. */
    public Datagram withoutIcrc() {
        hasIcrc = false;
        return this;
    }

    public boolean hasIcrc() {
        return hasIcrc;
    }

    /** A view of a copy of this datagram, with its IP header if it has that. */
    public Datagram copy() {
        int from = hasIpHeader ? ipHeaderStart() : start;
        Datagram copy = new Datagram()
                .payload(PacketBuffer.wrap(buffer.copyOfRange(from, start + length - from)), start - from, length)
                .from(source, sourcePort)
                .to(destination, destinationPort)
                .trafficClass(trafficClass)
                .likelyIpId(likelyIpId);
        copy.hasIcrc = hasIcrc;
        copy.hasIpHeader = hasIpHeader;
        return copy;
    }

    public Datagram from(Gid address, int port) {
        source = address;
        sourcePort = port;
        return this;
    }

    public Datagram to(Gid address, int port) {
        destination = address;
        destinationPort = port;
        return this;
    }

    public Datagram trafficClass(int value) {
        trafficClass = value;
        return this;
    }

    /** A guess at the hidden IP ID. A right one saves solving for it, and a wrong one does no harm. */
    public Datagram likelyIpId(int value) {
        likelyIpId = value;
        return this;
    }

    public int likelyIpId() {
        return likelyIpId;
    }

    /** The traffic class, or 0 if the link cannot see it. */
    public int trafficClass() {
        return trafficClass;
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

    public Gid source() {
        return source;
    }

    public int sourcePort() {
        return sourcePort;
    }

    public Gid destination() {
        return destination;
    }

    public int destinationPort() {
        return destinationPort;
    }
}
