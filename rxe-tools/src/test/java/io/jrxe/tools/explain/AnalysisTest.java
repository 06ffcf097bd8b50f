package io.jrxe.tools.explain;

import static io.jrxe.tools.explain.CaptureBuilder.A;
import static io.jrxe.tools.explain.CaptureBuilder.A_TO_B;
import static io.jrxe.tools.explain.CaptureBuilder.B;
import static io.jrxe.tools.explain.CaptureBuilder.B_TO_A;
import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.host.Rendezvous;
import io.jrxe.tools.explain.CaptureBuilder.QpFlow;
import io.jrxe.tools.explain.analysis.ConnectionReport;
import io.jrxe.tools.explain.analysis.EventKind;
import io.jrxe.tools.explain.analysis.Finding;
import io.jrxe.tools.explain.analysis.Metric;
import io.jrxe.tools.explain.analysis.RequestType;
import io.jrxe.verbs.Gid;
import io.jrxe.verbs.cm.PortSpace;
import io.jrxe.wire.Opcode;
import io.jrxe.wire.Syndrome;
import io.jrxe.wire.cm.AnsweredMessage;
import io.jrxe.wire.cm.Bytes;
import io.jrxe.wire.cm.Dreq;
import io.jrxe.wire.cm.Mra;
import io.jrxe.wire.cm.Rej;
import java.io.IOException;
import java.net.InetAddress;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What the analysis makes of traffic that is written out packet by packet. */
class AnalysisTest {
    private static final Gid UNRELATED_HOST = Gid.of(InetAddress.ofLiteral("192.0.2.9"));

    private final CaptureBuilder packets = new CaptureBuilder();

    @Test
    void aRequestToARendezvousAddressAndItsReplyAreOneConnection() throws IOException {
        packets.request(Gid.of(InetAddress.ofLiteral("127.201.28.6")), 1)
                .reply(1)
                .send(A_TO_B, 100)
                .ack(B_TO_A, 100);

        assertThat(only(Finding.CLEAN).sides())
                .extracting(ConnectionReport.SideReport::name)
                .containsExactly("192.0.2.1 QP 0x00000a", "192.0.2.2 QP 0x00000b");
    }

    @Test
    void qpNumbersThatAreUsedAgainBelongToTheNewConnection() throws IOException {
        for (int id = 1; id <= 3; id++) {
            packets.connect(id).send(A_TO_B, 100).ack(B_TO_A, 100).cm(A, B, new Dreq(9, id, -id, 0xB, Bytes.NONE));
        }

        assertThat(packets.explain().connections())
                .extracting(report -> report.verdict().headline())
                .hasSize(3)
                .containsOnly("clean: connected, 1 message (16 bytes), disconnected");
    }

    @Test
    void halvesArePairedByPsnWhateverTheOrderOfTheirAnswers() throws IOException {
        IntStream.range(0, 50)
                .forEach(i ->
                        packets.send(new QpFlow(A, B, 100 + i), 1000 * i).send(new QpFlow(B, A, 200 + i), 77_777 * i));
        IntStream.range(0, 50)
                .map(i -> 49 - i)
                .forEach(i ->
                        packets.ack(new QpFlow(B, A, 200 + i), 1000 * i).ack(new QpFlow(A, B, 100 + i), 77_777 * i));

        assertThat(packets.explain().connections()).hasSize(50).allSatisfy(report -> {
            assertThat(report.sides().getLast().qp().orElseThrow() + 100)
                    .isEqualTo(report.sides().getFirst().qp().orElseThrow());
            assertThat(report.verdict().headline()).isEqualTo("clean: 2 messages (32 bytes)");
            assertThat(report.events())
                    .extracting(ConnectionReport.TimelineEvent::from)
                    .containsExactly(0, 1, 1, 0);
        });
    }

