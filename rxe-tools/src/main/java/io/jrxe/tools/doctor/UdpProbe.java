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

/**
 * The result of sending a plain UDP datagram. Linux reports ICMP errors and drops by the local firewall to a connected
 * socket.
 */
enum UdpProbe {
    /** It came back, or something answered. */
    DELIVERED,
    /** ICMP port unreachable: the host is up, and the port is closed. */
    REFUSED,
    /** This host's firewall dropped it. */
    BLOCKED_HERE,
    /** Neighbour resolution failed, or a router or firewall reported the host as unreachable. */
    UNREACHABLE,
    TOO_BIG,
    /** Neither a reply nor an ICMP error came. The datagram may have been delivered or dropped. */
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
