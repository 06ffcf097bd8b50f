package io.jrxe.daemon.uverbs;

import io.jrxe.daemon.abi.Field;
import io.jrxe.daemon.abi.RxeAbi;
import io.jrxe.daemon.stack.Stack;
import io.jrxe.memory.Pd;
import io.jrxe.transport.context.QpCaps;
import io.jrxe.verbs.Access;
import io.jrxe.verbs.AddressVector;
import io.jrxe.verbs.Mtu;
import io.jrxe.verbs.QpAttributes;
import io.jrxe.verbs.QpState;
import io.jrxe.verbs.QpType;
import java.nio.ByteBuffer;
import java.util.Set;

/** An RC QP of the daemon's own, with the part that a program's library has: it fills the rings, and empties the CQ. */
final class WarmUpQp {
    static final int DEPTH = 128;

    private static final int INLINE_BYTES = 256;

    final UserQp user;

    private final UverbsContext context;
    private final RingReceiveQueue receives;
    private final UserCq cq;
    private final long address;
    private final int key;
    private final Runnable ringDoorbell;

    /** Every request uses the memory at {@code address}, both here and at the peer. */
    WarmUpQp(UverbsContext context, Pd pd, long address, int key) {
        this.context = context;
        this.address = address;
        this.key = key;
        this.cq = context.cqs.add(handle -> new UserCq(handle, 0, context, 2 * DEPTH, null));
        this.receives = new RingReceiveQueue(context.rings, pd, DEPTH, 1, _ -> {});
        var caps = new QpCaps(QpType.RC, UserQp.MAX_COPIED_WQES, 1, INLINE_BYTES, false, false);
        var sendRing =
                new SharedRing(context.rings, SharedRing.Role.CONSUMER, DEPTH, RxeAbi.SendWqe.BYTES + INLINE_BYTES);
        var parts = new UserQp.Parts(caps, pd, cq.cq, cq.cq, sendRing, receives);
        this.user = context.qps.add(handle -> new UserQp(handle, 0, context, new SendWqeDecoder(context.ahs), parts));
        this.ringDoorbell = user::onDoorbellRung;
    }

    void connect(WarmUpQp peer, Mtu mtu) {
        var vector = new AddressVector(context.device.gids().gids().getFirst()).sourceGidIndex(0);
        user.modify(
                new QpAttributes().state(QpState.INIT).access(Set.of(Access.REMOTE_WRITE, Access.REMOTE_READ)), null);
        user.modify(
                new QpAttributes()
                        .state(QpState.RTR)
                        .addressVector(vector)
                        .pathMtu(mtu)
                        .destinationQp(peer.user.qp.number())
                        .receivePsn(0)
                        .responderResources(Stack.MAX_READ_DEPTH)
                        .minRnrTimer(1),
                context.device.flow(vector, context.owner));
        user.modify(
                new QpAttributes()
                        .state(QpState.RTS)
                        .sendPsn(0)
                        .initiatorDepth(Stack.MAX_READ_DEPTH)
                        .ackTimeout(20)
                        .retryCount(7)
                        .rnrRetryCount(7),
                null);
    }

    void postReceive(int bytes) {
        ByteBuffer ring = receives.ring.bytes();
        int at = receives.ring.slot(receives.ring.size());
        RxeAbi.RecvWqe.NUM_SGE.put(ring, at, 1);
        putEntry(ring, at + RxeAbi.RecvWqe.BYTES, bytes);
        produce(receives.ring);
    }

    /** Takes an {@code ibv_wr_opcode} and {@code ibv_send_flags}. */
    void postSend(int opcode, int flags, int bytes) {
        ByteBuffer ring = user.sendRing.bytes();
        int at = user.sendRing.slot(user.sendRing.size());
        RxeAbi.SendWqe.OPCODE.put(ring, at, opcode);
        RxeAbi.SendWqe.SEND_FLAGS.put(ring, at, flags);
        RxeAbi.SendWqe.REMOTE_ADDR.put(ring, at, address);
        RxeAbi.SendWqe.RKEY.put(ring, at, key);
        RxeAbi.SendWqe.LENGTH.put(ring, at, bytes);
        RxeAbi.SendWqe.NUM_SGE.put(ring, at, 1);
        putEntry(ring, at + RxeAbi.SendWqe.BYTES, bytes);
        produce(user.sendRing);
    }

    private void putEntry(ByteBuffer ring, int at, int bytes) {
        RxeAbi.Sge.ADDR.put(ring, at, address);
        RxeAbi.Sge.LENGTH.put(ring, at, bytes);
        RxeAbi.Sge.LKEY.put(ring, at, key);
    }

    private static void produce(SharedRing ring) {
        Field index = RxeAbi.Queue.PRODUCER_INDEX;
        index.put(ring.bytes(), (index.getInt(ring.bytes()) + 1) & ring.capacity());
    }

    void ringDoorbell() {
        context.stack.run(ringDoorbell);
    }

    /** Discards the completions, and returns whether every send request has finished. */
    boolean pollUntilEmpty() {
        RxeAbi.Queue.CONSUMER_INDEX.put(cq.ring.bytes(), RxeAbi.Queue.PRODUCER_INDEX.getInt(cq.ring.bytes()));
        return user.sendRing.size() == 0;
    }
}
