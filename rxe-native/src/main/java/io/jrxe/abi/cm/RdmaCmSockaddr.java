package io.jrxe.abi.cm;

import io.jrxe.abi.c.C;
import io.jrxe.abi.c.ErrnoException;
import io.jrxe.abi.c.Posix;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;

/** {@code struct sockaddr}, for IPv4 and IPv6. */
final class RdmaCmSockaddr {
    private RdmaCmSockaddr() {}

    /** Tells whether the pointer is NULL, or leads to a struct that was only zeroed. */
    static boolean isAbsent(long address) {
        return address == 0 || family(address) == 0;
    }

    static int family(long address) {
        return Posix.SockaddrIn.SIN_FAMILY.get(address);
    }

    static int bytes(long address) {
        return switch (family(address)) {
            case C.AF_INET -> Posix.SockaddrIn.BYTES;
            case C.AF_INET6 -> Posix.SockaddrIn6.BYTES;
            default -> throw new ErrnoException(C.EAFNOSUPPORT, "An address must be AF_INET or AF_INET6.");
        };
    }

    static InetSocketAddress read(long address) {
        boolean isIpv4 = bytes(address) == Posix.SockaddrIn.BYTES;
        byte[] ip = (isIpv4 ? Posix.SockaddrIn.SIN_ADDR : Posix.SockaddrIn6.SIN6_ADDR).get(address);
        int scope = isIpv4 ? 0 : Posix.SockaddrIn6.SIN6_SCOPE_ID.get(address);
        try {
            InetAddress host = scope == 0 ? InetAddress.getByAddress(ip) : Inet6Address.getByAddress(null, ip, scope);
            return new InetSocketAddress(host, Posix.SockaddrIn.SIN_PORT.get(address));
        } catch (UnknownHostException e) {
            throw new AssertionError("Any 4 or 16 bytes are an address", e);
        }
    }

    static void write(InetSocketAddress address, long out) {
        Posix.SockaddrIn.SIN_PORT.set(out, address.getPort());
        if (address.getAddress() instanceof Inet6Address ip) {
            Posix.SockaddrIn6.SIN6_FAMILY.set(out, C.AF_INET6);
            Posix.SockaddrIn6.SIN6_ADDR.set(out, ip.getAddress());
            Posix.SockaddrIn6.SIN6_SCOPE_ID.set(out, ip.getScopeId());
        } else {
            Posix.SockaddrIn.SIN_FAMILY.set(out, C.AF_INET);
            Posix.SockaddrIn.SIN_ADDR.set(out, address.getAddress().getAddress());
        }
    }
}
