package io.jrxe.tools.explain;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.tools.capture.ReadOptions;
import io.jrxe.tools.explain.analysis.Analysis;
import io.jrxe.tools.explain.analysis.Explanation;
import io.jrxe.tools.explain.analysis.Finding;
import io.jrxe.tools.explain.analysis.Verdict;
import io.jrxe.verbs.Gid;
import io.jrxe.verbs.Mtu;
import io.jrxe.verbs.QpType;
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
import io.jrxe.wire.cm.AnsweredMessage;
import io.jrxe.wire.cm.Bytes;
import io.jrxe.wire.cm.CmMessage;
import io.jrxe.wire.cm.QpParams;
import io.jrxe.wire.cm.Rej;
import io.jrxe.wire.cm.Rep;
import io.jrxe.wire.cm.Req;
import io.jrxe.wire.cm.Rtu;
import io.jrxe.wire.cm.ServiceId;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.zip.CRC32;

/** Writes a raw-IP capture packet by packet, for traffic that no device of ours would send. */
final class CaptureBuilder {
    static final Gid A = Gid.of(InetAddress.ofLiteral("192.0.2.1"));
    static final Gid B = Gid.of(InetAddress.ofLiteral("192.0.2.2"));
    /** The QP on A is 0xa, and that on B 0xb. */
    static final QpFlow A_TO_B = new QpFlow(A, B, 0xB);

    static final QpFlow B_TO_A = new QpFlow(B, A, 0xA);

    private static final int HEADER_BYTES = IpHeader.IPV4_BYTES + IpHeader.UDP_BYTES;

    record QpFlow(Gid source, Gid destination, int qp) {}

    private final ByteArrayOutputStream file = new ByteArrayOutputStream();
    private final PacketBuffer buffer = PacketBuffer.wrap(new byte[HEADER_BYTES + Packet.MAX_BYTES]);
    private final Icrc icrc = new Icrc();
    private final Map<Gid, Integer> cmPsns = new HashMap<>();
    private Consumer<ByteBuffer> tampering = _ -> {};
    private int port = Packet.UDP_PORT;
    private long micros;
    private byte[] lastPacket;

