package io.jrxe.wire;

import io.jrxe.verbs.Gid;
import java.net.InetAddress;
import java.util.HexFormat;

/** Datagrams between the documentation addresses, from port 49152. */
final class Datagrams {
    /** A SEND Only of "ping" to QP 0x11 with PSN 1, and room for the ICRC. */
    static final String PING = "0400ffff000000118000000170696e6700000000";

    private Datagrams() {}

    static Datagram ipv4(byte[] payload) {
        return between("192.0.2.1", "192.0.2.2", payload);
    }

    static Datagram ipv6(byte[] payload) {
        return between("2001:db8::1", "2001:db8::2", payload);
    }

    static Datagram between(String source, String destination, byte[] payload) {
        return new Datagram()
                .payload(PacketBuffer.wrap(payload), 0, payload.length)
                .from(Gid.of(InetAddress.ofLiteral(source)), 49_152)
                .to(Gid.of(InetAddress.ofLiteral(destination)), Packet.UDP_PORT);
    }

    static byte[] ping() {
        return HexFormat.of().parseHex(PING);
    }
}
