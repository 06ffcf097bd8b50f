package io.jrxe.abi.verbs;

import io.jrxe.abi.c.FdEventQueue;
import io.jrxe.abi.c.Field;
import io.jrxe.abi.c.HandleTable;
import io.jrxe.abi.c.Ibv;
import io.jrxe.abi.c.Memory;
import io.jrxe.verbs.CompletionQueue;
import io.jrxe.verbs.EventChannel;

/** {@code struct ibv_comp_channel}. As with a kernel device, it stays valid after its context is closed. */
public final class IbvCompChannel {
    private static final HandleTable<IbvCompChannel> TABLE =
            new HandleTable<>("ibv_comp_channel", Ibv.CompChannel.BYTES);

    private final FdEventQueue<IbvCq> events = new FdEventQueue<>();
    final EventChannel<CompletionQueue> channel;
    private final long address;

    private IbvCompChannel(IbvContext context) {
        try {
            channel = context.device().createCompletionChannel();
        } catch (RuntimeException e) {
            events.close();
            throw e;
        }
        address = TABLE.add(this);
        Ibv.CompChannel.CONTEXT.set(address, context.address());
        Ibv.CompChannel.FD.set(address, events.descriptor());
        EventForwarder.start(channel, this::onEvent);
    }

    public static IbvCompChannel create(IbvContext context) {
        return new IbvCompChannel(context);
    }

    public static IbvCompChannel at(long pointer) {
        return TABLE.get(pointer);
    }

    public long address() {
        return address;
    }

    private void onEvent(CompletionQueue queue) {
        synchronized (events) {
            if (IbvObject.of(queue) instanceof IbvCq cq && cq.isAttached) {
                events.add(cq);
            }
        }
    }

    void attach(IbvCq cq) {
        synchronized (events) {
            cq.isAttached = true;
            Ibv.CompChannel.REFCNT.set(address, Ibv.CompChannel.REFCNT.get(address) + 1);
        }
    }

    void detach(IbvCq cq) {
        synchronized (events) {
            if (cq.isAttached) {
                cq.isAttached = false;
                Ibv.CompChannel.REFCNT.set(address, Ibv.CompChannel.REFCNT.get(address) - 1);
                events.removeAll(waiting -> waiting == cq);
            }
        }
    }

    public void takeEvent(long cqOut, long cqContextOut) {
        Memory.checked(cqOut);
        Memory.checked(cqContextOut);
        synchronized (events) {
            IbvCq cq = events.take();
            cq.unacknowledgedEvents.incrementAndGet();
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