    @ParameterizedTest
    @CsvSource({"5000, 0", "1, 0", "5000, 3"})
    void halvesArePairedAmongMoreQpsThanAPacketIsComparedWith(int psnStep, int psnsBeforeAck) throws IOException {
        int firstPsn = 0xFF_FFFE;
        for (int i = 0; i < 300; i++) {
            packets.send(new QpFlow(A, B, 1000 + i), firstPsn + psnStep * i);
        }
        for (int i = 299; i >= 0; i--) {
            packets.ack(new QpFlow(B, A, 2000 + i), firstPsn + psnStep * i + psnsBeforeAck);
        }

        assertThat(packets.explain().connections())
                .hasSize(300)
                .allSatisfy(report -> assertThat(report.sides().getFirst().qp())
                        .hasValue(report.sides().getLast().qp().orElseThrow() + 1000));
    }

    @Test
    void rowsShowTheAddressTheRkeyAndTheImmediate() throws IOException {
        packets.write(A_TO_B, Opcode.RC_WRITE_FIRST, 1, 1024, writer -> writer.reth(0x7F00_0000_1000L, 0xBEEF, 1032))
                .write(A_TO_B, Opcode.RC_WRITE_LAST_IMMEDIATE, 2, 8, writer -> writer.immediate(0xCAFE_0001))
                .ack(B_TO_A, 2);

        assertThat(only(Finding.CLEAN).events().getFirst().text())
                .isEqualTo("WRITE with immediate (2 packets), PSN 1-2, 1,032 bytes, address 0x7f0000001000,"
                        + " rkey 0xbeef, immediate 0xcafe0001");
    }

    @Test
    void aGapAcrossTheWrapIsNamed() throws IOException {
        packets.send(A_TO_B, 0xFF_FFFE).send(A_TO_B, 1).respond(B_TO_A, 0xFF_FFFF, Syndrome.NAK_SEQUENCE);
        packets.send(A_TO_B, 0xFF_FFFF).send(A_TO_B, 0).ack(B_TO_A, 1);

        ConnectionReport report = only(Finding.RECOVERED);
        assertThat(report.events())
                .extracting(ConnectionReport.TimelineEvent::text)
                .contains("missing: PSN 16777215-0", "resent SEND (2 packets), PSN 16777215-0, 32 bytes");
        assertThat(report.total(Metric.MISSING)).isEqualTo(2);
    }

    @Test
    void reorderedPacketsAreNotLost() throws IOException {
        packets.send(A_TO_B, 1).send(A_TO_B, 3).send(A_TO_B, 2).ack(B_TO_A, 3);

        assertThat(only(Finding.CLEAN).total(Metric.REORDERED)).isOne();
    }

    @Test
    void aPacketThatOnlyTheCaptureLacksIsNotLost() throws IOException {
        IntStream.range(0, 600).forEach(i -> packets.send(A_TO_B, 2 * i).ack(B_TO_A, 2 * i));

        assertThat(only(Finding.CLEAN).total(Metric.MISSING)).isZero();
        assertThat(packets.explain().notes()).containsExactly("The capture lacks 599 PSNs that did arrive.");
    }

    @Test
    void aGapOnAnUnreliableConnectionIsLostForGood() throws IOException {
        packets.packet(A_TO_B, Opcode.UC_SEND_ONLY, 1, 8).packet(A_TO_B, Opcode.UC_SEND_ONLY, 4, 8);

        assertThat(only(Finding.LOST_FOR_GOOD).verdict().headline()).contains("2 packets");
    }

    @Test
    void quickProbesOfASlowPeerAreNoFailure() throws IOException {
        packets.send(A_TO_B, 1).ack(B_TO_A, 1);
        IntStream.range(0, 4).forEach(_ -> packets.send(A_TO_B, 2).pause(1));

        assertThat(only(Finding.IN_FLIGHT).verdict().evidence()).contains("probes");
    }

    @Test
    void aProbeBeforeTheAckTimeoutIsNotCalledALoss() throws IOException {
        packets.connect(1).send(A_TO_B, 100).pause(20).send(A_TO_B, 100).ack(B_TO_A, 100);

        ConnectionReport report = only(Finding.RECOVERED);
        assertThat(report.verdict().headline()).isEqualTo("recovered: 1 of 6 packets resent, 20 ms spent in 1 stall");
        assertThat(report.events())
                .extracting(ConnectionReport.TimelineEvent::text)
                .contains("stalled 20 ms without an answer");
    }

