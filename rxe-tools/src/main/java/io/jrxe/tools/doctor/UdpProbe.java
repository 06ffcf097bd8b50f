package io.jrxe.tools.doctor;

import java.io.IOException;
import java.net.DatagramPacket;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.NoRouteToHostException;
import java.net.PortUnreachableException;
import java.net.SocketTimeoutException;
import java.time.Duration;
import jdk.net.ExtendedSocketOptions;

/** What becomes of a plain datagram. Linux reports ICMP errors, and its own firewall's verdict, to a connected socket. */
enum UdpProbe {
    /** It came back, or something answered. */
    DELIVERED,
    /** It reached a host on which nothing has the port. */
    REFUSED,
    /** This host's firewall would not let it out. */
    BLOCKED_HERE,
    /** The neighbour never answered, or a router or firewall said that there is no way. */
    UNREACHABLE,
    TOO_BIG,
    /** Nothing was heard: it was delivered, or dropped. */
    NO_REPLY,
    /** The probe could not be made. */
    UNKNOWN;

    /** Sends from an address of this host to a port of a peer. */
    static UdpProbe toPeer(InetAddress source, InetSocketAddress target, int bytes, Duration timeout) {
        return send(new InetSocketAddress(source, 0), target, bytes, timeout);
    }

    /** Sends from a free port of this host to that same port. */
    static UdpProbe toSelf(InetSocketAddress local, Duration timeout) {
        return send(local, local, 1, timeout);
    }

    private static UdpProbe send(InetSocketAddress from, InetSocketAddress to, int bytes, Duration timeout) {
        try (var socket = new DatagramSocket(from)) {
            if (socket.supportedOptions().contains(ExtendedSocketOptions.IP_DONTFRAGMENT)) {
                socket.setOption(ExtendedSocketOptions.IP_DONTFRAGMENT, true);
            }
            socket.setSoTimeout((int) timeout.toMillis());
            socket.connect(to);
            socket.send(new DatagramPacket(new byte[bytes], bytes));
            socket.receive(new DatagramPacket(new byte[1], 1));
            return DELIVERED;
        } catch (SocketTimeoutException _) {
            return NO_REPLY;
        } catch (PortUnreachableException _) {
            return REFUSED;
        } catch (NoRouteToHostException _) {
            return UNREACHABLE;
        } catch (IOException e) {
            return ofSystemError(String.valueOf(e.getMessage()));
        }
    }

    private static UdpProbe ofSystemError(String text) {
        if (text.contains("not permitted")) {
            return BLOCKED_HERE;
        }
        if (text.contains("too long")) {
            return TOO_BIG;
        }
        return text.contains("unreachable") || text.contains("No route") ? UNREACHABLE : UNKNOWN;
    }
}
