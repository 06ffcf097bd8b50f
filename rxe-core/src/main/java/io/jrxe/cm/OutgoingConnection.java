package io.jrxe.cm;

import io.jrxe.observe.Cause;
import io.jrxe.verbs.Gid;
import io.jrxe.verbs.VerbsException;
import io.jrxe.verbs.cm.CmEvent;
import io.jrxe.verbs.cm.ConnectionParams;
import io.jrxe.wire.cm.Bytes;
import io.jrxe.wire.cm.CmMessage;
import io.jrxe.wire.cm.Offer;
import io.jrxe.wire.cm.Rej;
import io.jrxe.wire.cm.Rep;
import io.jrxe.wire.cm.Req;
import io.jrxe.wire.cm.Rtu;
import io.jrxe.wire.cm.Subject;

/** The end that asks: it sends the REQ, and answers the REP with the RTU. */
final class OutgoingConnection extends Connection {
    private static final int HOP_LIMIT = 64;

    /** 67 ms between requests, while a listener is awaited. */
    private static final int GRACE_TIMEOUT = 14;

    /** Until when a port with no listener is asked again. See {@link WaitingRoom}. */
    private final long graceEndsAt;

    private boolean awaitingListener;
    private final Offer offer;
    private final int retryCount;
    private final Bytes privateData;
    private Req request;

    OutgoingConnection(ConnectionManager manager, Way way, Options options, ConnectionParams params) {
        super(manager, way, options, State.AWAITING_PEER);
        int maxDepth = manager.host.maxReadDepth();
        privateData = requestData(params, CmMessage.Kind.REQ);
        offer = offer(
                params, Math.min(params.responderResources(), maxDepth), Math.min(params.initiatorDepth(), maxDepth));
        retryCount = params.retryCount();
        graceEndsAt =
                manager.context.timers().now() + (manager.directory.hasConnectionTo(way) ? WaitingRoom.GRACE_NANOS : 0);
        timeoutCode = options.patience().remoteTimeout();
        retries = options.patience().retries();
        request = newRequest(manager.host.mtu().apply(way.local()).code());
    }

    private Req newRequest(int mtuCode) {
        localId = manager.directory.add(this);
        transactionId = manager.context.random().nextLong();
        var route = new Req.Route(
                way().local(),
                way().peer(),
                mtuCode,
                0,
                trafficClass(),
                HOP_LIMIT,
                options.ackTimeout().orElse(Options.DEFAULT_ACK_TIMEOUT));
        return new Req(
                transactionId,
                localId,
                way().service(),
                Req.RC,
                offer,
                retryCount,
                route,
                options.patience(),
                privateData);
    }

    void start() {
        ask(request, timeoutCode, retries);
    }

    @Override
    public void refuseForWantOfListener() {
        onRefusal(refusal(Subject.REQ, Rej.NO_LISTENER, Bytes.NONE));
    }

    @Override
    void onSilence(Question.Silence silence) {
        if (state == State.AWAITING_PEER && awaitingListener && !silence.acknowledged()) {
            super.onRefusal(refusal(Subject.REQ, Rej.NO_LISTENER, Bytes.NONE));
        } else {
            super.onSilence(silence);
        }
    }

    @Override
    boolean onRefusal(Rej rej) {
        return (state == State.AWAITING_PEER && (awaitsListener(rej) || lowersMtu(rej))) || super.onRefusal(rej);
    }

    private boolean awaitsListener(Rej rej) {
        long tries = (graceEndsAt - manager.context.timers().now()) / Options.nanos(GRACE_TIMEOUT);
        awaitingListener = rej.reason() == Rej.NO_LISTENER && tries > 0;
        if (awaitingListener) {
            newQuestion(request, GRACE_TIMEOUT, (int) tries).awaitAnswer();
        }
        return awaitingListener;
    }

    private boolean lowersMtu(Rej rej) {
        int lowerMtuCode = rej.reason() == Rej.INVALID_MTU && rej.details().length() > 0
                ? (rej.details().toArray()[0] & 0xFF) >>> 4
                : 0;
        if (lowerMtuCode == 0 || lowerMtuCode >= request.route().mtuCode()) {
            return false;
        }
        // Under a new ID, so that a late copy of this REJ does not end the new attempt.
        manager.directory.remove(this, null);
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
            onReply(reply, source);
            return true;
        }
        if (reply.localId() != remoteId) {
            // The listener took a late copy of our REQ for a new request.
            manager.disown(reply, way().flow(trafficClass()));
            return false;
        }
        return repeat(state == State.AWAITING_APPLICATION ? stillThinking(Subject.REP) : readyToUse());
    }

    private void onReply(Rep reply, Gid source) {
        stopAsking();
        answeredFrom(source);
        remoteId = reply.localId();
        state = State.AWAITING_APPLICATION;
        settle(Terms.of(request, reply.offer(), receivePsn, manager.host.maxReadDepth()));
        if (manager.directory.endOlderUserOf(source, reply.offer())) {
            refuseReply(Rej.STALE_CONNECTION, Explanations.stale(way()));
            return;
        }
        manager.directory.addRemote(this, reply.offer(), remoteId);
        ConnectionParams peerParams = terms().asParams(reply.privateData());
        try {
            if (!readyQp(terms())) {
                report(Report.of(
                        CmEvent.Type.CONNECT_RESPONSE, Cause.of("The peer at %s accepted.", way()), peerParams));
                return;
            }
        } catch (IllegalStateException | IllegalArgumentException | VerbsException e) {
            refuseReply(
                    Rej.BY_APPLICATION,
                    Cause.of(
                            "The peer at %s accepted, but the queue pair could not be made ready. %s",
                            way(), String.valueOf(e.getMessage())));
            return;
        }
        establish();
        report(established(peerParams));
    }

    private void refuseReply(int reason, Cause cause) {
        send(refusal(Subject.REP, reason, Bytes.NONE));
        fail(Report.of(CmEvent.Type.CONNECT_ERROR, cause), null);
    }

    @Override
    public void establish() {
        if (state == State.AWAITING_APPLICATION) {
            state = State.ESTABLISHED;
            send(readyToUse());
        } else if (state != State.ENDED) {
            throw new IllegalStateException(
                    "Cannot establish the connection to " + way() + ": call this once, after CONNECT_RESPONSE.");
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
        send(refusal(Subject.REP, Rej.BY_APPLICATION, fit(data, CmMessage.Kind.REJ.privateDataBytes(), "reject")));
        end(null);
    }

    @Override
    void abandonHandshake() {
        send(
                state == State.AWAITING_PEER
                        ? refusal(Subject.OTHER, Rej.TIMEOUT, Bytes.NONE)
                        : refusal(Subject.REP, Rej.BY_APPLICATION, Bytes.NONE));
        end(null);
    }

    @Override
    Subject ownSubject() {
        return Subject.REQ;
    }

    private Rtu readyToUse() {
        return new Rtu(transactionId, localId, remoteId, Bytes.NONE);
    }
}
