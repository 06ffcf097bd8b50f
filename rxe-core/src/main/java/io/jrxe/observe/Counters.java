package io.jrxe.observe;

import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The counters of a device, or of one QP, which also adds to its device's. Guarded by the device's lock. */
public final class Counters {
    private static final Counter[] ALL = Counter.values();

    private final long[] values = new long[ALL.length];
    private final @Nullable Counters parent;

    public Counters() {
        this(null);
    }

    public Counters(@Nullable Counters parent) {
        this.parent = parent;
    }

    public void count(Counter counter) {
        add(counter, 1);
    }

    public void add(Counter counter, long amount) {
        for (Counters each = this; each != null; each = each.parent) {
            each.values[counter.ordinal()] += amount;
        }
    }

    public long get(Counter counter) {
        return values[counter.ordinal()];
    }

    public long total() {
        return Arrays.stream(values).sum();
    }

    public Map<String, Long> snapshot() {
        Map<String, Long> byName = new LinkedHashMap<>();
        for (Counter counter : ALL) {
            byName.put(counter.key(), get(counter));
        }
        return Collections.unmodifiableMap(byName);
    }
}
