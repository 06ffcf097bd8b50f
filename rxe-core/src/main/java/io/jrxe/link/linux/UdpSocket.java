package io.jrxe.link.linux;

import io.jrxe.host.HostAddresses;
import io.jrxe.host.SocketOpener;
import io.jrxe.host.SocketOpener.Role;
import io.jrxe.link.LinkOptions;
import io.jrxe.link.SpareSocket;
import io.jrxe.verbs.Gid;
import io.jrxe.wire.IpHeader;
import java.io.IOException;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.NetworkInterface;

/** One bound descriptor. It is never connected, because Linux gives a connected socket's packets changing IP IDs. */
final class UdpSocket implements SocketOpener.Socket {
    static final int SOL_SOCKET = 1;
    static final int SOL_UDP = 17;
    static final int UDP_SEGMENT = 103;
    static final int UDP_GRO = 104;

    private static final int SO_REUSEADDR = 2;
    private static final int SO_SNDBUF = 7;
    private static final int SO_RCVBUF = 8;
    private static final int UDP_NO_CHECK6_RX = 102;
    private static final int MCAST_JOIN_GROUP = 42;

    private static final int SOL_IP = 0;
    private static final int IP_TOS = 1;
    private static final int IP_MTU_DISCOVER = 10;
    private static final int IP_PMTUDISC_DO = 2;
    private static final int IP_RECVTOS = 13;
    private static final int IP_MULTICAST_TTL = 33;
    private static final int IP_MULTICAST_ALL = 49;

    private static final int SOL_IPV6 = 41;
    private static final int IPV6_MULTICAST_IF = 17;
    private static final int IPV6_MULTICAST_HOPS = 18;
    private static final int IPV6_MULTICAST_ALL = 29;
    private static final int IPV6_DONTFRAG = 62;
    private static final int IPV6_RECVTCLASS = 66;
    private static final int IPV6_TCLASS = 67;

    private static final int GROUP_REQUEST_BYTES = 136;
    private static final int GROUP_REQUEST_ADDRESS = 8;

    private final SocketSet owner;
    private final Gid gid;
    private final Role role;
    private final int fd;
    private final int port;
    private final SpareSocket<UdpSocket> spare;
    private final int receiveBufferBytes;
    private final boolean offersGso;
    private volatile boolean full;

    /** Guarded by this, so that no read is made on a descriptor that has been closed and given to another file. */
    private boolean closed;

    UdpSocket(SocketSet owner, Libc libc, NativeStruct scratch, InetAddress address, Role role, LinkOptions options)
            throws IOException {
        this(owner, libc, scratch, address, role, options, options.udpPort());
    }

    /** Port 0 is for a spare socket, which only sends. */
    private UdpSocket(
            SocketSet owner,
            Libc libc,
            NativeStruct scratch,
            InetAddress address,
            Role role,
            LinkOptions options,
            int wantedPort)
            throws IOException {
        this.spare = new SpareSocket<>(
                () -> new UdpSocket(owner, new Libc(), newScratch(), address, role, options, 0),
                socket -> socket.closeDescriptor(new Libc()),
                System::nanoTime);
        this.owner = owner;
        this.gid = Gid.of(address);
        this.role = role;
        this.fd = libc.check(libc.udpSocket(gid.isIpv4() ? SockaddrCodec.AF_INET : SockaddrCodec.AF_INET6));
        try {
            configure(libc, address, options, /* warns= */ wantedPort != 0);
            int zone = address instanceof Inet6Address ipv6 ? ipv6.getScopeId() : 0;
            int length = SockaddrCodec.write(scratch.bytes(), 0, gid, wantedPort, zone);
            libc.check(libc.bind(fd, scratch.address(), length));
            port = wantedPort != 0 ? wantedPort : libc.check(libc.localPort(fd));
            receiveBufferBytes = libc.check(libc.getOption(fd, SOL_SOCKET, SO_RCVBUF));
        } catch (IOException e) {
            libc.close(fd);
            throw e;
        }
        // A kernel without GSO would ignore the control message, and send a whole run as one datagram.
        offersGso = role == Role.ADDRESS && libc.getOption(fd, SOL_UDP, UDP_SEGMENT) >= 0;
    }

