package io.jrxe.tools.twin;

/** One side of a test. It never waits, so one thread can drive both sides. */
public interface TestLoop {
    /** Posts and polls once, and returns whether there was any progress. Allocates nothing. */
    boolean step();

    boolean finished();
}
