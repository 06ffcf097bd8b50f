package io.jrxe.tools.explain;

import io.jrxe.tools.explain.analysis.Analysis;
import io.jrxe.tools.explain.analysis.Explanation;
import io.jrxe.tools.explain.capture.ReadOptions;
import io.jrxe.verbs.Gid;
import io.jrxe.verbs.Mtu;
import io.jrxe.verbs.cm.PortSpace;
import io.jrxe.wire.Datagram;
import io.jrxe.wire.Icrc;
import io.jrxe.wire.IpHeader;
import io.jrxe.wire.Opcode;
import io.jrxe.wire.Packet;
import io.jrxe.wire.PacketBuffer;
import io.jrxe.wire.PacketWriter;
import io.jrxe.wire.Psn;
import io.jrxe.wire.Syndrome;
import io.jrxe.wire.cm.Bytes;
import io.jrxe.wire.cm.CmMessage;
import io.jrxe.wire.cm.Offer;
import io.jrxe.wire.cm.Rej;
import io.jrxe.wire.cm.Rep;
import io.jrxe.wire.cm.Req;
import io.jrxe.wire.cm.Rtu;
import io.jrxe.wire.cm.ServiceId;
import io.jrxe.wire.cm.Subject;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** Writes a raw-IP capture packet by packet, for traffic that no device of ours would send. */
final class Script {
    static final Gid A = Gid.of(InetAddress.ofLiteral("192.0.2.1"));
    static final Gid B = Gid.of(InetAddress.ofLiteral("192.0.2.2"));
    /** The QP on A is 0xa, and that on B 0xb. */
    static final Route A_TO_B = new Route(A, B, 0xB);

    static final Route B_TO_A = new Route(B, A, 0xA);

    private static final int HEADER_BYTES = IpHeader.IPV4_BYTES + IpHeader.UDP_BYTES;

    record Route(Gid source, Gid destination, int qp) {}

    private final ByteArrayOutputStream file = new ByteArrayOutputStream();
    private final PacketBuffer buffer = PacketBuffer.wrap(new byte[HEADER_BYTES + Packet.MAX_BYTES]);
    private final Icrc icrc = new Icrc();
    private Consumer<ByteBuffer> tampering = _ -> {};
    private int port = Packet.UDP_PORT;
    private long micros;
    private byte[] lastPacket;

    Script() {
        file.writeBytes(header(101));
    }

    static byte[] header(int linkType) {
        return ByteBuffer.allocate(24)
                .putInt(0xA1B2_C3D4)
                .putInt(0x0002_0004)
                .putLong(0)
                .putInt(65_535)
                .putInt(linkType)
                .array();
    }

    Script port(int value) {
        port = value;
        return this;
    }

    /** Changes every IP packet from now on, after it is sealed. */
    Script tamper(Consumer<ByteBuffer> change) {
        tampering = change;
        return this;
    }

    Script pause(int millis) {
        micros += 1000L * millis;
        return this;
    }

    Script send(Route route, int psn) {
        return packet(route, Opcode.RC_SEND_ONLY, psn, 16);
    }

    /** Sends a packet, and then again after each of seven timeouts. */
    Script sendInVain(Route route, int psn) {
        IntStream.range(0, 8).forEach(_ -> pause(67).send(route, psn));
        return this;
    }

    Script packet(Route route, Opcode opcode, int psn, int payloadBytes) {
        return write(route, opcode, psn, payloadBytes, writer -> writer.ackRequested(opcode.endsMessage()));
    }

    Script answer(Route route, int psn, int syndrome) {
        return write(route, Opcode.RC_ACK, psn, 0, writer -> writer.aeth(syndrome, 0));
    }

    Script ack(Route route, int psn) {
        return answer(route, psn, Syndrome.ACK);
    }

    Script cm(Gid source, Gid destination, CmMessage message) {
        return write(
                new Route(source, destination, Packet.CM_QP),
                Opcode.UD_SEND_ONLY,
                0,
                CmMessage.BYTES,
                writer -> writer.deth(CmMessage.Q_KEY, Packet.CM_QP).payload(message.encode()));
    }

