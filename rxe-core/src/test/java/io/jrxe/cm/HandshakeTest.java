package io.jrxe.cm;

import static io.jrxe.verbs.cm.CmEvent.Type.CONNECT_ERROR;
import static io.jrxe.verbs.cm.CmEvent.Type.CONNECT_REQUEST;
import static io.jrxe.verbs.cm.CmEvent.Type.CONNECT_RESPONSE;
import static io.jrxe.verbs.cm.CmEvent.Type.DISCONNECTED;
import static io.jrxe.verbs.cm.CmEvent.Type.ESTABLISHED;
import static io.jrxe.verbs.cm.CmEvent.Type.REJECTED;
import static io.jrxe.verbs.cm.CmEvent.Type.UNREACHABLE;
import static io.jrxe.wire.cm.CmMessage.Kind.DREP;
import static io.jrxe.wire.cm.CmMessage.Kind.DREQ;
import static io.jrxe.wire.cm.CmMessage.Kind.MRA;
import static io.jrxe.wire.cm.CmMessage.Kind.REP;
import static io.jrxe.wire.cm.CmMessage.Kind.REQ;
import static io.jrxe.wire.cm.CmMessage.Kind.RTU;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jrxe.observe.Counter;
import io.jrxe.transport.path.PeerSockets;
import io.jrxe.verbs.Gid;
import io.jrxe.verbs.Mtu;
import io.jrxe.verbs.QpAttributes;
import io.jrxe.verbs.QpState;
import io.jrxe.verbs.cm.ConnectionParams;
import io.jrxe.verbs.cm.PortSpace;
import io.jrxe.wire.cm.AddressHeader;
import io.jrxe.wire.cm.CmMessage;
import io.jrxe.wire.cm.Rej;
import io.jrxe.wire.cm.Rep;
import io.jrxe.wire.cm.Req;
import io.jrxe.wire.cm.ServiceId;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class HandshakeTest extends Timeline {
    private static final Duration SERVICE_TIMEOUT = Duration.ofNanos(4096L << 24);

    @Test
    void eachQpIsSetFromWhatTheOtherSideOffered() {
        client.options.ackTimeout(12);
        client.options.trafficClass(0x68);
        server.options.minRnrTimer(3);
        active = client.connect(
                client.addressesTo(PortSpace.TCP, server.gid),
                new ConnectionParams()
                        .responderResources(2)
                        .initiatorDepth(9)
                        .retryCount(5)
                        .rnrRetryCount(4)
                        .privateData(new byte[] {42}));
        Req request = client.emits(REQ).to(server).as(Req.class);
        passive = server.requests.getLast();
        ConnectionParams asked = passive.reports(CONNECT_REQUEST).params();
        assertThat(asked.privateData()).hasSize(56).startsWith(42, 0);
        assertThat(List.of(asked.responderResources(), asked.initiatorDepth())).containsExactly(9, 2);

        passive.accept(
                new ConnectionParams().responderResources(6).rnrRetryCount(1).privateData(new byte[] {43}));
        assertThat(passive.qpState).as("ready before the REP leaves").isEqualTo(QpState.RTS);
        Rep reply = server.emits(REP).to(client).as(Rep.class);
        assertThat(active.reports(ESTABLISHED).params().privateData())
                .hasSize(196)
                .startsWith(43, 0);

        // The peer's QP, the PSNs to expect and to send, the two depths, the two retry counts, and the timers.
        int clientPsn = request.qpParams().startingPsn();
        int serverPsn = reply.qpParams().startingPsn();
        assertThat(settingsOf(active)).containsExactly(passive.qpNumber, clientPsn, serverPsn, 2, 6, 5, 1, 12, 0);
        assertThat(settingsOf(passive)).containsExactly(active.qpNumber, serverPsn, clientPsn, 6, 2, 5, 4, 12, 3);
        assertThat(passive.changes.get(QpState.RTR).addressVector().trafficClass())
                .isEqualTo(0x68);
    }

    private static List<Integer> settingsOf(CmFixture.Side side) {
        QpAttributes rtr = side.changes.get(QpState.RTR);
        QpAttributes rts = side.changes.get(QpState.RTS);
        return List.of(
                rtr.destinationQp(),
                rtr.receivePsn(),
                rts.sendPsn(),
                rtr.responderResources(),
                rts.initiatorDepth(),
                rts.retryCount(),
                rts.rnrRetryCount(),
                rts.ackTimeout(),
                rtr.minRnrTimer());
    }

    @Test
    void unansweredRequestIsSentSixteenTimesAndThenBlamesTheFirewall() {
        active = client.connect(server);
        loseEveryResend(client, REQ);
        client.emitsRej(Rej.TIMEOUT);
        CmEventData report = active.reports(UNREACHABLE);
        assertThat(report.timedOut()).isTrue();
        assertThat(report.cause().explain()).contains("10.0.0.2 port 7174", "REQ 16 times in 17.2 s", "firewall");
        assertThat(active.qpState).isEqualTo(QpState.ERR);
        assertThat(client.counters.get(Counter.CM_RESENT)).isEqualTo(15);
        fixture.isOver();
    }

    @Test
    void silenceIsBlamedOnNatWhenPacketsFailedTheirIcrc() {
        client.options.responseTimeout(Duration.ofSeconds(1), 0);
        active = client.connect(server);
        client.emits(REQ);
        client.counters.add(Counter.DROP_BAD_ICRC, 3);
        fixture.staysQuietFor(CmFixture.RESPONSE_TIMEOUT);
        assertThat(active.reports(UNREACHABLE).cause().explain()).contains("REQ once", "3 packets", "NAT");
    }

    @Test
    void aRequestThatThePeerHasNotReadSpendsNoRetryUntilTheLimit() {
        client.peerSockets = new PeerSockets() {
            @Override
            public Map<Gid, Socket> socketsOf(Collection<Gid> peers) {
                return Map.of(server.gid, new Socket(1, 1280, 0));
            }
        };
        client.options.responseTimeout(Duration.ofSeconds(1), 0);
        active = client.connect(server);
        client.emits(REQ);
        fixture.staysQuietFor(CmFixture.SLOW_PEER_LIMIT);
        active.reports();
        fixture.advance(CmFixture.RESPONSE_TIMEOUT);
        active.reports(UNREACHABLE);
        assertThat(client.counters.get(Counter.SLOW_PEER_WAITS)).isEqualTo(55);
    }

    @Test
    void aServerThatFallsSilentAfterItsMraGetsOnlyTheShortTimeouts() {
        client.options.responseTimeout(Duration.ofSeconds(1), 1);
        request().to(server);
        server.emits(MRA).to(client);
        fixture.staysQuietFor(SERVICE_TIMEOUT.plus(CmFixture.RESPONSE_TIMEOUT));
        client.emits(REQ);
        fixture.staysQuietFor(CmFixture.RESPONSE_TIMEOUT);
        active.reports(UNREACHABLE);
    }

    @Test
    void duplicateRequestIsAcknowledgedAndExtendsEachWaitOnce() {
        client.options.responseTimeout(Duration.ofSeconds(1), 1);
        request().to(server);
        CmFixture.Sent mra = server.emits(MRA).to(client);
        fixture.staysQuietFor(SERVICE_TIMEOUT.plus(CmFixture.RESPONSE_TIMEOUT));
        client.emits(REQ);
        mra.to(client);
        fixture.staysQuietFor(SERVICE_TIMEOUT);
        mra.to(client);
        fixture.staysQuietFor(CmFixture.RESPONSE_TIMEOUT);
        assertThat(active.reports(UNREACHABLE).cause().explain()).contains("its application never answered");

        client.emitsRej(Rej.TIMEOUT).to(server);
        assertThat(passive.reports(REJECTED).cause().explain()).contains("withdrew");
        passive.accept();
        assertThat(server.requests).hasSize(1);
        assertThat(passive.qpState).isEqualTo(QpState.ERR);
        fixture.isOver();
    }

    @Test
    void lostReplyIsSentAgainForADuplicateRequest() {
        CmFixture.Sent request = request();
        passive.accept();
        CmMessage lost = server.emits(REP).message();
        request.to(server);
        assertThat(server.emits(REP).to(client).message()).isEqualTo(lost);
        active.reports(ESTABLISHED);
    }

    @Test
    void lostRtuIsSentAgainForTheResentReply() {
        request();
        passive.accept();
        server.emits(REP).to(client);
        client.emits(RTU);
        fixture.staysQuietFor(CmFixture.RESPONSE_TIMEOUT);
        server.emits(REP).to(client);
        client.emits(RTU).to(server).to(server);
        active.reports(ESTABLISHED);
        passive.reports(ESTABLISHED);
        fixture.staysQuietFor(Duration.ofHours(1));
    }

    @Test
    void dataStandsInForALostRtu() {
        request();
        passive.accept();
        server.emits(REP);
        passive.connection().onFirstPacket();
        passive.reports(ESTABLISHED);
        assertThat(server.sent()).isEmpty();
    }

    @Test
    void serverThatNeverHearsTheRtuTakesTheClientDownToo() {
        request();
        passive.accept();
        server.sent().element().to(client);
        client.emits(RTU);
        loseEveryResend(server, REP);
        assertThat(passive.reports(UNREACHABLE).cause().explain()).contains("REP 16 times", "Its request reached us");
        server.emitsRej(Rej.TIMEOUT).to(client);
        active.reports(ESTABLISHED, DISCONNECTED);
        fixture.isOver();
    }

    @Test
    void portWithNoListenerRefuses() {
        server.manager.stopListening(ServiceId.of(PortSpace.TCP, CmFixture.PORT));
        active = client.connect(server);
        client.emits(REQ).to(server);
        server.emitsRej(Rej.NO_LISTENER).to(client);
        CmEventData report = active.reports(REJECTED);
        assertThat(report.rejectReason()).isEqualTo(8);
        assertThat(report.cause().explain()).contains("10.0.0.2 port 7174", "nothing listens", "Start the server");
        fixture.isOver();
    }

    @Test
    void lostRejectionIsRepeatedWithItsPrivateDataAndNoSecondRequest() {
        CmFixture.Sent request = request();
        passive.exchange.reject(new byte[] {7, 8});
        passive.exchange.close();
        server.emitsRej(Rej.BY_APPLICATION);
        request.to(server);
        server.emitsRej(Rej.BY_APPLICATION).to(client);
        assertThat(active.reports(REJECTED).params().privateData()).hasSize(148).startsWith(7, 8, 0);
        assertThat(server.requests).hasSize(1);
        fixture.isOver();
    }

    @Test
    void clientAsksAgainWithTheMtuThatTheServerCanCarry() {
        server.mtu = Mtu.MTU_1024;
        active = client.connect(server);
        client.emits(REQ).to(server);
        server.emitsRej(Rej.INVALID_MTU).to(client).to(client);
        assertThat(server.incidents.getFirst().cause().explain()).contains("4096", "1024");
        client.emits(REQ).to(server);
        passive = server.requests.getLast();
        passive.reports(CONNECT_REQUEST);
        finishHandshake();
        assertThat(active.changes.get(QpState.RTR).pathMtu()).isEqualTo(Mtu.MTU_1024);
        assertThat(passive.changes.get(QpState.RTR).pathMtu()).isEqualTo(Mtu.MTU_1024);
    }

    @Test
    void applicationThatManagesItsQpEstablishesInItsOwnTime() {
        request();
        active.hasQp = false;
        assertThatThrownBy(() -> active.connection().qpAttributes(QpState.RTR))
                .hasMessageContaining("CONNECT_RESPONSE");
        passive.accept();
        CmFixture.Sent reply = server.emits(REP).to(client);
        active.reports(CONNECT_RESPONSE);
        assertThat(active.connection().qpAttributes(QpState.RTR).destinationQp())
                .isEqualTo(passive.qpNumber);
        reply.to(client);
        client.emits(MRA).to(server);
        fixture.staysQuietFor(Duration.ofMinutes(1));
        active.connection().establish();
        client.emits(RTU).to(server);
        passive.reports(ESTABLISHED);
        active.reports();
    }

    @Test
    void qpThatCannotBeMadeReadyFailsBothSides() {
        request();
        active.moveToError();
        passive.accept();
        server.emits(REP).to(client);
        assertThat(active.reports(CONNECT_ERROR).cause().explain()).contains("The QP is in ERR.");
        client.emitsRej(Rej.BY_APPLICATION).to(server);
        passive.reports(REJECTED);
        fixture.isOver();
    }

    @Test
    void replyToAClientThatHasGoneIsRefusedAtOnce() {
        request();
        active.exchange.close();
        client.emitsRej(Rej.TIMEOUT);
        passive.accept();
        server.emits(REP).to(client);
        client.emitsRej(Rej.INVALID_COMMUNICATION_ID).to(server);
        passive.reports(REJECTED);
        fixture.isOver();
    }

    @Test
    void requestThatReusesALiveQpEndsBothConnections() {
        establish();
        client.lastQpNumber--;
        CmFixture.Side second = client.connect(server);
        client.emits(REQ).to(server);
        assertThat(passive.reports(DISCONNECTED).cause().explain()).contains("restarted");
        server.emits(DREQ).to(client);
        server.emitsRej(Rej.STALE_CONNECTION).to(client);
        client.emits(DREP);
        active.reports(DISCONNECTED);
        assertThat(second.reports(REJECTED).rejectReason()).isEqualTo(10);
        fixture.isOver();
    }

    @Test
    void replyThatReusesALiveQpEndsBothConnections() {
        establish();
        CmFixture.Side first = active;
        server.lastQpNumber--;
        request();
        passive.accept();
        server.emits(REP).to(client);
        client.emits(DREQ);
        client.emitsRej(Rej.STALE_CONNECTION);
        first.reports(DISCONNECTED);
        active.reports(CONNECT_ERROR);
    }

    @Test
    void serverBehindARendezvousAddressAnswersFromItsOwn() {
        Gid loopback = CmFixture.gid("127.0.0.1");
        server.listen(PortSpace.TCP, loopback, 1);
        var named = new AddressHeader(loopback, 40000, loopback);
        active = client.connect(
                new CmAddressPair(
                        ServiceId.of(PortSpace.TCP, CmFixture.PORT),
                        named,
                        true,
                        client.gid,
                        CmFixture.gid("127.201.28.6"),
                        true),
                new ConnectionParams());
        client.emits(REQ).to(server);
        server.requests.getLast().accept();
        assertThat(server.emits(REP).to(client).flow().source()).isEqualTo(server.gid);
        assertThat(client.emits(RTU).flow().destination()).isEqualTo(server.gid);
        assertThat(active.changes.get(QpState.RTR).addressVector().destination())
                .isEqualTo(server.gid);
    }

    @Test
    void aWrongAcceptOrRejectThrowsAndLeavesTheRequestOpen() {
        request();
        assertThatThrownBy(() -> passive.accept(new ConnectionParams().privateData(new byte[197])))
                .hasMessageContaining("197 bytes")
                .hasMessageContaining("at most 196");
        assertThatThrownBy(() -> passive.exchange.reject(new byte[149])).hasMessageContaining("at most 148");
        assertThatThrownBy(() -> passive.exchange.accept(new ConnectionParams()))
                .hasMessageContaining("createQp");
        assertThatThrownBy(active::accept).hasMessageContaining("CONNECT_REQUEST");
        assertThatThrownBy(active.connection()::establish).hasMessageContaining("CONNECT_RESPONSE");
        finishHandshake();
        assertThatThrownBy(passive::accept).hasMessageContaining("answered already");
    }
}
