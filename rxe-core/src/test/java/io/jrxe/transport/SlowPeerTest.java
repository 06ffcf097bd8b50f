package io.jrxe.transport;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.config.FaultPlan;
import io.jrxe.device.RxeDevice;
import io.jrxe.sim.DeviceSpec;
import io.jrxe.sim.Simulation;
import io.jrxe.sim.virtual.VirtualLink;
import io.jrxe.transport.path.PeerSockets;
import io.jrxe.transport.path.PeerSockets.Socket;
import io.jrxe.transport.path.SlowPeer;
import io.jrxe.verbs.CompletionStatus;
import io.jrxe.verbs.Gid;
import io.jrxe.verbs.QpType;
import io.jrxe.verbs.SendRequest;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** A peer that has yet to read our packets, beside one that they do not reach. */
class SlowPeerTest {
    private static final Duration ALL_RETRIES =
            QpEnd.ACK_TIMEOUT.multipliedBy(8).plusMillis(1);

    @AutoClose
    private final Simulation simulation = new Simulation(1);

    private final QpEnd peer = new QpEnd(simulation, QpType.RC);

    private QpEnd writerToPeerPausedFor(Duration time, boolean strict) {
        var writer = new QpEnd(simulation, new DeviceSpec().strict(strict), QpType.RC, _ -> {});
        writer.connect(peer, _ -> {});
        ((VirtualLink) ((RxeDevice) peer.device).link()).pause(time.toNanos());
        return writer;
    }

    private CompletionStatus write(QpEnd writer, Duration within) {
        writer.post(new SendRequest().write(peer.at(0)).add(writer.region, 0, 100_000));
        return writer.cq.take(within).status();
    }

    @Test
    void aPauseSpendsNoRetry() {
        QpEnd writer = writerToPeerPausedFor(Duration.ofSeconds(50), false);

        assertThat(write(writer, Duration.ofSeconds(51))).isEqualTo(CompletionStatus.SUCCESS);
        assertThat(writer.counter("slow_peer_waits")).isPositive();
        assertThat(writer.counter("ack_timeouts")).isZero();
    }

    @Test
    void aPauseBeyondTheLimitFailsTheQp() {
        QpEnd writer = writerToPeerPausedFor(Duration.ofHours(1), false);

        assertThat(write(writer, ALL_RETRIES.plusMinutes(1))).isEqualTo(CompletionStatus.RETRY_EXC_ERR);
        assertThat(simulation.elapsed()).isGreaterThan(Duration.ofMinutes(1));
    }

    @Test
    void strictKeepsThePlainTimers() {
        QpEnd writer = writerToPeerPausedFor(Duration.ofSeconds(50), true);

        assertThat(write(writer, ALL_RETRIES)).isEqualTo(CompletionStatus.RETRY_EXC_ERR);
    }

    @Test
    void injectedLossFailsOnTime() {
        QpEnd writer = writerToPeerPausedFor(Duration.ofSeconds(50), false);
        simulation.faults(writer.device, FaultPlan.parse("loss=100%"));

        assertThat(write(writer, ALL_RETRIES)).isEqualTo(CompletionStatus.RETRY_EXC_ERR);
    }

    @Test
    void aWrongQpNumberFailsOnTime() {
        QpEnd writer = writerToPeerPausedFor(Duration.ZERO, false);
        peer.qp.close();

        assertThat(write(writer, ALL_RETRIES)).isEqualTo(CompletionStatus.RETRY_EXC_ERR);
    }

    @Test
    void aQueueThatShrinksIsBeingRead() {
        assertThat(suspensions(LongStream.of(900, 900, 800, 850, 0).mapToObj(unread -> new Socket(1, unread, 0))))
                .containsExactly(true, true, false, true, false);
    }

    @Test
    void aQueueThatOverflowsMayHaveLostOurPackets() {
        assertThat(suspensions(Stream.of(
                        new Socket(1, 900, 5), new Socket(1, 800, 6), new Socket(1, 700, 6), new Socket(1, 0, 7))))
                .containsExactly(true, true, false, false);
    }

    /** Whether each of a row of timeouts, a second apart, is excused when the peer's socket looks like this. */
    private List<Boolean> suspensions(Stream<Socket> sockets) {
        var looks = new ArrayDeque<>(sockets.toList());
        Gid address = peer.device.gids().getFirst();
        var slowPeer = new SlowPeer(
                new PeerSockets() {
                    @Override
                    public Map<Gid, Socket> socketsOf(Collection<Gid> peers) {
                        return Map.of(address, looks.remove());
                    }
                },
                address,
                Long.MAX_VALUE);
        return LongStream.rangeClosed(1, looks.size())
                .mapToObj(second -> slowPeer.suspendsRetries(second * 1_000_000_000, 0))
                .toList();
    }
}
