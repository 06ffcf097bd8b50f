package io.jrxe.cm;

import static io.jrxe.verbs.cm.CmEvent.Type.CONNECT_REQUEST;
import static io.jrxe.verbs.cm.CmEvent.Type.ESTABLISHED;
import static io.jrxe.wire.cm.CmMessage.Kind.REP;
import static io.jrxe.wire.cm.CmMessage.Kind.REQ;
import static io.jrxe.wire.cm.CmMessage.Kind.RTU;
import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.verbs.cm.PortSpace;
import io.jrxe.wire.cm.CmMessage;

/** A client and a server that listens, with the steps that many timelines begin with. */
abstract class Timeline {
    final CmFixture fixture = new CmFixture();
    final CmFixture.Node client = fixture.node("10.0.0.1");
    final CmFixture.Node server = fixture.node("10.0.0.2").listen(PortSpace.TCP, null, 4);
    CmFixture.Side active;
    CmFixture.Side passive;

    /** Goes as far as the server's CONNECT_REQUEST, and returns the REQ. */
    CmFixture.Sent request() {
        active = client.connect(server);
        CmFixture.Sent request = client.emits(REQ).to(server);
        passive = server.requests.getLast();
        passive.reports(CONNECT_REQUEST);
        return request;
    }

    /** Connects, and returns the REQ. */
    CmFixture.Sent establish() {
        CmFixture.Sent request = request();
        finishHandshake();
        return request;
    }

    void finishHandshake() {
        passive.accept();
        server.emits(REP).to(client);
        client.emits(RTU).to(server);
        active.reports(ESTABLISHED);
        passive.reports(ESTABLISHED);
    }

    /** Loses all fifteen resends of a message, and waits out the last. */
    void loseEveryResend(CmFixture.Node sender, CmMessage.Kind kind) {
        CmMessage first = sender.emits(kind).message();
        for (int resend = 1; resend <= 15; resend++) {
            fixture.staysQuietFor(CmFixture.RESPONSE_TIMEOUT);
            assertThat(sender.emits(kind).message()).isEqualTo(first);
        }
        fixture.staysQuietFor(CmFixture.RESPONSE_TIMEOUT);
    }
}
