package io.jrxe.sim;

import io.jrxe.verbs.Access;
import io.jrxe.verbs.AddressVector;
import io.jrxe.verbs.Gid;
import io.jrxe.verbs.Mtu;
import io.jrxe.verbs.QpAttributes;
import io.jrxe.verbs.QpState;
import io.jrxe.verbs.QpType;
import io.jrxe.verbs.QueuePair;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;

/** Takes an RC or UC queue pair from RESET to RTS, given the attributes of all three steps at once. */
final class QpBringUp {
    private static final Set<Access> REMOTE_RIGHTS = EnumSet.of(
            Access.REMOTE_READ,
            Access.REMOTE_WRITE,
            Access.REMOTE_ATOMIC,
            Access.FLUSH_GLOBAL,
            Access.FLUSH_PERSISTENT);

    private QpBringUp() {}

    static QpAttributes defaults(Gid peer, int peerQpNumber, Mtu activeMtu) {
        return new QpAttributes()
                .addressVector(new AddressVector(peer))
                .destinationQp(peerQpNumber)
                .pathMtu(Collections.min(List.of(activeMtu, Mtu.MTU_1024)))
                .access(REMOTE_RIGHTS)
                .responderResources(16)
                .initiatorDepth(16)
                .minRnrTimer(12)
                .ackTimeout(14)
                .retryCount(7)
                .rnrRetryCount(7);
    }

    /** Swaps, in place, the attributes that the two ends of a connection see the other way round. */
    static QpAttributes mirror(QpAttributes attributes) {
        int sendPsn = attributes.sendPsn();
        int initiatorDepth = attributes.initiatorDepth();
        return attributes
                .sendPsn(attributes.receivePsn())
                .receivePsn(sendPsn)
                .initiatorDepth(attributes.responderResources())
                .responderResources(initiatorDepth);
    }

    static void toRts(QueuePair qp, QpAttributes all) {
        QpAttributes toRtr = new QpAttributes()
                .state(QpState.RTR)
                .addressVector(Objects.requireNonNull(all.addressVector()))
                .pathMtu(all.pathMtu())
                .destinationQp(all.destinationQp())
                .receivePsn(all.receivePsn());
        QpAttributes toRts = new QpAttributes().state(QpState.RTS).sendPsn(all.sendPsn());
        if (qp.spec().type() == QpType.RC) {
            toRtr.responderResources(all.responderResources()).minRnrTimer(all.minRnrTimer());
            toRts.ackTimeout(all.ackTimeout())
                    .retryCount(all.retryCount())
                    .rnrRetryCount(all.rnrRetryCount())
                    .initiatorDepth(all.initiatorDepth());
        }
        qp.modify(new QpAttributes().state(QpState.INIT).access(all.access()));
        qp.modify(toRtr);
        qp.modify(toRts);
    }
}
