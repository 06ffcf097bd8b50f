package io.jrxe.tools.perftest;

/** Follows a test from within its process, for {@code jrxe bench}. */
public interface Observer {
    Observer NONE = new Observer() {};

    /** Both sides are ready, and messages are about to flow. */
    default void onStart() {}

    default void onResult(Result result) {}
}
