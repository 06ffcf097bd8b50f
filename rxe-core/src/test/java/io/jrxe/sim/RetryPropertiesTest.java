package io.jrxe.sim;

import static io.jrxe.sim.TracePacket.*;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.jrxe.sim.TracePacket.Field;
import io.jrxe.verbs.CompletionStatus;
import io.jrxe.verbs.RemoteRegion;
import io.jrxe.verbs.SendRequest;
import io.jrxe.verbs.WorkCompletion;
import java.time.Duration;
import java.util.Collections;
import java.util.Objects;
import java.util.stream.Stream;
import net.jqwik.api.*;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;

/** Retry counts and timers are honoured exactly, whatever the operation, the mode and the starting PSN. */
class RetryPropertiesTest {
    /** Allows for a few network latencies and iterations of the progress loop. */
    private static final long TOLERANCE_NANOS = 25_000;

    /** From the specification's table, in steps of 10 µs. */
    private static final long[] RNR_STEPS = {
        65536, 1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64, 96, 128, 192, 256, 384, 512, 768, 1024, 1536, 2048, 3072, 4096,
        6144, 8192, 12288, 16384, 24576, 32768, 49152
    };

    private static final RemoteRegion ANYWHERE = RemoteRegion.of(4096, 4096, 77);

    record Setting(boolean strict, int firstPsn, int timeoutCode, int retries) {
        long timeoutNanos() {
            return 4096L << timeoutCode;
        }
    }

    @Provide
    Arbitrary<Setting> settings() {
        return Combinators.combine(
                        Arbitraries.of(true, false),
                        Arbitraries.integers().between(0xFF_FFF8, 0xFF_FFFF),
                        Arbitraries.integers().between(6, 24),
                        Arbitraries.integers().between(0, 7))
                .as(Setting::new);
    }

    @Property(seed = "1")
    void aSilentPeerGetsEveryRetryAndNoMore(
            @ForAll("settings") Setting setting,
            @ForAll @IntRange(max = 4) int operation,
            @ForAll @IntRange(max = 3000) int bytes) {
        try (Trace trace = new Trace(setting, 7)) {
            SendRequest request = switch (operation) {
                case 0 -> new SendRequest().add(trace.node.region(), 0, bytes);
                case 1 -> new SendRequest().write(ANYWHERE).add(trace.node.region(), 0, bytes);
                case 2 -> new SendRequest().read(ANYWHERE).add(trace.node.region(), 0, bytes);
                case 3 -> new SendRequest().fetchAndAdd(0, 77, 1).add(trace.node.region(), 0, 8);
                default -> new SendRequest().atomicWrite(0, 77, 1);
            };
            trace.node.post(request);
            WorkCompletion completion = trace.node.take();

            assertThat(completion.status()).isEqualTo(CompletionStatus.RETRY_EXC_ERR);
            assertThat(trace.now()).isCloseTo((setting.retries + 1) * setting.timeoutNanos(), within(TOLERANCE_NANOS));
            assertThat(trace.countUnread(setting.firstPsn))
                    .isEqualTo(setting.retries + 1 + trace.node.qp().counters().get("probes"));
        }
    }

    @Property(seed = "1")
    void progressRefillsTheRetriesAndProbesSpendNone(@ForAll("settings") Setting setting, @ForAll boolean ackedAtOnce) {
        try (Trace trace = new Trace(setting, 7)) {
            trace.node.post(new SendRequest());
            trace.node.post(new SendRequest());
            trace.simulation.advance(
                    Duration.ofNanos((ackedAtOnce ? 0 : setting.retries * setting.timeoutNanos()) + 50_000));
            trace.peer.inject(ack().psn(setting.firstPsn));
            long progressAt = trace.now();

            assertThat(trace.node.take().status()).isEqualTo(CompletionStatus.SUCCESS);
            assertThat(trace.node.take().status()).isEqualTo(CompletionStatus.RETRY_EXC_ERR);
            assertThat(trace.now() - progressAt)
                    .isCloseTo((setting.retries + 1) * setting.timeoutNanos(), within(TOLERANCE_NANOS));
        }
    }

    @Property(seed = "1")
    void aSequenceNakSpendsOneRetryHoweverOftenItComes(
            @ForAll("settings") Setting setting, @ForAll @IntRange(min = 1, max = 9) int copies) {
        try (Trace trace = new Trace(setting, 7)) {
            trace.node.post(new SendRequest());
            trace.node.post(new SendRequest());
            trace.peer.inject(Collections.nCopies(copies, sequenceNak().psn(setting.firstPsn))
                    .toArray(TracePacket[]::new));

            assertThat(trace.node.take().status()).isEqualTo(CompletionStatus.RETRY_EXC_ERR);
            assertThat(trace.now()).isCloseTo(setting.retries * setting.timeoutNanos(), within(TOLERANCE_NANOS));
        }
    }

    @Property(seed = "1")
    void rnrNaksAreWaitedOutAndCountedApart(
            @ForAll("settings") Setting setting,
            @ForAll @IntRange(max = 7) int rnrRetries,
            @ForAll @IntRange(max = 31) int timerCode) {
        try (Trace trace = new Trace(setting, rnrRetries)) {
            trace.node.post(new SendRequest());
            trace.peer.expect(send().psn(setting.firstPsn));
            for (int round = 0; round < (rnrRetries == 7 ? 20 : rnrRetries); round++) {
                trace.peer.inject(rnrNak(timerCode).psn(setting.firstPsn));
                long asked = RNR_STEPS[timerCode] * 10_000;
                boolean backsOff = !setting.strict && rnrRetries == 7;
                trace.peer.expectNothing(
                        Duration.ofNanos(backsOff ? Math.max(asked, Math.min(asked << round, 5_000_000)) : asked));
                trace.peer.expect(send().psn(setting.firstPsn), Duration.ofNanos(TOLERANCE_NANOS));
            }
            trace.peer.inject((rnrRetries == 7 ? ack() : rnrNak(timerCode)).psn(setting.firstPsn));

            assertThat(trace.node.take().status())
                    .isEqualTo(rnrRetries == 7 ? CompletionStatus.SUCCESS : CompletionStatus.RNR_RETRY_EXC_ERR);
            trace.peer.expectNothing(Duration.ofHours(1));
        }
    }

    private static final class Trace implements AutoCloseable {
        final Simulation simulation = new Simulation(1);
        final Node node;
        final ScriptedPeer peer;

        Trace(Setting setting, int rnrRetries) {
            node = Node.on(simulation.addDevice(new DeviceSpec().strict(setting.strict)));
            peer = simulation.addPeer(node.device());
            peer.connect(
                    node.qp(),
                    attributes -> attributes
                            .sendPsn(setting.firstPsn)
                            .ackTimeout(setting.timeoutCode)
                            .retryCount(setting.retries)
                            .rnrRetryCount(rnrRetries));
        }

        long now() {
            return simulation.elapsed().toNanos();
        }

        long countUnread(int psn) {
            return Stream.generate(() -> peer.poll(Duration.ofHours(1)))
                    .takeWhile(Objects::nonNull)
                    .filter(packet -> packet.get(Field.PSN) == psn)
                    .count();
        }

        @Override
        public void close() {
            simulation.close();
        }
    }
}
