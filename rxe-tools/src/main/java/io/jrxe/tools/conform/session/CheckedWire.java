package io.jrxe.tools.conform.session;

import io.jrxe.device.raw.RawPort.Arrival;
import io.jrxe.sim.script.PeerWire;
import io.jrxe.verbs.Gid;
import io.jrxe.verbs.QpType;
import io.jrxe.wire.Datagram;
import io.jrxe.wire.Flow;
import io.jrxe.wire.Icrc;
import io.jrxe.wire.IcrcDiagnosis;
import io.jrxe.wire.Opcode;
import io.jrxe.wire.Opcode.Kind;
import io.jrxe.wire.Packet;
import io.jrxe.wire.PacketBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The scripted peer's way to a real device. It records every packet, and checks those that come in. */
final class CheckedWire implements PeerWire {
    private static final int PARTITION_MASK = 0x7FFF;
    private static final Set<Kind> WITHOUT_PAYLOAD =
            EnumSet.of(Kind.ACK, Kind.ATOMIC_ACK, Kind.READ, Kind.COMPARE_AND_SWAP, Kind.FETCH_AND_ADD);

    private final Tester tester;
    private final Connection connection;
    private final Flow flow;
    private final Icrc icrc = new Icrc();
    private final Icrc icrcWithoutDontFragment = new Icrc(/* acceptClearDontFragment= */ true);
    private final Packet packet = new Packet();
    private long lastArrivalNanos;
    private int ipId;

    CheckedWire(Tester tester, Connection connection) {
        this.tester = tester;
        this.connection = connection;
        this.flow = new Flow(connection.own().gid(), connection.device().gid(), 0);
    }

    @Override
    public Gid address() {
        return flow.source();
    }

    @Override
    public void send(List<Payload> datagrams, boolean seal) {
        List<byte[]> payloads = new ArrayList<>();
        for (Payload payload : datagrams) {
            byte[] bytes = payload.buffer().copyOfRange(0, payload.length());
            payloads.add(seal ? sealed(bytes) : bytes);
            tester.history().add(new Arrival(view(bytes), nanoTime()));
        }
        tester.port().send(flow, payloads, seal);
    }

    void setIpId(int id) {
        ipId = id;
        tester.port().setIpId(id);
    }

    /** Writes the right ICRC into a packet, and returns it. */
    byte[] sealed(byte[] bytes) {
        icrc.write(view(bytes), ipId);
        return bytes;
    }

    private Datagram view(byte[] bytes) {
        return new Datagram()
                .payload(PacketBuffer.wrap(bytes), 0, bytes.length)
                .from(flow.source(), tester.settings().port())
                .to(flow.destination(), tester.settings().port());
    }

    /** Throws a {@link Violation} if the device sends a packet that no receiver would take. */
    @Override
    public @Nullable Payload receive(Duration within) {
        long deadline = nanoTime() + within.toNanos();
        while (true) {
            Arrival arrival = tester.port().receive(Duration.ofNanos(deadline - nanoTime()));
            if (arrival == null) {
                return null;
            }
            Datagram datagram = arrival.datagram();
            if (isOfThisConnection(datagram)) {
                tester.history().add(arrival);
                check(datagram);
                lastArrivalNanos = arrival.nanos();
                if (packet.opcode() != Opcode.CNP) {
                    return new Payload(
                            PacketBuffer.wrap(datagram.buffer().copyOfRange(datagram.start(), datagram.length())),
                            /* isMarked= */ false);
                }
            }
            if (arrival.nanos() > deadline) {
                return null;
            }
        }
    }

    /** A packet with only one of the address and the QP number right is this connection's too, and is wrong. */
    private boolean isOfThisConnection(Datagram datagram) {
        int qp = datagram.length() < Packet.BTH_BYTES
                ? -1
                : datagram.buffer().bytes().getInt(datagram.start() + 4) & 0xFF_FFFF;
        return qp == connection.own().qpNumber()
                || (datagram.source().equals(flow.destination())
                        && !tester.usedQpNumbers().contains(qp));
    }

    private void check(Datagram datagram) {
        Packet.Shape shape = packet.wrap(datagram.buffer(), datagram.start(), datagram.length());
        if (shape != Packet.Shape.VALID) {
            byte[] start =
                    datagram.buffer().copyOfRange(datagram.start(), Math.min(datagram.length(), Packet.BTH_BYTES));
            throw new Violation(
                            "a well-formed packet",
                            "%d bytes that start [%s]: %s"
                                    .formatted(
                                            datagram.length(),
                                            HexFormat.ofDelimiter(" ").formatHex(start),
                                            shape.name()
                                                    .toLowerCase(Locale.ROOT)
                                                    .replace('_', ' ')))
                    .of(Rule.HEADERS);
        }
        if (icrcWithoutDontFragment.verify(datagram) == Icrc.MISMATCH) {
            throw wrong(Rule.ICRC, "the right ICRC", IcrcDiagnosis.of(datagram).describe());
        }
        if (!tester.settings().acceptClearDf() && icrc.verify(datagram) == Icrc.MISMATCH) {
            throw wrong(
                    Rule.HEADERS,
                    "Don't Fragment set",
                    "That flag is clear. JRXE_ACCEPT_CLEAR_DF=on lets the other scenarios run.");
        }
        if ((packet.pKey() & PARTITION_MASK) != PARTITION_MASK) {
            throw wrong(Rule.HEADERS, "P_Key 0xffff", "Its P_Key is 0x%04x.".formatted(packet.pKey()));
        }
        if (packet.payloadBytes() > 0
                && WITHOUT_PAYLOAD.contains(packet.opcode().kind())) {
            throw wrong(Rule.HEADERS, "no payload", "Its opcode allows none.");
        }
        if (packet.opcode().service() != QpType.RC) {
            throw wrong(
                    Rule.HEADERS,
                    "an RC opcode",
                    "It is %s.".formatted(packet.opcode().service()));
        }
        if (packet.destinationQp() != connection.own().qpNumber()
                || !datagram.source().equals(flow.destination())) {
            throw wrong(
                    Rule.ADDRESSING,
                    "QP 0x%06x as its destination, from %s"
                            .formatted(connection.own().qpNumber(), flow.destination()),
                    "It came from %s.".formatted(datagram.source()));
        }
    }

    private Violation wrong(Rule rule, String expected, String finding) {
        return new Violation("a packet with " + expected, packet + ". " + finding).of(rule);
    }

    /** The opcode of the packet that {@link #receive} returned last. */
    Opcode lastOpcode() {
        return packet.opcode();
    }

    long lastArrivalNanos() {
        return lastArrivalNanos;
    }

    @Override
    public long nanoTime() {
        return tester.port().nanoTime();
    }
}
