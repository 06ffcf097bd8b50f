package io.jrxe.cm;

import io.jrxe.verbs.Gid;
import io.jrxe.verbs.cm.ConnectionParams;
import io.jrxe.wire.cm.AddressHeader;
import io.jrxe.wire.cm.Bytes;
import io.jrxe.wire.cm.CmMessage;
import io.jrxe.wire.cm.Offer;
import io.jrxe.wire.cm.Rej;
import io.jrxe.wire.cm.Rep;
import io.jrxe.wire.cm.Req;
import io.jrxe.wire.cm.Rtu;
import io.jrxe.wire.cm.Subject;
import org.jspecify.annotations.Nullable;

/** The end that is asked: it answers the REQ with a REP, and waits for the RTU. */
final class IncomingConnection extends Connection {
    /** About four seconds, Linux's default. A requester cannot make us wait longer unless our own option is longer. */
    private static final int LONGEST_TIMEOUT = 20;
    /** The code that rxe announces. */
    private static final int ACK_DELAY = 15;

    private final Req request;
    private @Nullable Rep reply;
    private boolean disconnectWhenEstablished;

    IncomingConnection(ConnectionManager manager, Way way, Options options, Req request) {
        super(manager, way, options, State.AWAITING_APPLICATION);
        this.request = request;
        localId = manager.directory.add(this);
        remoteId = request.localId();
        transactionId = request.transactionId();
        timeoutCode = Math.min(
                request.patience().localTimeout(),
                Math.max(LONGEST_TIMEOUT, options.patience().localTimeout()));
        retries = request.patience().retries();
        settle(Terms.of(request, request.offer(), receivePsn, manager.host.maxReadDepth()));
        manager.directory.addRemote(this, request.offer(), remoteId);
    }

    ConnectionParams peerParams() {
        return terms().asParams(AddressHeader.strip(request.privateData()));
    }

    @Override
    int trafficClass() {
        return options.trafficClass().orElse(request.route().trafficClass());
    }

    @Override
    public void accept(ConnectionParams params) {
        checkUnanswered("accept");
        Bytes privateData = fit(params.privateData(), CmMessage.Kind.REP.privateDataBytes(), "accept");
        Terms agreed = terms().loweredTo(params);
        Offer offer = offer(params, agreed.responderResources(), agreed.initiatorDepth());
        if (state == State.ENDED) {
            flushQp();
        } else {
            // The QP comes first, since data can overtake the RTU.
            readyQp(agreed);
            settle(agreed);
            state = State.AWAITING_PEER;
            reply = new Rep(transactionId, localId, remoteId, offer, ACK_DELAY, privateData);
            ask(reply, timeoutCode, retries);
        }
        leaveBacklog();
    }

    @Override
    public void reject(byte[] privateData) {
        checkUnanswered("reject");
        refuse(Rej.BY_APPLICATION, fit(privateData, CmMessage.Kind.REJ.privateDataBytes(), "reject"));
    }

    @Override
    public void refuseForWantOfListener() {
        refuse(Rej.NO_LISTENER, Bytes.NONE);
    }

    private void refuse(int reason, Bytes privateData) {
        leaveBacklog();
        if (state != State.ENDED) {
            Rej refusal = refusal(Subject.REQ, reason, privateData);
            send(refusal);
            end(refusal);
        }
    }

    @Override
    boolean onHandshake(CmMessage message, Gid source) {
        if (message instanceof Req) {
            return repeat(
                    switch (state) {
                        case AWAITING_APPLICATION -> stillThinking(Subject.REQ);
                        case AWAITING_PEER -> reply;
                        case ESTABLISHED, DISCONNECTING, ENDED -> null;
                    });
        }
        if (!(message instanceof Rtu rtu) || rtu.localId() != remoteId || state == State.AWAITING_APPLICATION) {
            return false;
        }
        if (state != State.AWAITING_PEER) {
            return repeat(null);
        }
        onFirstPacket();
        return true;
    }

    @Override
    public void onFirstPacket() {
        if (state != State.AWAITING_PEER) {
            return;
        }
        stopAsking();
        state = State.ESTABLISHED;
        report(established(peerParams()));
        if (disconnectWhenEstablished) {
            disconnect();
        }
    }

    @Override
    void abandonHandshake() {
        if (state == State.AWAITING_APPLICATION) {
            refuse(Rej.BY_APPLICATION, Bytes.NONE);
        } else {
            // The peer may be connected already. Nobody resends a REJ, so only a DREQ is sure to reach it.
            disconnectWhenEstablished = true;
        }
    }

    @Override
    void shutDown() {
        if (state == State.AWAITING_PEER) {
            send(disconnectRequest());
        }
        super.shutDown();
    }

    @Override
    public void establish() {
        throw new IllegalStateException("Only the side that connects calls establish. Accept the request from " + way()
                + ", and wait for ESTABLISHED.");
    }

    @Override
    Subject ownSubject() {
        return Subject.REP;
    }
}
