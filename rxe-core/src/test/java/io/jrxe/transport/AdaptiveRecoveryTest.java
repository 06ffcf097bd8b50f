package io.jrxe.transport;

import static io.jrxe.sim.TracePacket.*;
import static io.jrxe.verbs.CompletionStatus.*;
import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.sim.DeviceSpec;
import io.jrxe.sim.ScriptedPeer;
import io.jrxe.sim.Simulation;
import io.jrxe.sim.TracePacket;
import io.jrxe.sim.TracePacket.Field;
import io.jrxe.transport.recovery.RecoveryMode;
import io.jrxe.verbs.Operation;
import io.jrxe.verbs.QpAttributes;
import io.jrxe.verbs.QpState;
import io.jrxe.verbs.QpType;
import io.jrxe.verbs.QueuePair;
import io.jrxe.verbs.SendRequest;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Repairs, probes and the window. At an MTU of 1024 a burst is 58 packets. */
class AdaptiveRecoveryTest {
    private static final int BURST = 58;

    private final QpEnd end = QpEnd.rc(false);

    private ScriptedPeer afterOneRoundTrip(Consumer<QpAttributes> choices) {
        var peer = end.script(choices.andThen(attributes -> attributes.sendPsn(0xFF_FFFF)));
        end.postSend("timed");
        peer.expect(send());
        peer.inject(ack().psn(0xFF_FFFF));
        end.completes(SUCCESS);
        return peer;
    }

    @Test
    void aGapIsFilledAloneWhileThePeerKeepsWhatFollows() {
        var peer = end.script();
        end.postWrite(10 * QpEnd.MTU);
        QpEnd.heard(peer);
        peer.inject(sequenceNak().psn(2));
        peer.expect(write().middle().psn(2).ackRequested(true));
        peer.inject(sequenceNak().psn(6));
        assertThat(QpEnd.psnsHeard(peer)).containsExactly(6);
        peer.inject(ack().psn(9));
        end.completes(SUCCESS);
        assertThat(end.counter("resent_pkts")).isEqualTo(2);
    }

    @Test
    void aLongGapIsFilledInStepsThatGrowAsFarAsTheHalvedWindow() {
        var peer = end.script();
        end.postWrite(110 * QpEnd.MTU);
        QpEnd.heard(peer);
        List<Integer> steps = new ArrayList<>();
        for (int gap = 1; steps.size() < 5; gap += steps.getLast()) {
            peer.inject(sequenceNak().psn(gap));
            List<Integer> repair = QpEnd.psnsHeard(peer);
            assertThat(repair).isEqualTo(QpEnd.psns(gap, gap + repair.size()));
            steps.add(repair.size());
        }
        assertThat(steps).containsExactly(1, 4, 16, 61, 27);
    }

    @Test
    void aRepairRunsAcrossRequests() {
        var peer = end.script();
        IntStream.range(0, 8).forEach(i -> end.postSend("number " + i));
        peer.inject(sequenceNak().psn(1));
        QpEnd.heard(peer);
        peer.inject(sequenceNak().psn(2));
        IntStream.range(2, 6).forEach(i -> peer.expect(send().psn(i).payload("number " + i)));
        assertThat(QpEnd.heard(peer)).isEmpty();
    }

    @Test
    void eachChunkOfAReadCountsAgainstTheInitiatorDepth() {
        var peer = end.script(attributes -> attributes.initiatorDepth(1));
        end.postRead((BURST + 1) * QpEnd.MTU);
        assertThat(QpEnd.psnsHeard(peer)).containsExactly(0);
        for (int psn = 0; psn < BURST; psn++) {
            assertThat(QpEnd.heard(peer)).isEmpty();
            peer.inject(readResponse().middle().psn(psn).payload(new byte[QpEnd.MTU]));
        }
        peer.expect(read().psn(BURST).dmaLength(QpEnd.MTU));
    }

    @Test
    void aNakFromTheMiddleOfARepairStartsNothing() {
        var peer = end.script();
        end.postWrite(20 * QpEnd.MTU);
        peer.inject(sequenceNak().psn(1));
        peer.inject(sequenceNak().psn(2));
        QpEnd.heard(peer);
        peer.inject(sequenceNak().psn(4));
        assertThat(QpEnd.psnsHeard(peer)).isEmpty();
    }

