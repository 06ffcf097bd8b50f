package io.jrxe.link.netty;

import io.jrxe.host.HostAddresses;
import io.jrxe.host.SocketOpener;
import io.jrxe.host.SocketOpener.Role;
import io.jrxe.link.LinkOptions;
import io.jrxe.link.SpareSocket;
import io.jrxe.verbs.Gid;
import io.jrxe.wire.Datagram;
import io.jrxe.wire.IpHeader;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.socket.DatagramPacket;
import io.netty.channel.socket.nio.NioDatagramChannel;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.NetworkInterface;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.DatagramChannel;
import java.util.HexFormat;
import java.util.Objects;
import java.util.Random;
import java.util.function.Consumer;
import jdk.net.ExtendedSocketOptions;
import org.jspecify.annotations.Nullable;

/** One bound channel. It is never connected, because Linux gives a connected socket's packets changing IP IDs. */
final class NettySocket extends ChannelInboundHandlerAdapter implements SocketOpener.Socket {
    private static final String MACHINE_ID = "io.netty.machineId";
    /** Linux doubles a buffer size that it is given, and the JDK halves the one that it reports. */
    private static final int BUFFER_FACTOR = System.getProperty("os.name").equals("Linux") ? 2 : 1;

    private final InetAddress address;
    private final Gid gid;
    private final Role role;
    private final int udpPort;
    private final RxBuffers rxBuffers;
    private final Consumer<Channel> closer;
    private final DatagramChannel socket;
    private final NioDatagramChannel channel;
    private final int receiveBufferBytes;
    // Guarded by the device's lock.
    private final SpareSocket<DatagramChannel> spare;
    private DatagramChannel sender;
    private int sourcePort;
    private int trafficClass;
    private @Nullable Gid recipientGid;
    private @Nullable InetSocketAddress recipient;

    NettySocket(InetAddress address, Role role, LinkOptions options, RxBuffers rxBuffers, Consumer<Channel> closer)
            throws IOException {
        this.address = address;
        this.gid = Gid.of(address);
        this.role = role;
        this.udpPort = options.udpPort();
        this.rxBuffers = rxBuffers;
        this.closer = closer;
        this.socket = HostAddresses.openChannel(address);
        this.sender = socket;
        this.sourcePort = udpPort;
        this.spare = new SpareSocket<>(() -> openSpare(options), NettySocket::closeSpare, System::nanoTime);
        try {
            configure(socket, options);
            socket.bind(new InetSocketAddress(address, udpPort));
            receiveBufferBytes = socket.getOption(StandardSocketOptions.SO_RCVBUF) * BUFFER_FACTOR;
        } catch (IOException e) {
            socket.close();
            throw e;
        }
        this.channel = wrap(socket);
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

    private static void closeSpare(DatagramChannel used) {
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

    /** Netty's first channel looks for a MAC address to name channels by, and warns on a host that has none. */
    private static synchronized NioDatagramChannel wrap(DatagramChannel socket) {
        if (System.getProperty(MACHINE_ID) != null) {
            return new NioDatagramChannel(socket);
        }
        byte[] id =
                ByteBuffer.allocate(Long.BYTES).putLong(new Random().nextLong()).array();
        System.setProperty(MACHINE_ID, HexFormat.ofDelimiter(":").formatHex(id));
        try {
            return new NioDatagramChannel(socket);
        } finally {
            System.clearProperty(MACHINE_ID);
        }
    }

    void startReading(SelectorWaiter waiter) {
        channel.config().setRecvByteBufAllocator(rxBuffers);
        channel.pipeline().addLast(this);
        waiter.register(channel);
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

    @Override
    public void channelRead(ChannelHandlerContext context, Object message) {
        rxBuffers.arrived((DatagramPacket) message, gid, udpPort, role);
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable failure) {
        // Some systems report an earlier packet's ICMP error on a read. The transport sees that as loss.
        if (!(failure instanceof IOException)) {
            context.fireExceptionCaught(failure);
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
        closer.accept(channel);
    }
}
