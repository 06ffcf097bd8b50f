package io.jrxe.transport;

import static io.jrxe.sim.TracePacket.*;
import static io.jrxe.verbs.CompletionStatus.*;
import static io.jrxe.verbs.CompletionStatus.LOC_PROT_ERR;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jrxe.sim.Simulation;
import io.jrxe.sim.TracePacket.Field;
import io.jrxe.verbs.Access;
import io.jrxe.verbs.AddressVector;
import io.jrxe.verbs.Gid;
import io.jrxe.verbs.Grh;
import io.jrxe.verbs.MemoryWindow;
import io.jrxe.verbs.QpAttributes;
import io.jrxe.verbs.QpState;
import io.jrxe.verbs.QpType;
import io.jrxe.verbs.ReceiveRequest;
import io.jrxe.verbs.RemoteRegion;
import io.jrxe.verbs.SendRequest;
import io.jrxe.verbs.WorkCompletion;
import java.net.InetAddress;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** UC and UD. */
class UnreliableTest {
    private static final int Q_KEY = 0x1111;
    private static final byte[] FULL = QpEnd.pattern(QpEnd.MTU);

    private final Simulation simulation = new Simulation(1);

    private QpEnd datagramEnd() {
        QpEnd end = new QpEnd(simulation, QpType.UD);
        end.qp.modify(new QpAttributes().state(QpState.INIT).qKey(Q_KEY));
        end.moveTo(QpState.RTR);
        end.qp.modify(new QpAttributes().state(QpState.RTS).sendPsn(7));
        return end;
    }

    private void sendDatagram(QpEnd from, Gid address, int qpNumber, int qKey, int bytes) {
        try (var handle = from.pd.createAddressHandle(new AddressVector(address))) {
            from.fill(QpEnd.pattern(bytes));
            from.post(new SendRequest().to(handle, qpNumber, qKey).add(from.region, 0, bytes));
        }
        simulation.advance(Duration.ofMillis(1));
        from.completes(SUCCESS);
    }

    @Test
    void ucCompletesAsItSendsAndAsksForNoAck() {
        QpEnd end = new QpEnd(simulation, QpType.UC);
        var peer = end.script(attributes -> attributes.sendPsn(5));
        end.postWrite(300 * QpEnd.MTU);
        var packets = QpEnd.heard(peer);
        assertThat(packets).hasSize(300).allMatch(packet -> packet.get(Field.ACK_REQUESTED) == 0);
        assertThat(packets.getLast().get(Field.PSN)).isEqualTo(304);
        end.completes(SUCCESS);
        peer.expectNothing(Duration.ofSeconds(1));
    }

    @Test
    void ucLosesOnlyTheMessageThatLostAPacketAndReusesItsReceive() {
        QpEnd end = new QpEnd(simulation, QpType.UC);
        var peer = end.script();
        end.postReceive(4096);
        end.postReceive(4096);
        peer.inject(
                send().first().psn(0).payload(FULL),
                send().middle().psn(2).payload(FULL),
                send().last().psn(1).payload("hole"));
        peer.inject(send().first().psn(4).payload(FULL));
        end.completes();
        peer.inject(
                send().first().psn(0xFF_FFFF).payload(FULL),
                send().last().psn(0).payload("tail"));

        WorkCompletion done = end.completesWith(SUCCESS);
        assertThat(List.of(done.id(), done.length())).containsExactly(1L, 1028L);
        assertThat(end.counter("drop_out_of_sequence")).isEqualTo(2);
        peer.expectNothing(Duration.ofMillis(1));
    }

    @Test
    void ucDropsWhatItCannotCarryOutAndGoesOn() {
        QpEnd end = new QpEnd(simulation, QpType.UC);
        var peer = end.script();
        peer.inject(
                send().first().psn(0).payload(FULL),
                write().psn(1).at(QpEnd.FAR).payload("x"));
        var first = write().first().at(end.at(0)).dmaLength(1025).payload(FULL);
        peer.inject(
                first.psn(2),
                send().last().psn(3).payload("x"),
                write().last().psn(4).payload("x"));
        peer.inject(
                first.psn(5),
                write().last().psn(6).payload("x").with(Field.IMMEDIATE, 1),
                write().last().psn(7).payload("x"));
        peer.inject(write().psn(8).at(end.at(2000)).payload("fine"));

        assertThat(end.region.memory().getString(2000)).isEqualTo("fine");
        assertThat(end.bytes(1024, 1)).containsOnly(0);
        assertThat(end.qp.counters())
                .containsEntry("drop_no_receive", 2L)
                .containsEntry("drop_access_denied", 1L)
                .containsEntry("drop_invalid_request", 1L);
    }

