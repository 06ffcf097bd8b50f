package io.jrxe.tools.explain;

import static io.jrxe.tools.explain.CaptureBuilder.A_TO_B;
import static io.jrxe.tools.explain.CaptureBuilder.B_TO_A;
import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.tools.explain.analysis.ConnectionReport;
import io.jrxe.tools.explain.analysis.Finding;
import io.jrxe.tools.explain.analysis.Metric;
import io.jrxe.wire.Opcode;
import java.io.IOException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A requester that counts too few PSNs for a READ. */
class PsnReuseTest {
    private final CaptureBuilder packets = new CaptureBuilder();

    @ParameterizedTest
    @CsvSource({"2400, 1024, 2", "2400, 1024, 1", "5000, 1024, 4", "20000, 4096, 1", "300, 256, 1", "0, 1024, 0"})
    void aSendWithAPsnOfTheReadIsNoResend(int bytes, int mtu, int counted) throws IOException {
        packets.readRequest(A_TO_B, 100, bytes).readResponses(B_TO_A, 100, bytes, mtu);
        packets.send(A_TO_B, 100 + counted).ack(B_TO_A, 100 + counted);

        assertThat(packets.verdict(Finding.PSN_REUSED).evidence()).endsWith("reuses PSN " + (100 + counted) + ".");
        ConnectionReport report = packets.explain().connections().getFirst();
        assertThat(report.total(Metric.RESENT)).isZero();
        assertThat(report.events()).anyMatch(event -> event.text().endsWith("reuses a PSN of the READ in frame 1"));
    }

    @ParameterizedTest
    @CsvSource({"2400, 2", "5000, 4", "5000, 1"})
    void itIsFoundBeforeTheResponsesShowTheMtu(int bytes, int counted) throws IOException {
        packets.readRequest(A_TO_B, 100, bytes).send(A_TO_B, 100 + counted).readResponses(B_TO_A, 100, bytes, 1024);

        assertThat(packets.verdict(Finding.PSN_REUSED).headline()).contains("a new SEND", "lost as a duplicate");
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 2400})
    void anotherReadIsNoResendEither(int offset) throws IOException {
        packets.readRequest(A_TO_B, 0xFF_FFFF, 2400).readResponses(B_TO_A, 0xFF_FFFF, 2400, 1024);
        packets.readRequest(A_TO_B, 1, offset, 2400);

        assertThat(packets.verdict(Finding.PSN_REUSED).evidence()).contains("takes PSN 16777215-1");
    }

    @Test
    void aReadThatIsResumedIsAResend() throws IOException {
        packets.readRequest(A_TO_B, 100, 2400).packet(B_TO_A, Opcode.RC_READ_RESPONSE_FIRST, 100, 1024);
        packets.readRequest(A_TO_B, 101, 1024, 1376).readResponses(B_TO_A, 101, 1376, 1024);
        packets.send(A_TO_B, 103).ack(B_TO_A, 103);

        assertThat(packets.verdict(Finding.RECOVERED).headline()).contains("1 of 7 packets resent");
    }
}
