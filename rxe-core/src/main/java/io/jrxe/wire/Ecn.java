package io.jrxe.wire;

/** The two ECN bits at the low end of a traffic class (RFC 3168). */
public final class Ecn {
    /** ECT(0): the sender slows down on a mark, so a switch may mark the packet instead of dropping it. */
    public static final int CAPABLE = 2;

    /** CE: the packet has met congestion. */
    public static final int MARKED = 3;

    private Ecn() {}

    public static boolean isCapable(int trafficClass) {
        return (trafficClass & MARKED) != 0;
    }

    public static boolean isMarked(int trafficClass) {
        return (trafficClass & MARKED) == MARKED;
    }
}
