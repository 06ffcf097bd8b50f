package io.jrxe.tools.explain.analysis;

import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.SequencedSet;

/** Maps each key to a set of values, in insertion order. Empty sets are removed. */
final class LinkedMultimap<K, V> {
    private final Map<K, SequencedSet<V>> groups = new HashMap<>();

    void add(K key, V value) {
        groups.computeIfAbsent(key, _ -> LinkedHashSet.newLinkedHashSet(1)).add(value);
    }

    void remove(K key, V value) {
        groups.computeIfPresent(key, (_, group) -> group.remove(value) && group.isEmpty() ? null : group);
    }

    SequencedSet<V> get(K key) {
        return groups.getOrDefault(key, Collections.emptyNavigableSet());
    }
}
