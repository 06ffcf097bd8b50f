package io.jrxe.replay;

import io.jrxe.tools.capture.ReadOptions;
import io.jrxe.tools.explain.analysis.Analysis;
import io.jrxe.tools.explain.analysis.Explanation;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * The Ethernet frames of a little-endian pcap file, which a test can change and save in any format. It shares no code
 * with the reader under test.
 */
record Recording(List<Frame> frames, int linkType) {
    static final Path FOLDER = Path.of("captures");
    static final int ETHERNET_BYTES = 14;

    /** {@code wireBytes} is more than the frame has if a snap length cut it. */
    @SuppressWarnings("ArrayRecordComponent") // Frames are never compared.
    record Frame(long micros, byte[] bytes, int wireBytes) {
        Frame with(byte[] other) {
            return new Frame(micros, other, other.length);
        }

        Frame later(long delayMicros) {
            return new Frame(micros + delayMicros, bytes, wireBytes);
        }

        byte[] ip() {
            return Arrays.copyOfRange(bytes, ETHERNET_BYTES, bytes.length);
        }

        boolean isFromServer() {
            return bytes[ETHERNET_BYTES + 15] == 2;
        }
    }

    static Recording named(String name) {
        try {
            ByteBuffer file = ByteBuffer.wrap(Files.readAllBytes(FOLDER.resolve(name + ".pcap")))
                    .order(ByteOrder.LITTLE_ENDIAN);
            var frames = new ArrayList<Frame>();
            for (file.position(24); file.hasRemaining(); ) {
                long micros = file.getInt() * 1_000_000L + file.getInt();
                byte[] bytes = new byte[file.getInt()];
                frames.add(new Frame(micros, bytes, file.getInt()));
                file.get(bytes);
            }
            return new Recording(frames, 1);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    static Explanation explain(byte[] file) throws IOException {
        return Analysis.explain(new ByteArrayInputStream(file), ReadOptions.DEFAULT);
    }

    Explanation explain() throws IOException {
        return explain(pcap());
    }

    Recording edit(UnaryOperator<Stream<Frame>> change) {
        return new Recording(change.apply(frames.stream()).toList(), linkType);
    }

    /** Puts another link header, given in hex, in front of each IP packet. TYPE in it stands for the EtherType. */
    Recording relink(int newLinkType, String header) {
        Stream<Frame> relinked = frames.stream().map(frame -> {
            String type = HexFormat.of().formatHex(frame.bytes, ETHERNET_BYTES - 2, ETHERNET_BYTES);
            return frame.with(
                    join(HexFormat.of().parseHex(header.replace("TYPE", type).replace(" ", "")), frame.ip()));
        });
        return new Recording(relinked.toList(), newLinkType);
    }

    Recording snap(int length) {
        return edit(all -> all.map(frame -> new Frame(
                frame.micros, Arrays.copyOf(frame.bytes, Math.min(length, frame.bytes.length)), frame.wireBytes)));
    }

    /** Both, in the order of their time stamps. */
    Recording merge(Recording other) {
        return edit(all -> Stream.concat(all, other.frames.stream()).sorted(Comparator.comparingLong(Frame::micros)));
    }

    byte[] pcap() {
        return pcap(ByteOrder.LITTLE_ENDIAN, false);
    }

    byte[] pcap(ByteOrder order, boolean nanoseconds) {
        ByteBuffer out = allocate(order).putInt(nanoseconds ? 0xA1B2_3C4D : 0xA1B2_C3D4);
        out.putShort((short) 2).putShort((short) 4).putLong(0).putInt(262_144).putInt(linkType);
        for (Frame frame : frames) {
            out.putInt((int) (frame.micros / 1_000_000))
                    .putInt((int) (frame.micros % 1_000_000) * (nanoseconds ? 1000 : 1));
            out.putInt(frame.bytes.length).putInt(frame.wireBytes).put(frame.bytes);
        }
        return written(out);
    }

    /** One section. Its frames are on the second interface, after one for USB and a block of an unknown kind. */
    byte[] pcapng(ByteOrder order, int decimals) {
        ByteBuffer out = allocate(order);
        block(
                out,
                0x0A0D_0D0A,
                body -> body.putInt(0x1A2B_3C4D)
                        .putShort((short) 1)
                        .putShort((short) 0)
                        .putLong(-1));
        block(out, 1, body -> body.putShort((short) 220).putShort((short) 0).putInt(0));
        block(out, 0x0BAD, body -> body.putLong(7));
        block(
                out,
                1,
                body -> body.putShort((short) linkType)
                        .putShort((short) 0)
                        .putInt(0)
                        .putShort((short) 9)
                        .putShort((short) 1)
                        .put((byte) decimals));
        for (Frame frame : frames) {
            long ticks = frame.micros * Math.powExact(10L, decimals - 6);
            block(
                    out,
                    6,
                    body -> body.putInt(1)
                            .putInt((int) (ticks >>> 32))
                            .putInt((int) ticks)
                            .putInt(frame.bytes.length)
                            .putInt(frame.wireBytes)
                            .put(frame.bytes));
        }
        return written(out);
    }

    static void block(ByteBuffer out, int type, Consumer<ByteBuffer> body) {
        int start = out.position();
        body.accept(out.putInt(type).putInt(0));
        int length = ((out.position() - start + 3) & ~3) + 4;
        out.putInt(start + 4, length).position(start + length - 4).putInt(length);
    }

    private ByteBuffer allocate(ByteOrder order) {
        return ByteBuffer.allocate(200
                        + frames.stream()
                                .mapToInt(frame -> frame.bytes.length + 40)
                                .sum())
                .order(order);
    }

    private static byte[] written(ByteBuffer out) {
        byte[] bytes = new byte[out.position()];
        out.get(0, bytes);
        return bytes;
    }

    static byte[] join(byte[]... parts) {
        var joined = new ByteArrayOutputStream();
        Stream.of(parts).forEach(joined::writeBytes);
        return joined.toByteArray();
    }
}
