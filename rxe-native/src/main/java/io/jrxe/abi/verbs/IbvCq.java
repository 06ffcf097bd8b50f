package io.jrxe.abi.verbs;

import io.jrxe.abi.c.C;
import io.jrxe.abi.c.Call;
import io.jrxe.abi.c.ErrnoException;
import io.jrxe.abi.c.HandleTable;
import io.jrxe.abi.c.Ibv;
import io.jrxe.abi.c.Memory;
import io.jrxe.verbs.CompletionBatch;
import io.jrxe.verbs.CompletionQueue;
import io.jrxe.verbs.WorkCompletion;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/** {@code struct ibv_cq}. Every CQ is allocated and filled in as a {@code struct ibv_cq_ex}. */
public final class IbvCq extends IbvObject {
    private static final HandleTable<IbvObject> TABLE = new HandleTable<>("ibv_cq", Ibv.CqEx.BYTES);
    private static final int BATCH = 32;

    final CompletionQueue queue;

    /** Guarded by the channel. */
    boolean isAttached;

    private final @Nullable IbvCompChannel channel;

    /** Guards the batch. The extended interface holds it from {@code ibv_start_poll} to {@code ibv_end_poll}. */
    private final ReentrantLock lock = new ReentrantLock();

    private final CompletionBatch batch;

    private IbvCq(IbvContext context, CompletionQueue queue, long cqContext, @Nullable IbvCompChannel channel) {
        super(context, TABLE, queue);
        this.queue = queue;
        this.channel = channel;
        batch = queue.newBatch(BATCH);
        Ibv.Cq.CQ_CONTEXT.set(address, cqContext);
        Ibv.Cq.CQE.set(address, queue.capacity());
        Call.Table.IBV_CQ_EX.fill(address);
        if (channel != null) {
            Ibv.Cq.CHANNEL.set(address, channel.address());
            channel.attach(this);
        }
    }

    public static IbvCq create(IbvContext context, int capacity, long cqContext, long channelOrNull, int vector) {
        int vectors = Ibv.Context.NUM_COMP_VECTORS.get(context.address());
        if (vector < 0 || vector >= vectors) {
            throw ErrnoException.invalid("The completion vector must be below " + vectors + ", but is " + vector + ".");
        }
        if (channelOrNull == 0) {
            return new IbvCq(context, context.device().createCq(capacity), cqContext, null);
        }
        IbvCompChannel channel = IbvCompChannel.at(channelOrNull);
        return new IbvCq(context, context.device().createCq(capacity, channel.channel), cqContext, channel);
    }

    public static IbvCq createEx(IbvContext context, long attributes) {
        int mask = Ibv.CqInitAttrEx.COMP_MASK.get(attributes);
        ErrnoException.requireOnly(mask, C.IBV_CQ_INIT_ATTR_MASK_FLAGS, "a CQ's comp_mask");
        ErrnoException.requireOnly(
                Ibv.CqInitAttrEx.WC_FLAGS.get(attributes), C.IBV_WC_STANDARD_FLAGS, "a CQ's wc_flags");
        if (mask != 0) {
            ErrnoException.requireOnly(
                    Ibv.CqInitAttrEx.FLAGS.get(attributes), C.IBV_CREATE_CQ_ATTR_SINGLE_THREADED, "a CQ's flags");
        }
        return create(
                context,
                Ibv.CqInitAttrEx.CQE.get(attributes),
                Ibv.CqInitAttrEx.CQ_CONTEXT.get(attributes),
                Ibv.CqInitAttrEx.CHANNEL.get(attributes),
                Ibv.CqInitAttrEx.COMP_VECTOR.get(attributes));
    }

    public static IbvCq at(long pointer) {
        return (IbvCq) TABLE.get(pointer);
    }

    public void resize(int capacity) {
        queue.resize(capacity);
        Ibv.Cq.CQE.set(address, queue.capacity());
    }

    public void requestNotification(boolean solicitedOnly) {
        queue.requestNotification(solicitedOnly);
    }

    public void acknowledgeEvents(int count) {
        unacknowledgedEvents.addAndGet(-count);
    }

    public int poll(int maxEntries, long out) {
        int total = 0;
        lock.lock();
        try {
            while (total < maxEntries) {
                Memory.checked(out);
                int count = queue.poll(batch, Math.min(maxEntries - total, BATCH));
                for (int i = 0; i < count; i++) {
                    IbvWc.write(batch.get(i), out + (long) total++ * Ibv.Wc.BYTES);
                }
                if (count < BATCH) {
                    break;
                }
            }
        } finally {
            lock.unlock();
        }
        return total;
    }

    /** Returns 0, and keeps the lock, if there is a completion. */
    public int startPoll() {
        lock.lock();
        int status = C.ENOENT;
        try {
            status = nextPoll();
        } finally {
            if (status != 0) {
                lock.unlock();
            }
        }
        return status;
    }

    public int nextPoll() {
        requirePolling();
        if (queue.poll(batch, 1) == 0) {
            return C.ENOENT;
        }
        Ibv.CqEx.WR_ID.set(address, current().id());
        Ibv.CqEx.STATUS.set(address, IbvWc.status(current()));
        return 0;
    }

    public void endPoll() {
        requirePolling();
        lock.unlock();
    }

    /** Returns the completion that the {@code ibv_wc_read} functions describe. */
    public WorkCompletion current() {
        if (batch.size() == 0) {
            throw ErrnoException.invalid("The last poll gave no completion to read.");
        }
        return batch.get(0);
    }

    private void requirePolling() {
        if (!lock.isHeldByCurrentThread()) {
            throw ErrnoException.invalid("ibv_start_poll must first succeed on this thread.");
        }
    }

    @Override
    void close() {
        queue.close();
        if (channel != null) {
            channel.detach(this);
        }
    }
}
