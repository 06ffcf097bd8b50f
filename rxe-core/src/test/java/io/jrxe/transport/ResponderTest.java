package io.jrxe.transport;

import static io.jrxe.sim.TracePacket.*;
import static io.jrxe.verbs.CompletionStatus.*;
import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.sim.ScriptedPeer;
import io.jrxe.sim.TracePacket;
import io.jrxe.sim.TracePacket.Field;
import io.jrxe.verbs.Access;
import io.jrxe.verbs.AsyncEvent;
import io.jrxe.verbs.CompletionStatus;
import io.jrxe.verbs.Operation;
import io.jrxe.verbs.QpState;
import io.jrxe.verbs.ReceiveRequest;
import io.jrxe.verbs.RemoteRegion;
import io.jrxe.verbs.WorkCompletion;
import java.lang.foreign.ValueLayout;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Duration;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What an RC QP does with requests, from a scripted requester, in both modes. */
@ParameterizedClass(name = "strict {0}")
@ValueSource(booleans = {true, false})
class ResponderTest {
    private static final int RESPONDER_RESOURCES = 256;

    private static final byte[] FULL = QpEnd.pattern(QpEnd.MTU);

    private final boolean strict;
    private final QpEnd end;

    ResponderTest(boolean strict) {
        this.strict = strict;
        end = QpEnd.rc(strict);
    }

    @Test
    void aSendIsScatteredAndAcknowledgedOnlyWhenAsked() {
        var peer = end.script();
        byte[] message = QpEnd.pattern(2500);
        end.postReceive(new ReceiveRequest().add(end.region, 5000, 1000).add(end.region, 0, 1500));
        peer.inject(QpEnd.part(send(), message, 0).psn(0));
        peer.expectNothing(Duration.ofMillis(1));
        peer.inject(QpEnd.part(send(), message, 1).psn(1).ackRequested(true));
        peer.expect(ack().psn(1).with(Field.MSN, 0));
        end.completes();
        peer.inject(QpEnd.part(send(), message, 2).psn(2).ackRequested(true).with(Field.IMMEDIATE, -2));
        peer.expect(ack().psn(2).with(Field.MSN, 1));

        WorkCompletion done = end.completesWith(SUCCESS);
        assertThat(List.of(done.length(), done.hasImmediate(), done.immediate(), done.sourceQpNumber(), done.hasGrh()))
                .containsExactly(2500L, true, -2, ScriptedPeer.QP_NUMBER, false);
        assertThat(end.bytes(5000, 1000)).isEqualTo(Arrays.copyOf(message, 1000));
        assertThat(end.bytes(0, 1500)).isEqualTo(Arrays.copyOfRange(message, 1000, 2500));
        assertThat(end.counter("rdma_recvs")).isEqualTo(1);
        assertThat(end.qp.query().receivePsn()).isEqualTo(3);
    }

    @Test
    void requestsThatArriveTogetherShareOneAck() {
        var peer = end.script();
        peer.inject(write().psn(0).ackRequested(true), write().psn(1).ackRequested(true), write().psn(2));
        assertThat(QpEnd.psnsHeard(peer)).containsExactly(2);
    }

    @Test
    void aWriteWithImmediateReportsItsWholeLengthAndWaitsForAReceive() {
        var peer = end.script();
        byte[] data = QpEnd.pattern(3000);
        var last = QpEnd.part(write(), data, 2).psn(2).with(Field.IMMEDIATE, 5).ackRequested(true);
        peer.inject(
                QpEnd.part(write(), data, 0).psn(0).at(end.at(100)).dmaLength(3000),
                QpEnd.part(write(), data, 1).psn(1),
                last,
                write().psn(3));
        peer.expect(rnrNak(12).psn(2));
        peer.expectNothing(Duration.ofMillis(1));
        end.postReceive(8);
        peer.inject(last);
        peer.expect(ack().psn(2));

        WorkCompletion done = end.completesWith(SUCCESS);
        assertThat(List.of(done.operation(), done.length())).containsExactly(Operation.RECEIVE_WRITE_IMMEDIATE, 3000L);
        assertThat(end.bytes(100, 3000)).isEqualTo(data);
        assertThat(end.bytes(0, 100)).containsOnly(0);
        assertThat(end.counter("send_rnr_err")).isEqualTo(1);
    }

