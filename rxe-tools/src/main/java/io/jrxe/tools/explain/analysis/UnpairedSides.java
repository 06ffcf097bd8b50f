package io.jrxe.tools.explain.analysis;

import io.jrxe.wire.Psn;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/**
 * The receivers between two addresses whose QP number is not known yet. They are indexed so that a packet is compared
 * with a few of them, however many there are.
 */
final class UnpairedSides {
    private static final int OLDEST = 16;
    private static final int SAME_PORT = 16;
    private static final int NEAR_PSN = 12;
    private static final int LATER_PSN = 8;
    static final int MAX_CANDIDATES = OLDEST + SAME_PORT + 2 * NEAR_PSN + LATER_PSN;

    /** A key is an {@link Index}, a value of 24 bits and a serial number, so that equal values sort by age. */
    private static final int SERIAL_BITS = 36;

    private static final int VALUE_BITS = 24;
    private static final long NO_KEY = -1;

    private final NavigableMap<Long, ConnectionSide> sorted = new TreeMap<>();
    private final Map<ConnectionSide, long[]> keys = HashMap.newHashMap(1);
    private long added;

    private enum Index {
        AGE,
        SOURCE_PORT,
        /** The first PSN of the side's own requests, which a response to it is near. */
        OWN_PSN,
        /** The first PSN of its peer's requests. */
        PEER_PSN;

        long key(int value) {
            return (((long) ordinal() << VALUE_BITS) + value) << SERIAL_BITS;
        }

        int valueOf(ConnectionSide side) {
            RequestStream stream = this == OWN_PSN ? side.stream : side.peer().stream;
            return switch (this) {
                case AGE -> 0;
                case SOURCE_PORT -> side.sourcePort;
                case OWN_PSN, PEER_PSN -> stream.hasStarted() ? stream.firstPsn() : ConnectionSide.UNKNOWN;
            };
        }
    }

    private static final Index[] INDEXES = Index.values();

    void add(ConnectionSide side) {
        long[] own = new long[INDEXES.length];
        Arrays.fill(own, NO_KEY);
        own[0] = Index.AGE.key(0) + added++;
        keys.put(side, own);
        sorted.put(own[0], side);
        update(side);
    }

    /** Indexes a side by what its latest packet has shown. Does nothing for a side that was not added. */
    void update(ConnectionSide side) {
        // A side that is among the oldest stays there, and so is found without the other indexes.
        long[] own = keys.size() > OLDEST ? keys.get(side) : null;
        for (int i = 1; own != null && i < own.length; i++) {
            int value = INDEXES[i].valueOf(side);
            // The key by age is the serial number alone.
            long key = value == ConnectionSide.UNKNOWN ? NO_KEY : INDEXES[i].key(value) + own[0];
            if (key != own[i] && key != NO_KEY) {
                sorted.remove(own[i]);
                sorted.put(key, side);
                own[i] = key;
            }
        }
    }

    void remove(ConnectionSide side) {
        long[] own = keys.remove(side);
        if (own != null) {
            Arrays.stream(own).forEach(sorted::remove);
        }
    }

    boolean isEmpty() {
        return keys.isEmpty();
    }

    /** At most {@link #MAX_CANDIDATES} sides that a packet may be for. Among equals, the oldest comes first. */
    List<ConnectionSide> candidates(int psn, boolean response, int sourcePort) {
        var found = new ArrayList<ConnectionSide>();
        take(range(Index.AGE, 0, 1), OLDEST, found);
        if (keys.size() <= OLDEST) {
            return found;
        }
        take(range(Index.SOURCE_PORT, sourcePort, sourcePort + 1), SAME_PORT, found);
        Index byPsn = response ? Index.OWN_PSN : Index.PEER_PSN;
        // Streams that all start at one PSN are answered roughly in the order in which they began.
        Long nearest = range(byPsn, 0, psn + 1).lowerKey(Long.MAX_VALUE);
        int start = nearest == null ? psn : Psn.of(nearest >>> SERIAL_BITS);
        int left = take(range(byPsn, start, start + 1), NEAR_PSN, found);
        // The second range in each direction is for a PSN that has wrapped around.
        left = take(range(byPsn, 0, start).descendingMap(), left + NEAR_PSN, found);
        take(range(byPsn, psn + 1, Psn.MASK + 1).descendingMap(), left, found);
        left = take(range(byPsn, psn + 1, Psn.MASK + 1), LATER_PSN, found);
        take(range(byPsn, 0, psn), left, found);
        return found;
    }

    private NavigableMap<Long, ConnectionSide> range(Index index, int fromValue, int toValue) {
        return sorted.subMap(index.key(fromValue), true, index.key(toValue), false);
    }

    /** Adds the first sides of a range, and returns how much of the limit is left. */
    private static int take(Map<Long, ConnectionSide> range, int limit, List<ConnectionSide> found) {
        int left = limit;
        if (left > 0) {
            for (var sides = range.values().iterator(); left > 0 && sides.hasNext(); left--) {
                found.add(sides.next());
            }
        }
        return left;
    }
}