    @Test
    void anUnboundRendezvousAddressMeansNoListener() throws IOException {
        packets.probe(Gid.of(Rendezvous.address(PortSpace.TCP, 7174))).icmpError(3);

        assertThat(packets.explain().verdict().headline()).isEqualTo("rejected: nothing listens on port 7174");
        assertThat(packets.explain().notes()).isEmpty();
    }

    @Test
    void newRequestsBetweenResendsDoNotHideThatNobodyAnswers() throws IOException {
        for (int last = 1; last <= 7; last++) {
            IntStream.rangeClosed(1, last).forEach(psn -> packets.send(A_TO_B, psn));
            packets.pause(67);
        }

        assertThat(only(Finding.NO_ANSWER).verdict().evidence()).contains("resent from PSN 1 6 times");
    }

    @Test
    void aStaleRnrNakDoesNotUndoTheProgress() throws IOException {
        packets.send(A_TO_B, 1).ack(B_TO_A, 1).respond(B_TO_A, 1, Syndrome.rnrNak(1));

        assertThat(only(Finding.RECEIVER_SLOW).total(Metric.RNR_NAKS)).isOne();
    }

    @Test
    void aReadResponseThatIsNeverAskedForAgainCountsAsNotCaptured() throws IOException {
        IntStream.of(1, 2, 3).forEach(psn -> packets.packet(A_TO_B, Opcode.RC_READ_REQUEST, psn, 0));
        IntStream.of(1, 3).forEach(psn -> packets.packet(B_TO_A, Opcode.RC_READ_RESPONSE_ONLY, psn, 0));

        assertThat(only(Finding.IN_FLIGHT).sides().getLast().counts())
                .containsEntry(Metric.MISSING, 0L)
                .containsEntry(Metric.NOT_CAPTURED, 1L);
    }

    @Test
    void aReadWhoseHolesAreAskedForAgainIsOneRead() throws IOException {
        packets.readRequest(A_TO_B, 1, 4 * 4096)
                .packet(B_TO_A, Opcode.RC_READ_RESPONSE_FIRST, 1, 4096)
                .packet(B_TO_A, Opcode.RC_READ_RESPONSE_LAST, 4, 4096)
                .readRequest(A_TO_B, 2, 4096, 2 * 4096)
                .packet(B_TO_A, Opcode.RC_READ_RESPONSE_LAST, 3, 4096)
                .readRequest(A_TO_B, 2, 4096, 4096)
                .packet(B_TO_A, Opcode.RC_READ_RESPONSE_ONLY, 2, 4096);

        assertThat(packets.explain().connections().getFirst().sides().getFirst().operations())
                .containsEntry(RequestType.READ, new RequestType.Volume(1, 4 * 4096));
    }

    @Test
    void aRefusedMtuIsAFailureOnlyIfNoOtherIsAccepted() throws IOException {
        packets.request(B, 1).cm(B, A, new Rej(1, 0, 1, AnsweredMessage.REQ, Rej.INVALID_MTU, Bytes.NONE, Bytes.NONE));
        assertThat(only(Finding.MTU_MISMATCH).verdict().remedy()).startsWith("Lower the MTU on 192.0.2.1");

        assertThat(packets.connect(2).explain().findings()).isEqualTo(Map.of(Finding.CLEAN, 2L));
    }

    @Test
    void aLateAnswerIsAStall() throws IOException {
        packets.send(A_TO_B, 1)
                .pause(300)
                .ack(B_TO_A, 1)
                .pause(5000)
                .send(A_TO_B, 2)
                .ack(B_TO_A, 2);

        assertThat(only(Finding.STALLED).verdict().headline()).isEqualTo("stalled: 300 ms spent in 1 stall");
    }

    @Test
    void aRequestThatIsNeitherAnsweredNorResentIsUnfinished() throws IOException {
        packets.connect(1).send(A_TO_B, 100).pause(2000).tcp(A, B);

        assertThat(only(Finding.UNFINISHED).verdict().headline())
                .isEqualTo("unfinished: 192.0.2.2 never answered PSN 100");
    }

