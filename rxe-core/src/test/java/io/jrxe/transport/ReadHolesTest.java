package io.jrxe.transport;

import static io.jrxe.sim.TracePacket.ack;
import static io.jrxe.sim.TracePacket.read;
import static io.jrxe.sim.TracePacket.readResponse;
import static io.jrxe.sim.TracePacket.sequenceNak;
import static io.jrxe.verbs.CompletionStatus.BAD_RESP_ERR;
import static io.jrxe.verbs.CompletionStatus.SUCCESS;
import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.sim.ScriptedPeer;
import io.jrxe.sim.TracePacket;
import io.jrxe.verbs.SendRequest;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** What an adaptive requester asks for after a READ has lost a response or its request. Each READ has four packets. */
class ReadHolesTest {
    private static final int PACKETS = 4;
    private static final int BYTES = PACKETS * QpEnd.MTU;
    private static final byte[] DATA = QpEnd.pattern(8 * BYTES);

    private final QpEnd end = QpEnd.rc(false);
    private final ScriptedPeer peer = end.script();

    /** Posts READs whose data lies where their PSNs say, both here and at the peer. */
    private void postReads(int firstPsn, int count) {
        for (int offset = firstPsn * QpEnd.MTU; count > 0; count--, offset += BYTES) {
            end.post(new SendRequest().read(QpEnd.FAR.at(offset)).add(end.region, offset, BYTES));
        }
        QpEnd.heard(peer);
    }

    private void respond(int... psns) {
        peer.inject(IntStream.of(psns)
                .mapToObj(psn -> readResponse()
                        .middle()
                        .psn(psn)
                        .payload(Arrays.copyOfRange(DATA, psn * QpEnd.MTU, (psn + 1) * QpEnd.MTU)))
                .toArray(TracePacket[]::new));
    }

    private static TracePacket readOf(int psn, int packets) {
        return read().psn(psn).at(QpEnd.FAR.at((long) psn * QpEnd.MTU)).dmaLength((long) packets * QpEnd.MTU);
    }

    private void expectOnly(TracePacket... requests) {
        List<TracePacket> heard = QpEnd.heard(peer);
        assertThat(heard).hasSize(requests.length);
        for (int i = 0; i < requests.length; i++) {
            assertThat(heard.get(i).matches(requests[i])).as("%s", heard).isTrue();
        }
    }

    private void hasRead(int packets) {
        assertThat(end.bytes(0, (long) packets * QpEnd.MTU)).isEqualTo(Arrays.copyOf(DATA, packets * QpEnd.MTU));
    }

    @Test
    void onlyTheHolesAreAskedForAndTheReadsCompleteInOrder() {
        postReads(0, 3);
        respond(0, 2, 3, 4, 5, 7, 8, 9, 10, 11);
        expectOnly(readOf(1, 1), readOf(6, 1));
        end.completes();

        respond(1);
        assertThat(end.completesWith(SUCCESS).id()).isEqualTo(1);
        respond(6);
        end.completes(SUCCESS, SUCCESS);
        expectOnly();
        hasRead(12);
        assertThat(end.qp.counters()).containsEntry("reordered_pkts", 9L).containsEntry("drop_out_of_sequence", 0L);
    }

    @Test
    void theAnswerToALaterRequestShowsThatARepairWasLost() {
        postReads(0, 2);
        respond(0, 2, 3, 4, 5, 7);
        expectOnly(readOf(1, 1), readOf(6, 1));
        respond(6);
        expectOnly(readOf(1, 1));
        respond(1);
        end.completes(SUCCESS, SUCCESS);
        hasRead(8);
    }

    /** rxe would refuse a request that starts before its last one, so the first hole must be in each. */
    @Test
    void aSecondHoleInAChunkIsAskedForTogetherWithTheFirst() {
        postReads(0, 1);
        respond(1);
        expectOnly(readOf(0, 1));
        respond(3);
        expectOnly(readOf(0, 3));
    }

    @Test
    void aTimeoutAsksForNothingThatLiesBeforeAHole() {
        postReads(0, 3);
        respond(0, 2, 3, 4, 5, 7, 8, 9, 10, 11);
        List<Integer> asked = new ArrayList<>();
        while (end.counter("ack_timeouts") < 2) {
            asked.add((int) peer.expect(read(), QpEnd.ACK_TIMEOUT).get(TracePacket.Field.PSN));
        }
        assertThat(asked).containsOnly(1, 6);

        respond(1, 6);
        end.completes(SUCCESS, SUCCESS, SUCCESS);
        hasRead(12);
    }

    @Test
    void aShortReadAfterAHoleIsReadAgainAfterItAndSoIsAllThatFollows() {
        postReads(0, 1);
        end.post(new SendRequest().read(QpEnd.FAR.at(BYTES)).add(end.region, BYTES, QpEnd.MTU));
        postReads(5, 1);
        respond(0, 2, 3, 4, 5, 6, 7, 8);
        expectOnly(readOf(1, 1));

        respond(1);
        end.completes(SUCCESS);
        expectOnly(readOf(4, 1), readOf(5, PACKETS));
    }

    @Test
    void nothingIsKeptAfterALostShortRead() {
        end.postRead(QpEnd.MTU);
        postReads(1, 1);
        respond(1, 2, 3, 4);
        expectOnly(readOf(0, 1), readOf(1, PACKETS));
    }

    @Test
    void theAckOfALaterWriteShowsAHoleAndCountsOnceThatIsFilled() {
        postReads(0, 1);
        end.postWrite(8);
        QpEnd.heard(peer);
        respond(0, 1, 2);
        peer.inject(ack().psn(4));
        expectOnly(readOf(3, 1));
        respond(3);
        end.completes(SUCCESS, SUCCESS);
    }

    @Test
    void aLostRequestIsSentAgainAloneAndWhole() {
        postReads(0, 3);
        respond(0, 2, 3);
        peer.inject(sequenceNak().psn(4));
        expectOnly(readOf(1, 1), readOf(4, PACKETS));
        respond(1, 4, 5, 6, 7, 8, 9, 10, 11);
        end.completes(SUCCESS, SUCCESS, SUCCESS);
        hasRead(12);
    }

    @Test
    void aPeerThatHasDiscardedTheLaterRequestsGetsThemAll() {
        postReads(0, 4);
        peer.inject(sequenceNak().psn(0));
        expectOnly(readOf(0, PACKETS));
        respond(0, 1, 2, 3);
        peer.inject(sequenceNak().psn(4));
        expectOnly(readOf(4, PACKETS), readOf(8, PACKETS), readOf(12, PACKETS));
    }

    @Test
    void aKeptResponseIsCheckedWhenItsTurnComes() {
        postReads(0, 1);
        peer.inject(readResponse().middle().psn(1).payload("short"));
        respond(0);
        end.completes(BAD_RESP_ERR);
    }

    @Test
    void aDuplicateForAHoleDoesNotCutShortTheResponseUnderWay() {
        var responder = QpEnd.rc(false);
        var requester = responder.script();
        TracePacket whole = read().psn(0).at(responder.at(0)).dmaLength(BYTES);
        requester.inject(whole);
        QpEnd.heard(requester);

        requester.inject(
                read().psn(2).at(responder.at(2 * QpEnd.MTU)).dmaLength(QpEnd.MTU),
                read().psn(1).at(responder.at(QpEnd.MTU)).dmaLength(QpEnd.MTU),
                read().psn(3).at(responder.at(3 * QpEnd.MTU)).dmaLength(QpEnd.MTU));
        assertThat(QpEnd.psnsHeard(requester)).containsExactlyInAnyOrder(1, 2, 3);
    }
}
