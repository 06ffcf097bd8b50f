package io.jrxe.link.netty;

import io.jrxe.host.HostAddresses;
import io.jrxe.host.SocketOpener;
import io.jrxe.host.SocketOpener.Role;
import io.jrxe.link.LinkOptions;
import io.jrxe.link.SpareSocket;
import io.jrxe.verbs.Gid;
import io.jrxe.wire.Datagram;
import io.jrxe.wire.IpHeader;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.NetworkInterface;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.DatagramChannel;
import java.util.Objects;
import java.util.function.Consumer;
import jdk.net.ExtendedSocketOptions;
import org.jspecify.annotations.Nullable;

/** One bound channel. It is never connected, because Linux gives a connected socket's packets changing IP IDs. */
final class NettySocket implements SocketOpener.Socket {
    /** Linux doubles a buffer size that it is given, and the JDK halves the one that it reports. */
    private static final int BUFFER_FACTOR = System.getProperty("os.name").equals("Linux") ? 2 : 1;

    private final InetAddress address;
    private final Gid gid;
    private final Role role;
    private final int udpPort;
    private final Consumer<NettySocket> closer;
    private final DatagramChannel socket;
    private final int receiveBufferBytes;
    // Guarded by the device's lock.
    private final SpareSocket<DatagramChannel> spare;
    private DatagramChannel sender;
    private int sourcePort;
    private int trafficClass;
    private @Nullable Gid recipientGid;
    private @Nullable InetSocketAddress recipient;

    NettySocket(InetAddress address, Role role, LinkOptions options, Consumer<NettySocket> closer) throws IOException {
        this.address = address;
        this.gid = Gid.of(address);
        this.role = role;
        this.udpPort = options.udpPort();

        this.closer = closer;
        this.socket = HostAddresses.openChannel(address);
        this.sender = socket;
        this.sourcePort = udpPort;
        this.spare = new SpareSocket<>(() -> openSpare(options), NettySocket::closeChannel, System::nanoTime);
        try {
            configure(socket, options);
            socket.bind(new InetSocketAddress(address, udpPort));
            receiveBufferBytes = socket.getOption(StandardSocketOptions.SO_RCVBUF) * BUFFER_FACTOR;
        } catch (IOException e) {
            socket.close();
            throw e;
        }
    }

    private void configure(DatagramChannel target, LinkOptions options) throws IOException {
        target.setOption(StandardSocketOptions.SO_RCVBUF, options.receiveBufferBytes());
        if (role == Role.GROUP) {
            target.setOption(StandardSocketOptions.SO_REUSEADDR, true);
        } else if (role == Role.ADDRESS) {
            target.setOption(StandardSocketOptions.SO_SNDBUF, LinkOptions.SEND_BUFFER_BYTES);
            target.setOption(StandardSocketOptions.IP_MULTICAST_TTL, IpHeader.HOP_LIMIT);
            forbidFragments(target, options);
            NetworkInterface where = HostAddresses.interfaceOf(address);
            if (where != null && !address.isLoopbackAddress()) {
                target.setOption(StandardSocketOptions.IP_MULTICAST_IF, where);
            }
        }
    }

    /** With this, Linux sends the IP ID 0 that every packet's ICRC is computed for. */
    private void forbidFragments(DatagramChannel target, LinkOptions options) {
        try {
            if (target.supportedOptions().contains(ExtendedSocketOptions.IP_DONTFRAGMENT)) {
                target.setOption(ExtendedSocketOptions.IP_DONTFRAGMENT, true);
            }
        } catch (IOException | UnsupportedOperationException e) {
            if (gid.isIpv4() && target.equals(socket)) {
                options.warnOfClearDontFragment(address, String.valueOf(e.getMessage()));
            }
        }
    }

    private DatagramChannel openSpare(LinkOptions options) throws IOException {
        DatagramChannel fresh = HostAddresses.openChannel(address);
        try {
            configure(fresh, options);
            return fresh.bind(new InetSocketAddress(address, 0));
        } catch (IOException e) {
            fresh.close();
            throw e;
        }
    }

    static void closeChannel(DatagramChannel used) {
        try {
            used.close();
        } catch (IOException _) {
            // Its descriptor is free all the same.
        }
    }

    SpareSocket<DatagramChannel> spare() {
        return spare;
    }

    /** Picks the socket for the next {@link #send}, and returns its port. */
    int chooseSourcePort() {
        DatagramChannel chosen = Objects.requireNonNullElse(spare.current(), socket);
        if (!chosen.equals(sender)) {
            sender = chosen;
            sourcePort = chosen.socket().getLocalPort();
            trafficClass = chosen.equals(socket) ? -1 : 0;
        }
        return sourcePort;
    }

    DatagramChannel channel() {
        return socket;
    }

    Gid gid() {
        return gid;
    }

    Role role() {
        return role;
    }

    /** Sends a datagram without the event loop, under the device's lock. Returns false if the socket is full. */
    boolean send(Datagram datagram) throws IOException {
        if (datagram.trafficClass() != trafficClass) {
            sender.setOption(StandardSocketOptions.IP_TOS, datagram.trafficClass());
            trafficClass = datagram.trafficClass();
        }
        if (recipient == null || !datagram.destination().equals(recipientGid)) {
            recipientGid = datagram.destination();
            recipient = new InetSocketAddress(recipientGid.address(), udpPort);
        }
        return sender.send(datagram.buffer().range(datagram.start(), datagram.length()), recipient) > 0;
    }

    /** Reads one datagram without the event loop, and returns its sender, or null if there is none. */
    @Nullable
    InetSocketAddress receive(ByteBuffer target) {
        try {
            return (InetSocketAddress) socket.receive(target);
        } catch (IOException _) {
            // The socket has closed, or the system reports an earlier packet's ICMP error, which is only a loss.
            return null;
        }
    }

    @Override
    public int receiveBufferBytes() {
        return receiveBufferBytes;
    }

    @Override
    public void join(NetworkInterface where) throws IOException {
        socket.join(address, where);
    }

    @Override
    public void close() {
        closer.accept(this);
    }
}