    @Test
    void ucBindsWindowsToo() {
        QpEnd end = new QpEnd(simulation, QpType.UC);
        var peer = end.script();
        var window = end.pd.allocateWindow(MemoryWindow.Type.TYPE_2);
        end.post(new SendRequest()
                .bindWindow(window, window.nextKey(), Set.of(Access.REMOTE_WRITE, Access.ZERO_BASED))
                .add(end.region, 10, 8));
        end.completes(SUCCESS);
        peer.inject(write().at(RemoteRegion.of(0, 8, window.remoteKey())).payload("hi"));
        assertThat(end.region.memory().getString(10)).isEqualTo("hi");
    }

    @Test
    void aBadSendStopsOnlyTheSendQueueAndABadReceiveStopsAll() {
        QpEnd end = new QpEnd(simulation, QpType.UC);
        var peer = end.script();
        end.postReceive(8);
        end.qp.postSend(List.of(new SendRequest().add(0, 8, 0x999), new SendRequest()));
        end.postSend("flushed too");
        assertThat(end.completes(LOC_PROT_ERR, WR_FLUSH_ERR, WR_FLUSH_ERR)
                        .getLast()
                        .explain())
                .contains("send queue had failed", "0x999");
        assertThat(end.qp.state()).isEqualTo(QpState.SQE);
        peer.inject(send().payload("in"));
        end.moveTo(QpState.RTS);
        end.postSend("out");
        peer.expect(send().payload("out"));
        end.completes(SUCCESS, SUCCESS);

        end.postReceive(new ReceiveRequest().add(0, 8, 0x999));
        peer.inject(send().payload("x"));
        end.completes(LOC_PROT_ERR);
        assertThat(end.qp.state()).isEqualTo(QpState.ERR);
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 0})
    void aDatagramArrivesBehindItsRouteHeader(int gidIndex) {
        QpEnd a = datagramEnd();
        QpEnd b = datagramEnd();
        for (int index : new int[] {1 - gidIndex, gidIndex}) {
            b.postReceive(140);
            sendDatagram(a, b.device.gids().get(index), b.qp.number(), Q_KEY, 100);
            WorkCompletion done = b.completesWith(SUCCESS);
            assertThat(List.of(done.length(), done.hasGrh(), done.sourceQpNumber()))
                    .containsExactly(140L, true, a.qp.number());
            assertThat(Grh.source(b.region.memory())).isEqualTo(a.device.gids().get(index));
            assertThat(Grh.destination(b.region.memory()))
                    .isEqualTo(b.device.gids().get(index));
            assertThat(b.bytes(40, 100)).isEqualTo(QpEnd.pattern(100));
        }
    }

    @Test
    void aDatagramTooLongForItsBufferIsDroppedAndTheNextIsDelivered() {
        QpEnd a = datagramEnd();
        QpEnd b = datagramEnd();
        b.postReceive(100);
        sendDatagram(a, b.device.gids().getFirst(), b.qp.number(), Q_KEY, 200);
        sendDatagram(a, b.device.gids().getFirst(), b.qp.number(), Q_KEY, 61);
        b.completes();
        assertThat(b.bytes(0, 100)).containsOnly(0);
        sendDatagram(a, b.device.gids().getFirst(), b.qp.number(), Q_KEY, 50);
        assertThat(b.completesWith(SUCCESS).length()).isEqualTo(90);
    }

    @Test
    void theQKeyMustMatchAndOneWithItsTopBitSetMeansTheSendersOwn() {
        QpEnd a = datagramEnd();
        QpEnd b = datagramEnd();
        Gid address = b.device.gids().getFirst();
        sendDatagram(a, address, b.qp.number(), Q_KEY, 1);
        b.postReceive(5000);
        sendDatagram(a, address, b.qp.number(), 0, 2);
        sendDatagram(a, address, b.qp.number(), Q_KEY, 4097);
        sendDatagram(a, address, b.qp.number(), 0x8000_0000, 4096);
        assertThat(b.completesWith(SUCCESS).length()).isEqualTo(4136);
        assertThat(b.qp.counters()).containsEntry("drop_no_receive", 1L).containsEntry("drop_bad_qkey", 1L);
        assertThat(a.qp.counters()).containsEntry("send_err", 1L).containsEntry("sent_pkts", 3L);
    }

    @Test
    void aGroupsPacketsReachEachAttachedQpOnce() {
        Gid group = Gid.of(InetAddress.ofLiteral("239.1.2.3"));
        QpEnd sender = datagramEnd();
        QpEnd member = datagramEnd();
        member.qp.attachMulticast(group);
        member.qp.attachMulticast(group);
        IntStream.range(0, 3).forEach(_ -> member.postReceive(100));
        sendDatagram(sender, group, 0xFF_FFFF, Q_KEY, 8);
        member.completes(SUCCESS);
        assertThatThrownBy(member.qp::close).hasMessageContaining("attached to [239.1.2.3]");

        member.qp.detachMulticast(group);
        sendDatagram(sender, group, 0xFF_FFFF, Q_KEY, 8);
        member.completes();
        assertThatThrownBy(() -> member.qp.detachMulticast(group)).hasMessageContaining("not attached");
    }
}