    @Test
    void aRepairThatIsLostIsSentAgainAfterOneProbe() {
        var peer = afterOneRoundTrip(_ -> {});
        end.postWrite(20 * QpEnd.MTU);
        peer.inject(sequenceNak().psn(1));
        QpEnd.heard(peer);
        peer.inject(sequenceNak().psn(2));
        IntStream.range(2, 6).forEach(psn -> peer.expect(write().middle().psn(psn)));

        peer.expect(write().middle().psn(2), Duration.ofMillis(1));
        peer.expect(write().last().psn(19));
        peer.inject(sequenceNak().psn(3));
        IntStream.range(3, 7).forEach(psn -> peer.expect(write().middle().psn(psn)));
        assertThat(end.counter("probes")).isEqualTo(1);
    }

    @Test
    void aPeerThatKeptNothingIsSentEverythingAgainFromThenOn() {
        var peer = end.script();
        end.postWrite(80 * QpEnd.MTU);
        QpEnd.heard(peer);
        peer.inject(sequenceNak().psn(2));
        peer.expect(write().middle().psn(2));
        peer.inject(ack().psn(2), sequenceNak().psn(3));
        assertThat(QpEnd.psnsHeard(peer)).isEqualTo(QpEnd.psns(3, 80));
        for (int gap = 4; gap < 4 + 64; gap++) {
            peer.inject(sequenceNak().psn(gap));
            assertThat(QpEnd.psnsHeard(peer)).isEqualTo(QpEnd.psns(gap, 80));
        }
        peer.inject(sequenceNak().psn(70));
        assertThat(QpEnd.psnsHeard(peer)).as("it is trusted again in the end").containsExactly(70);
    }

    @Test
    void silenceIsProbedWithTheOldestAndNewestPacketAtDoublingIntervals() {
        var peer = afterOneRoundTrip(attributes -> attributes.retryCount(0));
        end.postWrite(5 * QpEnd.MTU);
        QpEnd.heard(peer);
        for (int millis : new int[] {5, 10, 20}) {
            peer.expectNothing(Duration.ofMillis(millis).minusNanos(100_000));
            peer.expect(
                    write().first().psn(0).ackRequested(true),
                    Duration.ofMillis(millis).dividedBy(2).plusNanos(200_000));
            peer.expect(write().last().psn(4));
        }
        peer.inject(ack().psn(4));
        end.completes(SUCCESS);
        assertThat(end.qp.counters()).containsEntry("probes", 3L).containsEntry("completer_retry_err", 0L);
        peer.expectNothing(Duration.ofSeconds(1));
    }

    @Test
    void aProbeFromARegionThatHasClosedFailsItsRequest() {
        var peer = afterOneRoundTrip(_ -> {});
        end.postWrite(3 * QpEnd.MTU);
        QpEnd.heard(peer);
        end.region.close();
        peer.expectNothing(Duration.ofMillis(10));
        end.completes(LOC_PROT_ERR);
    }

    @Test
    void afterALossTheProbeComesWithinAFewRoundTrips() {
        var peer = afterOneRoundTrip(_ -> {});
        end.postWrite(3 * QpEnd.MTU);
        QpEnd.heard(peer);
        peer.inject(sequenceNak().psn(1));
        peer.expect(write().middle().psn(1));
        peer.expectNothing(Duration.ofNanos(40_000));
        peer.expect(write().middle().psn(1), Duration.ofNanos(60_000));
        peer.expect(write().last().psn(2));
    }

    @Test
    void aNewPathIsProbedBeforeItsFirstAck() {
        var peer = end.script(attributes -> attributes.sendPsn(0).ackTimeout(14));
        end.postSend("lost");
        peer.expect(send().psn(0));
        peer.expectNothing(Duration.ofMillis(9));
        peer.expect(send().psn(0), Duration.ofMillis(7));
        peer.inject(ack().psn(0));
        end.completes(SUCCESS);
        assertThat(end.qp.counters()).containsEntry("probes", 1L).containsEntry("ack_timeouts", 0L);
    }