    @Test
    void eachGapDrawsOneNak() {
        var peer = end.script();
        peer.inject(write().psn(300));
        peer.inject(write().psn(301));
        assertThat(QpEnd.heard(peer))
                .singleElement()
                .matches(packet -> packet.matches(sequenceNak().psn(0)));
        peer.inject(write().psn(0), write().psn(302), write().psn(0));
        peer.expect(sequenceNak().psn(1));
        assertThat(end.counter("out_of_seq_request")).isEqualTo(2);
    }

    @Test
    void aReadReplayDoesNotDisturbAWriteUnderWay() {
        var peer = end.script(attributes -> attributes.receivePsn(20));
        byte[] old = QpEnd.pattern(3000);
        byte[] written = QpEnd.pattern(2500);
        end.fill(old);
        var request = read().psn(20).at(end.at(0)).dmaLength(3000);
        for (var trigger : List.of(new TracePacket[] {request}, new TracePacket[] {
            QpEnd.part(write(), written, 0).psn(23).at(end.at(4000)).dmaLength(2500), request
        })) {
            peer.inject(trigger);
            peer.expect(QpEnd.part(readResponse(), old, 0).psn(20).with(Field.MSN, 1));
            peer.expect(QpEnd.part(readResponse(), old, 1).psn(21));
            peer.expect(QpEnd.part(readResponse(), old, 2).psn(22));
        }
        peer.inject(
                QpEnd.part(write(), written, 1).psn(24),
                QpEnd.part(write(), written, 2).psn(25).ackRequested(true));
        peer.expect(ack().psn(25).with(Field.MSN, 2));
        assertThat(end.bytes(4000, 2500)).isEqualTo(written);
    }

    @Test
    void aResumedReadStartsWithAFirstPacket() {
        var peer = end.script();
        byte[] data = QpEnd.pattern(3000);
        end.fill(data);
        peer.inject(
                read().psn(0).at(end.at(0)).dmaLength(3000),
                read().psn(1).at(end.at(1024)).dmaLength(1976));
        assertThat(QpEnd.psnsHeard(peer))
                .as("a duplicate of what has yet to leave adds nothing")
                .containsExactly(0, 1, 2);
        peer.inject(read().psn(1).at(end.at(1024)).dmaLength(1976));
        peer.expect(QpEnd.part(readResponse(), data, 1).first().psn(1));
        peer.expect(QpEnd.part(readResponse(), data, 2).psn(2));
        assertThat(end.counter("resent_pkts")).isEqualTo(2);
    }

    @Test
    void aDuplicateWriteIsAcknowledgedUnderItsOwnPsnAndNotCarriedOut() {
        var peer = end.script(attributes -> attributes.receivePsn(30));
        peer.inject(write().psn(30).at(end.at(0)).payload("new").ackRequested(true), read().psn(31));
        assertThat(QpEnd.psnsHeard(peer)).containsExactly(31);
        TracePacket duplicate = write().psn(30).at(end.at(0)).payload("bad");
        if (!strict) {
            peer.inject(duplicate);
            peer.expectNothing(Duration.ofMillis(1));
        }
        peer.inject(duplicate);
        peer.expect(ack().psn(30));
        assertThat(end.region.memory().getString(0)).isEqualTo("new");
        assertThat(end.counter("duplicate_request")).isEqualTo(strict ? 1 : 2);
    }

    @Test
    void duplicatesThatMatchNothingAreDropped() {
        var peer = end.script(attributes -> attributes.receivePsn(10));
        peer.inject(read().psn(10));
        peer.expect(readResponse().psn(10));
        peer.inject(
                send().psn(9),
                read().psn(9),
                fetchAndAdd(1).psn(10),
                read().psn(10).at(end.at(0)).dmaLength(2048));
        peer.expectNothing(Duration.ofMillis(1));
        assertThat(end.counter("drop_stale_request")).isEqualTo(4);
    }

