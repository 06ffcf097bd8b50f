package io.jrxe.cm;

import static io.jrxe.verbs.cm.CmEvent.Type.CONNECT_REQUEST;
import static io.jrxe.verbs.cm.CmEvent.Type.ESTABLISHED;
import static io.jrxe.verbs.cm.CmEvent.Type.REJECTED;
import static io.jrxe.verbs.cm.CmEvent.Type.UNREACHABLE;
import static io.jrxe.wire.cm.CmMessage.Kind.REJ;
import static io.jrxe.wire.cm.CmMessage.Kind.REQ;
import static io.jrxe.wire.cm.CmMessage.Kind.SIDR_REP;
import static io.jrxe.wire.cm.CmMessage.Kind.SIDR_REQ;
import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.observe.Counter;
import io.jrxe.verbs.Gid;
import io.jrxe.verbs.QpState;
import io.jrxe.verbs.cm.ConnectionParams;
import io.jrxe.verbs.cm.PortSpace;
import io.jrxe.wire.Flow;
import io.jrxe.wire.cm.AddressHeader;
import io.jrxe.wire.cm.AnsweredMessage;
import io.jrxe.wire.cm.Bytes;
import io.jrxe.wire.cm.Rej;
import io.jrxe.wire.cm.Req;
import io.jrxe.wire.cm.ServiceId;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ListenerTableTest extends Timeline {
    private static final ServiceId SERVICE = ServiceId.of(PortSpace.TCP, CmFixture.PORT);

    @Test
    void requestBeyondTheBacklogIsDroppedAndItsResendTaken() {
        server.listen(PortSpace.TCP, null, 1);
        request();
        client.connect(server);
        CmFixture.Sent second = client.emits(REQ).to(server);
        assertThat(server.sent()).isEmpty();
        assertThat(server.counters.get(Counter.DROP_CM_BACKLOG)).isEqualTo(1);
        finishHandshake();
        second.to(server);
        assertThat(server.requests).hasSize(2);
    }

    @Test
    void requestsThatAreWithdrawnUnreadCannotPileUp() {
        for (int i = 0; i < 10_000; i++) {
            client.connect(server).exchange.close();
            client.emits(REQ).to(server);
            client.emits(REJ).to(server);
        }
        assertThat(server.requests).hasSize(4);
        fixture.isOver();
    }

    @Test
    void rejectionsThatWaitToBeSentAreBounded() {
        client.connect(server);
        CmFixture.Sent request = client.emits(REQ);
        server.manager.stopListening(SERVICE);
        for (int i = 0; i < 5000; i++) {
            request.to(server);
        }
        assertThat(server.sent()).hasSize(1024);
    }

    @Test
    void listenerOnLoopbackIsNotReachedFromOutsideByNamingLoopback() {
        Gid loopback = CmFixture.gid("127.0.0.1");
        server.listen(PortSpace.TCP, loopback, 1);
        var named = new AddressHeader(loopback, 40000, loopback);
        client.connect(new CmAddressPair(SERVICE, named, true, client.gid, server.gid, false), new ConnectionParams());
        client.emits(REQ).to(server);
        server.emitsRej(Rej.NO_LISTENER);
    }

    @ParameterizedTest
    @CsvSource({"43, 2, 9", "50, 0x50, 26", "50, 0x20, 26", "71, 8, 12", "140, 1, 8", "13, 0x17, 8"})
    void requestThatCannotBeServedIsRefusedWithItsReason(int offset, int flippedBits, int reason) {
        client.connect(server);
        CmFixture.Sent request = client.emits(REQ);
        byte[] mad = request.message().encode();
        mad[24 + offset] ^= (byte) flippedBits;
        server.receive(request.flow(), mad);
        server.emitsRej(reason);
        assertThat(server.requests).isEmpty();
    }

    @Test
    void requestWaitsForTheNextListenerOfAPortThatHasAConnection() {
        establish();
        server.manager.stopListening(SERVICE);
        client.connect(server);
        client.emits(REQ).to(server).to(server);
        fixture.staysQuietFor(Duration.ofSeconds(1));
        server.listen(PortSpace.TCP, null, 4);
        assertThat(server.requests).hasSize(2);
        assertThat(server.sent()).isEmpty();
    }

    @Test
    void boundPortHoldsARequestForItsOwnGrace() {
        Duration grace = Duration.ofMillis(200);
        server.manager.stopListening(SERVICE);
        server.manager.expectListener(SERVICE, grace.toNanos());
        client.connect(server);
        client.emits(REQ).to(server);
        fixture.staysQuietFor(grace);
        server.emitsRej(Rej.NO_LISTENER);
    }

    @Test
    void boundPortThatNeverListensHoldsSixteenRequestsForThreeSeconds() {
        server.manager.stopListening(SERVICE);
        server.manager.expectListener(SERVICE);
        client.options.responseTimeout(Duration.ofMinutes(1), 0);
        for (int i = 0; i < 17; i++) {
            client.connect(server);
            client.emits(REQ).to(server);
        }
        server.emitsRej(Rej.NO_LISTENER);
        fixture.staysQuietFor(Duration.ofSeconds(3));
        assertThat(server.sent())
                .hasSize(16)
                .allMatch(sent -> sent.as(Rej.class).reason() == Rej.NO_LISTENER);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void clientAsksAPortThatItIsConnectedToAgainForThreeSeconds(boolean listenerAppears) {
        establish();
        active = client.connect(server);
        Req request = client.emits(REQ).as(Req.class);
        var rej = new Rej(0, 0, request.localId(), AnsweredMessage.REQ, Rej.NO_LISTENER, Bytes.NONE, Bytes.NONE);
        for (int i = 0; i < 44; i++) {
            client.receive(new Flow(server.gid, client.gid, 0), rej);
            fixture.staysQuietFor(Duration.ofNanos(4096L << 14));
            client.emits(REQ);
        }
        active.reports();
        if (listenerAppears) {
            server.receive(new Flow(client.gid, server.gid, 0), request);
            passive = server.requests.getLast();
            passive.reports(CONNECT_REQUEST);
            finishHandshake();
        } else {
            fixture.staysQuietFor(Duration.ofNanos(4096L << 14));
            assertThat(active.reports(REJECTED).rejectReason()).isEqualTo(8);
        }
    }

    @Test
    void datagramThatIsNoMessageIsCounted() {
        server.receive(new Flow(client.gid, server.gid, 0), new byte[256]);
        server.receive(new Flow(client.gid, server.gid, 0), new byte[8]);
        assertThat(server.counters.get(Counter.DROP_CM_MALFORMED)).isEqualTo(2);
        fixture.isOver();
    }

    @Test
    void damagedMessagesNeverThrowOrLeaveAnythingBehind() {
        var random = new Random(1);
        List<CmFixture.Side> clients = new ArrayList<>();
        List<CmFixture.Sent> history = new ArrayList<>();
        server.listen(PortSpace.TCP, null, 1000).listen(PortSpace.UDP, null, 1000);
        for (int step = 0, answered = 0; step < 20_000; step++) {
            if (step % 100 == 0) {
                history.clear();
                clients.add(client.connect(
                        client.addressesTo(PortSpace.values()[random.nextInt(2)], server.gid), new ConnectionParams()));
                clients.getLast().hasQp = random.nextBoolean();
            }
            for (CmFixture.Node node : List.of(client, server)) {
                history.addAll(node.sent());
                node.sent().clear();
            }
            CmFixture.Sent old = history.get(random.nextInt(history.size()));
            byte[] mad = old.message().encode();
            if (random.nextBoolean()) {
                mad[random.nextBoolean() ? 17 : 24 + random.nextInt(100)] ^= (byte) (1 << random.nextInt(8));
            }
            (old.flow().source().equals(client.gid) ? server : client).receive(old.flow(), mad);
            if (answered < server.requests.size() && random.nextInt(3) == 0) {
                server.requests.get(answered++).accept();
            }
        }
        assertThat(clients).anyMatch(side -> side.qpState == QpState.RTS);
        Stream.concat(clients.stream(), server.requests.stream()).forEach(side -> {
            side.reports.forEach(report -> assertThat(report.cause().explain()).endsWith("."));
            side.exchange.close();
        });
        for (CmFixture.Node node : List.of(client, server)) {
            node.manager.shutDown();
            node.sent().clear();
        }
        fixture.isOver();
    }

    @Test
    void sidrGivesTheServersQpAndALostReplyIsRepeated() {
        server.listen(PortSpace.UDP, null, 1);
        active = client.connect(
                client.addressesTo(PortSpace.UDP, server.gid), new ConnectionParams().privateData(new byte[] {1}));
        client.emits(SIDR_REQ).to(server).to(server);
        passive = server.requests.getLast();
        assertThat(passive.reports(CONNECT_REQUEST).params().privateData())
                .hasSize(180)
                .startsWith(1, 0);
        passive.accept(new ConnectionParams().privateData(new byte[] {2}));
        server.emits(SIDR_REP);
        fixture.staysQuietFor(CmFixture.RESPONSE_TIMEOUT);
        client.emits(SIDR_REQ).to(server);
        server.emits(SIDR_REP).to(client).to(client);

        CmEventData report = active.reports(ESTABLISHED);
        assertThat(report.params().privateData()).hasSize(136).startsWith(2, 0);
        assertThat(report.datagramTarget().qpNumber()).isEqualTo(passive.qpNumber);
        assertThat(report.datagramTarget().qKey()).isEqualTo(0x01234567);
        assertThat(report.datagramTarget().addressVector().destination()).isEqualTo(server.gid);
        assertThat(server.requests).hasSize(1);
        fixture.isOver();
    }

    @Test
    void sidrIsRejectedWithNoListenerAndByTheApplication() {
        active = client.connect(client.addressesTo(PortSpace.UDP, server.gid), new ConnectionParams());
        client.emits(SIDR_REQ).to(server);
        server.emits(SIDR_REP).to(client);
        assertThat(active.reports(UNREACHABLE).rejectReason()).isEqualTo(1);

        server.listen(PortSpace.UDP, null, 1);
        active = client.connect(client.addressesTo(PortSpace.UDP, server.gid), new ConnectionParams());
        client.emits(SIDR_REQ).to(server);
        server.requests.getLast().exchange.close();
        server.emits(SIDR_REP).to(client);
        assertThat(active.reports(UNREACHABLE).rejectReason()).isEqualTo(2);
        fixture.isOver();
    }

    @Test
    void unansweredSidrRequestTimesOut() {
        active = client.connect(client.addressesTo(PortSpace.UDP, server.gid), new ConnectionParams());
        loseEveryResend(client, SIDR_REQ);
        assertThat(active.reports(UNREACHABLE).timedOut()).isTrue();
        fixture.isOver();
    }
}
