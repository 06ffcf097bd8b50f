package io.jrxe.cm;

import io.jrxe.observe.Cause;
import io.jrxe.transport.EngineServices;
import io.jrxe.verbs.Gid;
import io.jrxe.verbs.cm.CmEvent;
import io.jrxe.verbs.cm.ConnectionParams;
import io.jrxe.wire.IpHeader;
import io.jrxe.wire.TimeoutCode;
import io.jrxe.wire.cm.AnsweredMessage;
import io.jrxe.wire.cm.Bytes;
import io.jrxe.wire.cm.CmMessage;
import io.jrxe.wire.cm.QpParams;
import io.jrxe.wire.cm.Rej;
import io.jrxe.wire.cm.Rep;
import io.jrxe.wire.cm.Req;
import io.jrxe.wire.cm.Rtu;

/** The active side of a connection: it sends the REQ, and answers the REP with the RTU. */
final class ActiveConnection extends CmConnection {

    /** The timeout code, 67 ms, between REQs to a port that is expected to get a listener. */
    private static final int GRACE_TIMEOUT = 14;

    /** Until this time a "no listener" REJ is followed by another REQ. See {@link ReqsAwaitingListener}. */
    private final long graceEndsAt;

    private boolean awaitingListener;
    private final QpParams qpParams;
    private final int retryCount;
    private final Bytes privateData;
    private Req request;

    ActiveConnection(
            EngineServices services,
            LocalDevice device,
            MadSender mads,
            CmIdTable<CmExchange> ids,
            CmAddressPair addresses,
            CmIdOptions options,
            ConnectionParams params) {
        super(services, device, mads, ids, addresses, options, State.AWAITING_PEER);
        int maxDepth = device.maxReadDepth();
        privateData = requestData(params, CmMessage.Kind.REQ);
        qpParams = buildQpParams(
                params, Math.min(params.responderResources(), maxDepth), Math.min(params.initiatorDepth(), maxDepth));
        retryCount = params.retryCount();
        graceEndsAt = services.timers().now() + (ids.hasConnectionTo(addresses) ? ReqsAwaitingListener.GRACE_NANOS : 0);
        timeoutCode = options.cmTimeouts().remoteTimeout();
        retries = options.cmTimeouts().retries();
        request = newRequest(device.mtu().apply(addresses.local()).code());
    }

    /** Builds a REQ under a new communication ID (Linux: cma_connect_ib). */
    private Req newRequest(int mtuCode) {
        localId = ids.add(this);
        transactionId = services.random().nextLong();
        var route = new Req.PrimaryPath(
                addresses().local(),
                addresses().peer(),
                mtuCode,
                0,
                trafficClass(),
                IpHeader.HOP_LIMIT,
                peerAckTimeout());
        return new Req(
                transactionId,
                localId,
                addresses().service(),
                Req.RC,
                qpParams,
                retryCount,
                route,
                options.cmTimeouts(),
                privateData);
    }

    /** Linux adds its own ACK delay, and rounds the sum to a power of two (Linux: cm_ack_timeout). */
    private int peerAckTimeout() {
        int code = options.pathAckTimeout();
        return options.followsLinux() ? Math.max(code, ACK_DELAY) + (Math.abs(code - ACK_DELAY) <= 1 ? 1 : 0) : code;
    }

    void start() {
        sendUntilAnswered(request, timeoutCode, retries);
    }

    @Override
    public void rejectAsNoListener() {
        onRej(buildRej(AnsweredMessage.REQ, Rej.NO_LISTENER, Bytes.NONE));
    }

    @Override
    void onTimeout(PendingMad.Unanswered unanswered) {
        if (state == State.AWAITING_PEER && awaitingListener && !unanswered.acknowledged()) {
            super.onRej(buildRej(AnsweredMessage.REQ, Rej.NO_LISTENER, Bytes.NONE));
        } else {
            super.onTimeout(unanswered);
        }
    }

    @Override
    boolean onRej(Rej rej) {
        return (state == State.AWAITING_PEER && (awaitsListener(rej) || lowersMtu(rej))) || super.onRej(rej);
    }

    private boolean awaitsListener(Rej rej) {
        long tries = (graceEndsAt - services.timers().now()) / TimeoutCode.nanos(GRACE_TIMEOUT);
        awaitingListener = rej.reason() == Rej.NO_LISTENER && tries > 0;
        if (awaitingListener) {
            awaitResponse(request, GRACE_TIMEOUT, (int) tries);
        }
        return awaitingListener;
    }

