package io.jrxe.programs;

import io.jrxe.verbs.Access;
import io.jrxe.verbs.AddressVector;
import io.jrxe.verbs.CompletionQueue;
import io.jrxe.verbs.Device;
import io.jrxe.verbs.Gid;
import io.jrxe.verbs.MemoryRegion;
import io.jrxe.verbs.Mtu;
import io.jrxe.verbs.ProtectionDomain;
import io.jrxe.verbs.QpAttributes;
import io.jrxe.verbs.QpSpec;
import io.jrxe.verbs.QpState;
import io.jrxe.verbs.QpType;
import io.jrxe.verbs.QueuePair;
import java.lang.foreign.Arena;
import java.util.Set;

/** One end of a connection made by hand, with memory that the peer may use. */
public final class RcSide {
    public static final int DEPTH = 64;
    public static final int BYTES = 1 << 16;

    public final Device device;
    public final ProtectionDomain pd;
    public final CompletionQueue cq;
    public final QueuePair qp;
    public final MemoryRegion region;

    public RcSide(Device device) {
        this.device = device;
        pd = device.allocatePd();
        cq = device.createCq(2 * DEPTH);
        qp = pd.createQp(new QpSpec(QpType.RC, cq).sendDepth(DEPTH).receiveDepth(DEPTH));
        region = pd.register(
                Arena.ofAuto().allocate(BYTES, 8),
                Access.LOCAL_WRITE,
                Access.REMOTE_WRITE,
                Access.REMOTE_READ,
                Access.REMOTE_ATOMIC);
    }

    public static void connect(RcSide a, RcSide b) {
        a.connect(b.device.gids().getFirst(), b.qp.number(), 18, 7);
        b.connect(a.device.gids().getFirst(), a.qp.number(), 18, 7);
    }

    public void connect(Gid peer, int peerQp, int ackTimeout, int retries) {
        qp.modify(new QpAttributes()
                .state(QpState.INIT)
                .access(Set.of(Access.REMOTE_WRITE, Access.REMOTE_READ, Access.REMOTE_ATOMIC)));
        qp.modify(new QpAttributes()
                .state(QpState.RTR)
                .addressVector(new AddressVector(peer))
                .pathMtu(Mtu.MTU_4096)
                .destinationQp(peerQp)
                .receivePsn(0)
                .responderResources(16)
                .minRnrTimer(1));
        qp.modify(new QpAttributes()
                .state(QpState.RTS)
                .sendPsn(0)
                .initiatorDepth(16)
                .ackTimeout(ackTimeout)
                .retryCount(retries)
                .rnrRetryCount(7));
    }

    public void close() {
        qp.close();
        region.close();
        cq.close();
        pd.close();
    }
}
