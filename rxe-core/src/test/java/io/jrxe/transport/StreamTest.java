package io.jrxe.transport;

import static io.jrxe.sim.TracePacket.*;
import static io.jrxe.verbs.CompletionStatus.*;
import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.config.FaultPlan;
import io.jrxe.sim.DeviceSpec;
import io.jrxe.sim.Simulation;
import io.jrxe.verbs.Mtu;
import io.jrxe.verbs.QpType;
import io.jrxe.verbs.ReceiveRequest;
import io.jrxe.verbs.SendRequest;
import java.lang.foreign.ValueLayout;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Two connected QPs on the simulated network, with no scripted peer. */
@ParameterizedClass(name = "strict {0}")
@ValueSource(booleans = {true, false})
class StreamTest {
    private static final Duration TIMEOUT = Duration.ofSeconds(10);

    private final Simulation simulation = new Simulation(1);
    private final QpEnd a;
    private final QpEnd b;

    StreamTest(boolean strict) {
        a = new QpEnd(simulation, new DeviceSpec().strict(strict), QpType.RC, _ -> {});
        b = new QpEnd(simulation, new DeviceSpec().strict(strict), QpType.RC, _ -> {});
    }

    @ParameterizedTest
    @EnumSource
    void messagesAroundTheMtuArriveWhole(Mtu mtu) {
        a.connect(b, attributes -> attributes.pathMtu(mtu));
        for (int bytes = mtu.bytes() - 1; bytes <= mtu.bytes() + 1; bytes++) {
            byte[] data = QpEnd.pattern(bytes);
            a.fill(data);
            b.postReceive(bytes);
            a.postSend(bytes);
            a.post(new SendRequest().write(b.at(10_000)).add(a.region, 0, bytes));
            a.post(new SendRequest().read(b.at(10_000)).add(a.region, 20_000, bytes));
            simulation.advanceUntilIdle(TIMEOUT);
            a.completes(SUCCESS, SUCCESS, SUCCESS);
            assertThat(b.completesWith(SUCCESS).length()).isEqualTo(bytes);
            assertThat(List.of(b.bytes(0, bytes), b.bytes(10_000, bytes), a.bytes(20_000, bytes)))
                    .allMatch(copy -> Arrays.equals(copy, data));
        }
    }

    /** The simulated link takes 32 packets a microsecond, and so refuses some in the middle of each buffer. */
    @Test
    void aMessageOfThreeBuffersSurvivesBackPressureFromTheLink() {
        a.connect(b, _ -> {});
        byte[] data = QpEnd.pattern(300_000);
        a.fill(data);
        b.postReceive(data.length);
        a.post(new SendRequest()
                .add(a.region, 0, 99_999)
                .add(a.region, 99_999, 100_002)
                .add(a.region, 200_001, 99_999));
        b.cq.take(TIMEOUT).orThrow();
        assertThat(Arrays.equals(b.bytes(0, data.length), data)).isTrue();
    }

    @Test
    @Tag("slow")
    void aHundredThousandPingPongsWithLateReceivesArriveOnceAndInOrder() {
        a.connect(b, attributes -> attributes.minRnrTimer(1));
        for (long round = 0; round < 100_000; round++) {
            pass(a, b, round);
            pass(b, a, round);
        }
        assertThat(b.counter("rdma_recvs")).isEqualTo(100_000);
        assertThat(b.counter("send_rnr_err")).isGreaterThanOrEqualTo(10_000);
    }

    private void pass(QpEnd from, QpEnd to, long number) {
        from.region.memory().set(ValueLayout.JAVA_LONG, 64, number);
        from.qp.postSend(new SendRequest().add(from.region, 64, 8));
        if (number % 10 == 0) {
            simulation.advance(Duration.ofNanos(8_000));
        }
        to.qp.postReceive(new ReceiveRequest().add(to.region, 0, 8));
        to.cq.take(TIMEOUT).orThrow();
        from.cq.take(TIMEOUT).orThrow();
        assertThat(to.region.memory().get(ValueLayout.JAVA_LONG, 0)).isEqualTo(number);
    }

    @Test
    void aSlowReceiverGetsEverythingAndTheCountersShowItsRnrNaks() {
        a.connect(b, attributes -> attributes.minRnrTimer(1));
        IntStream.range(0, 50).forEach(i -> a.postSend("message " + i + "\0"));
        for (int i = 0; i < 50; i++) {
            simulation.advance(Duration.ofNanos(100_000));
            b.postReceive(64);
            b.cq.take(TIMEOUT).orThrow();
            assertThat(b.region.memory().getString(0)).isEqualTo("message " + i);
        }
        simulation.advanceUntilIdle(TIMEOUT);
        assertThat(a.counter("rcvd_rnr_err")).isGreaterThan(50).isEqualTo(b.counter("send_rnr_err"));
    }

    @Test
    void aLossFreeStreamOfTenSecondsResendsNothingOnceItsPathIsMeasured() {
        a.connect(b, _ -> {});
        simulation.faults(FaultPlan.parse("delay=20ms"));
        a.post(new SendRequest().write(b.at(0)).add(a.region, 0, 3000));
        a.cq.take(TIMEOUT).orThrow();
        long firstProbes = a.counter("resent_pkts");
        while (simulation.elapsed().compareTo(TIMEOUT) < 0) {
            a.post(new SendRequest().write(b.at(0)).add(a.region, 0, 3000));
            simulation.advance(Duration.ofMillis(10));
        }
        assertThat(a.counter("resent_pkts")).isEqualTo(firstProbes).isLessThanOrEqualTo(4);
        assertThat(a.counter("sent_pkts")).isGreaterThan(2900);
    }
}
