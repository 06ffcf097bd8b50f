package io.jrxe.link.netty;

import io.jrxe.host.SocketOpener;
import io.jrxe.link.capture.Tap;
import io.jrxe.verbs.Gid;
import io.jrxe.wire.Datagram;
import io.jrxe.wire.Packet;
import io.jrxe.wire.PacketBuffer;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelConfig;
import io.netty.channel.RecvByteBufAllocator;
import io.netty.channel.socket.DatagramPacket;
import io.netty.util.UncheckedBooleanSupplier;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/**
 * The datagrams that Netty has read and the device has not yet seen. As the channels' allocator, it has them read
 * straight into buffers that the engine can use. For the progress thread only.
 */
final class RxBuffers implements RecvByteBufAllocator, RecvByteBufAllocator.ExtendedHandle {
    /** Beyond this, each further channel that is ready adds one. */
    private static final int BATCH = 64;
    /** A longer datagram is cut to this, which is still too long to pass for a packet. */
    private static final int SLOT_BYTES = Packet.MAX_BYTES + 4;

    private static final class Slot {
        final PacketBuffer storage = PacketBuffer.allocateDirect(SLOT_BYTES);
        final ByteBuf forNetty = viewOf(storage);
        final Datagram datagram = new Datagram();
        boolean wanted;
    }

    private final List<Slot> slots = new ArrayList<>();
    private int read;
    private int described;

    private int attemptedBytes;
    private int lastBytes;
    private InetAddress lastSender = InetAddress.getLoopbackAddress();
    private Gid lastSenderGid = Gid.of(lastSender);

    /** A view that Netty can release as often as it likes. */
    private static ByteBuf viewOf(PacketBuffer buffer) {
        return Unpooled.unreleasableBuffer(Unpooled.wrappedBuffer(buffer.bytes().duplicate()));
    }

    /** Completes the oldest slot that lacks its addresses: Netty announces a channel's datagrams after reading all. */
    void arrived(DatagramPacket packet, Gid destination, int udpPort, SocketOpener.Role role) {
        InetSocketAddress sender = packet.sender();
        if (!sender.getAddress().equals(lastSender)) {
            lastSender = sender.getAddress();
            lastSenderGid = Gid.of(lastSender);
        }
        int length = packet.content().readableBytes();
        Slot slot = slots.get(described++);
        slot.wanted = role.handsOver(length);
        slot.datagram
                .payload(slot.storage, 0, length)
                .from(lastSenderGid, sender.getPort())
                .to(destination, udpPort);
    }

    /** Hands over everything, and returns whether it was a full batch, so that the sockets may hold more. */
    boolean drain(Tap tap, Consumer<Datagram> receiver) {
        int count = described;
        clear();

        for (int i = 0; i < count; i++) {
            Slot slot = slots.get(i);
            if (slot.wanted) {
                tap.received(slot.datagram);
                receiver.accept(slot.datagram);
            }
        }
        return count >= BATCH;
    }

    boolean isEmpty() {
        return described == 0;
    }

    void clear() {
        read = 0;
        described = 0;
    }

    @Override
    public ExtendedHandle newHandle() {
        return this;
    }

    @Override
    public ByteBuf allocate(ByteBufAllocator unused) {
        if (read == slots.size()) {
            slots.add(new Slot());
        }
        return slots.get(read).forNetty.clear();
    }

    @Override
    public void incMessagesRead(int count) {
        read += count;
    }

    @Override
    public boolean continueReading() {
        return read < BATCH;
    }

    @Override
    public boolean continueReading(UncheckedBooleanSupplier unused) {
        return continueReading();
    }

    @Override
    public int guess() {
        return SLOT_BYTES;
    }

    @Override
    public void lastBytesRead(int bytes) {
        lastBytes = bytes;
    }

    @Override
    public int lastBytesRead() {
        return lastBytes;
    }

    @Override
    public void attemptedBytesRead(int bytes) {
        attemptedBytes = bytes;
    }

    @Override
    public int attemptedBytesRead() {
        return attemptedBytes;
    }

    @Override
    public void reset(ChannelConfig unused) {}

    @Override
    public void readComplete() {}
}
