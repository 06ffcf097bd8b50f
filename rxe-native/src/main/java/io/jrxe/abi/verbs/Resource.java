package io.jrxe.abi.verbs;

import io.jrxe.abi.c.Field;
import io.jrxe.abi.c.Handles;
import io.jrxe.abi.c.MustWait;
import io.jrxe.verbs.AsyncEvent;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** A handle that belongs to a context, and ends with it at the latest. */
public abstract class Resource {
    private static final Map<AutoCloseable, Resource> BY_OBJECT = new ConcurrentHashMap<>();

    final Context context;
    final long address;

    /** Events that the program has taken and not yet acknowledged. */
    final AtomicInteger unacknowledged = new AtomicInteger();

    private final Handles<Resource> table;
    private final AutoCloseable object;

    Resource(Context context, Handles<Resource> table, AutoCloseable object) {
        this.context = context;
        this.table = table;
        this.object = object;
        this.address = table.add(this);
        // Every such struct starts with its context.
        Field.LONG.set(address, context.address());
        BY_OBJECT.put(object, this);
        context.adopt(this);
    }

    /** Returns the handle of an object of the API, unless it has been destroyed. */
    static @Nullable Resource of(AutoCloseable object) {
        return BY_OBJECT.get(object);
    }

    static void onAsyncEvent(AsyncEvent event) {
        Resource source = of(event.source());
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
        context.withdrawEvents(this);
        MustWait.whileUnacknowledged(unacknowledged);
        forget();
    }

    final void forget() {
        BY_OBJECT.remove(object);
        context.disown(this);
        table.remove(address);
    }
}
