package io.jrxe.cm;

import io.jrxe.observe.Cause;
import io.jrxe.verbs.Gid;
import io.jrxe.verbs.cm.CmEvent;
import io.jrxe.verbs.cm.ConnectionParams;
import io.jrxe.wire.cm.AddressHeader;
import io.jrxe.wire.cm.Bytes;
import io.jrxe.wire.cm.CmMessage;
import io.jrxe.wire.cm.SidrRep;
import io.jrxe.wire.cm.SidrReq;
import org.jspecify.annotations.Nullable;

/** Either side of a look-up of a UD service (SIDR): one question and one answer, with nothing to take down. */
final class Lookup extends Conversation {
    private final SidrReq request;
    private boolean finished;

    Lookup(ConnectionManager manager, Way way, Options options, ConnectionParams params) {
        super(manager, way, options);
        Bytes privateData = requestData(params, CmMessage.Kind.SIDR_REQ);
        request = new SidrReq(
                manager.context.random().nextLong(), manager.directory.add(this), way.service(), privateData);
    }

    Lookup(ConnectionManager manager, Way way, Options options, SidrReq request) {
        super(manager, way, options);
        this.request = request;
        manager.directory.add(this);
        manager.directory.addRemote(this, request);
    }

    static SidrRep answer(SidrReq request, int status, int qpNumber, Bytes privateData) {
        int qKey = status == SidrRep.SUCCESS ? SidrRep.UD_Q_KEY : 0;
        return new SidrRep(
                request.transactionId(), request.requestId(), status, qpNumber, request.service(), qKey, privateData);
    }

    void start() {
        ask(request, options.patience().remoteTimeout(), options.patience().retries());
    }

    ConnectionParams peerParams() {
        return new ConnectionParams()
                .privateData(AddressHeader.strip(request.privateData()).toArray());
    }

    @Override
    public void accept(ConnectionParams params) {
        checkUnanswered("accept");
        Bytes privateData = fit(params.privateData(), CmMessage.Kind.SIDR_REP.privateDataBytes(), "accept");
        useQp(params);
        give(answer(request, SidrRep.SUCCESS, params.qpNumber(), privateData));
    }

    @Override
    public void reject(byte[] privateData) {
        checkUnanswered("reject");
        give(answer(
                request, SidrRep.REFUSED, 0, fit(privateData, CmMessage.Kind.SIDR_REP.privateDataBytes(), "reject")));
    }

    @Override
    public void refuseForWantOfListener() {
        SidrRep refusal = answer(request, SidrRep.NO_LISTENER, 0, Bytes.NONE);
        if (way().outgoing()) {
            onMessage(refusal, way().peer());
        } else {
            give(refusal);
        }
    }

    private void give(SidrRep answer) {
        leaveBacklog();
        if (!finished) {
            send(answer);
            finish(answer);
        }
    }

    @Override
    boolean onMessage(CmMessage message, Gid source) {
        if (message instanceof SidrReq) {
            return repeat(null);
        }
        if (!(message instanceof SidrRep answer) || !way().outgoing()) {
            return false;
        }
        finish(null);
        if (answer.status() != SidrRep.SUCCESS) {
            report(Report.refusal(
                    CmEvent.Type.UNREACHABLE,
                    Explanations.refused(way(), answer),
                    answer.status(),
                    answer.privateData()));
            return true;
        }
        answeredFrom(source);
        report(new Report(
                CmEvent.Type.ESTABLISHED,
                Cause.of("The UD service at %s is QP 0x%06x at GID %s.", way(), answer.qpNumber(), source),
                new ConnectionParams()
                        .privateData(answer.privateData().toArray())
                        .qpNumber(answer.qpNumber()),
                0,
                false,
                new UdTarget(route(), answer.qpNumber(), answer.qKey())));
        return true;
    }

    @Override
    void onSilence(Question.Silence silence) {
        finish(null);
        report(Report.timeout(CmEvent.Type.UNREACHABLE, Explanations.unanswered(way(), silence)));
    }

    @Override
    void onClose() {
        shutDown();
    }

    @Override
    void shutDown() {
        if (way().outgoing()) {
            finish(null);
        } else {
            give(answer(request, SidrRep.REFUSED, 0, Bytes.NONE));
        }
    }

    private void finish(@Nullable SidrRep lastWord) {
        finished = true;
        stopAsking();
        manager.directory.remove(this, lastWord);
    }
}
