package io.jrxe.link.netty;

import io.jrxe.link.LinkOptions;
import io.jrxe.link.capture.Tap;
import io.jrxe.verbs.Gid;
import io.jrxe.wire.Datagram;
import io.jrxe.wire.Packet;
import io.jrxe.wire.PacketBuffer;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.function.Consumer;

/** Reads a socket one datagram at a time, on whichever thread holds the device's lock. */
final class SocketReader {
    static final int BATCH = 64;

    /** A longer datagram is cut to this, which is still too long to pass for a packet. */
    private static final int BUFFER_BYTES = Packet.MAX_BYTES + 4;

    private final PacketBuffer buffer = PacketBuffer.allocateDirect(BUFFER_BYTES);
    private final Datagram datagram = new Datagram();
    private final int udpPort;
    private final Tap tap;
    private InetAddress lastSender = InetAddress.getLoopbackAddress();
    private Gid lastSenderGid = Gid.of(lastSender);

    SocketReader(LinkOptions options) {
        this.udpPort = options.udpPort();
        this.tap = options.tap();
    }

    /** Returns how many datagrams it has read, which is at most {@code limit}. */
    int read(NettySocket socket, int limit, Consumer<Datagram> receiver) {
        for (int count = 0; count < limit; count++) {
            ByteBuffer target = buffer.range(0, BUFFER_BYTES);
            InetSocketAddress sender = socket.receive(target);
            if (sender == null) {
                return count;
            }
            if (socket.role().handsOver(target.position())) {
                datagram.payload(buffer, 0, target.position())
                        .from(gidOf(sender.getAddress()), sender.getPort())
                        .to(socket.gid(), udpPort);
                tap.received(datagram);
                receiver.accept(datagram);
            }
        }
        return limit;
    }

    private Gid gidOf(InetAddress sender) {
        if (!sender.equals(lastSender)) {
            lastSender = sender;
            lastSenderGid = Gid.of(sender);
        }
        return lastSenderGid;
    }
}
