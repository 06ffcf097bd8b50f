package io.jrxe.sim;

import io.jrxe.sim.script.PeerWire;
import io.jrxe.sim.script.PeerWire.Payload;
import io.jrxe.verbs.Gid;
import io.jrxe.verbs.Mtu;
import io.jrxe.verbs.QpAttributes;
import io.jrxe.verbs.QpType;
import io.jrxe.verbs.QueuePair;
import io.jrxe.wire.Packet;
import io.jrxe.wire.PacketBuffer;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A peer that does only what a test tells it to, so that the test reads like a trace. A failed expectation is an
 * {@link AssertionError} that names the field. The peer keeps 65,536 unread packets, and loses any more.
 *
 * {@snippet :
 * ScriptedPeer peer = simulation.addPeer(device);
 * peer.connect(qp, attributes -> attributes.ackTimeout(14));
 * qp.postSend(new SendRequest().addInline(bytes));
 * peer.expect(send().psn(0));
 * peer.expectNothing(Duration.ofMillis(67));
 * peer.expect(send().psn(0));
 * peer.inject(ack().psn(0));
 * }
 */
public final class ScriptedPeer {
    /** The number of the queue pair that a peer pretends to have. */
    public static final int QP_NUMBER = 0x11;

    private static final Duration DEFAULT_TIMEOUT = Duration.ofMillis(1);
    private static final int MAX_DATAGRAM_BYTES = 65_507;

    private final PeerWire wire;
    private final Mtu activeMtu;
    private QpType service = QpType.RC;
    private int targetQp = -1;

    ScriptedPeer(PeerWire wire, Mtu activeMtu) {
        this.wire = wire;
        this.activeMtu = activeMtu;
    }

    /** Returns the peer's address. */
    public Gid gid() {
        return wire.address();
    }

    /** Takes a new RC or UC queue pair of the device to RTS, facing this peer. Injected packets then go to it. */
    public void connect(QueuePair qp) {
        connect(qp, _ -> {});
    }

    /**
     * Connects as {@link #connect(QueuePair)} does, with chosen attributes.
     *
     * @param choices changes the default attributes, which {@link Simulation#connect(Device, QueuePair, Device,
     *     QueuePair, Consumer)} lists
     */
    public void connect(QueuePair qp, Consumer<QpAttributes> choices) {
        QpAttributes attributes = QpBringUp.defaults(gid(), QP_NUMBER, activeMtu);
        choices.accept(attributes);
        QpBringUp.toRts(qp, attributes);
        service = qp.spec().type();
        targetQp = qp.number();
    }

    /** Sends packets back to back, and lets time pass until they reach the device. */
    public void inject(TracePacket... packets) {
        wire.send(
                Stream.of(packets)
                        .map(packet -> new Payload(PacketBuffer.wrap(encode(packet)), packet.isMarked()))
                        .toList(),
                /* seal= */ true);
    }

    /**
     * Sends any UDP payload, and lets time pass until it reaches the device.
     *
     * @param seal whether to replace its last four bytes with the right ICRC, if it is as long as the shortest packet
     */
    public void injectBytes(byte[] datagram, boolean seal) {
        if (datagram.length > MAX_DATAGRAM_BYTES) {
            throw new IllegalArgumentException(
                    "UDP carries at most %d bytes, not %d.".formatted(MAX_DATAGRAM_BYTES, datagram.length));
        }
        wire.send(List.of(new Payload(PacketBuffer.wrap(datagram.clone()), /* isMarked= */ false)), seal);
    }

    /** Returns the UDP payload that {@link #inject} would send, without its ICRC filled in, for a test to damage. */
    public byte[] encode(TracePacket packet) {
        if (targetQp < 0 && !packet.fields.containsKey(TracePacket.Field.DESTINATION_QP)) {
            throw new IllegalStateException(
                    packet + " has nowhere to go. Connect a queue pair, or set DESTINATION_QP.");
        }
        return TraceCodec.encode(packet, service, targetQp);
    }

    /** Takes the next packet, which must come within a millisecond and match, and returns it with all its fields. */
    public TracePacket expect(TracePacket expected) {
        return expect(expected, DEFAULT_TIMEOUT);
    }

    /** Takes the next packet, which must come in time and match, and returns it with all its fields. */
    public TracePacket expect(TracePacket expected, Duration within) {
        TracePacket actual = poll(within);
        if (actual == null) {
            throw failure("Expected " + expected + ", but nothing came in " + within);
        }
        String difference = actual.differenceFrom(expected);
        if (difference != null) {
            throw failure(difference + ". Expected " + expected + ", but got " + actual);
        }
        return actual;
    }

    /** Lets time pass, and fails if a packet arrives or an unread one is waiting. */
    public void expectNothing(Duration time) {
        TracePacket actual = poll(time);
        if (actual != null) {
            throw failure("Expected silence for " + time + ", but got " + actual);
        }
    }

    /**
     * Takes the next packet, whatever it is, or returns null if none comes in time. Packets with a bad ICRC are
     * skipped.
     */
    public @Nullable TracePacket poll(Duration within) {
        Payload payload = wire.receive(within);
        if (payload == null) {
            return null;
        }
        Packet packet = new Packet();
        Packet.Shape shape = packet.wrap(payload.buffer(), 0, payload.length());
        if (shape != Packet.Shape.VALID) {
            throw failure("The device sent a malformed packet: " + shape);
        }
        TracePacket decoded = TraceCodec.decode(packet);
        return payload.isMarked() ? decoded.marked() : decoded;
    }

    @Override
    public String toString() {
        return "scripted peer at " + gid();
    }

    private AssertionError failure(String what) {
        return new AssertionError(String.format(Locale.ROOT, "%s, at %.3f ms.", what, wire.nanoTime() / 1e6));
    }
}