    @Test
    void atomicsAreCarriedOutOnceAndAnsweredAgain() {
        var peer = end.script();
        byte[] seven =
                ByteBuffer.allocate(8).order(ByteOrder.nativeOrder()).putLong(7).array();
        TracePacket[] requests = {
            atomicWrite().psn(0).at(end.at(8)).payload(seven),
            fetchAndAdd(3).psn(1).at(end.at(8)),
            compareAndSwap(9, 1).psn(2).at(end.at(8)),
            compareAndSwap(10, 50).psn(3).at(end.at(8))
        };
        for (int round = 0; round < 2; round++) {
            peer.inject(requests);
            peer.expect(readResponse().psn(0).with(Field.PAYLOAD_BYTES, 0));
            peer.expect(atomicAck(7).psn(1).with(Field.MSN, 2));
            peer.expect(atomicAck(10).psn(2));
            peer.expect(atomicAck(10).psn(3));
            assertThat(end.region.memory().get(ValueLayout.JAVA_LONG, 8)).isEqualTo(50);
        }
    }

    @Test
    void onlyTheNewestResponderResourcesAreKept() {
        var peer = end.script();
        peer.inject(IntStream.rangeClosed(0, RESPONDER_RESOURCES)
                .mapToObj(psn -> fetchAndAdd(1).psn(psn).at(end.at(0)))
                .toArray(TracePacket[]::new));
        assertThat(QpEnd.psnsHeard(peer)).hasSize(RESPONDER_RESOURCES + 1);
        peer.inject(fetchAndAdd(1).psn(0), fetchAndAdd(1).psn(1));
        assertThat(QpEnd.heard(peer))
                .singleElement()
                .matches(packet -> packet.matches(atomicAck(1).psn(1)));
    }

    @Test
    void aFloodOfReadsIsDroppedRatherThanQueuedWithoutBound() {
        var peer = end.script();
        peer.inject(IntStream.range(0, 300)
                .mapToObj(i -> read().psn(1024 * i).at(end.at(0)).dmaLength(QpEnd.MEMORY_BYTES))
                .toArray(TracePacket[]::new));
        end.simulation.advance(Duration.ofNanos(12_000));
        assertThat(end.counter("drop_responder_busy")).isEqualTo(1);
    }