    CaptureBuilder() {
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

    CaptureBuilder port(int value) {
        port = value;
        return this;
    }

    /** Changes every IP packet from now on, after its ICRC is computed. */
    CaptureBuilder tamper(Consumer<ByteBuffer> change) {
        tampering = change;
        return this;
    }

    /** Changes every IP packet from now on, and gives it the ICRC that fits the change. */
    CaptureBuilder rewrite(Consumer<ByteBuffer> change) {
        return tamper(change.andThen(CaptureBuilder::seal));
    }

    CaptureBuilder intact() {
        return tamper(_ -> {});
    }

    private static void seal(ByteBuffer ip) {
        int icrcOffset = ip.capacity() - Packet.ICRC_BYTES;
        byte[] masked = new byte[icrcOffset];
        ip.get(0, masked);
        IntStream.of(1, 8, 10, 11, 26, 27, 32).forEach(variantByte -> masked[variantByte] = -1);
        var crc = new CRC32();
        crc.update(ByteBuffer.allocate(Long.BYTES).putLong(-1).array());
        crc.update(masked);
        ip.putInt(icrcOffset, Integer.reverseBytes((int) crc.getValue()));
    }

    /** Makes a host number its CM packets from 0 again. */
    CaptureBuilder restart(Gid host) {
        cmPsns.remove(host);
        return this;
    }

    /** Adds the same packets once, and then again after each of seven timeouts. */
    CaptureBuilder exhaustRetries(Consumer<CaptureBuilder> round) {
        IntStream.range(0, 8).forEach(_ -> round.accept(pause(67)));
        return this;
    }

    CaptureBuilder pause(int millis) {
        micros += 1000L * millis;
        return this;
    }

    CaptureBuilder send(QpFlow flow, int psn) {
        return packet(flow, Opcode.RC_SEND_ONLY, psn, 16);
    }

    /** Sends a packet, and then again after each of seven timeouts. */
    CaptureBuilder sendAndExhaustRetries(QpFlow flow, int psn) {
        return exhaustRetries(_ -> send(flow, psn));
    }

    CaptureBuilder packet(QpFlow flow, Opcode opcode, int psn, int payloadBytes) {
        return write(flow, opcode, psn, payloadBytes, writer -> writer.ackRequested(opcode.endsMessage()));
    }

    CaptureBuilder readRequest(QpFlow flow, int psn, int bytes) {
        return readRequest(flow, psn, 0, bytes);
    }

    CaptureBuilder readRequest(QpFlow flow, int psn, int offset, int bytes) {
        return write(flow, Opcode.RC_READ_REQUEST, psn, 0, writer -> writer.reth(0x1000 + offset, 1, bytes));
    }

    /** All the response packets of a READ. */
    CaptureBuilder readResponses(QpFlow flow, int psn, int bytes, int mtu) {
        int count = Psn.packetsFor(bytes, mtu);
        for (int i = 0; i < count; i++) {
            Opcode.Part part = Opcode.Part.of(i == 0, i == count - 1);
            Opcode opcode = Opcode.of(QpType.RC, Opcode.Kind.READ_RESPONSE, part, false, false);
            packet(flow, opcode, psn + i, Math.min(mtu, bytes - i * mtu));
        }
        return this;
    }

    CaptureBuilder respond(QpFlow flow, int psn, int syndrome) {
        return write(flow, Opcode.RC_ACK, psn, 0, writer -> writer.aeth(syndrome, 0));
    }

    CaptureBuilder ack(QpFlow flow, int psn) {
        return respond(flow, psn, Syndrome.ACK);
    }

    CaptureBuilder cm(Gid source, Gid destination, CmMessage message) {
        return write(
                new QpFlow(source, destination, Packet.CM_QP),
                Opcode.UD_SEND_ONLY,
                cmPsns.merge(source, 1, Integer::sum) - 1,
                CmMessage.BYTES,
                writer -> writer.deth(CmMessage.Q_KEY, Packet.CM_QP).payload(message.encode()));
    }

    /** A asks for port 7174 from QP 0xa, and expects PSN 500. */
    CaptureBuilder request(Gid destination, int id) {
        var flow = new Req.PrimaryPath(A, B, Mtu.MTU_1024.code(), 0, 0, 64, 14);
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
                        flow,
                        new Req.CmTimeouts(20, 20, 15),
                        Bytes.NONE));
    }

    /** B accepts on QP 0xb, and expects PSN 100. */
    CaptureBuilder reply(int id) {
        return cm(B, A, new Rep(id, -id, id, offer(0xB, 100), 15, Bytes.NONE));
    }

    CaptureBuilder connect(int id) {
        return request(B, id).reply(id).cm(A, B, new Rtu(id, id, -id, Bytes.NONE));
    }

    CaptureBuilder reject(int id, String privateData) {
        Bytes data = Bytes.of(privateData.getBytes(StandardCharsets.ISO_8859_1));
        return cm(B, A, new Rej(id, 0, id, AnsweredMessage.REQ, Rej.BY_APPLICATION, Bytes.NONE, data));
    }

    private static QpParams offer(int qp, int psn) {
        return new QpParams(qp, qp, psn, 4, 4, 7, false, false);
    }

    /** B answers the last packet with an ICMP "destination unreachable". */
    CaptureBuilder icmpError(int code) {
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

    /** A sends a one-byte UDP datagram, to find out whether the port is bound. */
    CaptureBuilder probe(Gid destination) {
        return other(
                A,
                destination,
                17,
                ByteBuffer.allocate(9)
                        .putInt(49_152 << 16 | port)
                        .putShort((short) 9)
                        .array());
    }

    CaptureBuilder tcp(Gid source, Gid destination) {
        return other(source, destination, 6, new byte[20]);
    }

    private CaptureBuilder other(Gid source, Gid destination, int protocol, byte[] payload) {
        ByteBuffer ip = ByteBuffer.allocate(IpHeader.IPV4_BYTES + payload.length);
        ip.putInt(0x4500_0000 | ip.capacity()).putInt(0).putInt(protocol << 16);
        lastPacket = ip.putInt((int) source.low())
                .putInt((int) destination.low())
                .put(payload)
                .array();
        return frame(lastPacket);
    }

    CaptureBuilder write(QpFlow flow, Opcode opcode, int psn, int payloadBytes, Consumer<PacketWriter> headers) {
        PacketWriter writer =
                new PacketWriter().begin(buffer, HEADER_BYTES, opcode, flow.qp, psn & Psn.MASK, payloadBytes);
        headers.accept(writer);
        Datagram datagram = new Datagram()
                .payload(buffer, HEADER_BYTES, writer.length())
                .from(flow.source, 49_152)
                .to(flow.destination, port);
        icrc.write(datagram, 0);
        IpHeader.write(datagram, 0, buffer.bytes(), 0);
        buffer.bytes()
                .putInt(IpHeader.IPV4_BYTES, 49_152 << 16 | port)
                .putInt(IpHeader.IPV4_BYTES + 4, (IpHeader.UDP_BYTES + writer.length()) << 16);
        lastPacket = buffer.copyOfRange(0, HEADER_BYTES + writer.length());
        tampering.accept(ByteBuffer.wrap(lastPacket));
        return frame(lastPacket);
    }

    private CaptureBuilder frame(byte[] bytes) {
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

    /** The verdict of the whole capture, which must have this finding. */
    Verdict verdict(Finding finding) throws IOException {
        Verdict verdict = explain().verdict();
        assertThat(verdict.finding()).as(verdict.toString()).isEqualTo(finding);
        return verdict;
    }
}