    @Test
    void aDisconnectThatIsNeverConfirmedIsUnfinished() throws IOException {
        packets.connect(1);
        IntStream.range(0, 3).forEach(_ -> packets.pause(4000).cm(A, B, new Dreq(9, 1, -1, 0xB, Bytes.NONE)));

        assertThat(only(Finding.UNFINISHED).verdict().headline()).endsWith("192.0.2.2 never confirmed the disconnect");
    }

    @Test
    void anMraWithoutARepIsNoFirewall() throws IOException {
        packets.request(B, 1)
                .pause(4000)
                .request(B, 1)
                .cm(B, A, new Mra(1, -1, 1, AnsweredMessage.REQ, 24, Bytes.NONE));

        assertThat(only(Finding.UNFINISHED).verdict().evidence()).contains("listens but has not accepted");
    }

    @Test
    void repsThatNeverReachTheClientAreBlocked() throws IOException {
        IntStream.range(0, 3).forEach(_ -> packets.request(B, 1).reply(1).pause(4000));

        assertThat(only(Finding.BLOCKED).verdict().headline())
                .endsWith("the replies of 192.0.2.2 do not reach 192.0.2.1");
    }

    @ParameterizedTest
    @CsvSource({"1, WRONG_GID", "3, WRONG_GID", "4, TOO_BIG", "13, BLOCKED"})
    void anIcmpErrorExplainsAMissingResponse(int code, Finding finding) throws IOException {
        packets.sendAndExhaustRetries(A_TO_B, 1).icmpError(code);

        assertThat(only(finding).verdict().evidence()).contains("In frame 9, 192.0.2.2 reports by ICMP");
    }

    @Test
    void aClosedPortAfterAWorkingConnectionIsADeadPeer() throws IOException {
        packets.connect(1).sendAndExhaustRetries(A_TO_B, 100).icmpError(3);

        assertThat(only(Finding.PEER_GONE).verdict().headline())
                .isEqualTo("peer died: 192.0.2.2 no longer has UDP port 4791 open");
    }

    @Test
    void anUnresponsiveQpOnAnActiveDeviceIsNoDeadPeer() throws IOException {
        packets.connect(1).sendAndExhaustRetries(A_TO_B, 100).packet(B_TO_A, Opcode.UD_SEND_ONLY, 0, 8);

        assertThat(packets.explain().verdict().headline()).startsWith("peer QP gone");
        assertThat(packets.explain().verdict().evidence()).startsWith("This is connection 1.");
    }

    @Test
    void requestsForAnotherAddressThanTheSetUpExchangeHadGoToAWrongGid() throws IOException {
        packets.tcp(A, B).tcp(B, A).sendAndExhaustRetries(new QpFlow(A, UNRELATED_HOST, 0xB), 1);

        assertThat(only(Finding.WRONG_GID).verdict().evidence()).contains("192.0.2.2 is in touch with 192.0.2.1");
    }

    @Test
    void dataForAnotherQpThanTheHandshakeNamedHasAWrongQpn() throws IOException {
        packets.connect(1).sendAndExhaustRetries(new QpFlow(A, B, 0xC), 100);

        assertThat(packets.explain().verdict().headline())
                .isEqualTo("wrong destination QPN: 192.0.2.2 ignores packets for QP 0x00000c");
    }

    @Test
    void acksForAPsnFarAheadShowAWrongStartingPsn() throws IOException {
        IntStream.range(0, 8).forEach(_ -> packets.pause(67).send(A_TO_B, 1).ack(B_TO_A, 3_000_000));

        assertThat(packets.explain().verdict().headline())
                .isEqualTo("wrong starting PSN: 192.0.2.1 began at 1, but 192.0.2.2 answers for 3000000");
    }

