package io.jrxe.abi.verbs;

import io.jrxe.abi.c.ErrnoException;
import io.jrxe.abi.c.HandleTable;
import io.jrxe.abi.c.Ibv;
import io.jrxe.abi.c.Memory;
import io.jrxe.verbs.Gid;
import io.jrxe.verbs.QpSpec;
import io.jrxe.verbs.QueuePair;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** {@code struct ibv_qp}. Every QP is allocated with the size of a {@code struct ibv_qp_ex}. */
public final class IbvQp extends IbvObject {
    /** Has one extra pointer for {@code wr_flush}, which later headers add. */
    private static final HandleTable<IbvObject> TABLE = new HandleTable<>("ibv_qp", Ibv.QpEx.BYTES + Long.BYTES);

    private final QueuePair qp;
    private final SendPoster sends;
    private final ReceivePoster receives;
    private final @Nullable IbvWrBuilder builder;
    private final Set<Gid> groups = ConcurrentHashMap.newKeySet();

    private IbvQp(IbvQpInitAttr init, QueuePair qp) {
        super(init.pd().context, TABLE, qp);
        this.qp = qp;
        sends = new SendPoster(qp);
        receives = new ReceivePoster(qp::postReceive, qp.spec().maxReceiveEntries());
        builder = init.hasWrBuilder() ? new IbvWrBuilder(qp, address) : null;
        long initAttr = init.struct();
        Ibv.Qp.QP_CONTEXT.set(address, Ibv.QpInitAttr.QP_CONTEXT.get(initAttr));
        Ibv.Qp.PD.set(address, init.pd().address);
        Ibv.Qp.SEND_CQ.set(address, Ibv.QpInitAttr.SEND_CQ.get(initAttr));
        Ibv.Qp.RECV_CQ.set(address, Ibv.QpInitAttr.RECV_CQ.get(initAttr));
        Ibv.Qp.SRQ.set(address, Ibv.QpInitAttr.SRQ.get(initAttr));
        Ibv.Qp.QP_NUM.set(address, qp.number());
        Ibv.Qp.QP_TYPE.set(address, Ibv.QpInitAttr.QP_TYPE.get(initAttr));
        updateState();
        IbvQpInitAttr.writeCapacities(qp.spec(), Ibv.QpInitAttr.CAP.in(initAttr));
    }

    public static IbvQp create(IbvQpInitAttr init) {
        return of(init, init.domain().createQp(init.spec()));
    }

    /** Wraps a queue pair that was just created from {@code init}. */
    public static IbvQp of(IbvQpInitAttr init, QueuePair qp) {
        return new IbvQp(init, qp);
    }

    public static IbvQp at(long pointer) {
        return (IbvQp) TABLE.get(pointer);
    }

    public static @Nullable IbvQp find(long pointer) {
        return (IbvQp) TABLE.find(pointer);
    }

    public SendPoster sends() {
        return sends;
    }

    public ReceivePoster receives() {
        return receives;
    }

    public IbvWrBuilder builder() {
        if (builder == null) {
            throw ErrnoException.unsupported("ibv_wr functions on a QP made without IBV_QP_INIT_ATTR_SEND_OPS_FLAGS");
        }
        return builder;
    }

    /** Returns the address of the {@code struct ibv_qp_ex}. Fails if the QP was created without send_ops_flags. */
    public long extended() {
        builder();
        return address;
    }

    /** Updates the struct's {@code state}, as rdma-core does whenever it modifies or queries a queue pair. */
    public void updateState() {
        Ibv.Qp.STATE.set(address, IbvQpAttr.code(qp.state()));
    }

    public void modify(long attributes, int mask) {
        qp.modify(IbvQpAttr.read(attributes, mask, qp.state()));
        updateState();
    }

    public void query(long attributesOut, long initOut) {
        QpSpec spec = qp.spec();
        IbvQpAttr.write(qp.query(), attributesOut);
        IbvQpInitAttr.writeCapacities(spec, Ibv.QpAttr.CAP.in(attributesOut));
        Ibv.QpAttr.SQ_DRAINING.set(attributesOut, qp.isDraining() ? 1 : 0);
        updateState();
        Ibv.QpInitAttr.QP_CONTEXT.set(initOut, Ibv.Qp.QP_CONTEXT.get(address));
        Ibv.QpInitAttr.SEND_CQ.set(initOut, Ibv.Qp.SEND_CQ.get(address));
        Ibv.QpInitAttr.RECV_CQ.set(initOut, Ibv.Qp.RECV_CQ.get(address));
        Ibv.QpInitAttr.SRQ.set(initOut, Ibv.Qp.SRQ.get(address));
        Ibv.QpInitAttr.QP_TYPE.set(initOut, Ibv.Qp.QP_TYPE.get(address));
        Ibv.QpInitAttr.SQ_SIG_ALL.set(initOut, spec.signalAll() ? 1 : 0);
        IbvQpInitAttr.writeCapacities(spec, Ibv.QpInitAttr.CAP.in(initOut));
    }

    public void attach(long gid) {
        Gid group = Gid.of(Memory.read(gid, Gid.BYTES));
        qp.attachMulticast(group);
        groups.add(group);
    }

    public void detach(long gid) {
        Gid group = Gid.of(Memory.read(gid, Gid.BYTES));
        qp.detachMulticast(group);
        groups.remove(group);
    }

    void detachFromAllGroups() {
        groups.forEach(qp::detachMulticast);
        groups.clear();
    }

    @Override
    void close() {
        qp.close();
    }
}
