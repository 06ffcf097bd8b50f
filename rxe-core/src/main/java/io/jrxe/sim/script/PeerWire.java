package io.jrxe.sim.script;

import io.jrxe.verbs.Gid;
import io.jrxe.wire.PacketBuffer;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The way between a scripted peer and the device that it faces. */
public interface PeerWire {
    /** A UDP payload, which fills its buffer, and whether its IP header has a congestion mark. */
    record Payload(PacketBuffer buffer, boolean isMarked) {
        public int length() {
            return buffer.bytes().capacity();
        }
    }

    /** The scripted peer's address. */
    Gid address();

    /**
     * Sends datagrams back to back. With {@code seal}, each that has room for a BTH and an ICRC gets the right ICRC.
     */
    void send(List<Payload> datagrams, boolean seal);

    /** Takes the next datagram that has the right ICRC, or returns null if none comes in time. */
    @Nullable
    Payload receive(Duration within);

    long nanoTime();
}
