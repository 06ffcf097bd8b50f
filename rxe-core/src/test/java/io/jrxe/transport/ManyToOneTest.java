package io.jrxe.transport;

import static io.jrxe.sim.TracePacket.read;
import static io.jrxe.sim.TracePacket.readResponse;
import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.sim.DeviceSpec;
import io.jrxe.sim.Simulation;
import io.jrxe.verbs.Access;
import io.jrxe.verbs.CompletionQueue;
import io.jrxe.verbs.Device;
import io.jrxe.verbs.MemoryRegion;
import io.jrxe.verbs.Mtu;
import io.jrxe.verbs.Operation;
import io.jrxe.verbs.ProtectionDomain;
import io.jrxe.verbs.QpSpec;
import io.jrxe.verbs.QpType;
import io.jrxe.verbs.QueuePair;
import io.jrxe.verbs.SendRequest;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Healthy connections on a network that loses only what overflows the usual socket buffer of 208 KiB. */
class ManyToOneTest {
    private static final int MESSAGE_PACKETS = 64;
    private static final int MESSAGE_BYTES = MESSAGE_PACKETS * 4096;
    private static final Duration TIMEOUT = Duration.ofSeconds(10);

    @AutoClose
    private final Simulation simulation = new Simulation(1);

    private QpEnd newEnd() {
        return new QpEnd(simulation, new DeviceSpec().receiveBuffer(212_992), QpType.RC, _ -> {});
    }

    @ParameterizedTest
    @CsvSource({"WRITE, 256, 14", "WRITE, 256, 8", "READ, 256, 14", "WRITE, 2, 14"})
    void allFinishWithFewPacketsToSpare(Operation operation, int peers, int ackTimeout) {
        QpEnd hub = newEnd();
        List<Device> senders = new ArrayList<>();
        List<CompletionQueue> completions = new ArrayList<>();
        for (int i = 0; i < peers; i++) {
            Device peer = simulation.addDevice(new DeviceSpec().receiveBuffer(212_992));
            ProtectionDomain pd = peer.allocatePd();
            CompletionQueue cq = peer.createCq(1);
            MemoryRegion region = pd.register(hub.region.memory(), Access.REMOTE_READ);
            QueuePair far = pd.createQp(new QpSpec(QpType.RC, cq).signalAll(true));
            QueuePair near = hub.pd.createQp(hub.qp.spec());
            simulation.connect(
                    peer,
                    far,
                    hub.device,
                    near,
                    each -> each.pathMtu(Mtu.MTU_4096).ackTimeout(ackTimeout));
            if (operation == Operation.READ) {
                near.postSend(new SendRequest().read(region.remote()).add(hub.region, 0, MESSAGE_BYTES));
            } else {
                far.postSend(new SendRequest().write(hub.at(0)).add(region, 0, MESSAGE_BYTES));
            }
            senders.add(peer);
            completions.add(operation == Operation.READ ? hub.cq : cq);
        }

        completions.forEach(cq -> cq.take(TIMEOUT).orThrow());
        long sent = senders.stream()
                .mapToLong(sender -> sender.counters().get("sent_pkts"))
                .sum();
        assertThat(sent).isLessThan(3L * peers * MESSAGE_PACKETS / 2);
        if (operation == Operation.READ) {
            assertThat(simulation.counters()).containsEntry("overflowed", 0L);
        }
    }

    @Test
    void readsOfDeadPeersHoldUpALiveOneOnlyBriefly() {
        QpEnd reader = newEnd();
        for (int i = 0; i < 3; i++) {
            QueuePair toDead = reader.pd.createQp(new QpSpec(QpType.RC, reader.device.createCq(1)));
            simulation.addPeer(reader.device).connect(toDead, each -> each.ackTimeout(20));
            toDead.postSend(new SendRequest().read(QpEnd.FAR).add(reader.region, 0, MESSAGE_BYTES));
        }
        QpEnd live = newEnd();
        reader.connect(live, _ -> {});
        reader.post(new SendRequest().read(live.at(0)).add(reader.region, 0, MESSAGE_BYTES));

        reader.cq.take(Duration.ofMillis(150)).orThrow();
    }

    @Test
    void aReadIsRetriedWhileSilentPeersHoldAllTheRoomForResponses() {
        QpEnd reader = newEnd();
        var live = reader.script(each -> each.ackTimeout(8).retryCount(1));
        reader.postRead(2 * QpEnd.MTU);
        live.expect(read().psn(0));
        for (int i = 0; i < 100; i++) {
            QueuePair toDead = reader.pd.createQp(new QpSpec(QpType.RC, reader.device.createCq(1)));
            simulation.addPeer(reader.device).connect(toDead, each -> each.ackTimeout(20));
            toDead.postSend(new SendRequest().read(QpEnd.FAR).add(reader.region, 0, 2 * QpEnd.MTU));
        }

        live.inject(readResponse().last().psn(1).payload(new byte[QpEnd.MTU]));
        live.expect(read().psn(0), Duration.ofNanos(100_000));
    }

    @Test
    void aReceiverThatIsBusyForASecondIsSentLittleAndServedSoon() {
        QpEnd sender = newEnd();
        QpEnd receiver = newEnd();
        sender.connect(receiver, _ -> {});
        IntStream.range(0, 32).forEach(_ -> sender.postSend(65_536));
        simulation.advance(Duration.ofSeconds(1));
        assertThat(sender.counter("resent_pkts")).isLessThan(250);

        receiver.postReceive(65_536);
        receiver.cq.take(Duration.ofMillis(6)).orThrow();
    }
}
