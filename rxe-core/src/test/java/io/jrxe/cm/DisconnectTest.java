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
        bench.staysQuietFor(Duration.ofNanos((4096L << 17) - 1));
        active.reports();
        bench.staysQuietFor(Duration.ofNanos(1));
        active.reports(TIMEWAIT_EXIT);
        passive.reports(TIMEWAIT_EXIT);
        bench.isOver();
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
        bench.isOver();
    }

    @Test
    void closedIdGoesOnResendingUntilThePeerHasHeard() {
        establish();
        active.exchange.close();
        client.emits(DREQ).to(server);
        server.emits(DREP);
        passive.exchange.close();
        bench.staysQuietFor(CmFixture.RESPONSE_TIMEOUT);
        client.emits(DREQ).to(server);
        server.emits(DREP).to(client);
        bench.isOver();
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
        bench.staysQuietFor(CmFixture.RESPONSE_TIMEOUT);
        client.emits(REQ);
        server.emits(REP).to(client);
        client.emits(RTU).to(server);
        server.emits(DREQ).to(client);
        client.emits(DREP).to(server);
        active.reports(ESTABLISHED, DISCONNECTED);
        bench.isOver();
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
        bench.isOver();
    }

    @Test
    void givingUpOnAConnectSaysWhatWasTried() {
        request();
        active.connection().disconnect();
        assertThat(active.reports(DISCONNECTED).cause().explain()).contains("REQ once");
        client.emitsRefusal(Rej.TIMEOUT).to(server);
        passive.reports(REJECTED);
        bench.isOver();
    }

    @Test
    void lateCopyOfAnEndedConnectionsRequestIsNotANewOne() {
        CmFixture.Sent request = establish();
        server.manager.shutDown();
        server.emits(DREQ).to(client);
        client.emits(DREP);
        request.to(server);
        assertThat(server.requests).hasSize(1);
        bench.isOver();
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
