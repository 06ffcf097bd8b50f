package io.jrxe.transport;

import static io.jrxe.sim.TracePacket.*;
import static io.jrxe.verbs.CompletionStatus.*;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jrxe.sim.DeviceSpec;
import io.jrxe.sim.Simulation;
import io.jrxe.sim.TracePacket;
import io.jrxe.sim.TracePacket.Field;
import io.jrxe.verbs.Access;
import io.jrxe.verbs.CompletionStatus;
import io.jrxe.verbs.Operation;
import io.jrxe.verbs.QpAttributes;
import io.jrxe.verbs.QpState;
import io.jrxe.verbs.QpType;
import io.jrxe.verbs.SendRequest;
import io.jrxe.verbs.WorkCompletion;
import java.lang.foreign.ValueLayout;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What an RC QP sends and completes, against a scripted responder. Both modes agree on all of this. */
@ParameterizedClass(name = "strict {0}")
@ValueSource(booleans = {true, false})
class RequesterTest {
    private static final Duration A_WHILE = Duration.ofMillis(1);

    private final QpEnd end;

    RequesterTest(boolean strict) {
        end = QpEnd.rc(strict);
    }

    @Test
    void aSendIsCutAtTheMtuAndOnlyItsLastPacketHasTheExtras() {
        var peer = end.script();
        byte[] message = QpEnd.pattern(2500);
        end.fill(message);
        end.post(new SendRequest()
                .add(end.region, 0, 10)
                .add(0, 0, 0)
                .add(end.region, 10, 2000)
                .add(end.region, 2010, 490)
                .immediate(77)
                .solicited(true));

        peer.expect(QpEnd.part(send(), message, 0).psn(0).ackRequested(false).with(Field.SOLICITED, 0));
        peer.expect(QpEnd.part(send(), message, 1).psn(1).ackRequested(false));
        peer.expect(QpEnd.part(send(), message, 2)
                .psn(2)
                .ackRequested(true)
                .with(Field.SOLICITED, 1)
                .with(Field.IMMEDIATE, 77));
        peer.inject(ack().psn(1));
        end.completes();
        peer.inject(ack().psn(2));

        WorkCompletion done = end.completesWith(SUCCESS);
        assertThat(List.of(done.id(), done.length(), done.operation(), done.qpNumber()))
                .containsExactly(1L, 2500L, Operation.SEND, end.qp.number());
        assertThat(end.qp.counters())
                .containsEntry("sent_pkts", 3L)
                .containsEntry("rcvd_pkts", 2L)
                .containsEntry("ack_deferred", 2L)
                .containsEntry("rdma_sends", 1L)
                .containsEntry("resent_pkts", 0L);
        peer.expectNothing(Duration.ofSeconds(1));
    }

    @Test
    void everyOperationCarriesItsOperands() {
        var peer = end.script();
        long address = QpEnd.FAR.address();
        int key = QpEnd.FAR.key();
        end.post(new SendRequest().write(QpEnd.FAR).addInline(QpEnd.pattern(5)).solicited(true));
        end.post(new SendRequest().write(QpEnd.FAR).immediate(9).solicited(true));
        end.post(new SendRequest().sendAndInvalidate(key));
        end.post(new SendRequest().compareAndSwap(address, key, 3, 4).add(end.region, 0, 8));
        end.post(new SendRequest().fetchAndAdd(address, key, 5).add(end.region, 8, 8));
        end.post(new SendRequest().atomicWrite(address, key, 6));
        end.post(new SendRequest().flush(address, key, 100, Set.of(Access.FLUSH_PERSISTENT)));
        end.post(new SendRequest().flushRegion(key, Set.of(Access.FLUSH_GLOBAL)));
        end.post(new SendRequest().read(QpEnd.FAR));

        peer.expect(write().psn(0)
                .at(QpEnd.FAR)
                .dmaLength(5)
                .payload(QpEnd.pattern(5))
                .with(Field.SOLICITED, 0));
        peer.expect(write().psn(1).dmaLength(0).with(Field.IMMEDIATE, 9).with(Field.SOLICITED, 1));
        peer.expect(send().psn(2).with(Field.INVALIDATE_KEY, key));
        peer.expect(compareAndSwap(3, 4).psn(3).at(QpEnd.FAR));
        peer.expect(fetchAndAdd(5).psn(4).at(QpEnd.FAR));
        peer.expect(atomicWrite()
                .psn(5)
                .at(QpEnd.FAR)
                .dmaLength(8)
                .payload(ByteBuffer.allocate(8)
                        .order(ByteOrder.nativeOrder())
                        .putLong(6)
                        .array()));
        peer.expect(flush().psn(6).at(QpEnd.FAR).dmaLength(100).with(Field.FLUSH_PLACEMENT, 2));
        peer.expect(flush().psn(7).with(Field.FLUSH_PLACEMENT, 1));
        peer.expect(read().psn(8).dmaLength(0).with(Field.REMOTE_KEY, 0));
        peer.inject(atomicAck(30).psn(3), atomicAck(40).psn(4));
        peer.inject(
                readResponse().psn(5),
                readResponse().psn(6),
                readResponse().psn(7),
                readResponse().psn(8));

        assertThat(end.completes(SUCCESS, SUCCESS, SUCCESS, SUCCESS, SUCCESS, SUCCESS, SUCCESS, SUCCESS, SUCCESS))
                .extracting(WorkCompletion::length)
                .containsExactly(5L, 0L, 0L, 8L, 8L, 8L, 0L, 0L, 0L);
        assertThat(end.region.memory().asSlice(0, 16).toArray(ValueLayout.JAVA_LONG))
                .containsExactly(30, 40);
        assertThat(end.counter("rdma_sends")).isEqualTo(1);
    }

