package io.jrxe;

import io.jrxe.verbs.Access;
import io.jrxe.verbs.AddressVector;
import io.jrxe.verbs.Gid;
import io.jrxe.verbs.Mtu;
import io.jrxe.verbs.QpAttributes;
import io.jrxe.verbs.QpState;
import io.jrxe.verbs.QueuePair;
import java.util.Set;

/** Takes an RC QP to RTS without the CM, with the ACK timeout and the retries that most programs use. */
final class ManualConnection {
    private ManualConnection() {}

    static void connect(QueuePair qp, Gid peer, int peersQp) {
        connect(qp, peer, peersQp, Mtu.MTU_4096);
    }

    static void connect(QueuePair qp, Gid peer, int peersQp, Mtu mtu) {
        qp.modify(new QpAttributes().state(QpState.INIT).access(Set.of(Access.REMOTE_WRITE)));
        qp.modify(new QpAttributes()
                .state(QpState.RTR)
                .addressVector(new AddressVector(peer))
                .pathMtu(mtu)
                .destinationQp(peersQp)
                .receivePsn(0)
                .responderResources(1)
                .minRnrTimer(12));
        qp.modify(new QpAttributes()
                .state(QpState.RTS)
                .sendPsn(0)
                .ackTimeout(14)
                .retryCount(7)
                .rnrRetryCount(7)
                .initiatorDepth(1));
    }
}
