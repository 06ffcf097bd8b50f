package io.jrxe.time;

/** Rations a gamble such as spinning: each failure in a row skips twice as many of the next chances. */
public final class Backoff {
    private static final int MAX_SKIPS = 256;

    private int skips;
    private int skipsAfterFailure;

    /** Uses up one chance, and returns whether to take it. */
    public boolean allows() {
        if (skips == 0) {
            return true;
        }
        skips--;
        return false;
    }

    public void onTried(boolean succeeded) {
        skips = succeeded ? 0 : skipsAfterFailure;
        skipsAfterFailure = succeeded ? 0 : Math.min(2 * skipsAfterFailure + 1, MAX_SKIPS);
    }
}
