package io.jrxe.replay;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.tools.capture.CaptureListener;
import io.jrxe.tools.capture.CaptureReader;
import io.jrxe.tools.capture.CapturedPacket;
import io.jrxe.tools.capture.ReadOptions;
import io.jrxe.wire.Datagram;
import io.jrxe.wire.Header;
import io.jrxe.wire.Icrc;
import io.jrxe.wire.Packet;
import io.jrxe.wire.PacketBuffer;
import io.jrxe.wire.PacketWriter;
import io.jrxe.wire.Psn;
import io.jrxe.wire.cm.CmMessage;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/** Holds each packet of a capture against our own parser, ICRC and encoder. */
final class Replay implements CaptureListener {
    private static final int MIG_REQ = 0x40;

    /** Each packet's frame number, opcode, destination QP and PSN. */
    final List<String> packets = new ArrayList<>();

    int cmMessages;

    private final boolean fromLinux;
    private final Icrc icrc;

    private Replay(boolean fromLinux) {
        this.fromLinux = fromLinux;
        this.icrc = new Icrc(!fromLinux);
    }

    /** Unless {@code fromLinux}, senders may set bits that we never do, clear DF, and send congestion notifications. */
    static Replay of(Path capture, boolean fromLinux) throws IOException {
        var replay = new Replay(fromLinux);
        try (InputStream in = Files.newInputStream(capture)) {
            assertThat(CaptureReader.read(in, ReadOptions.DEFAULT, replay).damage())
                    .isNull();
        }
        return replay;
    }

    @Override
    public void onRoce(CapturedPacket sighting) {
        Datagram datagram = sighting.datagram();
        byte[] original = datagram.buffer().copyOfRange(datagram.start(), datagram.length());
        int psn = ByteBuffer.wrap(original).getInt(8) & Psn.MASK;
        packets.add("%d %d 0x%06x %d".formatted(sighting.at().frame(), sighting.code(), sighting.destinationQp(), psn));

        // The check is given only what a socket shows, and must arrive at the ID that the IP header has.
        int ipId = datagram.source().isIpv4() ? datagram.buffer().bytes().getChar(datagram.start() - 24) : 0;
        assertThat(icrc.verify(datagram))
                .as("the IP ID of frame %d", sighting.at().frame())
                .isEqualTo(ipId);
        if (!fromLinux && sighting.condition() == CapturedPacket.Condition.CNP) {
            return;
        }
        assertThat(sighting.condition()).isEqualTo(CapturedPacket.Condition.INTACT);

        byte[] rewritten = rewrite(sighting.packet());
        if (fromLinux) {
            icrc.write(datagram.payload(PacketBuffer.wrap(rewritten), 0, rewritten.length), ipId);
        } else {
            original[1] = (byte) (original[1] & ~MIG_REQ);
            original[4] = 0;
            Arrays.fill(
                    original,
                    original.length - Packet.ICRC_BYTES - sighting.packet().padBytes(),
                    original.length,
                    (byte) 0);
        }
        assertThat(rewritten)
                .as("frame %d, %s", sighting.at().frame(), sighting.packet())
                .isEqualTo(original);
    }

    /** Builds the packet anew from its parsed fields. */
    private byte[] rewrite(Packet packet) {
        byte[] bytes = new byte[packet.length()];
        PacketWriter writer = new PacketWriter()
                .begin(
                        PacketBuffer.wrap(bytes),
                        0,
                        packet.opcode(),
                        packet.destinationQp(),
                        packet.psn(),
                        packet.payloadBytes())
                .solicited(packet.solicited())
                .ackRequested(packet.ackRequested())
                .payload(payload(packet));
        Stream.of(Header.values()).filter(packet.opcode()::has).forEach(header -> {
            switch (header) {
                case DETH -> writer.deth(packet.qKey(), packet.sourceQp());
                case FETH -> writer.feth(packet.flushPlacement(), packet.flushesRegion());
                case RETH -> writer.reth(packet.remoteAddress(), packet.remoteKey(), packet.dmaLength());
                case ATOMIC_ETH ->
                    writer.atomicEth(packet.remoteAddress(), packet.remoteKey(), packet.swapOrAdd(), packet.compare());
                case AETH -> writer.aeth(packet.syndrome(), packet.msn());
                case ATOMIC_ACK_ETH -> writer.originalValue(packet.originalValue());
                case IMMDT -> writer.immediate(packet.immediate());
                case IETH -> writer.invalidateKey(packet.invalidateKey());
            }
        });
        return bytes;
    }

    private byte[] payload(Packet packet) {
        if (packet.destinationQp() == Packet.CM_QP) {
            CmMessage message = CmMessage.parse(packet);
            assertThat(message).isNotNull();
            cmMessages++;
            if (fromLinux) {
                return message.encode();
            }
        }
        return packet.buffer().copyOfRange(packet.payloadOffset(), packet.payloadBytes());
    }
}
