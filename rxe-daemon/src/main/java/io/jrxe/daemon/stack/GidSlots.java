package io.jrxe.daemon.stack;

import io.jrxe.host.Network;
import io.jrxe.verbs.Gid;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** A GID table as programs see it. An entry keeps its index for as long as it is there, and an index may be empty. */
public final class GidSlots {
    public static final int LENGTH = Network.MAX_GIDS;

    /** An address, with the name of its interface. */
    public record Entry(Gid gid, String interfaceName) {}

    private final @Nullable Entry[] entries = new Entry[LENGTH];

    public @Nullable Entry get(int index) {
        return index < LENGTH ? entries[index] : null;
    }

    /** The lowest index of a GID, or -1. */
    public int indexOf(Gid gid) {
        for (int index = 0; index < LENGTH; index++) {
            Entry entry = entries[index];
            if (entry != null && entry.gid.equals(gid)) {
                return index;
            }
        }
        return -1;
    }

    public List<Gid> gids() {
        return Arrays.stream(entries).filter(Objects::nonNull).map(Entry::gid).toList();
    }

    /** Takes the lowest empty index, and returns whether there was one. */
    boolean add(Entry entry) {
        int index = Arrays.asList(entries).indexOf(null);
        if (index >= 0) {
            entries[index] = entry;
        }
        return index >= 0;
    }

    /** Returns whether any entry was removed. */
    boolean removeIf(Predicate<Entry> gone) {
        boolean removed = false;
        for (int index = 0; index < LENGTH; index++) {
            Entry entry = entries[index];
            if (entry != null && gone.test(entry)) {
                entries[index] = null;
                removed = true;
            }
        }
        return removed;
    }
}
