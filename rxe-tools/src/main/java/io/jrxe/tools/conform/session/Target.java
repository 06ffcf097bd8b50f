package io.jrxe.tools.conform.session;

import java.io.IOException;

/** The device under test, as a source of connections. */
public interface Target extends AutoCloseable {
    /** When a connection that still works is given up for a new one. */
    enum Renewal {
        FOR_EACH_SCENARIO,
        AFTER_A_FAILURE,
        /** There may be no other. */
        NEVER
    }

    /**
     * Ends the last connection, if any, and makes a new one.
     *
     * @throws Untestable if there is none to be had
     */
    Connection connect(String scenario) throws IOException, InterruptedException;

    Renewal renewal();

    /** Whether the device's program has sent all that it was told to, so that its silence is no fault. */
    default boolean hasFinished() {
        return false;
    }

    /** Whether the device's program waits for ever unless its QP fails. */
    default boolean endsOnlyOnError() {
        return false;
    }

    @Override
    void close() throws IOException;
}
