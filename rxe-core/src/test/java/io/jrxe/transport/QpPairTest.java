package io.jrxe.transport;

import static io.jrxe.sim.TracePacket.*;
import static io.jrxe.verbs.CompletionStatus.*;
import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.device.RxeDevice;
import io.jrxe.verbs.CompletionStatus;
import io.jrxe.verbs.QpState;
import io.jrxe.verbs.SendRequest;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

/** Two jrxe QPs, between which the test delivers or loses each packet. */
@ParameterizedClass(name = "strict {0}")
@ValueSource(booleans = {true, false})
class QpPairTest {
    private final boolean strict;

    QpPairTest(boolean strict) {
        this.strict = strict;
    }

    /** The least time after which a packet on a new path is sent again. */
    private Duration firstResend() {
        return strict ? QpEnd.ACK_TIMEOUT : Duration.ofMillis(10);
    }

    @Test
    void aLostAckCausesOneRetransmitButNoSecondDelivery() {
        var pair =
                new QpPair(strict, attributes -> attributes.sendPsn(0xFF_FFFF).receivePsn(0xFF_FFFF));
        pair.b.postReceive(64);
        pair.b.postReceive(64); // Bait: a second delivery would consume it.
        pair.a.postSend("ping");
        pair.aEmits(send().psn(0xFF_FFFF)).deliver();
        pair.bEmits(ack().psn(0xFF_FFFF)).lose();

        pair.staysQuietFor(firstResend().minusNanos(20_000));
        pair.aEmits(send().psn(0xFF_FFFF), firstResend()).deliver();
        pair.bEmits(ack().psn(0xFF_FFFF)).deliver();
        pair.a.completes(SUCCESS);
        pair.b.completes(SUCCESS);
        assertThat(pair.b.region.memory().getString(0)).isEqualTo("ping");
    }

    @Test
    void aStartingPsnIsMaskedAndALossAtTheWrapIsRecovered() {
        var pair =
                new QpPair(strict, attributes -> attributes.sendPsn(0x12FF_FFFE).receivePsn(0x12FF_FFFE));
        byte[] data = QpEnd.pattern(4000);
        pair.a.fill(data);
        pair.a.post(new SendRequest().write(pair.b.at(0)).add(pair.a.region, 0, 4000));
        pair.a.post(new SendRequest().read(pair.b.at(0)).add(pair.a.region, 8000, 4000));
        pair.aEmits(write().first().psn(0xFF_FFFE)).deliver();
        pair.aEmits(write().middle().psn(0xFF_FFFF)).deliver();
        pair.aEmits(write().middle().psn(0)).lose();
        pair.deliverAll();

        pair.a.completes(SUCCESS, SUCCESS);
        assertThat(pair.a.bytes(8000, 4000)).isEqualTo(data);
        assertThat(pair.a.qp.query().sendPsn()).isEqualTo(6);
    }

    @Test
    void threeWritesWithAWrongKeyGiveOneAccessErrorAndTwoFlushes() {
        var pair = new QpPair(strict, _ -> {});
        IntStream.range(0, 3).forEach(_ -> pair.a.postWrite(8));
        pair.deliverAll();
        pair.a.completes(REM_ACCESS_ERR, WR_FLUSH_ERR, WR_FLUSH_ERR);
        assertThat(pair.b.qp.state()).isEqualTo(QpState.ERR);
    }

    @Test
    void aRegionClosedAfterTheFirstReadResponseGivesOneErrorAndThenSilence() {
        var pair = new QpPair(strict, _ -> {});
        pair.a.post(new SendRequest().read(pair.b.at(0)).add(pair.a.region.slice()));
        pair.aEmits(read()).deliver();
        pair.bEmits(readResponse().first()).deliver();
        pair.b.region.close();
        pair.deliverAll();
        pair.a.completes(REM_ACCESS_ERR);
        assertThat(List.of(pair.a.qp.state(), pair.b.qp.state())).containsOnly(QpState.ERR);
        pair.staysQuietFor(Duration.ofSeconds(1));
    }

    @Test
    void aClientThatSendsBeforeTheServersNextReceiveIsCarriedThroughByRnr() {
        var pair = new QpPair(strict, _ -> {});
        pair.a.postSend("early");
        pair.aEmits(send()).deliver();
        pair.bEmits(rnrNak(12)).deliver();
        pair.b.postReceive(64);
        pair.staysQuietFor(Duration.ofNanos(630_000));
        pair.deliverAll();
        pair.a.completes(SUCCESS);
        pair.b.completes(SUCCESS);
    }

    @Test
    void aQpClosedAsItsTimerFiresOrAfterAnAtomicSendsNothingMore() {
        var pair = new QpPair(strict, _ -> {});
        pair.a.post(new SendRequest()
                .fetchAndAdd(pair.b.region.address(), pair.b.region.remoteKey(), 1)
                .add(pair.a.region, 0, 8));
        var request = pair.aEmits(fetchAndAdd(1));
        request.deliver();
        pair.b.qp.close();
        pair.bEmits(atomicAck(0)).lose();
        request.deliver();
        pair.staysQuietFor(firstResend().minus(pair.a.simulation.elapsed()).minusNanos(1));
        pair.a.qp.close();
        pair.staysQuietFor(Duration.ofSeconds(10));
        for (QpEnd end : List.of(pair.a, pair.b)) {
            end.region.close();
            end.cq.close();
            end.pd.close();
            assertThat(((RxeDevice) end.device).liveObjects()).isZero();
        }
    }

    @Test
    void aThousandReceivesAreFlushedOnceEachWhenTheQpFailsAsASendLands() {
        var pair = new QpPair(strict, _ -> {});
        IntStream.range(0, 1000).forEach(_ -> pair.b.postReceive(64));
        pair.a.postSend("ping");
        pair.aEmits(send()).deliver();
        pair.b.moveTo(QpState.ERR);
        pair.b.moveTo(QpState.ERR);
        var statuses = Stream.concat(Stream.of(SUCCESS), Collections.nCopies(999, WR_FLUSH_ERR).stream());
        assertThat(pair.b.completes(statuses.toArray(CompletionStatus[]::new)))
                .extracting(done -> (int) done.id())
                .isEqualTo(QpEnd.psns(1, 1001));
        pair.bEmits(ack().psn(0)).lose();
    }
}
