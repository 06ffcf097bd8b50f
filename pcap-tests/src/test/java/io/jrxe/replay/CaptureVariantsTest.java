package io.jrxe.replay;

import static java.nio.ByteOrder.BIG_ENDIAN;
import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Named.named;

import io.jrxe.replay.Recording.Frame;
import io.jrxe.tools.capture.CaptureCounter;
import io.jrxe.tools.capture.NotACaptureException;
import io.jrxe.tools.explain.analysis.ConnectionReport;
import io.jrxe.tools.explain.analysis.Explanation;
import io.jrxe.tools.explain.analysis.Finding;
import io.jrxe.tools.explain.analysis.Metric;
import io.jrxe.tools.explain.analysis.RequestType;
import io.jrxe.wire.Packet;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The same traffic, saved in every way that people save it, has the same explanation. */
class CaptureVariantsTest {
    private static final Recording LOSSY = Recording.named("rping-lossy");
    private static final String MACS = "020000000002 020000000003";
    private static final int UDP_PAYLOAD = Recording.ETHERNET_BYTES + 28;

    static Stream<Named<Function<Recording, byte[]>>> formats() {
        return Stream.of(
                named("big-endian", it -> it.pcap(BIG_ENDIAN, false)),
                named("nanoseconds", it -> it.pcap(LITTLE_ENDIAN, true)),
                named("big-endian nanoseconds", it -> it.pcap(BIG_ENDIAN, true)),
                named("pcapng", it -> it.pcapng(LITTLE_ENDIAN, 6)),
                named("big-endian pcapng in nanoseconds", it -> it.pcapng(BIG_ENDIAN, 9)),
                named(
                        "two pcapng sections",
                        it -> Recording.join(
                                it.edit(all -> all.limit(20)).pcapng(BIG_ENDIAN, 7),
                                it.edit(all -> all.skip(20)).pcapng(LITTLE_ENDIAN, 9))),
                named("gzip", it -> gzip(it.pcap())),
                named("gzipped pcapng", it -> gzip(it.pcapng(LITTLE_ENDIAN, 9))),
                named("VLAN", it -> it.relink(1, MACS + "8100 6064 TYPE").pcap()),
                named(
                        "two VLAN tags",
                        it -> it.relink(1, MACS + "88a8 0001 8100 6064 TYPE").pcap()),
                named(
                        "a frame checksum",
                        it -> it.edit(all -> all.map(
                                        frame -> frame.with(Recording.join(frame.bytes(), new byte[] {1, 2, 3, 4}))))
                                .pcap()),
                named("raw IP", it -> it.relink(101, "").pcap()),
                named("BSD loopback", it -> it.relink(0, "02000000").pcap()),
                named("OpenBSD loopback", it -> it.relink(108, "00000002").pcap()),
                named("SLL", it -> sll(it, 0).pcap()),
                named("SLL2", it -> sll2(it, 2).pcap()));
    }

    @ParameterizedTest
    @MethodSource("formats")
    void everyFormatAndLinkTypeGivesTheSameExplanation(Function<Recording, byte[]> save) throws IOException {
        for (Recording recording : List.of(LOSSY, Recording.named("rping-ipv6-9000"))) {
            Explanation explanation = Recording.explain(save.apply(recording));

            assertThat(explanation.connections()).isEqualTo(recording.explain().connections());
            assertThat(explanation.notes()).isEmpty();
        }
    }

    @Test
    void otherTrafficChangesOnlyTheFrameNumbers() throws IOException {
        Frame tcp = Recording.named("write-bw").frames().get(5);
        Recording noise = LOSSY.edit(all -> all.map(frame -> frame.with(tcp.bytes())));

        assertSameAnswerAsLossy(LOSSY.merge(noise).merge(LOSSY.relink(1, MACS + "88cc")));
    }

    @Test
    void aPacketCapturedAtTwoPointsIsNotARetransmission() throws IOException {
        Recording later = LOSSY.edit(all -> all.map(frame -> frame.later(3)));

        assertSameAnswerAsLossy(sll2(LOSSY, 2).merge(sll2(later, 5)));
        assertSameAnswerAsLossy(sll(LOSSY, 0).merge(sll(later, 4)));
        assertSameAnswerAsLossy(LOSSY.merge(later));
    }

    @Test
    void packetsMergedByOffloadAreSplit() throws IOException {
        Recording merged = offloaded(LOSSY);

        assertThat(merged.frames()).hasSizeLessThan(115);
        Explanation explanation = merged.explain();
        assertThat(explanation.captureInfo().count(CaptureCounter.ROCE_PACKETS)).isEqualTo(139);
        assertThat(sides(explanation))
                .usingRecursiveComparison()
                .ignoringFieldsMatchingRegexes("plot", "counts")
                .isEqualTo(sides(LOSSY.explain()));
        assertThat(explanation.verdict().headline()).startsWith("recovered from packet loss: 16 of 139 packets resent");
    }