    static Stream<Arguments> violations() {
        return Stream.of(
                violation(1, "no First packet", _ -> write().last().payload("x")),
                violation(
                        1,
                        "512 bytes, but the path MTU is 1024",
                        end -> write().first().at(end.at(0)).dmaLength(2048).payload(new byte[512])),
                violation(
                        1,
                        "1028 bytes, but the path MTU",
                        end -> write().at(end.at(0)).payload(new byte[1028])),
                violation(
                        1,
                        "4 bytes, but 8 of the WRITE remain",
                        end -> write().at(end.at(0)).dmaLength(8).payload("four")),
                violation(
                        1,
                        "1024 of the WRITE remain",
                        end -> write().first().at(end.at(0)).payload(FULL)),
                violation(1, "at most 2147483648", end -> read().at(end.at(0)).dmaLength((1L << 31) + 1)),
                violation(1, "not aligned", end -> fetchAndAdd(1).at(end.at(4))),
                violation(1, "not aligned", _ -> fetchAndAdd(1).at(RemoteRegion.of(4, 0, 0x999))),
                violation(
                        1,
                        "must carry 8 bytes",
                        end -> atomicWrite().at(end.at(0)).payload("four")),
                violation(
                        1,
                        "must carry 8 bytes",
                        end -> atomicWrite().at(end.at(0)).payload(new byte[8]).dmaLength(4)),
                violation(1, "must carry 0 bytes", end -> read().at(end.at(0)).payload("four")),
                violation(
                        1,
                        "neither visibility nor persistence",
                        end -> flush().at(end.at(0)).with(Field.FLUSH_PLACEMENT, 0)),
                violation(
                        2,
                        "No memory has rkey 0x4242",
                        _ -> write().at(QpEnd.FAR).payload("x")),
                violation(
                        2,
                        "wrong or stale",
                        end -> read().at(end.at(0)).dmaLength(1).with(Field.REMOTE_KEY, end.region.remoteKey() ^ 1)),
                violation(2, "are outside", end -> read().at(end.at(0)).dmaLength(1L << 31)),
                violation(
                        2,
                        "are outside",
                        end -> write().first()
                                .at(end.at(QpEnd.MEMORY_BYTES - 1024))
                                .dmaLength(1025)
                                .payload(FULL)),
                violation(
                        2,
                        "are outside",
                        end -> write().at(end.at(0))
                                .with(Field.REMOTE_ADDRESS, end.region.address() - 1)
                                .payload("x")),
                violation(
                        2,
                        "are outside",
                        end -> flush().at(end.at(1))
                                .dmaLength(QpEnd.MEMORY_BYTES)
                                .with(Field.FLUSH_PLACEMENT, 1)),
                violation(
                        2,
                        "lacks the right [REMOTE_WRITE]",
                        end -> write().at(end.pd
                                        .register(new byte[8], Access.REMOTE_READ)
                                        .remote())
                                .payload("x")),
                violation(
                        2,
                        "belongs to PD",
                        end -> read().at(end.device
                                        .allocatePd()
                                        .register(new byte[8], Access.REMOTE_READ)
                                        .remote())
                                .dmaLength(1)));
    }

    private static Arguments violation(int nakCode, String words, Function<QpEnd, TracePacket> request) {
        return Arguments.of(nakCode, words, request);
    }

    @ParameterizedTest(name = "{1}")
    @MethodSource("violations")
    void aViolationIsRefusedChangesNothingAndSaysWhy(int nakCode, String words, Function<QpEnd, TracePacket> request) {
        var peer = end.script();
        end.postReceive(8);
        peer.inject(request.apply(end).psn(0), write().psn(1).at(end.at(0)).payload("after"));
        peer.expect(nak(nakCode).psn(0));
        peer.expectNothing(Duration.ofMillis(1));

        var event = end.raised(nakCode == 1 ? AsyncEvent.Type.QP_REQ_ERR : AsyncEvent.Type.QP_ACCESS_ERR)
                .getFirst();
        assertThat(event.explain()).contains("We refused", "PSN 0", "from QP 0x000011", words);
        assertThat(end.completesWith(WR_FLUSH_ERR).explain()).contains(words);
        assertThat(Arrays.equals(end.bytes(0, QpEnd.MEMORY_BYTES), new byte[QpEnd.MEMORY_BYTES]))
                .isTrue();
    }

    @Test
    void aNewMessageInsideAnotherFailsTheReceiveInUse() {
        var peer = end.script();
        end.postReceive(4096);
        peer.inject(send().first().psn(0).payload(FULL), write().psn(1));
        peer.expect(nak(1).psn(1));
        assertThat(end.completesWith(REM_INV_REQ_ERR).explain()).contains("in the middle of a SEND");
        end.raised();
    }

    @Test
    void anEmptyLastPacketIsInvalid() {
        var peer = end.script();
        end.postReceive(4096);
        peer.inject(send().first().psn(0).payload(FULL), send().last().psn(1));
        peer.expect(nak(1).psn(1));
    }

    @Test
    void aSendLongerThanItsReceiveIsALengthError() {
        var peer = end.script();
        end.postReceive(4);
        end.postReceive(4);
        peer.inject(send().psn(0).payload("four"), send().psn(1).payload("five!"));
        peer.expect(nak(1).psn(1));
        assertThat(end.completes(SUCCESS, LOC_LEN_ERR).getLast().explain())
                .contains("at least 5 bytes, but the receive has 4");
    }

