package io.jrxe.replay;

import static java.nio.ByteOrder.BIG_ENDIAN;
import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.tools.explain.analysis.Explanation;
import io.jrxe.tools.explain.analysis.Finding;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The drops that a pcapng file reports are the capture's, and not the network's. */
class CaptureDropsTest {
    private static final int EPB_DROPCOUNT = 4;
    private static final int ISB_IFDROP = 5;
    private static final int ISB_OSDROP = 7;
    private static final byte[] HEALTHY = Recording.named("write-bw").pcapng(BIG_ENDIAN, 6);

    @ParameterizedTest
    @ValueSource(ints = {ISB_IFDROP, ISB_OSDROP})
    void theLatestStatisticsCount(int option) throws IOException {
        Explanation explanation = explain(HEALTHY, statistics(option, 40), statistics(option, 42));

        assertThat(explanation.verdict().headline())
                .startsWith("clean")
                .endsWith("the capture itself dropped 42 frames");
        assertThat(explanation.notes()).singleElement().asString().startsWith("The capturing host dropped 42 frames");
    }

    @Test
    void thePacketsCountsAddUpAndAreNotCountedAgainInTheStatistics() throws IOException {
        byte[] packets = Recording.join(HEALTHY, packetAfterDrops(3), packetAfterDrops(4), packetAfterDrops(-1));

        assertThat(explain(packets).verdict().headline()).endsWith("dropped 7 frames");
        assertThat(explain(packets, statistics(ISB_OSDROP, 7)).verdict().headline())
                .endsWith("dropped 7 frames");
        assertThat(explain(packets, packets).verdict().headline()).endsWith("dropped 14 frames");
    }

    @Test
    void aGapOnAnUnreliableConnectionIsBlamedOnTheCaptureThatDroppedPackets() throws IOException {
        byte[] gap = withoutMiddlePacket("uc-pingpong");

        assertThat(explain(gap).verdict().finding()).isEqualTo(Finding.LOST_FOR_GOOD);
        assertThat(explain(gap, statistics(ISB_OSDROP, 1)).verdict().finding()).isEqualTo(Finding.CAPTURE_DROPPED);
    }

    private static byte[] withoutMiddlePacket(String name) {
        Recording whole = Recording.named(name);
        int opcodeOffset = Recording.ETHERNET_BYTES + 28;
        Recording.Frame middle = whole.frames().stream()
                .filter(frame -> frame.bytes().length > 1000 && frame.bytes()[opcodeOffset] == 0x21)
                .findFirst()
                .orElseThrow();
        return whole.edit(all -> all.filter(frame -> !frame.equals(middle))).pcapng(BIG_ENDIAN, 6);
    }

    private static byte[] statistics(int option, long count) {
        return block(5, body -> putOption(body.putInt(1).putLong(0), option, count));
    }

    /** A frame of one byte, so that its option comes after padding. */
    private static byte[] packetAfterDrops(long count) {
        return block(
                6,
                body -> putOption(body.putInt(1).putLong(0).putInt(1).putInt(1).putInt(0), EPB_DROPCOUNT, count));
    }

    private static void putOption(ByteBuffer body, int code, long value) {
        body.putShort((short) code).putShort((short) Long.BYTES).putLong(value);
    }

    private static byte[] block(int type, Consumer<ByteBuffer> body) {
        ByteBuffer out = ByteBuffer.allocate(64);
        Recording.block(out, type, body);
        return Arrays.copyOf(out.array(), out.position());
    }

    private static Explanation explain(byte[]... parts) throws IOException {
        return Recording.explain(Recording.join(parts));
    }
}