    /** A asks for port 7174 from QP 0xa, and expects PSN 500. */
    Script request(Gid destination, int id) {
        var route = new Req.Route(A, B, Mtu.MTU_1024.code(), 0, 0, 64, 14);
        return cm(
                A,
                destination,
                new Req(
                        id,
                        id,
                        ServiceId.of(PortSpace.TCP, 7174),
                        Req.RC,
                        offer(0xA, 500),
                        7,
                        route,
                        new Req.Patience(20, 20, 15),
                        Bytes.NONE));
    }

    /** B accepts on QP 0xb, and expects PSN 100. */
    Script reply(int id) {
        return cm(B, A, new Rep(id, -id, id, offer(0xB, 100), 15, Bytes.NONE));
    }

    Script connect(int id) {
        return request(B, id).reply(id).cm(A, B, new Rtu(id, id, -id, Bytes.NONE));
    }

    Script reject(int id, String privateData) {
        Bytes data = Bytes.of(privateData.getBytes(StandardCharsets.ISO_8859_1));
        return cm(B, A, new Rej(id, 0, id, Subject.REQ, Rej.BY_APPLICATION, Bytes.NONE, data));
    }

    private static Offer offer(int qp, int psn) {
        return new Offer(qp, qp, psn, 4, 4, 7, false, false);
    }

    /** B answers the last packet with an ICMP "destination unreachable". */
    Script bounce(int code) {
        return other(
                B,
                A,
                1,
                ByteBuffer.allocate(8 + HEADER_BYTES)
                        .put((byte) 3)
                        .put((byte) code)
                        .put(8, lastPacket, 0, HEADER_BYTES)
                        .array());
    }

    /** A asks, with one byte, whether anyone owns the port. */
    Script probe(Gid destination) {
        return other(
                A,
                destination,
                17,
                ByteBuffer.allocate(9)
                        .putInt(49_152 << 16 | port)
                        .putShort((short) 9)
                        .array());
    }

    Script tcp(Gid source, Gid destination) {
        return other(source, destination, 6, new byte[20]);
    }

    private Script other(Gid source, Gid destination, int protocol, byte[] payload) {
        ByteBuffer ip = ByteBuffer.allocate(IpHeader.IPV4_BYTES + payload.length);
        ip.putInt(0x4500_0000 | ip.capacity()).putInt(0).putInt(protocol << 16);
        lastPacket = ip.putInt((int) source.low())
                .putInt((int) destination.low())
                .put(payload)
                .array();
        return frame(lastPacket);
    }

    private Script write(Route route, Opcode opcode, int psn, int payloadBytes, Consumer<PacketWriter> headers) {
        PacketWriter writer =
                new PacketWriter().begin(buffer, HEADER_BYTES, opcode, route.qp, psn & Psn.MASK, payloadBytes);
        headers.accept(writer);
        Datagram datagram = new Datagram()
                .payload(buffer, HEADER_BYTES, writer.length())
                .from(route.source, 49_152)
                .to(route.destination, port);
        icrc.seal(datagram, 0);
        IpHeader.write(datagram, 0, buffer.bytes(), 0);
        buffer.bytes()
                .putInt(IpHeader.IPV4_BYTES, 49_152 << 16 | port)
                .putInt(IpHeader.IPV4_BYTES + 4, (IpHeader.UDP_BYTES + writer.length()) << 16);
        lastPacket = buffer.copyOfRange(0, HEADER_BYTES + writer.length());
        tampering.accept(ByteBuffer.wrap(lastPacket));
        return frame(lastPacket);
    }

    private Script frame(byte[] bytes) {
        micros += 10;
        file.writeBytes(ByteBuffer.allocate(16)
                .putInt((int) (micros / 1_000_000))
                .putInt((int) (micros % 1_000_000))
                .putInt(bytes.length)
                .putInt(bytes.length)
                .array());
        file.writeBytes(bytes);
        return this;
    }

    byte[] bytes() {
        return file.toByteArray();
    }

    Explanation explain() throws IOException {
        return Analysis.explain(new ByteArrayInputStream(bytes()), ReadOptions.DEFAULT);
    }
}