    @Test
    void theTimeoutIsSpentExactlyRetryCountTimes() {
        var peer = end.script(attributes -> attributes.retryCount(2));
        end.postSend("ping");
        end.postSend("behind");
        for (int attempt = 0; attempt < 3; attempt++) {
            end.simulation.advance(QpEnd.ACK_TIMEOUT
                    .multipliedBy(attempt + 1)
                    .minusNanos(200_000)
                    .minus(end.simulation.elapsed()));
            assertThat(end.counter("ack_timeouts")).isEqualTo(attempt);
            end.completes();
        }
        end.simulation.advance(A_WHILE);
        long probes = end.counter("probes");
        assertThat(QpEnd.psnsHeard(peer)).hasSize(2 * (3 + (int) probes)).containsOnly(0, 1);

        var completions = end.completes(RETRY_EXC_ERR, WR_FLUSH_ERR);
        assertThat(completions.get(0).explain())
                .contains(
                        "QP 0x000011 at " + peer.gid(),
                        "PSN 0 after 2 retries",
                        "67.1 ms",
                        "Nothing was ever heard",
                        "firewall");
        assertThat(completions.get(1).explain()).contains("had failed before", "RETRY_EXC_ERR");
        assertThat(end.qp.state()).isEqualTo(QpState.ERR);
        assertThat(end.qp.counters())
                .containsEntry("ack_timeouts", 3L)
                .containsEntry("completer_retry_err", 2L)
                .containsEntry("retry_exceeded_err", 1L)
                .containsEntry("resent_pkts", 2 * (2 + probes));
        peer.expectNothing(Duration.ofSeconds(1));
    }

    @Test
    void aFailureTellsWhatWasLastHeardAndDropped() {
        var peer = end.script(attributes -> attributes.retryCount(0));
        end.postSend("one");
        peer.inject(ack().psn(0));
        end.postSend("two");
        peer.inject(ack().psn(500));
        end.simulation.advance(Duration.ofSeconds(1));

        assertThat(end.completes(SUCCESS, RETRY_EXC_ERR).getLast().explain())
                .contains(
                        "last heard 67.1 ms ago: ACK, PSN 500",
                        "died",
                        "67.1 ms ago: it answered a PSN that we had not sent");
        assertThat(end.counter("drop_unexpected_response")).isEqualTo(1);
    }

    @Test
    void aFailureTellsOfResponsesThatWentToAnotherQp() {
        var peer = end.script(attributes -> attributes.retryCount(0));
        end.postSend("one");
        peer.inject(ack().psn(9), ack().psn(0).with(Field.DESTINATION_QP, 5));
        peer.inject(ack().psn(0).with(Field.DESTINATION_QP, 5));
        end.simulation.advance(Duration.ofSeconds(1));

        assertThat(end.completesWith(RETRY_EXC_ERR).explain()).contains("destination QPN", "drop_unknown_qp");
    }

    @Test
    void progressRefillsTheRetries() {
        var peer = end.script(attributes -> attributes.retryCount(1));
        for (int psn = 0; psn < 3; psn++) {
            end.postSend("again");
            end.simulation.advance(QpEnd.ACK_TIMEOUT.plus(A_WHILE));
            peer.inject(ack().psn(psn));
            end.completes(SUCCESS);
        }
        assertThat(end.counter("ack_timeouts")).isEqualTo(3);
    }

