package io.jrxe.cm;

import io.jrxe.verbs.AddressVector;
import io.jrxe.verbs.Mtu;
import io.jrxe.verbs.QpAttributes;
import io.jrxe.verbs.QpState;
import io.jrxe.verbs.cm.ConnectionParams;
import io.jrxe.wire.cm.Bytes;
import io.jrxe.wire.cm.QpParams;
import io.jrxe.wire.cm.Req;

/**
 * The parameters that a REQ and its REP determine for the QP on one side.
 *
 * @param peer what the other side offered
 * @param receivePsn the starting PSN that this side announces
 */
record NegotiatedParams(Req request, QpParams peer, int receivePsn, int responderResources, int initiatorDepth) {
    /**
     * The greatest depths that the peer's offer and the device allow. One side's initiator depth is limited by the
     * other's responder resources.
     */
    static NegotiatedParams of(Req request, QpParams peer, int receivePsn, int maxReadDepth) {
        return new NegotiatedParams(
                request,
                peer,
                receivePsn,
                Math.min(peer.initiatorDepth(), maxReadDepth),
                Math.min(peer.responderResources(), maxReadDepth));
    }

    NegotiatedParams loweredTo(ConnectionParams requested) {
        return new NegotiatedParams(
                request,
                peer,
                receivePsn,
                Math.min(responderResources, requested.responderResources()),
                Math.min(initiatorDepth, requested.initiatorDepth()));
    }

    /** The client adopts the depths of the REP, even if they are above its own (Linux: cm_rep_handler). */
    NegotiatedParams withDepthsOf(ConnectionParams requested, int maxReadDepth) {
        return new NegotiatedParams(
                request,
                peer,
                receivePsn,
                Math.min(maxReadDepth, requested.responderResources()),
                Math.min(maxReadDepth, requested.initiatorDepth()));
    }

    /** What the peer asked for, as an event shows it. */
    ConnectionParams asParams(Bytes privateData) {
        return new ConnectionParams()
                .privateData(privateData.toArray())
                .responderResources(peer.initiatorDepth())
                .initiatorDepth(peer.responderResources())
                .retryCount(request.retryCount())
                .rnrRetryCount(peer.rnrRetryCount())
                .qpNumber(peer.qpNumber())
                .usesSrq(peer.usesSrq());
    }

    /** Linux: cm_init_qp_rtr_attr. */
    QpAttributes toRtr(AddressVector route, int minRnrTimer) {
        return new QpAttributes()
                .state(QpState.RTR)
                .addressVector(route)
                .pathMtu(Mtu.ofCode(request.primaryPath().mtuCode()))
                .destinationQp(peer.qpNumber())
                .receivePsn(receivePsn)
                .responderResources(responderResources)
                .minRnrTimer(minRnrTimer);
    }

    /** Linux: cm_init_qp_rts_attr. */
    QpAttributes toRts(CmIdOptions options) {
        return new QpAttributes()
                .state(QpState.RTS)
                .sendPsn(peer.startingPsn())
                .ackTimeout(options.ackTimeout().orElse(request.primaryPath().ackTimeout()))
                .retryCount(request.retryCount())
                .rnrRetryCount(peer.rnrRetryCount())
                .initiatorDepth(initiatorDepth);
    }
}