    @Test
    void longPacketsThatVanishWhileShortOnesArriveAreTooBig() throws IOException {
        packets.send(A_TO_B, 1).ack(B_TO_A, 1);
        for (int round = 0; round < 8; round++) {
            packets.packet(A_TO_B, Opcode.RC_SEND_FIRST, 2, 4096).packet(A_TO_B, Opcode.RC_SEND_LAST, 3, 100);
            packets.respond(B_TO_A, 2, Syndrome.NAK_SEQUENCE).pause(67);
        }

        assertThat(only(Finding.TOO_BIG).verdict().headline())
                .contains("packets of 4,112 bytes do not reach 192.0.2.2");
    }

    @Test
    void anOperationalErrorPointsAtTheReceiveBuffer() throws IOException {
        packets.send(A_TO_B, 1).respond(B_TO_A, 1, Syndrome.NAK_OPERATION);

        assertThat(only(Finding.REMOTE_ERROR).verdict().remedy()).contains("receive buffer on 192.0.2.2");
    }

    @Test
    void aDamagedPacketIsShownInItsConnection() throws IOException {
        packets.send(A_TO_B, 1)
                .tamper(ip -> ip.put(45, (byte) 1))
                .send(A_TO_B, 2)
                .tamper(_ -> {})
                .send(A_TO_B, 2)
                .ack(B_TO_A, 2);

        assertThat(only(Finding.DAMAGED).events())
                .extracting(ConnectionReport.TimelineEvent::kind)
                .containsExactly(EventKind.REQUEST, EventKind.DAMAGED, EventKind.REQUEST, EventKind.RESPONSE);
    }

    @Test
    void aTranslatedPortBreaksEveryIcrc() throws IOException {
        packets.tamper(ip -> ip.putChar(20, (char) 40_000)).request(B, 1).request(B, 1);

        assertThat(only(Finding.BAD_ICRC).verdict().remedy()).contains("NAT");
    }

    @Test
    void anIcrcForAnotherIpIdExplainsWhyLinuxDoesNotRespond() throws IOException {
        packets.tamper(ip -> ip.putChar(4, (char) 77)).sendAndExhaustRetries(A_TO_B, 1);

        assertThat(only(Finding.BAD_ICRC).verdict().headline()).endsWith("for IP ID 0, but the header has 77");
    }

    @Test
    void ecnMarksAreCongestion() throws IOException {
        packets.send(A_TO_B, 1).tamper(ip -> ip.put(1, (byte) 3)).send(A_TO_B, 2);

        assertThat(only(Finding.CONGESTED).verdict().headline()).isEqualTo("congested: 1 ECN mark");
    }

    @Test
    void aLongConnectionKeepsItsStartItsEndAndTheEventsAroundAProblem() throws IOException {
        for (int psn = 0; psn < 20_000; psn++) {
            packets.send(A_TO_B, psn);
            if (psn == 12_345) {
                packets.pause(67).send(A_TO_B, psn);
            }
            packets.ack(B_TO_A, psn);
        }

        ConnectionReport report = only(Finding.RECOVERED);
        assertThat(report.events())
                .hasSizeLessThan(400)
                .extracting(ConnectionReport.TimelineEvent::text)
                .containsSubsequence(
                        "ACK, PSN 0",
                        "ACK, PSN 12344",
                        "resent SEND, PSN 12345, 16 bytes",
                        "ACK, PSN 12346",
                        "ACK, PSN 19999");
        assertThat(report.events().stream()
                        .mapToLong(event -> event.omittedBefore() + (event.kind() == EventKind.STALL ? 0 : 1))
                        .sum())
                .isEqualTo(40_001);
        List<ConnectionReport.Point> plot = report.sides().getFirst().plot().requests();
        assertThat(plot)
                .hasSizeBetween(1024, 2048)
                .filteredOn(point -> point.kind() == EventKind.RESENT)
                .extracting(ConnectionReport.Point::offset)
                .containsExactly(12_345L);
        assertThat(plot.getLast().offset()).isEqualTo(19_999);
    }

    private ConnectionReport only(Finding finding) throws IOException {
        List<ConnectionReport> reports = packets.explain().connections();
        assertThat(reports).extracting(report -> report.verdict().finding()).containsExactly(finding);
        return reports.getFirst();
    }
}