    @Test
    void sendersThatLostTogetherProbeAtDifferentTimes() {
        Set<Duration> times = new HashSet<>();
        for (int seed = 0; seed < 20; seed++) {
            var other = new QpEnd(new Simulation(seed), QpType.RC);
            var peer = other.script();
            other.postSend("lost");
            peer.expect(send());
            peer.expect(send(), Duration.ofMillis(16));
            times.add(other.simulation.elapsed());
        }
        assertThat(times).hasSize(20);
    }

    @Test
    void afterAnRnrNakOnePacketIsResentAndThenTwiceAsManyEachRoundTrip() {
        var peer = end.script();
        IntStream.range(0, 20).forEach(i -> end.postSend("number " + i));
        QpEnd.heard(peer);
        peer.inject(rnrNak(1).psn(0));
        peer.expect(send().psn(0).ackRequested(true));
        for (int next = 1; next < 15; next = 2 * next + 1) {
            peer.inject(ack().psn(next - 1));
            assertThat(QpEnd.psnsHeard(peer)).isEqualTo(QpEnd.psns(next, 2 * next + 1));
        }
    }

    @Test
    void aSlowPathIsProbedAfterTwiceItsRoundTrip() {
        var peer = end.script();
        for (int psn = 0; psn < 2; psn++) {
            end.postSend("slow");
            peer.expect(send().psn(psn));
            peer.expectNothing(Duration.ofMillis(8 + 4 * psn));
            peer.inject(ack().psn(psn));
        }
        end.postSend("lost");
        peer.expect(send().psn(2));
        peer.expectNothing(Duration.ofMillis(18));
        peer.expect(send().psn(2), Duration.ofMillis(10));
        assertThat(QpEnd.psnsHeard(peer)).isEmpty();
    }

    @Test
    void aProbeForReadsAsksForTheRestOfTheOldestChunkAndAllOfTheNewest() {
        var peer = afterOneRoundTrip(_ -> {});
        end.postRead(100 * QpEnd.MTU);
        peer.expect(read().psn(0).dmaLength(BURST * QpEnd.MTU));
        var second = read().psn(BURST).at(QpEnd.FAR.at(BURST * QpEnd.MTU)).dmaLength((100 - BURST) * QpEnd.MTU);
        peer.expect(second);
        peer.inject(readResponse().first().psn(0).payload(new byte[QpEnd.MTU]));
        peer.expect(read().psn(1).at(QpEnd.FAR.at(QpEnd.MTU)).dmaLength((BURST - 1) * QpEnd.MTU), Duration.ofMillis(8));
        peer.expect(second);
    }

    @Test
    void theWindowStartsAtTwoBurstsGrowsWithDeliveryAndFallsToOnePacketInSilence() {
        var peer = end.script();
        end.postWrite(QpEnd.MEMORY_BYTES);
        var first = QpEnd.heard(peer);
        assertThat(first.stream()
                        .filter(packet -> packet.get(Field.ACK_REQUESTED) == 1)
                        .map(packet -> packet.get(Field.PSN)))
                .containsExactly(BURST - 1L, 2L * BURST - 1);
        assertThat(first).hasSize(2 * BURST);
        peer.inject(ack().psn(2 * BURST - 1));
        assertThat(QpEnd.psnsHeard(peer)).hasSize(4 * BURST);
        peer.inject(ack().psn(6 * BURST - 1));
        assertThat(QpEnd.psnsHeard(peer))
                .as("no more than a responder can store")
                .hasSize(RecoveryMode.REORDER_PSNS);
        end.simulation.advance(QpEnd.ACK_TIMEOUT.minusMillis(1));
        assertThat(QpEnd.psnsHeard(peer)).hasSize(2 * (int) end.counter("probes"));
        end.simulation.advance(Duration.ofMillis(2));
        assertThat(QpEnd.psnsHeard(peer))
                .as("the room of one packet of the largest MTU")
                .isEqualTo(QpEnd.psns(6 * BURST, 6 * BURST + 3));

        peer.inject(ack().psn(6 * BURST + 2));
        assertThat(QpEnd.psnsHeard(peer)).hasSize(6);
    }

