package io.jrxe.link.shm;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.wire.Datagram;
import io.jrxe.wire.Packet;
import io.jrxe.wire.PacketBuffer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RingTest {
    private final ByteBuffer ring = ByteBuffer.allocate(RingLayout.BYTES).order(ByteOrder.nativeOrder());
    private final RingWriter writer = new RingWriter(ring);
    private final RingReader reader = new RingReader(ring);
    private final PacketBuffer target = PacketBuffer.wrap(new byte[Packet.MAX_BYTES]);
    private final Random random = new Random(1);

    private boolean tryWrite(byte[] packet) {
        if (!writer.hasRoomFor(RingLayout.recordBytes(packet.length))) {
            return false;
        }
        writer.write(new Datagram().payload(PacketBuffer.wrap(packet), 0, packet.length));
        writer.publish();
        return true;
    }

    private byte[] randomPacket() {
        byte[] packet = new byte[random.nextInt(Packet.MAX_BYTES + 1)];
        random.nextBytes(packet);
        return packet;
    }

    @Test
    void packetsOfEveryLengthKeepTheirBytesAndOrderAcrossTheEnd() {
        Queue<byte[]> unread = new ArrayDeque<>();
        for (int lap = 0; lap < 10; lap++) {
            for (byte[] packet = randomPacket(); tryWrite(packet); packet = randomPacket()) {
                unread.add(packet);
            }
            assertThat(writer.unreadBytes())
                    .isBetween(RingLayout.CAPACITY - 2L * Packet.MAX_BYTES, (long) RingLayout.CAPACITY);

            reader.refreshTail();
            for (int left = unread.size() * 2 / 3; left > 0; left--) {
                assertThat(target.copyOfRange(0, reader.read(target))).isEqualTo(unread.remove());
            }
            reader.publish();
        }
    }

    @Test
    void aSleepingReaderGetsOneDoorbellAndOneThatIsAwakeGetsNone() {
        reader.setAwake(true);
        assertThat(writer.takeSleepingReader()).isFalse();

        reader.setAwake(false);

        assertThat(writer.takeSleepingReader()).isTrue();
        assertThat(writer.takeSleepingReader()).isFalse();
    }

    @ParameterizedTest
    @ValueSource(longs = {-64, 1, RingLayout.CAPACITY + 64, Long.MIN_VALUE, Long.MAX_VALUE})
    void aTailThatCannotBeTrueIsDamage(long tail) {
        ring.putLong(RingLayout.TAIL, tail);
        reader.refreshTail();

        assertThat(reader.read(target)).isEqualTo(RingReader.DAMAGED);
    }

    @ParameterizedTest
    @ValueSource(ints = {-1, 100, Packet.MAX_BYTES + 1, Integer.MAX_VALUE})
    void aLengthThatCannotBeTrueIsDamage(int length) {
        tryWrite(new byte[8]);
        ring.putInt(RingLayout.RECORDS + RingLayout.RECORD_LENGTH, length);
        reader.refreshTail();

        assertThat(reader.read(target)).isEqualTo(RingReader.DAMAGED);
    }

    @ParameterizedTest
    @ValueSource(longs = {-64, 128, Long.MAX_VALUE})
    void aHeadThatCannotBeTrueIsNoProgress(long head) {
        tryWrite(new byte[8]);
        ring.putLong(RingLayout.HEAD, head);

        assertThat(writer.unreadBytes()).isEqualTo(RingLayout.ALIGNMENT);
    }
}
