package io.jrxe.replay;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.tools.explain.analysis.ConnectionReport;
import io.jrxe.tools.explain.analysis.EventKind;
import io.jrxe.tools.explain.analysis.Explanation;
import io.jrxe.tools.explain.analysis.Finding;
import io.jrxe.tools.explain.analysis.RequestType;
import io.jrxe.tools.explain.analysis.Verdict;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Traffic between two Linux 6.12 rxe devices, as captures/README.md lists it. */
class KernelReplayTest {
    @ParameterizedTest
    @CsvSource({
        "atomic-bw, 10, 0",
        "rc-pingpong, 24, 0",
        "rdma-client, 11, 7",
        "read-bw, 20, 0",
        "rping, 41, 5",
        "rping-ipv6-9000, 37, 5",
        "rping-lossy, 139, 5",
        "rping-no-listener, 2, 2",
        "send-lat-cm, 74, 10",
        "uc-pingpong, 18, 0",
        "ud-pingpong, 6, 0",
        "udaddy, 8, 2",
        "write-bw, 20, 0"
    })
    void everyPacketParsesPassesTheIcrcAndIsWrittenAgainByteForByte(String name, int packets, int cmMessages)
            throws IOException {
        Replay replay = Replay.of(Recording.FOLDER.resolve(name + ".pcap"), true);

        assertThat(replay.packets).hasSize(packets);
        assertThat(replay.cmMessages).isEqualTo(cmMessages);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            atomic-bw       | RC      | clean: 5 messages (40 bytes)
            rc-pingpong     | RC      | clean: 6 messages (18,006 bytes)
            rdma-client     | RC      | clean: connected, 2 messages (32 bytes), disconnected
            read-bw         | RC      | clean: 5 messages (50,000 bytes)
            rping           | RC      | clean: connected, 18 messages (576 bytes), disconnected
            rping-ipv6-9000 | RC      | clean: connected, 12 messages (36,128 bytes), disconnected
            send-lat-cm     | RC RC   | clean: no trouble in 2 connections
            uc-pingpong     | UC      | clean: 6 messages (18,006 bytes)
            ud-pingpong     | UD      | clean: 6 messages (606 bytes)
            udaddy          | SIDR UD | clean: no trouble in 2 connections
            write-bw        | RC      | clean: 5 messages (50,000 bytes)
            """)
    void aHealthyRunIsExplainedAsClean(String name, String transports, String headline) throws IOException {
        Explanation explanation = Recording.named(name).explain();

        assertThat(explanation.verdict().headline()).isEqualTo(headline);
        assertThat(explanation.notes()).isEmpty();
        assertThat(explanation.connections())
                .extracting(report -> report.transport().name())
                .containsExactly(transports.split(" ", -1));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            wrong-rkey  | ACCESS_DENIED | (probably a wrong rkey): 198.51.100.2 refused the WRITE of 64 bytes
            no-receive  | NO_RECEIVE    | no receive posted on 198.51.100.2
            mtus-differ | MTU_MISMATCH  | 198.51.100.2 refused a packet of 2,048 bytes
            wrong-gid   | WRONG_GID     | 198.51.100.1 has no RoCE device
            wrong-qpn   | NO_ANSWER     | QP 0x000099: a firewall, a wrong destination QPN or a wrong GID
            wrong-psn   | WRONG_PSN     | began at 900000, but 198.51.100.2 answers for 5000
            dead-peer   | PEER_GONE     | 198.51.100.2 stopped answering
            """)
    void aMistakeBetweenTwoKernelsIsNamed(String name, Finding finding, String words) throws IOException {
        Explanation explanation = Recording.named("mistakes/" + name).explain();

        assertThat(explanation.findings()).isEqualTo(Map.of(finding, 1L));
        assertThat(explanation.verdict().headline()).contains(words);
        assertThat(Replay.of(Recording.FOLDER.resolve("mistakes/" + name + ".pcap"), true).packets)
                .isNotEmpty();
    }

    @Test
    void aConnectWithNoListenerIsNamedWithItsPort() throws IOException {
        Verdict verdict = Recording.named("rping-no-listener").explain().verdict();

        assertThat(verdict.finding()).isEqualTo(Finding.NO_LISTENER);
        assertThat(verdict.headline()).isEqualTo("rejected: nothing listens on port 7174");
        assertThat(verdict.remedy()).contains("Start the server on 198.51.100.2");
    }

    @Test
    void aLossyRunShowsEachLossResendAndStallAndCountsEveryMessageOnce() throws IOException {
        Explanation explanation = Recording.named("rping-lossy").explain();

        assertThat(explanation.verdict().headline())
                .isEqualTo("recovered from packet loss: 16 of 139 packets resent, 3.87 s spent in 6 stalls");
        ConnectionReport report = explanation.connections().getFirst();
        assertThat(frames(report, EventKind.MISSING)).containsExactly(27L, 29L, 60L, 113L);
        assertThat(frames(report, EventKind.NAK)).containsExactly(61L);
        assertThat(frames(report, EventKind.RESENT)).containsExactly(30L, 31L, 62L, 115L, 116L, 127L);
        assertThat(frames(report, EventKind.STALL)).containsExactly(30L, 106L, 108L, 115L, 127L, 134L);
        assertThat(report.sides().getLast().operations())
                .isEqualTo(Map.of(
                        RequestType.SEND, new RequestType.Volume(12, 12 * 16),
                        RequestType.WRITE, new RequestType.Volume(6, 6 * 20_000),
                        RequestType.READ, new RequestType.Volume(6, 6 * 20_000)));
    }

    private static List<Long> frames(ConnectionReport report, EventKind kind) {
        return report.events().stream()
                .filter(event -> event.kind() == kind)
                .map(event -> event.at().frame())
                .toList();
    }
}
