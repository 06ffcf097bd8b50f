package io.jrxe.cm;

import io.jrxe.observe.Cause;
import io.jrxe.transport.EngineServices;
import io.jrxe.verbs.Gid;
import io.jrxe.verbs.cm.ConnectionParams;
import io.jrxe.wire.cm.AddressHeader;
import io.jrxe.wire.cm.AnsweredMessage;
import io.jrxe.wire.cm.Bytes;
import io.jrxe.wire.cm.CmMessage;
import io.jrxe.wire.cm.QpParams;
import io.jrxe.wire.cm.Rej;
import io.jrxe.wire.cm.Rep;
import io.jrxe.wire.cm.Req;
import io.jrxe.wire.cm.Rtu;
import org.jspecify.annotations.Nullable;

/** The passive side of a connection: it answers the REQ with a REP, and waits for the RTU. */
final class PassiveConnection extends CmConnection {
    /**
     * The timeout code for about four seconds (Linux: CMA_CM_RESPONSE_TIMEOUT). A requester cannot make us wait longer,
     * unless our own option is longer.
     */
    private static final int LONGEST_TIMEOUT = 20;

    private final Req request;
    private @Nullable Rep reply;
    private boolean disconnectWhenEstablished;

    PassiveConnection(
            EngineServices services,
            LocalDevice device,
            MadSender mads,
            CmIdTable<CmExchange> ids,
            CmAddressPair addresses,
            CmIdOptions options,
            Req request) {
        super(services, device, mads, ids, addresses, options, State.AWAITING_APPLICATION);
        this.request = request;
        localId = ids.add(this);
        remoteId = request.localId();
        transactionId = request.transactionId();
        timeoutCode = Math.min(
                request.timeouts().localTimeout(),
                Math.max(LONGEST_TIMEOUT, options.cmTimeouts().localTimeout()));
        retries = request.timeouts().retries();
        setNegotiated(NegotiatedParams.of(request, request.qpParams(), receivePsn, device.maxReadDepth()));
        ids.addRemote(this, addresses, request.qpParams(), remoteId);
    }

    ConnectionParams peerParams() {
        return negotiated().asParams(AddressHeader.strip(request.privateData()));
    }

    @Override
    int trafficClass() {
        return options.trafficClass().orElse(request.primaryPath().trafficClass());
    }

    @Override
    public void accept(ConnectionParams params) {
        checkUnanswered("accept");
        Bytes privateData = checkedPrivateData(params.privateData(), CmMessage.Kind.REP.privateDataBytes(), "accept");
        NegotiatedParams agreed = options.followsLinux()
                ? negotiated().withDepthsOf(params, device.maxReadDepth())
                : negotiated().loweredTo(params);
        QpParams qpParams = buildQpParams(params, agreed.responderResources(), agreed.initiatorDepth());
        if (state == State.ENDED) {
            flushQp();
        } else {
            // The QP reaches RTS before the REP leaves, because data can overtake the RTU (Linux: cma_accept_ib).
            Cause obstacle = moveQpToRts(agreed);
            if (obstacle != null) {
                throw new IllegalStateException(obstacle.explain());
            }
            setNegotiated(agreed);
            state = State.AWAITING_PEER;
            reply = new Rep(transactionId, localId, remoteId, qpParams, ACK_DELAY, privateData);
            sendUntilAnswered(reply, timeoutCode, retries);
        }
        markAnswered();
    }

    @Override
    public void reject(byte[] privateData) {
        checkUnanswered("reject");
        sendRej(Rej.BY_APPLICATION, checkedPrivateData(privateData, CmMessage.Kind.REJ.privateDataBytes(), "reject"));
    }

    @Override
    public void rejectAsNoListener() {
        sendRej(Rej.NO_LISTENER, Bytes.NONE);
    }

    private void sendRej(int reason, Bytes privateData) {
        markAnswered();
        if (state != State.ENDED) {
            Rej rej = buildRej(AnsweredMessage.REQ, reason, privateData);
            send(rej);
            end(rej);
        }
    }

    @Override
    boolean onHandshake(CmMessage message, Gid source) {
        if (message instanceof Req) {
            // A duplicate REQ gets an MRA (Linux: cm_dup_req_handler). Unlike Linux, we also resend a REP for it.
            return answerDuplicate(
                    switch (state) {
                        case AWAITING_APPLICATION -> buildMra(AnsweredMessage.REQ);
                        case AWAITING_PEER -> reply;
                        case ESTABLISHED, DISCONNECTING, DREQ_RECEIVED, ENDED -> null;
                    });
        }
        // Linux: cm_rtu_handler
        if (!(message instanceof Rtu rtu) || rtu.localId() != remoteId || state == State.AWAITING_APPLICATION) {
            return false;
        }
        if (state != State.AWAITING_PEER) {
            return answerDuplicate(null);
        }
        onFirstPacket();
        return true;
    }

    @Override
    public void onFirstPacket() {
        if (state != State.AWAITING_PEER) {
            return;
        }
        cancelPending();
        state = State.ESTABLISHED;
        report(established(peerParams()));
        if (disconnectWhenEstablished) {
            disconnect();
        }
    }

    @Override
    void abandonHandshake() {
        if (state == State.AWAITING_APPLICATION) {
            sendRej(Rej.BY_APPLICATION, Bytes.NONE);
        } else {
            // The peer may be connected already. A REJ is never resent, so only a DREQ is sure to reach it.
            disconnectWhenEstablished = true;
        }
    }

    @Override
    void shutDown() {
        if (state == State.AWAITING_PEER) {
            send(buildDreq());
        }
        super.shutDown();
    }

    @Override
    public void establish() {
        throw new IllegalStateException("Only the side that connects calls establish. Accept the request from "
                + addresses() + ", and wait for ESTABLISHED.");
    }

    @Override
    AnsweredMessage mraSubject() {
        return AnsweredMessage.REP;
    }
}
