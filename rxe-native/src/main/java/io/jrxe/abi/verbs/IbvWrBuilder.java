package io.jrxe.abi.verbs;

import io.jrxe.abi.c.C;
import io.jrxe.abi.c.Call;
import io.jrxe.abi.c.ErrnoException;
import io.jrxe.abi.c.Field;
import io.jrxe.abi.c.Ibv;
import io.jrxe.verbs.Access;
import io.jrxe.verbs.QpSpec;
import io.jrxe.verbs.QpType;
import io.jrxe.verbs.QueuePair;
import io.jrxe.verbs.SendRequest;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * The {@code ibv_wr_*} functions. Requests are collected from {@code ibv_wr_start} on, and {@code ibv_wr_complete}
 * posts all of them or none. The functions in between return void, so {@code ibv_wr_complete} reports their first
 * failure.
 */
public final class IbvWrBuilder {
    private static final long UD_OPERATIONS = C.IBV_QP_EX_WITH_SEND | C.IBV_QP_EX_WITH_SEND_WITH_IMM;
    private static final long UC_OPERATIONS = UD_OPERATIONS
            | C.IBV_QP_EX_WITH_RDMA_WRITE
            | C.IBV_QP_EX_WITH_RDMA_WRITE_WITH_IMM
            | C.IBV_QP_EX_WITH_LOCAL_INV
            | C.IBV_QP_EX_WITH_BIND_MW;
    private static final long RC_OPERATIONS = UC_OPERATIONS
            | C.IBV_QP_EX_WITH_RDMA_READ
            | C.IBV_QP_EX_WITH_ATOMIC_CMP_AND_SWP
            | C.IBV_QP_EX_WITH_ATOMIC_FETCH_AND_ADD
            | C.IBV_QP_EX_WITH_SEND_WITH_INV
            | C.IBV_QP_EX_WITH_ATOMIC_WRITE
            | C.Flush.IBV_QP_EX_WITH_FLUSH;

    private final QueuePair qp;
    private final QpSpec spec;
    private final long struct;
    private final ReentrantLock lock = new ReentrantLock();
    private final List<SendRequest> batch = new ArrayList<>();
    private final List<SendRequest> reusable = new ArrayList<>();
    private @Nullable RuntimeException failure;

    IbvWrBuilder(QueuePair qp, long struct) {
        this.qp = qp;
        this.spec = qp.spec();
        this.struct = struct;
        Call.Table.IBV_QP_EX.fill(struct);
    }

    /** Returns the {@code send_ops_flags} that a type allows. */
    static long operationsOf(QpType type) {
        return switch (type) {
            case RC -> RC_OPERATIONS;
            case UC -> UC_OPERATIONS;
            case UD -> UD_OPERATIONS;
        };
    }

    @SuppressWarnings("LockNotBeforeTry") // The program's next calls release it.
    public void start() {
        if (!lock.isHeldByCurrentThread()) {
            lock.lock();
        }
        batch.clear();
        failure = null;
    }

    public void abort() {
        requireStarted();
        lock.unlock();
    }

    public void complete() {
        requireStarted();
        try {
            if (failure != null) {
                throw failure;
            }
            if (!qp.postSend(batch)) {
                throw SendPoster.queueIsFull();
            }
        } finally {
            lock.unlock();
        }
    }

    /**
     * Implements the functions that begin a request or add to it. {@code b} to {@code f} are the arguments after the
     * QP.
     */
    public void build(Call call, long b, long c, long d, long e, long f) {
        requireStarted();
        try {
            if (failure == null) {
                apply(call, b, c, d, e, f);
            }
        } catch (ErrnoException | IllegalArgumentException thrown) {
            failure = thrown;
        }
    }

    private void apply(Call call, long b, long c, long d, long e, long f) {
        int key = (int) b;
        switch (call) {
            case IBV_WR_SEND -> next().send();
            case IBV_WR_SEND_IMM -> next().send().immediate(Integer.reverseBytes((int) b));
            case IBV_WR_SEND_INV -> next().sendAndInvalidate(key);
            case IBV_WR_RDMA_WRITE -> next().write(c, key);
            case IBV_WR_RDMA_WRITE_IMM -> next().write(c, key).immediate(Integer.reverseBytes((int) d));
            case IBV_WR_RDMA_READ -> next().read(c, key);
            case IBV_WR_ATOMIC_CMP_SWP -> next().compareAndSwap(c, key, d, e);
            case IBV_WR_ATOMIC_FETCH_ADD -> next().fetchAndAdd(c, key, d);
            case IBV_WR_ATOMIC_WRITE -> next().atomicWrite(c, key, Field.LONG.get(d));
            case IBV_WR_FLUSH -> flush(key, c, d, e, f);
            case IBV_WR_LOCAL_INV -> next().invalidate(key);
            case IBV_WR_BIND_MW -> IbvMw.at(b).bind(next(), (int) c, d);
            case IBV_WR_SET_UD_ADDR -> SendPoster.address(current(), b, (int) c, (int) d);
            case IBV_WR_SET_SGE -> current().add(c, d, key);
            case IBV_WR_SET_SGE_LIST -> IbvSge.add(current(), c, b, spec.maxSendEntries());
            case IBV_WR_SET_INLINE_DATA -> IbvSge.addInline(current(), b, c);
            case IBV_WR_SET_INLINE_DATA_LIST -> addInlineList(b, c);
            default -> throw ErrnoException.unsupported(call.cName());
        }
    }

    private void flush(int key, long address, long length, long type, long level) {
        Set<Access> placement = EnumSet.noneOf(Access.class);
        if ((type & C.Flush.IBV_FLUSH_GLOBAL) != 0) {
            placement.add(Access.FLUSH_GLOBAL);
        }
        if ((type & C.Flush.IBV_FLUSH_PERSISTENT) != 0) {
            placement.add(Access.FLUSH_PERSISTENT);
        }
        if (level == C.Flush.IBV_FLUSH_MR) {
            next().flushRegion(key, placement);
        } else {
            next().flush(address, key, length, placement);
        }
    }

    private void addInlineList(long count, long list) {
        for (long i = 0; i < count; i++) {
            long entry = list + i * Ibv.DataBuf.BYTES;
            IbvSge.addInline(current(), Ibv.DataBuf.ADDR.get(entry), Ibv.DataBuf.LENGTH.get(entry));
        }
    }

    private SendRequest next() {
        if (batch.size() == spec.sendDepth()) {
            throw SendPoster.queueIsFull();
        }
        if (batch.size() == reusable.size()) {
            reusable.add(new SendRequest());
        }
        SendRequest request = reusable.get(batch.size());
        batch.add(request);
        return SendPoster.start(request, Ibv.QpEx.WR_ID.get(struct), Ibv.QpEx.WR_FLAGS.get(struct));
    }

    private SendRequest current() {
        if (batch.isEmpty()) {
            throw ErrnoException.invalid("An ibv_wr_set function must follow one that begins a request.");
        }
        return batch.getLast();
    }

    private void requireStarted() {
        if (!lock.isHeldByCurrentThread()) {
            throw ErrnoException.invalid("ibv_wr_start must come first, on this thread.");
        }
    }
}
