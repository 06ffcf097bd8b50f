package io.jrxe.daemon.uverbs;

import io.jrxe.daemon.client.Limit;
import io.jrxe.daemon.client.Quota;
import io.jrxe.daemon.linux.Errno;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** The objects of one kind that an open file holds, by their handles. A handle is the lowest that is free. */
final class HandleTable<T> {
    private final List<@Nullable T> objects = new ArrayList<>();
    private final BitSet used = new BitSet();
    private final Quota quota;
    private final Limit limit;

    HandleTable(Quota quota, Limit limit) {
        this.quota = quota;
        this.limit = limit;
    }

    /** Makes an object, given its handle, if the limit allows one more. */
    <N extends T> N add(IntFunction<N> constructor) {
        quota.checkRoom(limit);
        int handle = used.nextClearBit(0);
        N object = constructor.apply(handle);
        if (handle == objects.size()) {
            objects.add(null);
        }
        objects.set(handle, object);
        used.set(handle);
        quota.add(limit, 1);
        return object;
    }

    @Nullable
    T find(int handle) {
        return handle >= 0 && handle < objects.size() ? objects.get(handle) : null;
    }

    T get(int handle) {
        T object = find(handle);
        if (object == null) {
            throw Errno.invalid("None of this context's %s has the handle %d.".formatted(limit.things(), handle));
        }
        return object;
    }

    void remove(int handle) {
        objects.set(handle, null);
        used.clear(handle);
        quota.add(limit, -1);
    }

    List<T> all() {
        return used.stream().mapToObj(this::get).toList();
    }
}