    @Test
    void qpsToOnePeerShareTheWindowAndASilentOneGivesItUp() {
        var peer = end.script();
        QueuePair second = end.pd.createQp(end.qp.spec());
        peer.connect(second, QpEnd.usual(attributes -> attributes.sendPsn(1000)));
        end.postWrite(2 * BURST * QpEnd.MTU);
        assertThat(QpEnd.psnsHeard(peer)).isEqualTo(QpEnd.psns(0, 2 * BURST));
        second.postSend(new SendRequest().write(QpEnd.FAR).add(end.region, 0, BURST * QpEnd.MTU));
        end.simulation.advance(Duration.ofMillis(19));
        assertThat(QpEnd.psnsHeard(peer)).as("probes").allMatch(psn -> psn < 1000);
        end.simulation.advance(Duration.ofMillis(27));
        assertThat(QpEnd.psnsHeard(peer)).contains(1000);
    }

    @Test
    void busyQpsGetHalfAWindowAtATimeAndEqualThroughput() {
        QpEnd other = new QpEnd(end.simulation, QpType.RC);
        for (int id = 0; id < 10; id++) {
            QueuePair qp = end.pd.createQp(end.qp.spec());
            end.simulation.connect(end.device, qp, other.device, other.pd.createQp(other.qp.spec()));
            qp.postSend(Collections.nCopies(
                    100,
                    new SendRequest()
                            .write(other.at(0))
                            .add(end.region, 0, 1 << 16)
                            .id(id)));
        }
        var finished = IntStream.range(0, 500)
                .mapToObj(_ -> end.cq.take(Duration.ofSeconds(1)).orThrow().id())
                .toList();

        assertThat(finished.stream()
                        .collect(Collectors.groupingBy(id -> id, Collectors.counting()))
                        .values())
                .hasSize(10)
                .allMatch(messages -> messages >= 40 && messages <= 60);
        assertThat(finished.subList(400, 424).stream().distinct()).hasSizeLessThanOrEqualTo(6);
    }

    @Test
    void aQpThatClosesReleasesItsCreditAtOnce() {
        var peer = end.script();
        QueuePair second = end.pd.createQp(end.qp.spec());
        peer.connect(second, QpEnd.usual(_ -> {}));
        end.postWrite(2 * BURST * QpEnd.MTU);
        QpEnd.heard(peer);
        second.postSend(new SendRequest().write(QpEnd.FAR).add(end.region, 0, BURST * QpEnd.MTU));
        assertThat(QpEnd.heard(peer)).isEmpty();
        end.qp.close();
        assertThat(QpEnd.psnsHeard(peer)).hasSize(BURST);
    }

    @ParameterizedTest
    @CsvSource({"WRITE, 212992", "READ, 212992", "WRITE, 16384", "READ, 425984"})
    void aSmallSocketBufferIsNeverOverrunAndNoQpStarves(Operation operation, int bufferBytes) {
        var simulation = new Simulation(1);
        var a = new QpEnd(simulation, new DeviceSpec().receiveBuffer(bufferBytes), QpType.RC, _ -> {});
        var b = new QpEnd(simulation, new DeviceSpec().receiveBuffer(bufferBytes), QpType.RC, _ -> {});
        for (int i = 0; i < 20; i++) {
            QueuePair qp = a.pd.createQp(a.qp.spec());
            simulation.connect(a.device, qp, b.device, b.pd.createQp(b.qp.spec()));
            for (int round = 0; round < 2; round++) {
                var request = operation == Operation.READ
                        ? new SendRequest().read(b.at(0))
                        : new SendRequest().write(b.at(0));
                qp.postSend(request.add(a.region, 0, 1 << 18).id(round));
            }
        }
        var rounds = IntStream.range(0, 40)
                .mapToObj(_ -> a.cq.take(Duration.ofSeconds(1)).orThrow().id())
                .toList();
        assertThat(rounds.subList(0, 20).stream().filter(round -> round == 0)).hasSizeGreaterThanOrEqualTo(19);
        assertThat(simulation.counters()).containsEntry("overflowed", 0L);
        assertThat(a.counter("resent_pkts")).isZero();
    }

