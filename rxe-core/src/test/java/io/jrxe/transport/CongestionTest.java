package io.jrxe.transport;

import static io.jrxe.sim.TracePacket.ack;
import static io.jrxe.sim.TracePacket.cnp;
import static io.jrxe.sim.TracePacket.read;
import static io.jrxe.sim.TracePacket.write;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jrxe.config.FaultPlan;
import io.jrxe.sim.DeviceSpec;
import io.jrxe.sim.ScriptedPeer;
import io.jrxe.sim.Simulation;
import io.jrxe.sim.TracePacket;
import io.jrxe.sim.TracePacket.Field;
import io.jrxe.verbs.AddressVector;
import io.jrxe.verbs.CompletionStatus;
import io.jrxe.verbs.Mtu;
import io.jrxe.verbs.QpSpec;
import io.jrxe.verbs.QpType;
import io.jrxe.verbs.QueuePair;
import io.jrxe.verbs.SendRequest;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.LongSummaryStatistics;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class CongestionTest {
    private static final long GBIT = 1_000_000_000;
    private static final Duration MILLISECOND = Duration.ofMillis(1);

    @ParameterizedTest
    @EnumSource(names = {"RC", "UC"})
    void marksAreAnsweredWithOneCnpInFiftyMicroseconds(QpType type) {
        var end = new QpEnd(new Simulation(1), type);
        var peer = end.script();
        TracePacket marked = write().at(end.at(0)).payload("data").marked();

        peer.inject(marked.psn(0), marked.psn(1), marked.psn(2));
        peer.expect(cnp().psn(0).with(Field.DESTINATION_QP, ScriptedPeer.QP_NUMBER));
        peer.expectNothing(Duration.ofNanos(50_000));
        peer.inject(write().at(end.at(0)).payload("data").psn(3));
        peer.expectNothing(MILLISECOND);
        peer.inject(marked.psn(4));
        peer.expect(cnp());

        assertThat(end.qp.counters()).containsEntry("rcvd_ecn_marked", 4L).containsEntry("sent_cnp", 2L);
    }

    /** The BTH and the reserved bytes are those of a ConnectX. */
    @Test
    void aCnpHasBecnSetAndSixteenZeros() {
        var peer = QpEnd.rc(false).script();

        assertThat(HexFormat.of().formatHex(peer.encode(cnp().with(Field.DESTINATION_QP, 0x118)), 0, 28))
                .isEqualTo("8100ffff4000011800000000" + "00".repeat(16));
    }

    @Test
    void cnpsSlowReadResponsesButNeverStopThemAndTheRateComesBack() {
        var end = QpEnd.rc(false);
        var peer = end.script();
        long free = nanosToRead(end, peer, 0);

        for (int i = 0; i < 100; i++) {
            peer.inject(cnp());
            end.simulation.advance(Duration.ofNanos(50_000));
        }
        long slowed = nanosToRead(end, peer, 64);
        end.simulation.advance(Duration.ofMillis(100));

        assertThat(slowed).isGreaterThan(10 * free);
        assertThat(nanosToRead(end, peer, 128)).isEqualTo(free);
        assertThat(end.qp.counters()).containsEntry("rcvd_cnp", 100L).doesNotContainEntry("rate_cuts", 0L);
    }

    private static long nanosToRead(QpEnd end, ScriptedPeer peer, int psn) {
        Duration start = end.simulation.elapsed();
        peer.inject(read().psn(psn).at(end.at(0)).dmaLength(64 * QpEnd.MTU));
        for (int i = 0; i < 64; i++) {
            assertThat(peer.poll(Duration.ofMillis(2)).get(Field.PSN)).isEqualTo(psn + i);
        }
        return end.simulation.elapsed().minus(start).toNanos();
    }

    @Test
    void aSlowedQpStillAcknowledgesAtOnce() {
        var end = QpEnd.rc(false);
        var peer = end.script();
        peer.inject(cnp());
        end.postWrite(8 * QpEnd.MTU);
        peer.expect(write().first().ackRequested(true));

        peer.inject(write().psn(0).ackRequested(true));

        peer.expect(ack().psn(0), Duration.ofNanos(20_000));
    }

    @Test
    void aCnpFromAnotherAddressSlowsNothing() {
        var end = QpEnd.rc(false);
        end.script();

        end.simulation.addPeer(end.device).inject(cnp().with(Field.DESTINATION_QP, end.qp.number()));
        end.simulation.advance(MILLISECOND);

        assertThat(end.qp.counters()).containsEntry("rcvd_cnp", 1L).containsEntry("rate_cuts", 0L);
    }

    @ParameterizedTest
    @CsvSource({"ecn=100%,false", "ecn=100%,true", "'ecn=write:nth=2..,loss=5%',false", "'ecn=20%,loss=5%',true"})
    void aTransferUnderMarksIsSlowedAndArrivesWhole(String plan, boolean strict) {
        var simulation = new Simulation(3);
        var from = new QpEnd(simulation, new DeviceSpec().strict(strict), QpType.RC, _ -> {});
        var to = new QpEnd(simulation, new DeviceSpec().strict(strict), QpType.RC, _ -> {});
        from.connect(to, _ -> {});
        simulation.faults(from.device, FaultPlan.parse(plan));
        from.fill(QpEnd.pattern(QpEnd.MEMORY_BYTES));

        from.post(new SendRequest().write(to.at(0)).add(from.region.slice()));

        assertThat(from.cq.take(Duration.ofMinutes(1)).status()).isEqualTo(CompletionStatus.SUCCESS);
        assertThat(to.region.memory().mismatch(from.region.memory())).isEqualTo(-1);
        assertThat(from.counter("rate_cuts")).isPositive();
        assertThat(simulation.counters().get("marked")).isEqualTo(to.counter("rcvd_ecn_marked"));
        assertThat(FaultPlan.parse(FaultPlan.parse(plan).toString())).isEqualTo(FaultPlan.parse(plan));
    }

    @ParameterizedTest
    @CsvSource({"1,4096,false", "10,4096,false", "10,1024,false", "10,1024,true", "100,4096,false"})
    void sixteenSendersLoseNothingAndShareABottleneckWithinAFactorOfTwo(int gbits, int mtu, boolean strict) {
        var incast = new Incast(gbits, mtu, strict, 0);

        LongSummaryStatistics bytes = incast.run();

        assertThat(incast.simulation.counters()).containsEntry("overflowed", 0L);
        assertThat(bytes.getMax()).isLessThan(2 * bytes.getMin());
        assertThat(bytes.getSum()).isGreaterThan(Incast.BYTES * 9 / 10);
    }

    /** With the CNPs lost, or packets that are not ECN-capable, the same senders fill the queue. */
    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void withoutCnpsTheBottleneckOverflows(boolean isEcnCapable) {
        var incast = new Incast(10, 4096, false, isEcnCapable ? 0 : 0x60);
        incast.simulation.faults(FaultPlan.parse(isEcnCapable ? "drop=cnp" : "none"));

        incast.run();

        assertThat(incast.simulation.counters().get("overflowed")).isPositive();
        assertThat(incast.simulation.counters().get("marked") > 0).isEqualTo(isEcnCapable);
    }

    @Test
    void aBottleneckThatCannotCarryAPacketIsRefused() {
        assertThatThrownBy(() -> new DeviceSpec().bottleneck(GBIT, 100)).hasMessageContaining("16384 bytes");
        assertThatThrownBy(() -> new DeviceSpec().bottleneck(10, 1 << 20)).hasMessageContaining("1000000 bits");
    }

    private static final class Incast {
        /** What the bottleneck can carry during a run. */
        static final long BYTES = 50_000_000;

        final Simulation simulation = new Simulation(1);
        private final List<QueuePair> receivers = new ArrayList<>();
        private final int gbits;

        Incast(int gbits, int mtu, boolean strict, int trafficClass) {
            this.gbits = gbits;
            var hub = new QpEnd(simulation, new DeviceSpec().bottleneck(gbits * GBIT, 4 << 20), QpType.RC, _ -> {});
            for (int i = 0; i < 16; i++) {
                var sender = new QpEnd(simulation, new DeviceSpec().strict(strict), QpType.RC, _ -> {});
                QueuePair receiver = hub.pd.createQp(new QpSpec(QpType.RC, hub.cq));
                var route = new AddressVector(hub.device.gids().getFirst()).trafficClass(trafficClass);
                simulation.connect(
                        sender.device,
                        sender.qp,
                        hub.device,
                        receiver,
                        attributes -> attributes.pathMtu(Mtu.ofBytes(mtu)).addressVector(route));
                receivers.add(receiver);
                for (int k = 0; k < 48; k++) {
                    sender.post(new SendRequest().write(hub.at(0)).add(sender.region.slice()));
                }
            }
        }

        LongSummaryStatistics run() {
            simulation.advance(Duration.ofNanos(BYTES * Byte.SIZE / gbits));
            return receivers.stream()
                    .mapToLong(qp -> qp.counters().get("rcvd_payload_bytes"))
                    .summaryStatistics();
        }
    }
}