    @Test
    void aTimeoutOfZeroWaitsForEver() {
        var peer = end.script(attributes -> attributes.ackTimeout(0));
        end.postSend("timed");
        peer.expect(send());
        peer.inject(ack().psn(0));
        end.postSend("lost");
        peer.expect(send().psn(1));
        peer.expectNothing(Duration.ofHours(1));
        end.completes(SUCCESS);
    }

    @Test
    void anRnrWaitOutlastsTheAckTimeoutAndSpendsNoRetry() {
        var peer = end.script(attributes -> attributes.ackTimeout(8).retryCount(0));
        end.postSend("ping");
        end.postSend("next");
        assertThat(QpEnd.psnsHeard(peer)).containsExactly(0, 1);
        peer.inject(rnrNak(26).psn(0), sequenceNak().psn(0), rnrNak(1).psn(0));
        end.postSend("later");

        peer.expectNothing(Duration.ofNanos(81_910_000));
        peer.expect(send().psn(0));
        peer.inject(ack().psn(0));
        assertThat(QpEnd.psnsHeard(peer)).containsExactly(1, 2);
        peer.inject(ack().psn(2));
        end.completes(SUCCESS, SUCCESS, SUCCESS);
        assertThat(end.counter("rcvd_rnr_err")).isEqualTo(2);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 6})
    void rnrRetriesAreSpentExactly(int retries) {
        var peer = end.script(attributes -> attributes.rnrRetryCount(retries));
        end.postSend("ping");
        for (int attempt = 0; attempt <= retries; attempt++) {
            end.completes();
            peer.expect(send().psn(0));
            peer.inject(rnrNak(12).psn(0));
        }
        assertThat(end.completesWith(RNR_RETRY_EXC_ERR).explain())
                .contains("no receive posted", retries + " retries 0.64 ms apart");
        assertThat(end.counter("retry_rnr_exceeded_err")).isEqualTo(1);
    }

    @Test
    void sevenRnrRetriesMeansNoLimitAndEightIsRefused() {
        var peer = end.script();
        end.postSend("ping");
        for (int attempt = 0; attempt < 100; attempt++) {
            peer.expect(send().psn(0), Duration.ofMillis(6));
            peer.inject(rnrNak(1).psn(0));
        }
        end.completes();
        assertThatThrownBy(() -> end.qp.modify(new QpAttributes().rnrRetryCount(8)))
                .hasMessageContaining("from 0 to 7");
    }

    @Test
    void anAckEndsAnRnrWaitAndRefillsItsRetries() {
        var peer = end.script(attributes -> attributes.rnrRetryCount(1));
        end.postSend("one");
        end.postSend("two");
        QpEnd.heard(peer);
        peer.inject(rnrNak(0).psn(0), ack().psn(0));
        peer.expect(send().psn(1));
        peer.inject(rnrNak(1).psn(1));
        peer.expect(send().psn(1));
        end.completes(SUCCESS);
    }

    @Test
    void anAckBeyondAnUnansweredReadResendsFromTheRead() {
        var peer = end.script(attributes -> attributes.sendPsn(40));
        end.postWrite(8);
        end.postRead(8);
        end.postWrite(8);
        assertThat(QpEnd.psnsHeard(peer)).containsExactly(40, 41, 42);
        peer.inject(ack().psn(42));

        peer.expect(read().psn(41));
        peer.expect(write().psn(42));
        assertThat(end.completesWith(SUCCESS).id()).isEqualTo(1);
        peer.inject(readResponse().psn(41).payload(QpEnd.pattern(8)), ack().psn(42));
        end.completes(SUCCESS, SUCCESS);
        assertThat(end.bytes(0, 8)).isEqualTo(QpEnd.pattern(8));
    }

    @Test
    void aPlainAckDoesNotCompleteARead() {
        var peer = end.script();
        end.postRead(8);
        peer.expect(read().psn(0));
        peer.inject(ack().psn(0));
        peer.expect(read().psn(0));
        end.completes();
    }

    @Test
    void oneLostResponseOfSixtyFourCostsOneRetry() {
        var peer = end.script(attributes -> attributes.retryCount(2));
        byte[] data = QpEnd.pattern(64 * QpEnd.MTU);
        end.postRead(data.length);
        QpEnd.heard(peer);
        peer.inject(IntStream.range(0, 64)
                .filter(i -> i != 1)
                .mapToObj(i -> QpEnd.part(readResponse(), data, i).psn(i))
                .toArray(TracePacket[]::new));
        peer.expect(read().psn(1), Duration.ofNanos(20_000));
        peer.inject(IntStream.range(1, 64)
                .mapToObj(i -> QpEnd.part(readResponse(), data, i).psn(i))
                .toArray(TracePacket[]::new));
        end.simulation.advance(A_WHILE);

        end.completes(SUCCESS);
        assertThat(end.bytes(0, data.length)).isEqualTo(data);
        assertThat(end.counter("completer_retry_err")).isEqualTo(1);
    }

    @Test
    void noMoreReadsAreOutstandingThanTheInitiatorDepth() {
        var peer = end.script(attributes -> attributes.initiatorDepth(2));
        end.postRead(2048);
        end.postWrite(8);
        end.postRead(8);
        end.postWrite(8);
        end.postRead(8);
        end.postWrite(8);
        assertThat(QpEnd.psnsHeard(peer)).containsExactly(0, 2, 3, 4);
        peer.inject(readResponse().first().psn(0).payload(new byte[1024]));
        assertThat(QpEnd.psnsHeard(peer)).isEmpty();
        peer.inject(readResponse().last().psn(1).payload(new byte[1024]));
        assertThat(QpEnd.psnsHeard(peer)).containsExactly(5, 6);
    }

    @Test
    void aFenceWaitsForEarlierReadsAndNotForWrites() {
        var peer = end.script();
        end.postWrite(8);
        end.post(new SendRequest().read(QpEnd.FAR).add(end.region, 0, 4).fenced(true));
        end.post(new SendRequest().add(end.region, 0, 4).fenced(true));
        assertThat(QpEnd.psnsHeard(peer)).containsExactly(0, 1);
        peer.inject(readResponse().psn(1).payload("data"));
        peer.expect(send().psn(2).payload("data"));
    }

    @ParameterizedTest
    @CsvSource({
        "1, REM_INV_REQ_ERR, access may lack REMOTE_WRITE",
        "2, REM_ACCESS_ERR, rkey 0x4242 for 8 bytes at 0x100000",
        "3, REM_OP_ERR, own log",
        "9, REM_OP_ERR, NAK 0x69"
    })
    void aFatalNakFailsItsRequestAndFlushesTheRest(int code, CompletionStatus status, String words) {
        var peer = end.script();
        end.postReceive(8);
        for (int i = 0; i < 4; i++) {
            end.postWrite(8);
        }
        peer.inject(ack().psn(0), nak(code).psn(0));
        end.completes(SUCCESS);
        assertThat(end.counter("duplicate_response")).isEqualTo(1);
        peer.inject(nak(code).psn(2));

        var completions = end.completes(SUCCESS, status, WR_FLUSH_ERR, WR_FLUSH_ERR);
        assertThat(completions).extracting(WorkCompletion::id).containsExactly(3L, 4L, 5L, 1L);
        assertThat(completions.get(1).explain()).contains("PSN 2", words).doesNotContain("MTU");
    }

    static Stream<Arguments> fatalNaks() {
        Function<QpEnd, SendRequest> bigSend = end -> new SendRequest().add(end.region, 0, 3000);
        Function<QpEnd, SendRequest> invalidate = _ -> new SendRequest().sendAndInvalidate(0x77);
        Function<QpEnd, SendRequest> read =
                end -> new SendRequest().read(QpEnd.FAR).add(end.region, 0, 8);
        Function<QpEnd, SendRequest> odd =
                end -> new SendRequest().fetchAndAdd(0x1003, 1, 1).add(end.region, 0, 8);
        Function<QpEnd, SendRequest> even =
                end -> new SendRequest().fetchAndAdd(0x1000, 1, 1).add(end.region, 0, 8);
        Function<QpEnd, SendRequest> flush = _ -> new SendRequest().flush(0, 1, 55, Set.of(Access.FLUSH_GLOBAL));
        return Stream.of(
                arguments(bigSend, 1, "MTUs may differ: it is 1024"),
                arguments(bigSend, 3, "smaller than the 3000 bytes"),
                arguments(invalidate, 2, "cannot invalidate rkey 0x77"),
                arguments(read, 1, "lacks REMOTE_READ"),
                arguments(read, 2, "lacks REMOTE_READ"),
                arguments(odd, 1, "0x1003 is not a multiple of 8"),
                arguments(even, 1, "lacks REMOTE_ATOMIC"),
                arguments(flush, 2, "for 55 bytes"),
                arguments(flush, 1, "[FLUSH_GLOBAL]"));
    }

    @ParameterizedTest
    @MethodSource("fatalNaks")
    void aNakIsExplainedByWhatTheRequestWas(Function<QpEnd, SendRequest> request, int code, String words) {
        var peer = end.script();
        end.post(request.apply(end));
        peer.inject(nak(code).psn(0));
        assertThat(end.cq.poll().explain()).contains(words);
    }

    @Test
    void aReadRefusedHalfwayUnderItsFirstPsnFails() {
        var peer = end.script();
        end.postRead(3000);
        peer.inject(readResponse().first().psn(0).payload(new byte[1024]), nak(2).psn(0));
        end.completes(REM_ACCESS_ERR);
    }

    @Test
    void aResponseOfTheWrongSizeNamesTheMtu() {
        var peer = end.script();
        end.postRead(3000);
        peer.inject(readResponse().first().psn(0).payload(new byte[512]));
        assertThat(end.completesWith(BAD_RESP_ERR).explain()).contains("512 bytes, not 1024", "MTU");
    }

    @Test
    void aResponseOfTheWrongKindFailsTheRequest() {
        var peer = end.script();
        end.postRead(0);
        peer.inject(atomicAck(1).psn(0));
        assertThat(end.completesWith(BAD_RESP_ERR).explain()).contains("ATOMIC_ACK");
    }

    @Test
    void aReservedSyndromeIsDropped() {
        var peer = end.script();
        end.postSend("ping");
        peer.inject(ack().with(Field.SYNDROME, 0x40).psn(0), ack().psn(1));
        end.completes();
        assertThat(end.qp.counters()).containsEntry("drop_malformed", 1L).containsEntry("drop_unexpected_response", 1L);
    }

    @Test
    void aBadLocalKeyFailsInOrderAndSendsNothingOfItsMessage() {
        var peer = end.script();
        end.postSend("good");
        end.post(new SendRequest().add(end.region, 0, 2048).add(0x1000, 8, 0x999));
        end.postSend("behind");
        assertThat(QpEnd.psnsHeard(peer)).containsExactly(0);
        end.completes();
        peer.inject(ack().psn(0));
        assertThat(end.completes(SUCCESS, LOC_PROT_ERR, WR_FLUSH_ERR).get(1).explain())
                .contains("lkey 0x999");
    }

    @Test
    void anAtomicWithNowhereToPutItsResultTakesEffectAndThenFails() {
        var peer = end.script();
        end.post(new SendRequest()
                .fetchAndAdd(0, 1, 1)
                .add(end.pd.register(new byte[8]).slice()));
        peer.expect(fetchAndAdd(1).psn(0));
        peer.inject(atomicAck(0).psn(0));
        assertThat(end.completesWith(LOC_PROT_ERR).explain()).contains("LOCAL_WRITE");
    }

    @Test
    void theRemoteErrorWinsIfBothKeysOfAReadAreBad() {
        var peer = end.script();
        end.post(new SendRequest().read(0, 1).add(0, 8, 0x999));
        peer.expect(read().psn(0));
        peer.inject(nak(2).psn(0));
        end.completesWith(REM_ACCESS_ERR);
    }

    @Test
    void aReadIntoARegionThatHasClosedFails() {
        var peer = end.script();
        end.postRead(8);
        end.region.close();
        peer.inject(readResponse().psn(0).payload(QpEnd.pattern(8)));
        end.completes(LOC_PROT_ERR);
        assertThat(end.bytes(0, 8)).containsOnly(0);
    }

    @Test
    void onlySignalledSuccessesCompleteAndAFullQueueIsAReturnValue() {
        QpEnd quiet = new QpEnd(
                new Simulation(1),
                new DeviceSpec(),
                QpType.RC,
                spec -> spec.signalAll(false).sendDepth(2));
        var peer = quiet.script();
        assertThat(quiet.qp.postSend(List.of(new SendRequest(), new SendRequest(), new SendRequest())))
                .isFalse();
        assertThat(quiet.qp.postSend(
                        List.of(new SendRequest().id(1), new SendRequest().id(2).signaled(true))))
                .isTrue();
        assertThat(quiet.qp.postSend(new SendRequest())).isFalse();
        assertThat(QpEnd.psnsHeard(peer)).containsExactly(0, 1);
        peer.inject(ack().psn(1));
        assertThat(quiet.completesWith(SUCCESS).id()).isEqualTo(2);
        quiet.postSend("fails");
        peer.inject(nak(1).psn(2));
        quiet.completes(REM_INV_REQ_ERR);
    }

    private static Arguments arguments(Object... values) {
        return Arguments.of(values);
    }
}
