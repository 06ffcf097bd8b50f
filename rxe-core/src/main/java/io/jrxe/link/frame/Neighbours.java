package io.jrxe.link.frame;

import io.jrxe.verbs.Gid;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The Ethernet header, up to its EtherType, that reaches each IPv4 address. It mirrors the last frame from there, VLAN
 * tags included, so a peer with a fixed MAC address for us needs no ARP. Safe for any thread.
 */
final class Neighbours {
    static final int MAC_BYTES = 6;

    private static final int MAX_ENTRIES = 1024;
    private static final long BROADCAST = 0xFFFF_FFFF_FFFFL;
    private static final long IPV4_MULTICAST = 0x0100_5E00_0000L;

    /** A locally administered unicast prefix, which the IPv4 address follows. */
    private static final long OWN_PREFIX = 0x0200_0000_0000L;

    private final long ownMac;
    private final Map<Gid, byte[]> headers = new LinkedHashMap<>();

    Neighbours(Gid own) {
        ownMac = OWN_PREFIX | (own.low() & 0xFFFF_FFFFL);
    }

    long ownMac() {
        return ownMac;
    }

    static void putMac(ByteBuffer target, long mac) {
        target.putShort((short) (mac >>> 32)).putInt((int) mac);
    }

    /** Takes a received frame's header, without its EtherType. */
    synchronized void learn(Gid address, byte[] received) {
        ByteBuffer header = ByteBuffer.allocate(received.length).put(received, MAC_BYTES, MAC_BYTES);
        boolean wasForGroup = (received[0] & 1) != 0;
        if (wasForGroup) {
            putMac(header, ownMac);
        } else {
            header.put(received, 0, MAC_BYTES);
        }
        put(
                address,
                header.put(Arrays.copyOfRange(received, 2 * MAC_BYTES, received.length))
                        .array());
    }

    synchronized void set(Gid address, long mac) {
        put(address, headerTo(mac));
    }

    private void put(Gid address, byte[] header) {
        headers.put(address, header);
        if (headers.size() > MAX_ENTRIES) {
            headers.remove(headers.keySet().iterator().next());
        }
    }

    synchronized byte @Nullable [] headerFor(Gid address) {
        return address.isMulticast() ? headerTo(IPV4_MULTICAST | (address.low() & 0x7F_FFFF)) : headers.get(address);
    }

    byte[] broadcastHeader() {
        return headerTo(BROADCAST);
    }

    private byte[] headerTo(long mac) {
        ByteBuffer header = ByteBuffer.allocate(2 * MAC_BYTES);
        putMac(header, mac);
        putMac(header, ownMac);
        return header.array();
    }
}