    @Test
    void earlyPacketsAreCarriedOutWhenTheirGapIsFilled() {
        var peer = end.script();
        peer.inject(letter(1), letter(2), letter(2), letter(4));
        peer.expect(sequenceNak().psn(0));
        assertThat(end.bytes(0, 5)).containsOnly(0);
        peer.inject(letter(0));
        peer.expect(sequenceNak().psn(3));
        peer.inject(letter(0));
        peer.expect(sequenceNak().psn(3));
        peer.inject(letter(0));
        peer.expect(ack().psn(2));
        peer.inject(letter(3));
        peer.expect(ack().psn(4));
        assertThat(end.region.memory().getString(0)).isEqualTo("abcde");
        assertThat(end.qp.counters()).containsEntry("reordered_pkts", 3L).containsEntry("drop_out_of_sequence", 1L);
    }

    private TracePacket letter(int psn) {
        return write().psn(psn)
                .at(end.at(psn))
                .payload(new byte[] {(byte) ('a' + psn)})
                .ackRequested(true);
    }

    @Test
    void goingBackOverKeptPacketsPutsNoOldAckBetweenReadResponses() {
        var peer = end.script();
        TracePacket kept = write().psn(1).at(end.at(0)).payload("kept").ackRequested(true);
        TracePacket read = read().psn(2).at(end.at(0)).dmaLength(2 * QpEnd.MTU);
        peer.inject(kept, read);
        assertThat(QpEnd.psnsHeard(peer)).containsExactly(0);
        peer.inject(write().psn(0).at(end.at(0)).payload("lost"));
        assertThat(QpEnd.psnsHeard(peer)).containsExactly(2, 3);

        peer.inject(kept);
        peer.expectNothing(Duration.ofMillis(1));
        peer.inject(read);
        assertThat(QpEnd.psnsHeard(peer)).containsExactly(2, 3);

        peer.inject(kept);
        peer.expect(ack().psn(1));
    }

    @Test
    void notEvenAStrictResponderPutsAnOldAckAfterTheReplayOfALaterRead() {
        QpEnd strict = QpEnd.rc(true);
        var peer = strict.script();
        TracePacket write = write().psn(0).at(strict.at(0)).payload("data").ackRequested(true);
        TracePacket read = read().psn(1).at(strict.at(0)).dmaLength(2 * QpEnd.MTU);
        peer.inject(write, read);
        assertThat(QpEnd.psnsHeard(peer)).containsExactly(1, 2);

        peer.inject(write, read);

        assertThat(QpEnd.psnsHeard(peer)).containsExactly(1, 2);
    }

    @Test
    void aPacketKeptInsideTheRangeOfAReadIsNeverCarriedOut() {
        var peer = end.script();
        peer.inject(letter(1), read().psn(0).at(end.at(0)).dmaLength(2048));
        assertThat(QpEnd.psnsHeard(peer)).containsExactly(0, 1);
        peer.inject(IntStream.rangeClosed(2, RecoveryMode.REORDER_PSNS)
                .mapToObj(psn -> write().psn(psn))
                .toArray(TracePacket[]::new));
        assertThat(QpEnd.heard(peer)).isEmpty();
        assertThat(end.bytes(1, 1)).containsOnly(0);
    }

    @Test
    void theStoreIsBoundedForEachQpAndForTheDeviceAndExpires() {
        var peer = end.simulation.addPeer(end.device);
        TracePacket[] early =
                IntStream.rangeClosed(1, 300).mapToObj(psn -> write().psn(psn)).toArray(TracePacket[]::new);
        List<QueuePair> qps = new ArrayList<>();
        Runnable floodANewQp = () -> {
            qps.add(end.pd.createQp(end.qp.spec()));
            peer.connect(qps.getLast(), QpEnd.usual(_ -> {}));
            peer.inject(early);
            end.simulation.advance(Duration.ofMillis(1));
        };
        IntStream.range(0, 5).forEach(_ -> floodANewQp.run());
        qps.getFirst().modify(new QpAttributes().state(QpState.ERR));
        IntStream.range(0, 2).forEach(_ -> floodANewQp.run());
        end.simulation.advance(Duration.ofSeconds(1));
        floodANewQp.run();
        assertThat(qps)
                .extracting(qp -> qp.counters().get("reordered_pkts"))
                .containsExactly(255L, 255L, 255L, 255L, 4L, 255L, 0L, 255L);
    }
}
