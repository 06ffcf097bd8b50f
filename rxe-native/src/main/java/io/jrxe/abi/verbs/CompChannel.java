package io.jrxe.abi.verbs;

import io.jrxe.abi.c.EventQueue;
import io.jrxe.abi.c.Field;
import io.jrxe.abi.c.Handles;
import io.jrxe.abi.c.Ibv;
import io.jrxe.abi.c.Memory;
import io.jrxe.verbs.CompletionQueue;
import io.jrxe.verbs.EventChannel;

/** {@code struct ibv_comp_channel}. As with the kernel, it outlives its context. */
public final class CompChannel {
    private static final Handles<CompChannel> TABLE = new Handles<>("ibv_comp_channel", Ibv.CompChannel.BYTES);

    private final EventQueue<Cq> events = new EventQueue<>();
    final EventChannel<CompletionQueue> channel;
    private final long address;

    private CompChannel(Context context) {
        try {
            channel = context.device().createCompletionChannel();
        } catch (RuntimeException e) {
            events.close();
            throw e;
        }
        address = TABLE.add(this);
        Ibv.CompChannel.CONTEXT.set(address, context.address());
        Ibv.CompChannel.FD.set(address, events.descriptor());
        Relay.start(channel, this::onEvent);
    }

    public static CompChannel create(Context context) {
        return new CompChannel(context);
    }

    public static CompChannel at(long pointer) {
        return TABLE.get(pointer);
    }

    public long address() {
        return address;
    }

    private void onEvent(CompletionQueue queue) {
        synchronized (events) {
            if (Resource.of(queue) instanceof Cq cq && cq.isAttached) {
                events.add(cq);
            }
        }
    }

    void attach(Cq cq) {
        synchronized (events) {
            cq.isAttached = true;
            Ibv.CompChannel.REFCNT.set(address, Ibv.CompChannel.REFCNT.get(address) + 1);
        }
    }

    void detach(Cq cq) {
        synchronized (events) {
            if (cq.isAttached) {
                cq.isAttached = false;
                Ibv.CompChannel.REFCNT.set(address, Ibv.CompChannel.REFCNT.get(address) - 1);
                events.withdraw(waiting -> waiting == cq);
            }
        }
    }

    public void takeEvent(long cqOut, long cqContextOut) {
        Memory.checked(cqOut);
        Memory.checked(cqContextOut);
        synchronized (events) {
            Cq cq = events.take();
            cq.unacknowledged.incrementAndGet();
            Field.LONG.set(cqOut, cq.address);
            Field.LONG.set(cqContextOut, Ibv.Cq.CQ_CONTEXT.get(cq.address));
        }
    }

    public void destroy() {
        channel.close();
        events.close();
        TABLE.remove(address);
    }
}
