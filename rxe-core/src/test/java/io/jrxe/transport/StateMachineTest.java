package io.jrxe.transport;

import static io.jrxe.sim.TracePacket.*;
import static io.jrxe.verbs.CompletionStatus.*;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jrxe.sim.DeviceSpec;
import io.jrxe.sim.ScriptedPeer;
import io.jrxe.sim.TracePacket.Field;
import io.jrxe.verbs.Access;
import io.jrxe.verbs.AddressVector;
import io.jrxe.verbs.AsyncEvent;
import io.jrxe.verbs.Gid;
import io.jrxe.verbs.Mtu;
import io.jrxe.verbs.QpAttributes;
import io.jrxe.verbs.QpState;
import io.jrxe.verbs.QpType;
import io.jrxe.verbs.SendRequest;
import java.time.Duration;
import java.util.List;
import java.util.OptionalInt;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class StateMachineTest {
    private final QpEnd end = QpEnd.rc(false);

    private QpAttributes toRtr(Gid peer) {
        return new QpAttributes()
                .state(QpState.RTR)
                .addressVector(new AddressVector(peer).trafficClass(8).sourceGidIndex(0))
                .pathMtu(Mtu.MTU_1024)
                .destinationQp(ScriptedPeer.QP_NUMBER)
                .receivePsn(3)
                .responderResources(4)
                .minRnrTimer(5);
    }

    private void toInit() {
        end.qp.modify(new QpAttributes().state(QpState.INIT).access(Set.of(Access.REMOTE_WRITE)));
    }

    @Test
    void aWrongChangeSaysWhatTheMoveTakesAndChangesNothing() {
        assertThatThrownBy(() -> end.moveTo(QpState.RTS))
                .isInstanceOf(IllegalStateException.class)
                .hasMessageContaining("from RESET to RTS");
        assertThatThrownBy(() -> end.moveTo(QpState.ERR)).hasMessageContaining("from RESET to ERR");
        assertThatThrownBy(() -> end.moveTo(QpState.INIT))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContaining("[ACCESS] must be set");
        toInit();
        Gid peer = end.simulation.addPeer(end.device).gid();
        assertThatThrownBy(() -> end.qp.modify(toRtr(peer).qKey(1)))
                .hasMessageContainingAll("[Q_KEY] cannot be set now", "needs [ADDRESS_VECTOR, PATH_MTU");
        assertThatThrownBy(() -> end.qp.modify(toRtr(peer).responderResources(129)))
                .hasMessageContaining("from 0 to 128");
        assertThatThrownBy(() -> end.qp.modify(toRtr(peer).addressVector(new AddressVector(peer).sourceGidIndex(9))))
                .hasMessageContaining("has no GID 9");
        assertThat(end.qp.query().fields()).containsExactly(QpAttributes.Field.STATE, QpAttributes.Field.ACCESS);
        assertThat(end.qp.state()).isEqualTo(QpState.INIT);
    }

    @Test
    void aPathMtuAboveTheInterfacesIsRefused() {
        QpEnd narrow = new QpEnd(end.simulation, new DeviceSpec().mtu(Mtu.MTU_512), QpType.RC, _ -> {});
        assertThatThrownBy(narrow::script).hasMessageContainingAll("path MTU of 1024", "is 512");
    }

    @Test
    void postsNeedTheRightState() {
        assertThatThrownBy(() -> end.postReceive(8))
                .isInstanceOf(IllegalStateException.class)
                .hasMessageContaining("in RESET");
        assertThatThrownBy(() -> end.postSend(8))
                .isInstanceOf(IllegalStateException.class)
                .hasMessageContaining("in RESET");
        toInit();
        assertThatThrownBy(() -> end.postSend(8)).hasMessageContainingAll("in INIT", "RTS");
        end.moveTo(QpState.ERR);
        end.postRead(8);
        end.postReceive(8);
        assertThat(end.completes(WR_FLUSH_ERR, WR_FLUSH_ERR).getFirst().explain())
                .contains("was moved to ERR");
    }

    @Test
    void inRtrItReceivesAndSaysSoOnce() {
        var peer = end.simulation.addPeer(end.device);
        var request = write().psn(3).ackRequested(true).with(Field.DESTINATION_QP, end.qp.number());
        toInit();
        peer.inject(request);
        end.qp.modify(toRtr(peer.gid()));
        peer.inject(request, request.psn(4), ack().with(Field.DESTINATION_QP, end.qp.number()));
        assertThat(QpEnd.psnsHeard(peer)).containsExactly(4);
        end.raised(AsyncEvent.Type.COMM_EST);
        assertThat(end.counter("drop_wrong_state")).isEqualTo(2);
        assertThatThrownBy(() -> end.postSend(8)).hasMessageContaining("in RTR");

        QpAttributes seen = end.qp.query();
        assertThat(List.of(
                        seen.state(),
                        seen.receivePsn(),
                        seen.responderResources(),
                        seen.minRnrTimer(),
                        seen.addressVector().trafficClass(),
                        seen.addressVector().sourceGidIndex()))
                .containsExactly(QpState.RTR, 5, 4, 5, 8, OptionalInt.of(0));
    }

    @Test
    void packetsFromAnotherAddressOrServiceAreDroppedAndNamedInAFailure() {
        var peer = end.script(attributes -> attributes.retryCount(0));
        var stranger = end.simulation.addPeer(end.device);
        end.postSend("ping");
        peer.inject(send().with(Field.Q_KEY, 1));
        stranger.inject(ack().psn(0).with(Field.DESTINATION_QP, end.qp.number()));
        end.simulation.advance(Duration.ofSeconds(1));
        assertThat(end.completesWith(RETRY_EXC_ERR).explain()).contains("from " + stranger.gid(), "check the GIDs");
        assertThat(end.qp.counters())
                .containsEntry("drop_wrong_address", 1L)
                .containsEntry("drop_wrong_transport", 1L)
                .containsEntry("rcvd_pkts", 0L);
    }

    @Test
    void resetDiscardsWithoutCompletionsAndTheQpCanBeUsedAgain() {
        var peer = end.script();
        end.postReceive(8);
        end.postSend("old");
        peer.expect(send());
        end.moveTo(QpState.RESET);
        peer.expectNothing(Duration.ofSeconds(1));

        var next = end.script(attributes -> attributes.sendPsn(70));
        end.postSend("new");
        next.expect(send().psn(70).payload("new"));
        next.inject(send().psn(0));
        next.expect(rnrNak(12));
        end.completes();
    }

    @Test
    void drainingFinishesWhatHasBegunEvenUnderLossAndHoldsTheRest() {
        var peer = end.script();
        end.postSend("begun");
        end.qp.modify(new QpAttributes().state(QpState.SQD).notifyDrained(true));
        end.postSend("held");
        assertThat(end.qp.isDraining()).isTrue();
        assertThatThrownBy(() -> end.moveTo(QpState.RTS)).hasMessageContaining("still draining");
        end.simulation.advance(Duration.ofMillis(70));
        assertThat(QpEnd.psnsHeard(peer)).hasSizeGreaterThan(1).containsOnly(0);
        end.raised();
        peer.inject(ack().psn(0));
        end.raised(AsyncEvent.Type.SQ_DRAINED);
        end.qp.modify(new QpAttributes().retryCount(1));
        peer.expectNothing(Duration.ofSeconds(1));
        end.moveTo(QpState.RTS);
        peer.expect(send().psn(1).payload("held"));
        assertThat(end.qp.query().retryCount()).isEqualTo(1);
    }

    @Test
    void anIdleQpIsDrainedAtOnceAndSaysSoOnlyIfAsked() {
        end.script();
        end.moveTo(QpState.SQD);
        assertThat(end.qp.isDraining()).isFalse();
        end.raised();
    }

    static Stream<Arguments> mistakes() {
        return Stream.of(
                mistake(
                        "5 buffers, and the QP takes 4",
                        new SendRequest()
                                .add(0, 1, 0)
                                .add(0, 1, 0)
                                .add(0, 1, 0)
                                .add(0, 1, 0)
                                .add(0, 1, 0)),
                mistake("257 inline bytes", new SendRequest().addInline(new byte[257])),
                mistake(
                        "with no buffers takes inline",
                        new SendRequest().addInline(new byte[1]).add(0, 1, 0)),
                mistake(
                        "with no buffers takes inline",
                        new SendRequest().read(QpEnd.FAR).addInline(new byte[1])),
                mistake("takes an immediate", new SendRequest().read(QpEnd.FAR).immediate(1)),
                mistake(
                        "takes an immediate",
                        new SendRequest().sendAndInvalidate(1).immediate(1)),
                mistake(
                        "2147483649 bytes",
                        new SendRequest().add(0, 1L << 31, 0).add(0, 1, 0)),
                mistake(
                        "its buffer has 4 bytes",
                        new SendRequest().fetchAndAdd(0, 0, 1).add(0, 4, 0)),
                mistake("its placement is []", new SendRequest().flushRegion(0, Set.of())),
                mistake("its placement is [REMOTE_READ]", new SendRequest().flushRegion(0, Set.of(Access.REMOTE_READ))),
                mistake("its length is -1", new SendRequest().flush(0, 0, -1, Set.of(Access.FLUSH_GLOBAL))),
                mistake(
                        "its length is 2147483649",
                        new SendRequest().flush(0, 0, (1L << 31) + 1, Set.of(Access.FLUSH_GLOBAL))));
    }

    private static Arguments mistake(String words, SendRequest request) {
        return Arguments.of(words, request);
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("mistakes")
    void aMistakenRequestThrowsAndNoneOfItsListIsQueued(String words, SendRequest request) {
        var peer = end.script();
        assertThatThrownBy(() -> end.qp.postSend(List.of(new SendRequest(), request)))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContainingAll(end.qp.toString(), words);
        peer.expectNothing(Duration.ofMillis(1));
    }

    @Test
    void requestsAtTheLimitsAreTaken() {
        var peer = end.script();
        end.post(new SendRequest().addInline(QpEnd.pattern(256)));
        end.post(new SendRequest().flush(0, 0, 1L << 31, Set.of(Access.FLUSH_GLOBAL, Access.FLUSH_PERSISTENT)));
        end.post(new SendRequest().add(0, 1L << 31, 0));
        peer.expect(send().payload(QpEnd.pattern(256)));
        peer.expect(flush().with(Field.FLUSH_PLACEMENT, 3));
    }

    @Test
    void aReadOrAtomicThatCouldNeverBeSentIsRefused() {
        end.script(attributes -> attributes.initiatorDepth(0));
        assertThatThrownBy(() -> end.postRead(8)).hasMessageContaining("initiator depth is 0");
        assertThatThrownBy(() -> end.post(new SendRequest().fetchAndAdd(0, 0, 1).add(end.region, 0, 8)))
                .hasMessageContaining("initiator depth is 0");
    }

    @Test
    void aServiceRefusesWhatItDoesNotOffer() {
        QpEnd uc = new QpEnd(end.simulation, QpType.UC);
        var handle = uc.pd.createAddressHandle(new AddressVector(uc.script().gid()));
        assertThatThrownBy(() -> uc.postRead(8)).hasMessageContaining("UC does not offer it");
        assertThatThrownBy(() -> uc.post(new SendRequest().sendAndInvalidate(1)))
                .hasMessageContaining("UC does not offer it");
        assertThatThrownBy(() -> uc.post(new SendRequest().to(handle, 1, 1)))
                .hasMessageContaining("no other takes one");
    }
}
