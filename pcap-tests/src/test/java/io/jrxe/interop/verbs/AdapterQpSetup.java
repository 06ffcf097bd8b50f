package io.jrxe.interop.verbs;

import io.jrxe.interop.lab.KernelLab;
import io.jrxe.interop.lab.Roles;
import io.jrxe.verbs.Access;
import io.jrxe.verbs.AddressVector;
import io.jrxe.verbs.Mtu;
import io.jrxe.verbs.QpAttributes;
import io.jrxe.verbs.QpState;
import io.jrxe.verbs.QpType;
import java.util.Set;
import java.util.stream.Stream;

/** Opens a device on each side, and connects queue pairs between them. A test first sets the fields that it varies. */
final class AdapterQpSetup {
    static final int Q_KEY = 0x1357_2468;

    /** Close to the 24-bit limit, so that the PSN wraps around in all but the shortest exchanges. */
    private static final int FIRST_PSN = 0xFF_FFFA;

    int memoryBytes = 128 << 10;
    boolean ipv6;
    boolean responderUsesSrq;
    Mtu requesterMtu = Mtu.MTU_1024;
    Mtu responderMtu = Mtu.MTU_1024;
    Set<Access> qpRights = Adapter.REMOTE_RIGHTS;
    int readDepth = 16;
    int retryCount = 7;
    int rnrRetryCount = 7;

    /** About a second, because an emulated guest can be slow to answer. */
    int ackTimeout = 18;

    private final KernelLab lab;
    private final Roles roles;
    private Adapter requester;
    private Adapter responder;

    record Pair(AdapterQp requester, AdapterQp responder) {}

    AdapterQpSetup(KernelLab lab, Roles roles) {
        this.lab = lab;
        this.roles = roles;
    }

    /** Returns two new queue pairs in RTS. Later calls use the same two devices. */
    Pair connect(QpType type) {
        if (requester == null) {
            requester = Adapter.open(lab, roles.client(), ipv6, memoryBytes);
            responder = Adapter.open(lab, roles.server(), ipv6, memoryBytes);
        }
        var pair = new Pair(
                new AdapterQp(requester, requester.createQp(type, false)),
                new AdapterQp(responder, responder.createQp(type, responderUsesSrq)));
        bringUp(type, pair.requester(), pair.responder(), requesterMtu);
        bringUp(type, pair.responder(), pair.requester(), responderMtu);
        return pair;
    }

    private void bringUp(QpType type, AdapterQp end, AdapterQp peer, Mtu mtu) {
        var init = new QpAttributes().state(QpState.INIT);
        var rtr = new QpAttributes().state(QpState.RTR);
        var rts = new QpAttributes().state(QpState.RTS).sendPsn(FIRST_PSN);
        if (type == QpType.UD) {
            init.qKey(Q_KEY);
        } else {
            init.access(type == QpType.RC ? qpRights : Set.of(Access.REMOTE_WRITE));
            rtr.addressVector(new AddressVector(peer.adapter().gid())).pathMtu(mtu);
            rtr.destinationQp(peer.qp()).receivePsn(FIRST_PSN);
        }
        if (type == QpType.RC) {
            rtr.responderResources(readDepth).minRnrTimer(16);
            rts.initiatorDepth(readDepth)
                    .ackTimeout(ackTimeout)
                    .retryCount(retryCount)
                    .rnrRetryCount(rnrRetryCount);
        }
        Stream.of(init, rtr, rts).forEach(change -> end.adapter().modify(end.qp(), change));
    }
}
