package io.jrxe.daemon.uverbs;

import io.jrxe.daemon.abi.AddressVectors;
import io.jrxe.daemon.abi.Ibv;
import io.jrxe.daemon.abi.Uverbs;
import io.jrxe.observe.Cause;
import io.jrxe.queue.Cq;
import io.jrxe.queue.Cqe;
import io.jrxe.verbs.AsyncEvent;
import io.jrxe.verbs.Operation;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** A CQ, whose completions go straight into the ring that the program polls. */
final class UserCq extends UserObject implements Cq.Store {
    private enum Armed {
        NO,
        FOR_SOLICITED,
        FOR_ANY
    }

    private static final int PACKET_TYPE_IPV6 = 1;
    private static final int PACKET_TYPE_IPV4 = 2;

    final Cq cq;
    final @Nullable CompletionChannel channel;
    SharedRing ring;
    int completionEventsRead;

    private final UverbsContext context;
    private Armed armed = Armed.NO;

    UserCq(int handle, long userHandle, UverbsContext context, int minCapacity, @Nullable CompletionChannel channel) {
        super(handle, userHandle);
        this.context = context;
        this.channel = channel;
        this.ring = new SharedRing(context.rings, SharedRing.Role.PRODUCER, minCapacity, Uverbs.Wc.BYTES);
        this.cq = context.pools().cqs.add(new Cq(this));
    }

    @Override
    Cq object() {
        return cq;
    }

    @Override
    void onDestroyed() {
        ring.free();
    }

    void arm(boolean solicitedOnly) {
        armed = solicitedOnly && armed != Armed.FOR_ANY ? Armed.FOR_SOLICITED : Armed.FOR_ANY;
    }

    @Override
    public int capacity() {
        return ring.capacity();
    }

    @Override
    public boolean add(Cqe completion) {
        if (ring.size() == ring.capacity()) {
            return false;
        }
        if (!completion.succeeded() && context.client.tracesCalls()) {
            context.client.trace(Cause.of("completion on %s: %s", this, completion.explain()));
        }
        context.stack.batch().commit();
        write(completion, ring.bytes(), ring.slot(0));
        ring.advance(1);
        boolean notifies = armed == Armed.FOR_ANY || (armed == Armed.FOR_SOLICITED && completion.isSolicitedOrError());
        if (notifies && channel != null && channel.add(this)) {
            armed = Armed.NO;
        }
        return true;
    }

    private static void write(Cqe completion, ByteBuffer ring, int at) {
        Uverbs.Wc.WR_ID.put(ring, at, completion.id());
        Uverbs.Wc.STATUS.put(ring, at, completion.status().code());
        Uverbs.Wc.OPCODE.put(ring, at, opcodeOf(completion.operation()));
        Uverbs.Wc.BYTE_LEN.put(ring, at, completion.length());
        // An immediate stays in network order.
        Uverbs.Wc.IMMEDIATE.put(
                ring,
                at,
                completion.hasImmediate() ? Integer.reverseBytes(completion.immediate()) : completion.invalidatedKey());
        Uverbs.Wc.QP_NUM.put(ring, at, completion.qpNumber());
        Uverbs.Wc.SRC_QP.put(ring, at, completion.sourceQpNumber());
        Uverbs.Wc.WC_FLAGS.put(
                ring,
                at,
                (completion.hasGrh() ? Ibv.IBV_WC_GRH : 0)
                        | (completion.hasImmediate() ? Ibv.IBV_WC_WITH_IMM : 0)
                        | (completion.hasInvalidatedKey() ? Ibv.IBV_WC_WITH_INV : 0));
        Uverbs.Wc.SL.put(ring, at, packetTypeOf(completion));
        Uverbs.Wc.PORT_NUM.put(ring, at, AddressVectors.PORT);
    }

    /**
     * RoCEv2 has a UD completion say which IP version its GRH holds, and Mellanox NICs say it in {@code sl}. rxe leaves
     * that 0, so a program that relies on it takes an IPv4 header for an IPv6 one.
     */
    private static int packetTypeOf(Cqe completion) {
        if (!completion.hasGrh()) {
            return 0;
        }
        return completion.cameOverIpv4() ? PACKET_TYPE_IPV4 : PACKET_TYPE_IPV6;
    }

    private static int opcodeOf(Operation operation) {
        return switch (operation) {
            case SEND -> Ibv.IBV_WC_SEND;
            case WRITE -> Ibv.IBV_WC_RDMA_WRITE;
            case READ -> Ibv.IBV_WC_RDMA_READ;
            case COMPARE_AND_SWAP -> Ibv.IBV_WC_COMP_SWAP;
            case FETCH_AND_ADD -> Ibv.IBV_WC_FETCH_ADD;
            case ATOMIC_WRITE -> Ibv.Since45.WC_ATOMIC_WRITE;
            case FLUSH -> Ibv.Since45.WC_FLUSH;
            case BIND_WINDOW -> Ibv.IBV_WC_BIND_MW;
            case LOCAL_INVALIDATE -> Ibv.IBV_WC_LOCAL_INV;
            case RECEIVE -> Ibv.IBV_WC_RECV;
            case RECEIVE_WRITE_IMMEDIATE -> Ibv.IBV_WC_RECV_RDMA_WITH_IMM;
        };
    }

    @Override
    public void onOverflow(Cause cause) {
        context.asyncEvents.raise(AsyncEvent.Type.CQ_ERR, this, cause);
    }
}
