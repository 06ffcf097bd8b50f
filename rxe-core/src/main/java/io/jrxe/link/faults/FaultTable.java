package io.jrxe.link.faults;

import io.jrxe.config.FaultPlan;
import io.jrxe.port.TxQueue;
import io.jrxe.time.Timers;
import io.jrxe.wire.Flow;
import io.jrxe.wire.Opcode;
import io.jrxe.wire.PacketSink;
import io.jrxe.wire.PacketWriter;
import java.util.HashMap;
import java.util.Map;
import java.util.function.ObjLongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * The fault plans in force on one engine, by {@link Flow#owner}. A device that is not shared has only {@link
 * Flow#NO_OWNER}. While that one's port is down, so is everybody's. Used under the device's lock.
 */
public final class FaultTable {
    private record Entry(FaultInjector injector, FaultEvents events) {}

    private final Map<Integer, Entry> byOwner = new HashMap<>();
    private final Timers timers;

    public FaultTable(Timers timers) {
        this.timers = timers;
    }

    /** Puts a plan into force. An owner keeps its first target. */
    public void setPlan(int owner, ActivePlan plan, FaultTarget target) {
        Entry entry = byOwner.computeIfAbsent(
                owner, _ -> new Entry(new FaultInjector(timers), new FaultEvents(timers, target)));
        entry.injector.setPlan(plan);
        entry.events.start(plan.plan().events(), plan.startNanos());
    }

    /**
     * Takes out the packets that are held back, for a device that is about to end. {@code sender} is given a send queue
     * with the next one, and the nanoseconds that remain of its delay.
     */
    public void releaseDelayed(ObjLongConsumer<TxQueue> sender) {
        byOwner.values().forEach(entry -> entry.injector.releaseDelayed(sender));
    }

    /** Forgets an owner. The packets that its plan has delayed still leave. */
    public void remove(int owner) {
        Entry entry = byOwner.remove(owner);
        if (entry != null) {
            entry.events.close();
        }
    }

    private @Nullable Entry find(int owner) {
        return byOwner.isEmpty() ? null : byOwner.get(owner);
    }

    public FaultPlan planOf(int owner) {
        Entry entry = find(owner);
        return entry == null ? FaultPlan.none() : entry.injector.plan();
    }

    public boolean isPortDown(int owner) {
        return takesPortDown(find(owner)) || (owner != Flow.NO_OWNER && takesPortDown(find(Flow.NO_OWNER)));
    }

    private static boolean takesPortDown(@Nullable Entry entry) {
        return entry != null && entry.events.isPortDown();
    }

    /** Throws a {@link VerbsException} if this call, which creates a "QP" or the like, is to fail. */
    public void beforeCreate(int owner, String what) {
        Entry entry = find(owner);
        if (entry != null) {
            entry.injector.beforeCreate(what);
        }
    }

    /** Throws a {@link VerbsException} if this post is to fail. */
    public void beforePost(int owner) {
        Entry entry = find(owner);
        if (entry != null) {
            entry.injector.beforePost();
        }
    }

    public long count(FaultInjector.Outcome outcome) {
        return byOwner.values().stream()
                .mapToLong(entry -> entry.injector.count(outcome))
                .sum();
    }

    /** The sink that the engine writes to in place of a send queue. Timer actions may add to that queue too. */
    public PacketSink around(TxQueue txQueue) {
        return new PacketSink() {
            // Null if the packet is lost to a port that is down.
            private @Nullable PacketSink current;

            @Override
            public boolean hasRoom() {
                return txQueue.hasRoom();
            }

            @Override
            public PacketWriter begin(Flow flow, Opcode opcode, int destinationQp, int psn, int payloadBytes) {
                Entry entry = find(flow.owner());
                PacketSink sink = entry == null ? txQueue : entry.injector.around(txQueue);
                current = isPortDown(flow.owner()) ? null : sink;
                return sink.begin(flow, opcode, destinationQp, psn, payloadBytes);
            }

            @Override
            public void commit() {
                if (current != null) {
                    current.commit();
                }
            }
        };
    }
}
