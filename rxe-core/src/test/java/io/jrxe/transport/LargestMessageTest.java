package io.jrxe.transport;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jrxe.Rxe;
import io.jrxe.verbs.AddressVector;
import io.jrxe.verbs.CompletionQueue;
import io.jrxe.verbs.Device;
import io.jrxe.verbs.MemoryRegion;
import io.jrxe.verbs.Mtu;
import io.jrxe.verbs.Operation;
import io.jrxe.verbs.QpAttributes;
import io.jrxe.verbs.QpSpec;
import io.jrxe.verbs.QpState;
import io.jrxe.verbs.QpType;
import io.jrxe.verbs.QueuePair;
import io.jrxe.verbs.ReceiveRequest;
import io.jrxe.verbs.SendRequest;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.time.Duration;
import java.util.SplittableRandom;
import java.util.function.Supplier;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Needs 4 GiB of native memory and a minute, so it runs only with {@code -Djrxe.test.huge=true}. */
@EnabledIfSystemProperty(named = "jrxe.test.huge", matches = "true")
class LargestMessageTest {
    private static final long LARGEST = 1L << 31;
    private static final Duration TIMEOUT = Duration.ofMinutes(5);

    private record Side(Device device, CompletionQueue cq, QueuePair qp, MemoryRegion region) {
        static Side on(Device device, Arena arena) {
            var pd = device.allocatePd();
            var cq = device.createCq(4);
            return new Side(
                    device,
                    cq,
                    pd.createQp(new QpSpec(QpType.RC, cq).signalAll(true)),
                    pd.register(arena.allocate(LARGEST + 1, 8), QpEnd.ALL_RIGHTS));
        }

        void connectTo(Side peer) {
            qp.modify(new QpAttributes().state(QpState.INIT).access(QpEnd.ALL_RIGHTS));
            // The smallest MTU makes the message take half of all PSNs.
            qp.modify(new QpAttributes()
                    .state(QpState.RTR)
                    .addressVector(new AddressVector(peer.device.gids().getFirst()))
                    .pathMtu(Mtu.MTU_256)
                    .destinationQp(peer.qp.number())
                    .receivePsn(0xF0_0000)
                    .responderResources(16)
                    .minRnrTimer(12));
            qp.modify(new QpAttributes()
                    .state(QpState.RTS)
                    .sendPsn(0xF0_0000)
                    .ackTimeout(18)
                    .retryCount(7)
                    .rnrRetryCount(7)
                    .initiatorDepth(16));
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"SEND", "WRITE", "READ"})
    void theLargestMessageArrivesIntactAndOneByteMoreIsRefused(Operation operation) {
        try (Arena arena = Arena.ofShared();
                Device deviceA = Rxe.open();
                Device deviceB = Rxe.open()) {
            Side a = Side.on(deviceA, arena);
            Side b = Side.on(deviceB, arena);
            a.connectTo(b);
            b.connectTo(a);
            MemorySegment source = (operation == Operation.READ ? b : a).region.memory();
            var random = new SplittableRandom(1);
            for (long offset = 0; offset < LARGEST; offset += Long.BYTES) {
                source.set(ValueLayout.JAVA_LONG, offset, random.nextLong());
            }
            Supplier<SendRequest> request = () -> switch (operation) {
                case SEND -> new SendRequest();
                case WRITE -> new SendRequest().write(b.region.remote());
                default -> new SendRequest().read(b.region.remote());
            };
            b.qp.postReceive(new ReceiveRequest().add(b.region.slice()));

            assertThatThrownBy(() -> a.qp.postSend(request.get().add(a.region.slice())))
                    .hasMessageContaining("at most 2147483648");
            a.qp.postSend(request.get().add(a.region, 0, LARGEST));
            assertThat(a.cq.take(TIMEOUT).orThrow().length()).isEqualTo(LARGEST);
            assertThat(a.region.memory().mismatch(b.region.memory())).isEqualTo(-1);
        }
    }
}
