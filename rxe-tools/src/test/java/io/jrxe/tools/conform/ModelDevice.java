package io.jrxe.tools.conform;

import io.jrxe.device.raw.RawPort;
import io.jrxe.sim.Simulation;
import io.jrxe.tools.conform.session.Connection;
import io.jrxe.tools.twin.QpAddress;
import io.jrxe.verbs.Device;
import io.jrxe.verbs.Gid;
import io.jrxe.verbs.QpType;
import io.jrxe.wire.Datagram;
import io.jrxe.wire.Flow;
import io.jrxe.wire.Icrc;
import io.jrxe.wire.Opcode;
import io.jrxe.wire.Packet;
import io.jrxe.wire.PacketBuffer;
import io.jrxe.wire.PacketWriter;
import io.jrxe.wire.Psn;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;

/**
 * A small RC device that shares no transport code with jrxe, and can be given one {@link Bug}. This class is its packet
 * layer.
 */
final class ModelDevice implements SimulatedRun.DeviceUnderTest {
    static final int QP = 0x77;
    static final int KEY = 0x1234;

    /** The responder or the requester of the present connection. */
    interface Role {
        void onPacket(Packet packet);

        default void onTime() {}

        default long deadline() {
            return Long.MAX_VALUE;
        }
    }

    private final Bug bug;
    private final Simulation simulation;
    private final Gid gid;
    private final RawPort port;
    private final Icrc icrc = new Icrc();
    private QpAddress tester;
    private Role role;

    /** {@code bug} is null for a device that has none. */
    ModelDevice(Simulation simulation, Bug bug) {
        Device host = simulation.addDevice();
        this.bug = bug;
        this.simulation = simulation;
        this.gid = host.gids().getFirst();
        this.port = new RawPort(host);
        simulation.spawn(this::serve);
    }

    @Override
    public Connection connect(Profile profile, QpAddress newTester) {
        // What was on its way to the last QP must not reach the new one, which has the same number.
        role = null;
        simulation.advance(Duration.ofMillis(1));
        tester = newTester;
        role = profile.sends == null
                ? new ModelResponder(this, profile, tester.psn())
                : new ModelRequester(this, profile);
        // The task learns of the new deadline from a packet.
        port.send(new Flow(gid, gid, 0), List.of(new byte[1]), false);
        return profile.connection(tester, new QpAddress(QP, Connection.PSN_BEFORE_WRAP, gid), KEY);
    }

    private void serve() {
        var packet = new Packet();
        while (true) {
            long deadline = role == null ? Long.MAX_VALUE : role.deadline();
            RawPort.Arrival arrival = port.receive(Duration.ofNanos(deadline - now()));
            if (role != null && arrival != null && isValid(arrival.datagram(), packet)) {
                role.onPacket(packet);
            }
            if (role != null && now() >= role.deadline()) {
                role.onTime();
            }
        }
    }

    private boolean isValid(Datagram datagram, Packet packet) {
        return packet.wrap(datagram.buffer(), datagram.start(), datagram.length()) == Packet.Shape.VALID
                && (has(Bug.NO_ICRC_CHECK) || icrc.verify(datagram) != Icrc.MISMATCH)
                && !(has(Bug.ICRC_COVERS_CONGESTION_BITS)
                        && datagram.buffer().bytes().get(datagram.start() + 4) != 0)
                && packet.pKey() == Packet.DEFAULT_PKEY
                && packet.destinationQp() == QP
                && packet.opcode().service() == QpType.RC;
    }

    boolean has(Bug candidate) {
        return bug == candidate;
    }

    long now() {
        return port.nanoTime();
    }

    void send(Opcode opcode, int psn, byte[] payload, Consumer<PacketWriter> headers) {
        PacketBuffer buffer = PacketBuffer.wrap(new byte[payload.length + 64]);
        var writer = new PacketWriter()
                .begin(
                        buffer,
                        0,
                        opcode,
                        has(Bug.ACKS_OWN_QP_NUMBER) ? QP : tester.qpNumber(),
                        psn & Psn.MASK,
                        payload.length);
        headers.accept(writer.payload(payload));
        if (has(Bug.PKEY_ZERO)) {
            buffer.bytes().putShort(2, (short) 0);
        }
        int length = writer.length();
        icrc.write(
                new Datagram()
                        .payload(buffer, 0, length)
                        .from(gid, Packet.UDP_PORT)
                        .to(tester.gid(), Packet.UDP_PORT),
                0);
        if (has(Bug.ICRC_BYTES_SWAPPED)) {
            buffer.bytes()
                    .putInt(length - 4, Integer.reverseBytes(buffer.bytes().getInt(length - 4)));
        }
        port.send(new Flow(gid, tester.gid(), 0), List.of(buffer.copyOfRange(0, length)), false);
    }
}
