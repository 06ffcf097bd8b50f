package io.jrxe.link.capture;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assertions.assertTimeoutPreemptively;

import io.jrxe.link.Eventually;
import io.jrxe.port.TxQueue;
import io.jrxe.verbs.Gid;
import io.jrxe.verbs.VerbsException;
import io.jrxe.wire.Datagram;
import io.jrxe.wire.Flow;
import io.jrxe.wire.Opcode;
import io.jrxe.wire.Packet;
import io.jrxe.wire.PacketBuffer;
import io.jrxe.wire.Syndrome;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

class PcapWriterTest {
    private static final Gid A = Gid.of(InetAddress.ofLiteral("127.0.0.2"));
    private static final Gid B = Gid.of(InetAddress.ofLiteral("127.0.0.3"));

    @TempDir
    Path directory;

    private static Datagram ackWithIcrc(Gid from, Gid to, int ipId) {
        TxQueue txQueue = new TxQueue(PacketBuffer.wrap(new byte[Packet.MAX_BYTES]), 1);
        txQueue.begin(new Flow(from, to, 0), Opcode.RC_ACK, 17, 5, 0).aeth(Syndrome.ACK, 1);
        txQueue.commit();
        return txQueue.writeIcrc(0, Packet.UDP_PORT, ipId);
    }

    /** Each record, with its header. */
    private static List<ByteBuffer> records(Path file) throws IOException {
        ByteBuffer bytes = ByteBuffer.wrap(Files.readAllBytes(file));
        assertThat(bytes.getInt(0)).isEqualTo(0xA1B23C4D);
        List<ByteBuffer> records = new ArrayList<>();
        for (int at = 24; at < bytes.limit(); at += records.getLast().limit()) {
            records.add(bytes.slice(at, 16 + bytes.getInt(at + 8)));
        }
        return records;
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void recordingNeverWaitsForTheFileAndAwaitingRoomLosesNothing() throws Exception {
        Path pipe = directory.resolve("pipe");
        assertThat(new ProcessBuilder("mkfifo", pipe.toString()).start().waitFor())
                .isZero();
        var mayRead = new CountDownLatch(1);
        var bytesRead = new FutureTask<>(() -> {
            try (var in = new FileInputStream(pipe.toFile())) {
                mayRead.await();
                return in.transferTo(OutputStream.nullOutputStream());
            }
        });
        Thread.ofPlatform().daemon().start(bytesRead);
        Datagram datagram = ackWithIcrc(A, B, 0);
        long recordBytes = 16L + 20 + 8 + datagram.length();
        long records = (20 << 20) / recordBytes;

        try (var writer = PcapWriter.create(pipe)) {
            try {
                assertTimeoutPreemptively(Eventually.TIMEOUT, () -> {
                    for (long i = 0; i < records; i++) {
                        writer.sent(0, datagram);
                    }
                });
                Thread waiter = Thread.ofPlatform().daemon().start(writer::awaitRoom);
                Eventually.until(
                        "awaitRoom waits for the reader",
                        () -> Arrays.stream(waiter.getStackTrace())
                                .anyMatch(frame -> frame.getMethodName().equals("writeUntil")));
            } finally {
                mayRead.countDown();
            }
        }
        assertThat(bytesRead).succeedsWithin(Eventually.TIMEOUT).isEqualTo(24 + records * recordBytes);
    }

    @Test
    void theIpHeaderHasTheIdThatTheIcrcWasMadeFor() throws IOException {
        Path file = directory.resolve("a.pcap");
        try (var writer = PcapWriter.create(file)) {
            writer.sent(3_000_000_007L, ackWithIcrc(A, B, 14));
            writer.received(0, ackWithIcrc(B, A, 0xBEEF));
        }
        assertThat(records(file)).extracting(record -> (int) record.getChar(20)).containsExactly(14, 0xBEEF);
        assertThat(records(file).getFirst().getLong(0)).isEqualTo((3L << 32) | 7);
    }

    @Test
    void devicesThatShareAFileRecordEachPacketOnce() throws IOException {
        Path file = directory.resolve("a.pcap");
        try (var a = PcapWriter.resume(file);
                var b = PcapWriter.resume(directory.resolve("./a.pcap"))) {
            for (int i = 0; i < 10_000; i++) {
                a.sent(i, ackWithIcrc(A, B, 0));
                b.received(i, ackWithIcrc(A, B, 0));
            }
        }
        assertThat(records(file)).hasSize(10_000);
    }

    @Test
    void resumingKeepsWhatThisProcessWroteAndCreatingDoesNot() throws IOException {
        Path file = Files.writeString(directory.resolve("a.pcap"), "from an earlier run");
        for (int i = 0; i < 2; i++) {
            try (var writer = PcapWriter.resume(file)) {
                writer.sent(0, ackWithIcrc(A, B, 0));
            }
        }
        assertThat(records(file)).hasSize(2);
        PcapWriter.create(file).close();
        assertThat(records(file)).isEmpty();
    }

    @Test
    void junkOfAnyLengthIsRecordedWhole() throws IOException {
        Gid ipv6 = Gid.of(0, 1);
        try (var writer = PcapWriter.create(directory.resolve("%p.pcap"))) {
            for (int length : new int[] {0, 3, 65_527}) {
                var junk = new Datagram().payload(PacketBuffer.wrap(new byte[length]), 0, length);
                writer.received(0, junk.from(ipv6, 1).to(ipv6, 2));
            }
        }
        assertThat(records(directory.resolve(ProcessHandle.current().pid() + ".pcap")))
                .extracting(record -> record.limit() - 16 - 48)
                .containsExactly(0, 3, 65_527);
    }

    @Test
    void aMissingDirectoryIsNamed() {
        assertThatThrownBy(() -> PcapWriter.create(directory.resolve("missing/a.pcap")))
                .isInstanceOf(VerbsException.class)
                .hasMessageContainingAll("missing", "writable directory");
    }
}
