package io.jrxe.tools.perftest;

/** Follows a test from within its process, for {@code jrxe bench}. */
public interface PerftestObserver {
    PerftestObserver NONE = new PerftestObserver() {};

    /** Both sides are ready, and messages are about to flow. */
    default void onStart() {}

    default void onResult(PerftestResult result) {}
}
