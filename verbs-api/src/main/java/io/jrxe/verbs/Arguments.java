package io.jrxe.verbs;

/** Range checks for this package's setters, so that a bad value fails where it is set. */
final class Arguments {
    static final int MAX_24_BITS = 0xFF_FFFF;

    private Arguments() {}

    static int inRange(String what, int value, int min, int max) {
        return (int) inRange(what, (long) value, min, max);
    }

    static long inRange(String what, long value, long min, long max) {
        if (value < min || value > max) {
            String allowed = min == max ? "" + min : "from " + min + " to " + max;
            throw new IllegalArgumentException(what + " must be " + allowed + ", but is " + value + ".");
        }
        return value;
    }
}
