package io.jrxe.cm;

import io.jrxe.observe.Cause;
import io.jrxe.transport.EngineServices;
import io.jrxe.verbs.Gid;
import io.jrxe.verbs.cm.CmEvent;
import io.jrxe.verbs.cm.ConnectionParams;
import io.jrxe.wire.cm.AddressHeader;
import io.jrxe.wire.cm.Bytes;
import io.jrxe.wire.cm.CmMessage;
import io.jrxe.wire.cm.SidrRep;
import io.jrxe.wire.cm.SidrReq;
import org.jspecify.annotations.Nullable;

/**
 * Either side of a service ID resolution (SIDR), which finds a UD service's QP with one SIDR_REQ and one SIDR_REP
 * (Linux: cm_sidr_req_handler, cm_sidr_rep_handler).
 */
final class SidrExchange extends CmExchange {
    private final SidrReq request;
    private boolean finished;

    SidrExchange(
            EngineServices services,
            LocalDevice device,
            MadSender mads,
            CmIdTable<CmExchange> ids,
            CmAddressPair addresses,
            CmIdOptions options,
            ConnectionParams params) {
        super(services, device, mads, ids, addresses, options);
        Bytes privateData = requestData(params, CmMessage.Kind.SIDR_REQ);
        request = new SidrReq(services.random().nextLong(), ids.add(this), addresses.service(), privateData);
    }

    SidrExchange(
            EngineServices services,
            LocalDevice device,
            MadSender mads,
            CmIdTable<CmExchange> ids,
            CmAddressPair addresses,
            CmIdOptions options,
            SidrReq request) {
        super(services, device, mads, ids, addresses, options);
        this.request = request;
        ids.add(this);
        ids.addRemote(this, addresses, request);
    }

    static SidrRep rep(SidrReq request, int status, int qpNumber, Bytes privateData) {
        int qKey = status == SidrRep.SUCCESS ? SidrRep.UD_Q_KEY : 0;
        return new SidrRep(
                request.transactionId(), request.requestId(), status, qpNumber, request.service(), qKey, privateData);
    }

    void start() {
        sendUntilAnswered(
                request,
                options.cmTimeouts().remoteTimeout(),
                options.cmTimeouts().retries());
    }

    ConnectionParams peerParams() {
        return new ConnectionParams()
                .privateData(AddressHeader.strip(request.privateData()).toArray());
    }

    @Override
    public void accept(ConnectionParams params) {
        checkUnanswered("accept");
        Bytes privateData =
                checkedPrivateData(params.privateData(), CmMessage.Kind.SIDR_REP.privateDataBytes(), "accept");
        useQp(params);
        sendRep(rep(request, SidrRep.SUCCESS, params.qpNumber(), privateData));
    }

    @Override
    public void reject(byte[] privateData) {
        checkUnanswered("reject");
        sendRep(rep(
                request,
                SidrRep.REFUSED,
                0,
                checkedPrivateData(privateData, CmMessage.Kind.SIDR_REP.privateDataBytes(), "reject")));
    }

    @Override
    public void rejectAsNoListener() {
        SidrRep rejection = rep(request, SidrRep.NO_LISTENER, 0, Bytes.NONE);
        if (addresses().active()) {
            onMessage(rejection, addresses().peer());
        } else {
            sendRep(rejection);
        }
    }

    private void sendRep(SidrRep rep) {
        markAnswered();
        if (!finished) {
            send(rep);
            finish(rep);
        }
    }

    @Override
    boolean onMessage(CmMessage message, Gid source) {
        if (message instanceof SidrReq) {
            return answerDuplicate(null);
        }
        if (!(message instanceof SidrRep rep) || !addresses().active()) {
            return false;
        }
        finish(null);
        if (rep.status() != SidrRep.SUCCESS) {
            report(CmEventData.rejection(
                    CmEvent.Type.UNREACHABLE,
                    CmExplanations.refused(addresses(), rep),
                    rep.status(),
                    rep.privateData()));
            return true;
        }
        answeredFrom(source);
        report(new CmEventData(
                CmEvent.Type.ESTABLISHED,
                Cause.of("The UD service at %s is QP 0x%06x at GID %s.", addresses(), rep.qpNumber(), source),
                new ConnectionParams().privateData(rep.privateData().toArray()).qpNumber(rep.qpNumber()),
                0,
                false,
                new UdTarget(route(), rep.qpNumber(), rep.qKey())));
        return true;
    }

    @Override
    void onTimeout(PendingMad.Unanswered unanswered) {
        finish(null);
        report(CmEventData.timeout(CmEvent.Type.UNREACHABLE, CmExplanations.unanswered(addresses(), unanswered)));
    }

    @Override
    void onClose() {
        shutDown();
    }

    @Override
    void shutDown() {
        if (addresses().active()) {
            finish(null);
        } else {
            sendRep(rep(request, SidrRep.REFUSED, 0, Bytes.NONE));
        }
    }

    private void finish(@Nullable SidrRep finalReply) {
        finished = true;
        cancelPending();
        ids.remove(this, finalReply);
    }
}