    static NativeStruct newScratch() {
        return NativeStruct.allocate(GROUP_REQUEST_BYTES);
    }

    /** An option whose result is not checked is one that the link can do without. */
    private void configure(Libc libc, InetAddress address, LinkOptions options, boolean warns) throws IOException {
        libc.check(libc.setOption(fd, SOL_SOCKET, SO_RCVBUF, options.receiveBufferBytes()));
        libc.setOption(fd, SOL_UDP, UDP_GRO, 1);
        libc.setOption(fd, ipLevel(), gid.isIpv4() ? IP_RECVTOS : IPV6_RECVTCLASS, 1);
        if (!gid.isIpv4()) {
            libc.setOption(fd, SOL_UDP, UDP_NO_CHECK6_RX, 1); // Linux's rxe sends no UDP checksum.
        }
        if (role == Role.GROUP) {
            libc.check(libc.setOption(fd, SOL_SOCKET, SO_REUSEADDR, 1));
            libc.setOption(fd, ipLevel(), gid.isIpv4() ? IP_MULTICAST_ALL : IPV6_MULTICAST_ALL, 0);
        } else if (role == Role.ADDRESS) {
            libc.setOption(fd, SOL_SOCKET, SO_SNDBUF, LinkOptions.SEND_BUFFER_BYTES);
            libc.setOption(fd, ipLevel(), gid.isIpv4() ? IP_MULTICAST_TTL : IPV6_MULTICAST_HOPS, IpHeader.HOP_LIMIT);
            if (gid.isIpv4()) {
                // With this, the IP IDs of one send count from 0. Multicast leaves by the bound address's interface.
                int result = libc.setOption(fd, SOL_IP, IP_MTU_DISCOVER, IP_PMTUDISC_DO);
                if (result < 0 && warns) {
                    options.warnOfClearDontFragment(address, libc.describe(result));
                }
            } else {
                libc.setOption(fd, SOL_IPV6, IPV6_DONTFRAG, 1);
                NetworkInterface where = HostAddresses.interfaceOf(address);
                libc.setOption(fd, SOL_IPV6, IPV6_MULTICAST_IF, where == null ? 0 : where.getIndex());
            }
        }
    }

    int fd() {
        return fd;
    }

    int port() {
        return port;
    }

    SpareSocket<UdpSocket> spare() {
        return spare;
    }

    Gid gid() {
        return gid;
    }

    Role role() {
        return role;
    }

    boolean offersGso() {
        return offersGso;
    }

    /** Whether the last send found no room, so that the progress thread must wait for some. */
    boolean isFull() {
        return full;
    }

    /** Returns whether the socket was not full before, and is now. */
    boolean setFull(boolean isFull) {
        if (full == isFull) {
            return false;
        }
        full = isFull;
        return isFull;
    }

    int ipLevel() {
        return gid.isIpv4() ? SOL_IP : SOL_IPV6;
    }

    /** The type of the control message that carries the traffic class, at {@link #ipLevel}. */
    int trafficClassControl() {
        return gid.isIpv4() ? IP_TOS : IPV6_TCLASS;
    }

    synchronized int receive(Libc libc, MmsghdrArray messages, int count) {
        return closed ? 0 : messages.receive(libc, fd, count);
    }

    @Override
    public int receiveBufferBytes() {
        return receiveBufferBytes;
    }

    @Override
    public void join(NetworkInterface where) throws IOException {
        owner.join(this, where.getIndex());
    }

    void join(Libc libc, NativeStruct scratch, int interfaceIndex) throws IOException {
        scratch.bytes().putInt(0, interfaceIndex);
        SockaddrCodec.write(scratch.bytes(), GROUP_REQUEST_ADDRESS, gid, 0, 0);
        libc.check(libc.setOption(fd, ipLevel(), MCAST_JOIN_GROUP, scratch.address(), GROUP_REQUEST_BYTES));
    }

    @Override
    public void close() {
        owner.close(this);
    }

    synchronized void closeDescriptor(Libc libc) {
        closed = true;
        spare.close();
        libc.close(fd);
    }
}
