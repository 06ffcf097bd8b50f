package io.jrxe.tools.explain.analysis;

import java.util.Arrays;

/** A bounded set of unwrapped PSNs. When it has too many ranges, it evicts the lowest. */
final class PsnRanges {
    private static final int INITIAL_RANGES = 4;
    private static final int MAX_RANGES = 512;
    private static final long[] NO_BOUNDS = {};

    private final MemoryQuota quota;
    private int capacity = INITIAL_RANGES;

    /** Start and end of each range, ascending. */
    private long[] bounds = NO_BOUNDS;

    private int used;
    private long evicted;

    PsnRanges(MemoryQuota quota) {
        this.quota = quota;
    }

    /** Adds positions above all that the set holds. */
    void append(long from, long to) {
        if (from >= to) {
            return;
        }
        if (used > 0 && bounds[used - 1] >= from) {
            bounds[used - 1] = Math.max(bounds[used - 1], to);
        } else {
            insert(used, from, to);
        }
    }

    /** Adds a position that the set does not hold. */
    void add(long position) {
        int index = used;
        while (index > 0 && bounds[index - 2] > position) {
            index -= 2;
        }
        insert(index, position, position + 1);
    }

    /** The lowest position from this one on, or {@code Long.MAX_VALUE}. */
    long firstFrom(long position) {
        for (int i = 0; i < used; i += 2) {
            if (position < bounds[i + 1]) {
                return Math.max(position, bounds[i]);
            }
        }
        return Long.MAX_VALUE;
    }

    boolean contains(long position) {
        return lengthFrom(position) > 0;
    }

    /** How many positions in a row the set holds from this one on. */
    long lengthFrom(long position) {
        for (int i = 0; i < used; i += 2) {
            if (bounds[i] <= position && position < bounds[i + 1]) {
                return bounds[i + 1] - position;
            }
        }
        return 0;
    }

    /** Returns how many of these positions the set held. */
    long remove(long from, long to) {
        long removed = 0;
        for (int i = used - 2; i >= 0; i -= 2) {
            long start = bounds[i];
            long end = bounds[i + 1];
            if (start >= to || end <= from) {
                continue;
            }
            removed += Math.min(end, to) - Math.max(start, from);
            if (start < from) {
                bounds[i + 1] = from;
                if (end > to) {
                    insert(i + 2, to, end);
                }
                break;
            } else if (end > to) {
                bounds[i] = to;
            } else {
                delete(i);
            }
        }
        return removed;
    }

    long countBelow(long end) {
        long count = 0;
        for (int i = 0; i < used; i += 2) {
            count += Math.max(Math.min(bounds[i + 1], end) - bounds[i], 0);
        }
        return count;
    }

    long removeBelow(long end) {
        return remove(Long.MIN_VALUE, end);
    }

    /** Moves the positions below {@code end} to {@code other}, and returns how many they were. */
    long moveBelow(long end, PsnRanges other) {
        for (int i = 0; i < used; i += 2) {
            other.append(bounds[i], Math.min(bounds[i + 1], end));
        }
        return removeBelow(end);
    }

    /** How many positions were evicted. */
    long evicted() {
        return evicted;
    }

    void release() {
        quota.release(capacity - INITIAL_RANGES);
    }

    private void insert(int index, long from, long to) {
        if (used == 2 * capacity && capacity < MAX_RANGES && quota.tryAcquire(capacity)) {
            capacity *= 2;
        }
        if (bounds.length < 2 * capacity + 2) {
            bounds = Arrays.copyOf(bounds, 2 * capacity + 2);
        }
        System.arraycopy(bounds, index, bounds, index + 2, used - index);
        bounds[index] = from;
        bounds[index + 1] = to;
        used += 2;
        if (used > 2 * capacity) {
            evicted += bounds[1] - bounds[0];
            delete(0);
        }
    }

    private void delete(int index) {
        used -= 2;
        System.arraycopy(bounds, index + 2, bounds, index, used - index);
    }
}
