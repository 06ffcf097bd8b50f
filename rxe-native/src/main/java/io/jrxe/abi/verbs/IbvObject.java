package io.jrxe.abi.verbs;

import io.jrxe.abi.c.Field;
import io.jrxe.abi.c.HandleTable;
import io.jrxe.abi.c.WouldBlockException;
import io.jrxe.verbs.AsyncEvent;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** A handle that belongs to a context, and ends with it at the latest. */
public abstract class IbvObject {
    private static final Map<AutoCloseable, IbvObject> BY_API_OBJECT = new ConcurrentHashMap<>();

    final IbvContext context;
    final long address;

    /** Events that the program has taken and not yet acknowledged. */
    final AtomicInteger unacknowledgedEvents = new AtomicInteger();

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

    /** Returns the handle of an object of the API, unless it has been destroyed. */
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

    /** Closes the object of the API, and withdraws what still refers to it. May be called again. */
    abstract void close();

    /** As with libibverbs, this does not finish until the program has acknowledged the handle's events. */
    public final void destroy() {
        close();
        context.removeEvents(this);
        WouldBlockException.throwIfUnacknowledged(unacknowledgedEvents);
        unregister();
    }

    final void unregister() {
        BY_API_OBJECT.remove(apiObject);
        context.removeObject(this);
        table.remove(address);
    }
}