    private boolean lowersMtu(Rej rej) {
        int lowerMtuCode = rej.reason() == Rej.INVALID_MTU && rej.details().length() > 0
                ? (rej.details().toArray()[0] & 0xFF) >>> 4
                : 0;
        if (lowerMtuCode == 0 || lowerMtuCode >= request.primaryPath().mtuCode()) {
            return false;
        }
        // The new REQ has a new communication ID, so that a late copy of this REJ does not end the new attempt.
        ids.remove(this, null);
        request = newRequest(lowerMtuCode);
        start();
        return true;
    }

    @Override
    boolean onHandshake(CmMessage message, Gid source) {
        if (!(message instanceof Rep reply)) {
            return false;
        }
        if (state == State.AWAITING_PEER) {
            onRep(reply, source);
            return true;
        }
        if (reply.localId() != remoteId) {
            // The listener took a late copy of our REQ for a new request.
            mads.reply(flow(), reply.rejectAsUnknown());
            return false;
        }
        // Linux: cm_dup_rep_handler
        return answerDuplicate(state == State.AWAITING_APPLICATION ? buildMra(AnsweredMessage.REP) : buildRtu());
    }

    /**
     * Takes the QP to RTS and sends the RTU, or leaves both to the application (Linux: cm_rep_handler, cma_rep_recv).
     */
    private void onRep(Rep reply, Gid source) {
        cancelPending();
        answeredFrom(source);
        remoteId = reply.localId();
        state = State.AWAITING_APPLICATION;
        setNegotiated(NegotiatedParams.of(request, reply.qpParams(), receivePsn, device.maxReadDepth()));
        if (endStale(ids, source, reply.qpParams())) {
            rejectRep(Rej.STALE_CONNECTION, CmExplanations.stale(addresses()));
            return;
        }
        ids.addRemote(this, addresses(), reply.qpParams(), remoteId);
        ConnectionParams peerParams = negotiated().asParams(reply.privateData());
        if (!hasQp()) {
            report(CmEventData.of(
                    CmEvent.Type.CONNECT_RESPONSE, Cause.of("The peer at %s accepted.", addresses()), peerParams));
            return;
        }
        Cause obstacle = moveQpToRts(negotiated());
        if (obstacle != null) {
            rejectRep(
                    Rej.BY_APPLICATION,
                    Cause.of("The peer at %s accepted, but the queue pair could not be made ready.", addresses())
                            .then(obstacle));
            return;
        }
        establish();
        report(established(peerParams));
    }

    private void rejectRep(int reason, Cause cause) {
        send(buildRej(AnsweredMessage.REP, reason, Bytes.NONE));
        fail(CmEventData.of(CmEvent.Type.CONNECT_ERROR, cause), null);
    }

    @Override
    public void establish() {
        if (state == State.AWAITING_APPLICATION) {
            state = State.ESTABLISHED;
            send(buildRtu());
        } else if (state != State.ENDED) {
            throw new IllegalStateException(
                    "Cannot establish the connection to " + addresses() + ": call this once, after CONNECT_RESPONSE.");
        }
    }

    @Override
    public void accept(ConnectionParams params) {
        checkUnanswered("accept");
    }

    @Override
    public void reject(byte[] data) {
        if (state != State.AWAITING_APPLICATION) {
            checkUnanswered("reject");
        }
        send(buildRej(
                AnsweredMessage.REP,
                Rej.BY_APPLICATION,
                checkedPrivateData(data, CmMessage.Kind.REJ.privateDataBytes(), "reject")));
        end(null);
    }

    @Override
    void abandonHandshake() {
        send(
                state == State.AWAITING_PEER
                        ? buildRej(AnsweredMessage.OTHER, Rej.TIMEOUT, Bytes.NONE)
                        : buildRej(AnsweredMessage.REP, Rej.BY_APPLICATION, Bytes.NONE));
        end(null);
    }

    @Override
    AnsweredMessage mraSubject() {
        return AnsweredMessage.REQ;
    }

    private Rtu buildRtu() {
        return new Rtu(transactionId, localId, remoteId, Bytes.NONE);
    }
}
