package io.jrxe.tools.twin;

/** One side of a test. It never waits, so one thread can drive both sides. */
public interface TestLoop {
    /** Does what can be done now, and tells whether that was anything. Allocates nothing. */
    boolean step();

    boolean finished();
}
