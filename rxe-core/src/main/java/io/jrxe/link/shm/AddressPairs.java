package io.jrxe.link.shm;

import io.jrxe.verbs.Gid;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The pairs of addresses that a device has used lately. A look-up allocates nothing. Guarded by the device's lock. */
final class AddressPairs {
    /** With more than these, those without a channel are forgotten. */
    static final int MAX_PAIRS = 4096;

    private final Map<Gid, Map<Gid, AddressPair>> byLocal = new HashMap<>();
    private @Nullable AddressPair last;
    private int size;

    @Nullable
    AddressPair find(Gid local, Gid remote) {
        if (last == null || !last.remote.equals(remote) || !last.local.equals(local)) {
            Map<Gid, AddressPair> byRemote = byLocal.get(local);
            last = byRemote == null ? null : byRemote.get(remote);
        }
        return last;
    }

    AddressPair findOrAdd(Gid local, Gid remote) {
        AddressPair pair = find(local, remote);
        if (pair == null) {
            if (size == MAX_PAIRS) {
                removeIf(other -> other.channel == null);
            }
            pair = new AddressPair(local, remote);
            byLocal.computeIfAbsent(local, _ -> new HashMap<>()).put(remote, pair);
            size++;
        }
        return pair;
    }

    void removeIf(Predicate<AddressPair> test) {
        byLocal.values().forEach(byRemote -> byRemote.values().removeIf(test));
        byLocal.values().removeIf(Map::isEmpty);
        size = byLocal.values().stream().mapToInt(Map::size).sum();
        last = null;
    }
}