    @Test
    void mergedPacketsBeyondTheSnapLengthAreNotCalledLost() throws IOException {
        Explanation explanation =
                offloaded(Recording.named("write-bw")).snap(128).explain();

        assertThat(explanation.verdict().finding()).isEqualTo(Finding.CLEAN);
        assertThat(explanation.notes()).anyMatch(note -> note.startsWith("The counts are rough"));
        RequestType.Volume writes = sides(explanation).getFirst().operations().get(RequestType.WRITE);
        assertThat(writes.messages()).isEqualTo(5);
        assertThat(writes.bytes()).isBetween(50_000L, 50_500L);
    }

    @ParameterizedTest
    @ValueSource(ints = {200, 1514})
    void aSnapLengthThatKeepsTheHeadersCostsOnlyTheIcrcCheck(int snapLength) throws IOException {
        assertThat(assertSameAnswerAsLossy(LOSSY.snap(snapLength)).notes())
                .singleElement()
                .asString()
                .contains("could not be checked");
    }

    @ParameterizedTest
    @ValueSource(ints = {64, 96, 128})
    void aSnapLengthThatCutsTheHandshakeStillShowsEveryResend(int snapLength) throws IOException {
        ConnectionReport report = LOSSY.snap(snapLength).explain().connections().getFirst();

        assertThat(report.verdict().finding()).isEqualTo(Finding.RECOVERED);
        assertThat(report.sides())
                .extracting(ConnectionReport.SideReport::name)
                .containsExactly("198.51.100.3 QP 0x00001e", "198.51.100.2 QP 0x00001d");
        assertThat(report.total(Metric.RESENT)).isEqualTo(16);
        assertThat(report.sides().getLast().operations())
                .isEqualTo(sides(LOSSY.explain()).getLast().operations());
    }

