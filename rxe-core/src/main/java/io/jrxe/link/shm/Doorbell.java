package io.jrxe.link.shm;

import io.jrxe.link.capture.Tap;
import io.jrxe.wire.Datagram;
import java.nio.ByteBuffer;

/**
 * The UDP datagram that wakes a ring's reader, which thus waits for its sockets alone. It is a reserved opcode, "jrx",
 * the writer's ID and an ICRC. The first one also shows that all that the writer sent over UDP has been read.
 */
final class Doorbell {
    private static final int BYTES = 16;
    private static final int MAGIC = 0xFF6A_7278;

    private Doorbell() {}

    static byte[] from(long writerId) {
        return ByteBuffer.allocate(BYTES).putInt(MAGIC).putLong(writerId).array();
    }

    static boolean is(Datagram datagram) {
        return datagram.length() == BYTES && datagram.buffer().bytes().getInt(datagram.start()) == MAGIC;
    }

    static long writerId(Datagram datagram) {
        return datagram.buffer().bytes().getLong(datagram.start() + Integer.BYTES);
    }

    /** A doorbell is no RoCE packet, so it is not captured. */
    static Tap hiddenFrom(Tap tap) {
        return new Tap() {
            @Override
            public void sent(Datagram datagram) {
                if (!is(datagram)) {
                    tap.sent(datagram);
                }
            }

            @Override
            public void received(Datagram datagram) {
                if (!is(datagram)) {
                    tap.received(datagram);
                }
            }

            @Override
            public void awaitRoom() {
                tap.awaitRoom();
            }
        };
    }
}
