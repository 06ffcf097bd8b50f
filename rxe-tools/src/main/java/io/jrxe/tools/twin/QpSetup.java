package io.jrxe.tools.twin;

import io.jrxe.verbs.Access;
import io.jrxe.verbs.AddressVector;
import io.jrxe.verbs.Mtu;
import io.jrxe.verbs.ProtectionDomain;
import io.jrxe.verbs.QpAttributes;
import io.jrxe.verbs.QpSpec;
import io.jrxe.verbs.QpState;
import io.jrxe.verbs.QpType;
import io.jrxe.verbs.QueuePair;
import java.util.Set;

/** Takes a queue pair through its states, with the attributes that the stock programs use. */
public final class QpSetup {
    public static final int Q_KEY = 0x1111_1111;
    public static final int ACK_TIMEOUT_CODE = 14;
    private static final int MIN_RNR_TIMER = 12;
    private static final int RETRIES = 7;

    /** The attributes of a connection other than its addresses. UD uses none of them, and UC only the MTU. */
    public record ConnectAttributes(Mtu mtu, int ackTimeout, int ownReadDepth, int peerReadDepth) {}

    private QpSetup() {}

    /** Makes a queue pair that is ready for receives to be posted. */
    public static QueuePair create(ProtectionDomain pd, QpSpec spec, Set<Access> remoteAccess) {
        QueuePair qp = pd.createQp(spec);
        var init = new QpAttributes().state(QpState.INIT);
        qp.modify(spec.type() == QpType.UD ? init.qKey(Q_KEY) : init.access(remoteAccess));
        return qp;
    }

    public static void connect(
            QueuePair qp, QpAddress own, QpAddress peer, AddressVector route, ConnectAttributes attributes) {
        QpType type = qp.spec().type();
        var rtr = new QpAttributes().state(QpState.RTR);
        var rts = new QpAttributes().state(QpState.RTS).sendPsn(own.psn());
        if (type != QpType.UD) {
            rtr.addressVector(route)
                    .pathMtu(attributes.mtu)
                    .destinationQp(peer.qpNumber())
                    .receivePsn(peer.psn());
        }
        if (type == QpType.RC) {
            rtr.responderResources(attributes.ownReadDepth).minRnrTimer(MIN_RNR_TIMER);
            rts.ackTimeout(attributes.ackTimeout)
                    .retryCount(RETRIES)
                    .rnrRetryCount(RETRIES)
                    .initiatorDepth(attributes.peerReadDepth);
        }
        qp.modify(rtr);
        qp.modify(rts);
    }
}
