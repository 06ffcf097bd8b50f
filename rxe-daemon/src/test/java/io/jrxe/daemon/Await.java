package io.jrxe.daemon;

import java.time.Duration;

/** Waits for a state of another process that nothing announces. */
final class Await {
    /** Longer than the C programs wait, so that their own message explains a failure. */
    static final Duration PATIENCE = Duration.ofMinutes(2);

    private static final Duration POLL_INTERVAL = Duration.ofMillis(2);

    interface Assertion {
        void check() throws Exception;
    }

    private Await() {}

    static void until(Assertion assertion) throws Exception {
        long start = System.nanoTime();
        while (true) {
            try {
                assertion.check();
                return;
            } catch (AssertionError e) {
                if (System.nanoTime() - start > PATIENCE.toNanos()) {
                    throw e;
                }
            }
            Thread.sleep(POLL_INTERVAL);
        }
    }
}
