package io.jrxe.link.frame;

import io.jrxe.verbs.Gid;
import io.jrxe.wire.Datagram;
import io.jrxe.wire.IpHeader;
import java.nio.ByteBuffer;
import java.util.Objects;

/** Builds the frames that a device sends: RoCEv2 packets, ARP, and answers to ping. */
final class FrameWriter {
    static final int IPV4 = 0x0800;
    static final int ARP = 0x0806;

    /** How an ARP packet for IPv4 on Ethernet starts. Its operation follows, in the low 16 bits. */
    static final long ARP_PREFIX = 0x0001_0800_0604_0000L;

    static final int ARP_REQUEST = 1;

    private static final int ARP_REPLY = 2;
    private static final int MIN_FRAME_BYTES = 60;

    private final Gid own;
    private final Neighbours neighbours;
    private final FrameSocket socket;
    private final ByteBuffer frame = ByteBuffer.allocate(FrameSocket.MAX_FRAME_BYTES);

    FrameWriter(Gid own, Neighbours neighbours, FrameSocket socket) {
        this.own = own;
        this.neighbours = neighbours;
        this.socket = socket;
    }

    /** A peer that has not answered ARP yet, or never does, gets the packet as a broadcast. */
    void sendDatagram(Datagram datagram, int ipId) {
        if (neighbours.headerFor(datagram.destination()) == null) {
            sendArpRequest(datagram.destination());
        }
        begin(datagram.destination(), IPV4).put(IpHeader.wholePacket(datagram, ipId));
        send();
    }

    void sendArpRequest(Gid peer) {
        frame.clear().put(neighbours.broadcastHeader()).putShort((short) ARP);
        sendArp(ARP_REQUEST, new byte[Neighbours.MAC_BYTES], peer);
    }

    void sendArpReply(Gid peer, byte[] peerMac) {
        begin(peer, ARP);
        sendArp(ARP_REPLY, peerMac, peer);
    }

    private void sendArp(int operation, byte[] peerMac, Gid peer) {
        Neighbours.putMac(frame.putLong(ARP_PREFIX | operation), neighbours.ownMac());
        frame.putInt((int) own.low()).put(peerMac).putInt((int) peer.low());
        send();
    }

    /** Takes the whole IP packet of an ICMP echo request, and turns it into the reply. */
    void sendEchoReply(Gid peer, ByteBuffer request) {
        int icmp = IpHeader.IPV4_BYTES;
        // Swapping the addresses leaves the IP checksum as it is.
        request.putInt(12, (int) own.low()).putInt(16, (int) peer.low()).putInt(icmp, 0);
        request.putShort(icmp + 2, IpHeader.checksum(request, icmp, request.capacity() - icmp, 0));
        begin(peer, IPV4).put(request);
        send();
    }

    private ByteBuffer begin(Gid destination, int etherType) {
        byte[] header = Objects.requireNonNullElseGet(neighbours.headerFor(destination), neighbours::broadcastHeader);
        return frame.clear().put(header).putShort((short) etherType);
    }

    private void send() {
        frame.put(new byte[Math.max(0, MIN_FRAME_BYTES - frame.position())]);
        socket.add(frame.flip());
    }
}
