package io.jrxe.cm;

import static io.jrxe.verbs.cm.CmEvent.Type.DISCONNECTED;
import static io.jrxe.verbs.cm.CmEvent.Type.ESTABLISHED;
import static io.jrxe.verbs.cm.CmEvent.Type.REJECTED;
import static io.jrxe.verbs.cm.CmEvent.Type.TIMEWAIT_EXIT;
import static io.jrxe.wire.cm.CmMessage.Kind.DREP;
import static io.jrxe.wire.cm.CmMessage.Kind.DREQ;
import static io.jrxe.wire.cm.CmMessage.Kind.REP;
import static io.jrxe.wire.cm.CmMessage.Kind.REQ;
import static io.jrxe.wire.cm.CmMessage.Kind.RTU;
import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.observe.Counter;
import io.jrxe.verbs.QpState;
import io.jrxe.wire.Flow;
import io.jrxe.wire.cm.Bytes;
import io.jrxe.wire.cm.Dreq;
import io.jrxe.wire.cm.Rej;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DisconnectTest extends Timeline {
    @Test
    void disconnectIsAnsweredAtOnceAndFollowedByTimeWait() {
        establish();
        active.connection().disconnect();
        assertThat(active.qpState).isEqualTo(QpState.ERR);
        client.emits(DREQ).to(server);
        passive.reports(DISCONNECTED);
        assertThat(passive.qpState).as("until its application disconnects too").isEqualTo(QpState.RTS);
        server.emits(DREP).to(client);
        active.reports(DISCONNECTED);
        fixture.staysQuietFor(Duration.ofNanos((4096L << 17) - 1));
        active.reports();
        fixture.staysQuietFor(Duration.ofNanos(1));
        active.reports(TIMEWAIT_EXIT);
        passive.reports(TIMEWAIT_EXIT);
        fixture.isOver();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void idThatFollowsLinuxAnswersADisconnectOnlyWhenItsApplicationDoes(boolean closes) {
        client.options = new CmIdOptions(Flow.NO_OWNER, /* followsLinux= */ true);
        establish();
        passive.connection().disconnect();
        server.emits(DREQ).to(client);
        fixture.staysQuietFor(CmFixture.RESPONSE_TIMEOUT);
        server.emits(DREQ).to(client);
        assertThat(client.sent()).isEmpty();
        active.reports(DISCONNECTED);

        if (closes) {
            active.exchange.close();
        } else {
            active.connection().disconnect();
        }
        client.emits(DREP).to(server);
        fixture.isOver();
        passive.reports(DISCONNECTED, TIMEWAIT_EXIT);
        assertThat(active.reports).hasSize(closes ? 0 : 1).allMatch(report -> report.type() == TIMEWAIT_EXIT);
    }

    @Test
    void crossedDisconnectsGiveOneReportOnEachSide() {
        establish();
        active.connection().disconnect();
        passive.connection().disconnect();
        CmFixture.Sent fromServer = server.emits(DREQ);
        client.emits(DREQ).to(server);
        fromServer.to(client);
        client.emits(DREP).to(server);
        server.emits(DREP).to(client);
        active.reports(DISCONNECTED);
        passive.reports(DISCONNECTED);
        fixture.isOver();
    }

    @Test
    void closedIdGoesOnResendingUntilThePeerHasHeard() {
        establish();
        active.exchange.close();
        client.emits(DREQ).to(server);
        server.emits(DREP);
        passive.exchange.close();
        fixture.staysQuietFor(CmFixture.RESPONSE_TIMEOUT);
        client.emits(DREQ).to(server);
        server.emits(DREP).to(client);
        fixture.isOver();
        active.reports();
        passive.reports(DISCONNECTED);
    }

    @Test
    void disconnectFromADeadPeerEndsInTime() {
        establish();
        active.connection().disconnect();
        loseEveryResend(client, DREQ);
        assertThat(active.reports(DISCONNECTED).timedOut()).isTrue();
    }

    @Test
    void disconnectThatOvertakesTheRtuStillShowsTheConnection() {
        request();
        passive.accept();
        server.emits(REP).to(client);
        client.emits(RTU);
        active.connection().disconnect();
        client.emits(DREQ).to(server);
        passive.reports(ESTABLISHED, DISCONNECTED);
    }

    @Test
    void serverThatClosesRightAfterAcceptingFinishesTheHandshakeFirst() {
        request();
        passive.accept().exchange.close();
        server.emits(REP);
        fixture.staysQuietFor(CmFixture.RESPONSE_TIMEOUT);
        client.emits(REQ);
        server.emits(REP).to(client);
        client.emits(RTU).to(server);
        server.emits(DREQ).to(client);
        client.emits(DREP).to(server);
        active.reports(ESTABLISHED, DISCONNECTED);
        fixture.isOver();
    }

    @Test
    void disconnectThatOvertakesTheReplyRefusesTheClient() {
        request();
        passive.accept();
        server.manager.shutDown();
        server.emits(REP);
        server.emits(DREQ).to(client);
        client.emits(DREP);
        active.reports(REJECTED);
        fixture.isOver();
    }

    @Test
    void givingUpOnAConnectSaysWhatWasTried() {
        request();
        active.connection().disconnect();
        assertThat(active.reports(DISCONNECTED).cause().explain()).contains("REQ once");
        client.emitsRej(Rej.TIMEOUT).to(server);
        passive.reports(REJECTED);
        fixture.isOver();
    }

    @Test
    void lateCopyOfAnEndedConnectionsRequestIsNotANewOne() {
        CmFixture.Sent request = establish();
        server.manager.shutDown();
        server.emits(DREQ).to(client);
        client.emits(DREP);
        request.to(server);
        assertThat(server.requests).hasSize(1);
        fixture.isOver();
    }

    @Test
    void disconnectForAnotherQpOrFromAnotherAddressIsDropped() {
        establish();
        active.connection().disconnect();
        CmFixture.Sent sent = client.emits(DREQ);
        Dreq real = sent.as(Dreq.class);
        server.receive(
                sent.flow(), new Dreq(0, real.localId(), real.remoteId(), real.remoteQpNumber() + 1, Bytes.NONE));
        assertThat(server.counters.get(Counter.DROP_CM_UNEXPECTED)).isEqualTo(1);
        server.receive(new Flow(CmFixture.gid("10.0.0.9"), server.gid, 0), real);
        passive.reports();
    }
}
