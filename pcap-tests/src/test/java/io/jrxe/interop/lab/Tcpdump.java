package io.jrxe.interop.lab;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.DatagramPacket;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** Captures on the guest's tap device. GSO packets are already segmented there, as on a real wire. */
final class Tcpdump implements AutoCloseable {
    private static final int DISCARD_PORT = 9;
    private static final String END_MARK = "the end of this test's capture";

    private final Path file;
    private final TestProgram tcpdump;

    Tcpdump(Path file) {
        this.file = file;
        String options = "tcpdump -i tap2 -Z root -s 4300 -B 16384 --immediate-mode -U -w";
        tcpdump =
                new HostProcess("tcpdump", Map.of(), HostNamespace.prefixed(options, List.of(file.toString(), "udp")));
        tcpdump.awaitOutput("listening on");
    }

    /** Returns the file, once all that was sent before this call is in it. */
    Path flush() {
        byte[] mark = END_MARK.getBytes(StandardCharsets.US_ASCII);
        try (var socket = new DatagramSocket()) {
            socket.send(new DatagramPacket(mark, mark.length, InetAddress.ofLiteral(Guest.IP), DISCARD_PORT));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        tcpdump.awaitThat("it recorded the end mark", this::hasEndMark);
        return file;
    }

    private boolean hasEndMark() {
        try {
            return Files.readString(file, StandardCharsets.ISO_8859_1).contains(END_MARK);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void close() {
        tcpdump.close();
    }
}
