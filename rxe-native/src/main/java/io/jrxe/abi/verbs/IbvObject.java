package io.jrxe.abi.verbs;

import io.jrxe.abi.c.Field;
import io.jrxe.abi.c.HandleTable;
import io.jrxe.abi.c.WouldBlockException;
import io.jrxe.verbs.AsyncEvent;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** A verbs object that belongs to a context. Closing the context destroys it. */
public abstract class IbvObject {
    private static final Map<AutoCloseable, IbvObject> BY_API_OBJECT = new ConcurrentHashMap<>();

    final IbvContext context;
    final long address;

    /** Events that the program has taken and not yet acknowledged. */
    final AtomicInteger unacknowledgedEvents = new AtomicInteger();

    /** Set once destruction has begun, after which no async event is queued. Guarded by the context's event queue. */
    boolean eventsStopped;

    private final HandleTable<IbvObject> table;
    private final AutoCloseable apiObject;

    IbvObject(IbvContext context, HandleTable<IbvObject> table, AutoCloseable apiObject) {
        this.context = context;
        this.table = table;
        this.apiObject = apiObject;
        this.address = table.add(this);
        // Every such struct starts with its context.
        Field.LONG.set(address, context.address());
        BY_API_OBJECT.put(apiObject, this);
        context.addObject(this);
    }

    /** Returns the wrapper of a Java API object, or null if that has been destroyed. */
    static @Nullable IbvObject of(AutoCloseable apiObject) {
        return BY_API_OBJECT.get(apiObject);
    }

    static void onAsyncEvent(AsyncEvent event) {
        IbvObject source = of(event.source());
        if (source != null) {
            source.context.report(source, event);
        }
    }

    public final long address() {
        return address;
    }

    /** Closes the Java API object. It must be idempotent, because {@link #destroy} is repeated after each wait. */
    abstract void close();

    /** As with libibverbs, this does not finish until the program has acknowledged the object's events. */
    public final void destroy() {
        close();
        context.stopEvents(this);
        WouldBlockException.throwIfUnacknowledged(unacknowledgedEvents);
        unregister();
    }

    final void unregister() {
        BY_API_OBJECT.remove(apiObject);
        context.removeObject(this);
        table.remove(address);
    }
}
