package io.jrxe.tools.explain;

import static io.jrxe.tools.explain.CaptureBuilder.A;
import static io.jrxe.tools.explain.CaptureBuilder.A_TO_B;
import static io.jrxe.tools.explain.CaptureBuilder.B;
import static io.jrxe.tools.explain.CaptureBuilder.B_TO_A;
import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.tools.Invocation;
import io.jrxe.tools.explain.analysis.Finding;
import io.jrxe.tools.explain.analysis.Metric;
import io.jrxe.tools.explain.analysis.TextFormat;
import io.jrxe.verbs.Gid;
import io.jrxe.wire.Opcode;
import io.jrxe.wire.Syndrome;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ExplainCommandTest {
    private final CaptureBuilder packets = new CaptureBuilder();

    @TempDir
    Path folder;

    @Test
    void aFailedConnectionIsReportedAndTheStatusIsStillZero() {
        Invocation run = explain(packets.connect(1).send(A_TO_B, 100).respond(B_TO_A, 100, Syndrome.rnrNak(12)));

        assertThat(run.status()).isZero();
        assertThat(run.err()).isEmpty();
        assertThat(run.out()).isEqualToNormalizingNewlines("""
                standard input: 5 RoCEv2 packets in 5 frames over 40 us, 1 connection (pcap, raw IP)

                Connection 1: RC, 192.0.2.1 QP 0x00000a to 192.0.2.2 QP 0x00000b, port 7174
                  192.0.2.1 sent 3 packets, 1 SEND (16 bytes), MTU 1024
                  192.0.2.2 sent 2 packets, MTU 1024
                    1 RNR NAK sent
                     frame      seconds  from       event
                         1     0.000000  192.0.2.1  REQ for port 7174 from QP 0x00000a
                         2     0.000010  192.0.2.2  REP from QP 0x00000b
                         3     0.000020  192.0.2.1  RTU
                         5     0.000040  192.0.2.2  RNR NAK (wait 0.64 ms), PSN 100

                Verdict: no receive posted on 192.0.2.2
                  Seen:  It answered PSN 100 with 1 RNR NAK, asking for a wait of 640 us, and had no receive by the
                         end of the capture.
                  To do: Post a receive there before the peer sends. With an RNR retry count of 7 the sender waits
                         for it, rather than fail with RNR_RETRY_EXC_ERR.
                """);
    }

    @Test
    void theJsonHasTheDocumentedMembers() {
        String counts = """
                "acks":0,"resent":0,"missing":0,"reordered":0,"notCaptured":0,"sequenceNaks":0,"rnrNaks":0,
                "rnrWaitNanos":0,"stalls":0,"stallNanos":0,"badIcrc":0,"wrongIpId":0,"malformed":0,"cnps":0,"ecnMarked":0""";
        String verdict = """
                {"code":"in-flight","severity":"warning","headline":"in flight: the capture ends before an answer to PSN 100",
                "evidence":"192.0.2.1 had waited 0 us for 192.0.2.2, which is too short to call a failure.",
                "remedy":"To see the outcome, record both directions for longer."}""";

        assertThat(explain(packets.request(B, 1).reply(1).send(A_TO_B, 100), "--json")
                        .out())
                .isEqualToIgnoringNewLines("""
                {"version":1,"capture":{"name":"standard input","format":"pcap","links":["raw IP"],"complete":true,
                "start":"1970-01-01T00:00:00.000010Z","durationNanos":20000,"frames":3,"rocePackets":3,"otherFrames":0},
                "verdict":VERDICT,"notes":[],"findings":{"in-flight":1},
                "connections":[{"number":1,"transport":"RC","service":"port 7174","firstFrame":1,"lastFrame":3,"verdict":VERDICT,"ends":[
                {"address":"192.0.2.1","qp":10,"mtu":1024,"operations":{"send":{"messages":1,"bytes":16}},"counts":{"packets":2,COUNTS}},
                {"address":"192.0.2.2","qp":11,"mtu":1024,"operations":{},"counts":{"packets":1,COUNTS}}],"events":[
                {"frame":1,"nanos":0,"end":0,"kind":"cm","text":"REQ for port 7174 from QP 0x00000a"},
                {"frame":2,"nanos":10000,"end":1,"kind":"cm","text":"REP from QP 0x00000b"}]}]}
                """.replace("VERDICT", verdict).replace("COUNTS", counts));
    }

    @Test
    void theManualListsEveryCodeAndCount() throws IOException {
        String manual = Files.readString(Path.of("../docs/explain.md")).toLowerCase(Locale.ROOT);

        assertThat(manual)
                .contains(Stream.of(Finding.values())
                        .map(finding -> "`" + finding.code() + "`")
                        .toList());
        assertThat(manual)
                .contains(Stream.of(Metric.values())
                        .map(metric ->
                                "`" + metric.name().toLowerCase(Locale.ROOT).replace("_", "") + "`")
                        .toList());
    }

    @Test
    void textFromACaptureCannotControlTheTerminalOrBreakTheJson() {
        packets.request(B, 1).reject(1, "\u001b[2J").request(B, 2).reject(2, "\"\\");

        assertThat(explain(packets).out()).contains("private data 0x1b5b324a").doesNotContain("\u001b");
        assertThat(explain(packets, "--json").out()).contains("private data \\\"\\\"\\\\\\\"");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            ''                    | is empty
            31323a30302049500a    | is text
            3c68746d6c3e          | is an HTML or XML page
            7b2261223a317d        | is JSON
            28b52ffd0000          | zstdcat FILE
            425a68393141590001    | is a bzip2 file
            504b03040000          | is a zip archive
            736e6f6f70000000      | editcap -F pcapng
            0a0a1c0000004d3c2b1a  | line ends were changed
            0102030405            | binary data of an unknown kind (it starts with 01 02 03 04 05)
            d4c3b2a10200          | ends inside its header
            1f8b0800000000000003cbc8e402007a7a6fed03000000 | is, once unpacked, text
            1f8b0800000000000003ffffffff | is a damaged gzip file
            a1b2c3d40002000400000000000000000000ffff000000f7 | a capture of native InfiniBand (link type 247)
            """)
    void whatIsNoCaptureIsRefusedByName(String hex, String words) {
        Invocation run = Invocation.runWithInput(HexFormat.of().parseHex(hex), "explain", "-");

        assertThat(run.status()).isOne();
        assertThat(run.out()).isEmpty();
        assertThat(run.err())
                .startsWith("jrxe explain: standard input ")
                .contains(words)
                .hasLineCount(1);
    }

    @Test
    void aMissingFileAndADirectoryAreRefused() {
        assertThat(Invocation.run("explain", folder.resolve("none.pcap").toString())
                        .err())
                .contains("none.pcap does not exist");
        assertThat(Invocation.run("explain", folder.toString()).err()).contains("is a directory");
    }

    @Test
    void thePageNeverReplacesACapture() throws IOException {
        Path capture = Files.write(folder.resolve("a.pcap"), packets.connect(1).bytes());

        Invocation run = Invocation.run("explain", capture.toString(), "--html", capture.toString());

        assertThat(run.status()).isOne();
        assertThat(run.err()).contains("would overwrite the capture");
        assertThat(capture).hasBinaryContent(packets.bytes());
        assertThat(explain(packets, "--html", folder.resolve("none/page.html").toString())
                        .err())
                .contains("a directory that exists");
    }

    @Test
    void aCaptureWithoutRoceSaysSo() {
        Invocation run = explain(packets.tcp(A, B));

        assertThat(run.status()).isZero();
        assertThat(run.out()).contains("Verdict: no RoCEv2 packets in this capture");
    }

    @Test
    void roceOnAnotherPortIsNoticedAndCanBeExplained() {
        packets.port(14_791).connect(1);

        assertThat(explain(packets).out()).contains("Run again with --port 14791.");
        assertThat(explain(packets, "--port", "14791").out()).contains("Verdict: clean: connected");
        assertThat(explain(packets, "--port", "70000").status()).isEqualTo(2);
    }

    @Test
    void aCaptureWhoseAddressesWereChangedCanStillBeExplained() {
        packets.tamper(ip -> ip.put(12, (byte) 10).put(16, (byte) 10)).connect(1);

        assertThat(explain(packets).out()).contains("--ignore-icrc");
        assertThat(explain(packets, "--ignore-icrc").out()).contains("Verdict: clean: connected");
    }

    @Test
    void aFailureAmongMoreConnectionsThanFitInMemoryIsStillFound() throws IOException {
        packets.request(B, 1).reject(1, "the needle");
        IntStream.range(0, 60_000)
                .forEach(i -> packets.packet(
                        new CaptureBuilder.QpFlow(A, Gid.of(0, B.low() + i), i + 2), Opcode.UC_SEND_ONLY, i, 16));
        Path capture = Files.write(folder.resolve("many.pcap"), packets.bytes());

        try (var run = Invocation.fork(Map.of("JDK_JAVA_OPTIONS", "-Xmx128m"), "explain", capture.toString())) {
            assertThat(run.status()).as(run.err()).isZero();
            assertThat(run.out()).contains("Connections: 1 rejected, 60,000 clean", "the needle", "Judged early");
            assertThat(run.out().lines()).hasSizeLessThan(100);
        }
    }

    @Test
    void aLongReadShowsItsProgress() throws IOException {
        var report = new StringWriter();
        var clock = new AtomicLong();
        try (var meter = new ProgressMeter(
                new ByteArrayInputStream(new byte[4000]),
                4000,
                new PrintWriter(report),
                () -> clock.addAndGet(1_000_000_000))) {
            for (int i = 0; i < 3; i++) {
                assertThat(meter.read(new byte[1000])).isEqualTo(1000);
            }
        }

        assertThat(report.toString().lines()).containsExactly("Read 2,000 bytes of 4,000 bytes (50%)");
    }

    @ParameterizedTest
    @ValueSource(strings = {"192.0.2.1", "::", "::1", "fd00::", "fd47:91::3", "1:0:2:3:4:5:6:7", "1:0:0:2::3"})
    void addressesAreWrittenAsPeopleWriteThem(String address) {
        assertThat(TextFormat.address(Gid.of(InetAddress.ofLiteral(address)))).isEqualTo(address);
    }

    private static Invocation explain(CaptureBuilder capture, String... flags) {
        return Invocation.runWithInput(
                capture.bytes(),
                Stream.concat(Stream.of("explain", "-"), Stream.of(flags)).toArray(String[]::new));
    }
}
