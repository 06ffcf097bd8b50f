package io.jrxe.transport.recovery;

import io.jrxe.time.Timer;
import io.jrxe.time.Timers;
import io.jrxe.wire.Packet;
import io.jrxe.wire.PacketBuffer;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;

/**
 * Stores packets that arrived after a gap, so that one loss does not cost a window of retransmissions. It holds at most
 * {@link #CAPACITY} for all the QPs of a device.
 */
public final class ReorderStore {
    /** How far beyond the expected PSN a packet may be. */
    private static final int SPAN = RecoveryMode.REORDER_PSNS;

    static final int CAPACITY = 1024;
    static final long EXPIRY_NANOS = 1_000_000_000;

    private final @Nullable Timers timers;
    private final ArrayDeque<Packet> spare = new ArrayDeque<>();
    private int kept;

    private ReorderStore(@Nullable Timers timers) {
        this.timers = timers;
    }

    /** A store that discards the packets of a QP whose gap is not filled soon. */
    public static ReorderStore forRequests(Timers timers) {
        return new ReorderStore(timers);
    }

    /** A store that discards nothing, because rxe does not send again what lies before a part that it has repeated. */
    public static ReorderStore forResponses() {
        return new ReorderStore(null);
    }

    public QpBuffer newBuffer() {
        return new QpBuffer();
    }

    private Packet copyOf(Packet packet) {
        Packet copy = spare.isEmpty() ? new Packet() : spare.removeLast();
        PacketBuffer buffer = copy.buffer();
        if (buffer.memory().byteSize() == 0) {
            // The same kind of memory as the link's keeps the code that reads packets monomorphic.
            buffer = packet.memory().isNative()
                    ? PacketBuffer.allocateDirect(Packet.MAX_BYTES)
                    : PacketBuffer.wrap(new byte[Packet.MAX_BYTES]);
        }
        MemorySegment.copy(packet.memory(), packet.start(), buffer.memory(), 0, packet.length());
        copy.wrap(buffer, 0, packet.length());
        return copy;
    }

    /** The packets of one QP. All lie within {@link #SPAN} of its expected position, so each has a slot to itself. */
    public final class QpBuffer {
        private final @Nullable Timer expiry = timers == null ? null : timers.newTimer(() -> discard(0, SPAN));
        private @Nullable Packet[] slots = new Packet[0];
        private int size;

        public boolean isEmpty() {
            return size == 0;
        }

        public int size() {
            return size;
        }

        public boolean holds(long expected, long position) {
            return size > 0 && position - expected < SPAN && slots[slot(position)] != null;
        }

        /** Returns false if the packet is too far ahead, is kept already, or finds the store full. */
        public boolean keep(long expected, long position, Packet packet) {
            if (slots.length == 0) {
                slots = new Packet[SPAN];
            }
            if (position - expected >= SPAN || kept == CAPACITY || slots[slot(position)] != null) {
                return false;
            }
            slots[slot(position)] = copyOf(packet);
            size++;
            kept++;
            if (expiry != null) {
                expiry.armAfter(EXPIRY_NANOS);
            }
            return true;
        }

        /** Removes a packet, which stays readable until the next is kept. */
        public @Nullable Packet take(long position) {
            Packet packet = isEmpty() ? null : slots[slot(position)];
            if (packet != null) {
                slots[slot(position)] = null;
                size--;
                kept--;
                spare.addLast(packet);
            }
            return packet;
        }

        public void discard(long from, long to) {
            for (long position = from; position < to && !isEmpty(); position++) {
                take(position);
            }
        }

        public void close() {
            discard(0, SPAN);
            if (expiry != null) {
                expiry.dispose();
            }
        }

        private static int slot(long position) {
            return (int) (position % SPAN);
        }
    }
}