    @ParameterizedTest
    @CsvSource({"96, rejected by 198.51.100.2", "128, rejected: nothing listens on port 7174"})
    void aRejectionSaysAsMuchAsTheSnapLengthLeft(int snapLength, String headline) throws IOException {
        assertThat(Recording.named("rping-no-listener")
                        .snap(snapLength)
                        .explain()
                        .verdict()
                        .headline())
                .isEqualTo(headline);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void oneDirectionIsNotMistakenForASilentPeer(boolean fromServer) throws IOException {
        UnaryOperator<Stream<Frame>> oneWay = all -> all.filter(frame -> frame.isFromServer() == fromServer);

        assertThat(LOSSY.edit(oneWay).explain().connections()).singleElement().satisfies(report -> {
            assertThat(report.verdict().headline())
                    .startsWith("one direction only")
                    .contains("; 8 of ");
            assertThat(report.total(Metric.RESENT)).isEqualTo(8);
        });
        for (String healthy : List.of("rping", "rc-pingpong", "read-bw", "write-bw", "atomic-bw", "send-lat-cm")) {
            Explanation explanation = Recording.named(healthy).edit(oneWay).explain();
            // Where this side answers nothing, a missing direction looks like a silent peer.
            boolean onlyRequests = !fromServer && healthy.endsWith("-bw");
            assertThat(explanation.findings().keySet())
                    .as(healthy)
                    .isSubsetOf(
                            onlyRequests
                                    ? List.of(Finding.IN_FLIGHT, Finding.UNFINISHED)
                                    : List.of(Finding.CLEAN, Finding.ONE_WAY));
            assertThat(explanation.notes()).as(healthy).isEmpty();
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"rping", "rping-ipv6-9000", "rc-pingpong", "read-bw", "rping-lossy"})
    void aCaptureMayStartOrStopAtAnyFrame(String name) throws IOException {
        Recording whole = Recording.named(name);
        List<Finding> fair = name.endsWith("lossy")
                ? List.of(Finding.CLEAN, Finding.IN_FLIGHT, Finding.UNFINISHED, Finding.RECOVERED, Finding.STALLED)
                : List.of(Finding.CLEAN, Finding.IN_FLIGHT, Finding.ONE_WAY);
        for (int cut = 2; cut < whole.frames().size(); cut++) {
            int frames = cut;
            Explanation tail = whole.edit(all -> all.skip(frames)).explain();
            Explanation head = whole.edit(all -> all.limit(frames)).explain();

            assertThat(tail.findings().keySet()).as("from frame %d", cut + 1).isSubsetOf(fair);
            assertThat(head.findings().keySet()).as("up to frame %d", cut).isSubsetOf(fair);
            if (cut < whole.frames().size() - 10) {
                assertThat(tail.connectionCount()).as("from frame %d", cut + 1).isLessThanOrEqualTo(1);
            }
        }
    }

    @Test
    void aTruncatedFileIsReadAsFarAsItGoesAndSaysSo() throws IOException {
        Recording first100 = LOSSY.edit(all -> all.limit(100));
        for (Function<Recording, byte[]> save :
                List.<Function<Recording, byte[]>>of(Recording::pcap, it -> it.pcapng(BIG_ENDIAN, 6))) {
            for (int extra : new int[] {1, 10, 40, 1000}) {
                Explanation explanation =
                        Recording.explain(Arrays.copyOf(save.apply(LOSSY), save.apply(first100).length + extra));

                assertThat(explanation.connections())
                        .isEqualTo(first100.explain().connections());
                assertThat(explanation.notes())
                        .containsExactly("The file is truncated after frame 100, and was read up to there.");
            }
        }
    }

    @Test
    void aTruncatedGzipFileLosesOnlyItsEnd() throws IOException {
        byte[] packed = gzip(LOSSY.pcap());

        Explanation explanation = Recording.explain(Arrays.copyOf(packed, packed.length - 20));

        assertThat(explanation.captureInfo().count(CaptureCounter.FRAMES)).isEqualTo(138);
        assertThat(explanation.captureInfo().damage()).isEqualTo("truncated");
    }

    @Test
    void anImpossibleFrameLengthEndsTheReadingWithANote() throws IOException {
        byte[] file = LOSSY.pcap();
        ByteBuffer.wrap(file).putInt(LOSSY.edit(all -> all.limit(3)).pcap().length + 8, -1);

        assertThat(Recording.explain(file).notes())
                .containsExactly(
                        "The file is damaged (a frame claims to have 4294967295 bytes) after frame 3, and was read up to there.");
    }

    @Test
    void noDamageToAFileMakesTheReaderCrash() throws IOException {
        var random = new SplittableRandom(1);
        Recording small = Recording.named("rping")
                .merge(offloaded(Recording.named("rping-ipv6-9000").snap(300)))
                .merge(Recording.named("udaddy"));
        var verdicts = EnumSet.noneOf(Finding.class);
        for (int run = 0; run < 400; run++) {
            // A snap length turns the ICRC check off, so that the damage reaches the analysis.
            Recording source = run % 4 < 2 ? small : small.snap(60 + random.nextInt(100));
            byte[] file = run % 2 == 0 ? source.pcap() : source.pcapng(LITTLE_ENDIAN, 6);
            for (int flips = random.nextInt(40); flips >= 0; flips--) {
                file[random.nextInt(file.length)] = (byte) random.nextInt();
            }
            try {
                verdicts.add(Recording.explain(file).verdict().finding());
            } catch (NotACaptureException refusal) {
                assertThat(refusal).hasMessageStartingWith("is ");
            }
        }
        assertThat(verdicts).contains(Finding.CLEAN, Finding.DAMAGED, Finding.UNFINISHED);
    }

    private static Explanation assertSameAnswerAsLossy(Recording variant) throws IOException {
        Explanation explanation = variant.explain();
        assertThat(explanation.verdict()).isEqualTo(LOSSY.explain().verdict());
        assertThat(sides(explanation)).isEqualTo(sides(LOSSY.explain()));
        return explanation;
    }

    private static List<ConnectionReport.SideReport> sides(Explanation explanation) {
        return explanation.connections().stream()
                .flatMap(report -> report.sides().stream())
                .toList();
    }

    private static Recording sll(Recording recording, int packetType) {
        return recording.relink(113, "000" + packetType + " 0001 0006 0200000000030000 TYPE");
    }

    private static Recording sll2(Recording recording, int interfaceIndex) {
        return recording.relink(276, "TYPE 0000 0000000" + interfaceIndex + " 0001 00 06 0200000000030000");
    }

    /**
     * Merges IPv4 datagrams as GRO does: those of one flow and size that come together, and one shorter to end them.
     */
    private static Recording offloaded(Recording recording) {
        var merged = new ArrayList<Frame>();
        int segmentBytes = 0;
        for (Frame frame : recording.frames()) {
            Frame last = merged.isEmpty() ? null : merged.getLast();
            int bytes = frame.bytes().length - UDP_PAYLOAD;
            boolean joins = last != null
                    && bytes <= segmentBytes
                    && frame.micros() - last.micros() < 5000
                    && Arrays.equals(last.bytes(), 26, 38, frame.bytes(), 26, 38);
            if (joins) {
                ByteBuffer both = ByteBuffer.wrap(Recording.join(
                        last.bytes(), Arrays.copyOfRange(frame.bytes(), UDP_PAYLOAD, frame.bytes().length)));
                both.putChar(16, (char) (both.getChar(16) + bytes)).putChar(38, (char) (both.getChar(38) + bytes));
                merged.set(merged.size() - 1, last.with(both.array()));
                segmentBytes = bytes < segmentBytes ? 0 : segmentBytes;
            } else {
                merged.add(frame);
                segmentBytes = bytes > 0 && ByteBuffer.wrap(frame.bytes()).getChar(36) == Packet.UDP_PORT ? bytes : 0;
            }
        }
        return new Recording(merged, recording.linkType());
    }

    private static byte[] gzip(byte[] plain) {
        var packed = new ByteArrayOutputStream();
        try (var out = new GZIPOutputStream(packed)) {
            out.write(plain);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return packed.toByteArray();
    }
}
