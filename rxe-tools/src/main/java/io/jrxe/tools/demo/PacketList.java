package io.jrxe.tools.demo;

import io.jrxe.tools.capture.CaptureReader;
import io.jrxe.tools.capture.CapturedPacket;
import io.jrxe.tools.capture.ReadOptions;
import io.jrxe.verbs.Gid;
import io.jrxe.wire.Packet;
import io.jrxe.wire.cm.CmMessage;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;

/** Prints the packets of a capture, one to a line. */
final class PacketList {
    private static final String ROW = "  %9s  %-16s  %5s  %s%n";

    private PacketList() {}

    static void print(Path capture, int udpPort, Gid client, PrintWriter out) throws IOException {
        out.printf(ROW, "ms", "", "bytes", "packet");
        try (InputStream in = Files.newInputStream(capture)) {
            CaptureReader.read(
                    in,
                    new ReadOptions(udpPort, /* ignoreIcrc= */ false),
                    captured -> out.printf(
                            ROW,
                            String.format(Locale.ROOT, "%.3f", captured.at().nanos() / 1e6),
                            captured.source().equals(client) ? "client -> server" : "client <- server",
                            captured.datagram().length(),
                            describe(captured)));
        }
    }

    private static String describe(CapturedPacket captured) {
        if (captured.condition() != CapturedPacket.Condition.INTACT) {
            return "damaged";
        }
        Packet packet = captured.packet();
        CmMessage message = CmMessage.parse(packet);
        return message != null ? "CM " + message.kind() : packet.opcode() + ", PSN " + packet.psn();
    }
}
