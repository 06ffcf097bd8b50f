package io.jrxe.tools.explain.analysis;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** The lengths of the packets that a stream has delivered, and of those that it is stuck on. */
final class PacketLengths {
    /** The longest RoCEv2 packet that fits an Ethernet MTU of 1500, over IPv4. */
    static final int MAX_NON_JUMBO_BYTES = 1472;

    private static final int HEADER_BYTES = 64;
    /** The lengths that separate one size class from the next. No path MTU shortens a packet of the first class. */
    private static final int[] CLASS_LIMITS = {
        256 + HEADER_BYTES, 512 + HEADER_BYTES, 1024 + HEADER_BYTES, MAX_NON_JUMBO_BYTES, 2048 + HEADER_BYTES
    };

    /** For each limit, the first position of a longer packet. Null while all packets are short. */
    private long @Nullable [] firstLonger;

    private int longestResent;
    private long lowestResent = Long.MAX_VALUE;

    /** How many of the limits a packet exceeds. */
    static int sizeClass(int bytes) {
        int index = Arrays.binarySearch(CLASS_LIMITS, bytes);
        return index >= 0 ? index : -index - 1;
    }

    void onNew(long position, int bytes) {
        for (int i = sizeClass(bytes) - 1; i >= 0; i--) {
            if (firstLonger == null) {
                firstLonger = new long[CLASS_LIMITS.length];
                Arrays.fill(firstLonger, Long.MAX_VALUE);
            }
            firstLonger[i] = Math.min(firstLonger[i], position);
        }
    }

    void onResent(long position, int bytes) {
        longestResent = Math.max(longestResent, bytes);
        lowestResent = Math.min(lowestResent, position);
    }

    void onProgress() {
        longestResent = 0;
        lowestResent = Long.MAX_VALUE;
    }

    /** Since the last progress. */
    int longestResent() {
        return longestResent;
    }

    /** Since the last progress, or {@code Long.MAX_VALUE}. */
    long lowestResent() {
        return lowestResent;
    }

    /** The size class of the longest packet before a position. */
    int sizeClassBefore(long position) {
        return firstLonger == null
                ? 0
                : (int) Arrays.stream(firstLonger)
                        .filter(first -> first < position)
                        .count();
    }
}
