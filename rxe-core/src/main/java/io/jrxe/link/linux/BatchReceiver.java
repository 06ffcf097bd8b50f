package io.jrxe.link.linux;

import io.jrxe.link.LinkOptions;
import io.jrxe.link.capture.Tap;
import io.jrxe.wire.Datagram;
import io.jrxe.wire.PacketBuffer;
import java.util.function.Consumer;

/**
 * Reads one socket with one {@code recvmmsg}, and splits the runs that GRO kept whole. Guarded by the device's lock.
 */
final class BatchReceiver {
    /** What {@link #read} found. */
    enum Found {
        NOTHING,
        ALL,
        PERHAPS_NOT_ALL
    }

    private static final int SLOTS = 16;
    /** Room for the longest run, and a little more so that the slots do not compete for the same cache sets. */
    private static final int SLOT_BYTES = 65_536 + 320;
    /** About this much is read at once, so that it is still in the cache when the engine copies it. */
    private static final int BATCH_BYTES = 256 * 1024;

    private final Libc libc = new Libc();
    private final MmsghdrArray messages = new MmsghdrArray(SLOTS);
    private final PacketBuffer buffer = PacketBuffer.allocateDirect(SLOTS * SLOT_BYTES);
    private final SockaddrCodec addresses = new SockaddrCodec();
    private final Datagram datagram = new Datagram();
    private final int udpPort;
    private final Tap tap;
    private int batch = SLOTS;

    BatchReceiver(LinkOptions options) {
        this.udpPort = options.udpPort();
        this.tap = options.tap();
        for (int i = 0; i < SLOTS; i++) {
            messages.payload(i, buffer.memory().address() + (long) i * SLOT_BYTES, SLOT_BYTES);
            messages.prepareToReceive(i);
        }
    }

    Found read(UdpSocket socket, boolean justOne, Consumer<Datagram> receiver) {
        int asked = justOne ? 1 : batch;
        int count = socket.receive(libc, messages, asked);
        if (count <= 0) {
            return Found.NOTHING;
        }
        int longest = 1;
        try {
            for (int i = 0; i < count; i++) {
                longest = Math.max(longest, messages.length(i));
                deliver(i, socket, receiver);
            }
        } finally {
            for (int i = 0; i < count; i++) {
                messages.prepareToReceive(i);
            }
        }
        batch = Math.min(SLOTS, BATCH_BYTES / longest);
        return count == asked ? Found.PERHAPS_NOT_ALL : Found.ALL;
    }

    private void deliver(int slot, UdpSocket socket, Consumer<Datagram> receiver) {
        int left = messages.length(slot);
        if (!socket.role().handsOver(left)) {
            return;
        }
        int segmentBytes = messages.control(slot, UdpSocket.SOL_UDP, UdpSocket.UDP_GRO);
        datagram.from(messages.source(slot, addresses), messages.sourcePort(slot))
                .to(socket.gid(), udpPort)
                .trafficClass(messages.control(slot, socket.ipLevel(), socket.trafficClassControl()));
        int start = slot * SLOT_BYTES;
        int segment = 0;
        do {
            int length = segmentBytes > 0 ? Math.min(segmentBytes, left) : left;
            datagram.payload(buffer, start, length).likelyIpId(segment++);
            tap.received(datagram);
            receiver.accept(datagram);
            start += length;
            left -= length;
        } while (left > 0);
    }
}