    @Test
    void aWriteWithImmediateAndABadKeyIsALocalAccessErrorForItsReceive() {
        var peer = end.script();
        end.postReceive(8);
        peer.inject(write().at(RemoteRegion.of(0, 0, 0x999))
                .with(Field.IMMEDIATE, 1)
                .payload("x"));
        peer.expect(nak(2).psn(0));
        assertThat(end.completesWith(CompletionStatus.LOC_ACCESS_ERR).explain()).contains("rkey 0x999");
    }

    @Test
    void aReceiveWithABadKeyIsAProtectionErrorHereAndAnOperationalErrorForThePeer() {
        var peer = end.script();
        end.postReceive(new ReceiveRequest().add(0, 8, 0x999));
        peer.inject(send().psn(0).payload("x"));
        peer.expect(nak(3).psn(0));
        assertThat(end.completesWith(CompletionStatus.LOC_PROT_ERR).explain()).contains("lkey 0x999");
    }

    @ParameterizedTest
    @EnumSource(names = {"REMOTE_WRITE", "REMOTE_READ", "REMOTE_ATOMIC", "FLUSH_GLOBAL", "FLUSH_PERSISTENT"})
    void theQpsAccessIsCheckedEvenForNoBytes(Access lacking) {
        var peer = end.script(attributes -> attributes.access(EnumSet.complementOf(EnumSet.of(lacking))));
        peer.inject(
                switch (lacking) {
                    case REMOTE_WRITE -> write();
                    case REMOTE_READ -> read();
                    case REMOTE_ATOMIC -> fetchAndAdd(1);
                    default -> flush().with(Field.FLUSH_PLACEMENT, lacking == Access.FLUSH_GLOBAL ? 1 : 2);
                });
        peer.expect(nak(1).psn(0));
        assertThat(end.raised(AsyncEvent.Type.QP_REQ_ERR).getFirst().explain())
                .contains("access lacks [" + lacking + "]");
    }

    @Test
    void withoutResponderResourcesOnlyAFlushIsAnswered() {
        var peer = end.script(attributes -> attributes.responderResources(0).access(QpEnd.ALL_RIGHTS));
        peer.inject(flush().psn(0).with(Field.FLUSH_PLACEMENT, 1), read().psn(1));
        peer.expect(readResponse().psn(0));
        peer.expect(nak(1).psn(1));
    }

    @Test
    void aRegionClosedInTheMiddleOfAReadEndsItWithOneNak() {
        var peer = end.script();
        peer.inject(read().psn(0).at(end.at(0)).dmaLength(QpEnd.MEMORY_BYTES), read().psn(1024));
        peer.expect(readResponse().first());
        end.region.close();

        var rest = QpEnd.heard(peer);
        assertThat(rest.getLast().matches(nak(2).psn(rest.size())))
                .as("%s", rest.getLast())
                .isTrue();
        assertThat(end.qp.state()).isEqualTo(QpState.ERR);
        end.raised(AsyncEvent.Type.QP_ACCESS_ERR);
    }

    @Test
    void aLateDuplicateOfAFinishedReadDoesNotFailTheQp() {
        var peer = end.script();
        var request = read().psn(0).at(end.at(0)).dmaLength(2000);
        peer.inject(request);
        QpEnd.heard(peer);
        end.region.close();
        peer.inject(request);
        assertThat(QpEnd.heard(peer)).singleElement().matches(packet -> packet.matches(nak(2).psn(0)));
        assertThat(end.qp.state()).isEqualTo(QpState.RTS);
    }

    @Test
    void aQpMovedToErrStopsAnsweringAndFlushesAHalfFilledReceive() {
        var peer = end.script();
        end.postReceive(4096);
        peer.inject(
                read().psn(0).at(end.at(0)).dmaLength(QpEnd.MEMORY_BYTES),
                send().first().psn(1024).payload(FULL));
        end.moveTo(QpState.ERR);
        assertThat(QpEnd.psnsHeard(peer)).hasSizeLessThan(200);
        end.completes(WR_FLUSH_ERR);
    }
}
