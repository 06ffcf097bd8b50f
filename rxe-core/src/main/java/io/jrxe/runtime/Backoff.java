package io.jrxe.runtime;

/**
 * Exponential back-off for spinning: each spin in a row that finds nothing doubles how many of the next are skipped.
 */
final class Backoff {
    private static final int MAX_SKIPS = 256;

    private int skips;
    private int skipsAfterFailure;

    /** Returns whether to spin this time. */
    boolean allows() {
        if (skips == 0) {
            return true;
        }
        skips--;
        return false;
    }

    void onTried(boolean succeeded) {
        skips = succeeded ? 0 : skipsAfterFailure;
        skipsAfterFailure = succeeded ? 0 : Math.min(2 * skipsAfterFailure + 1, MAX_SKIPS);
    }
}
