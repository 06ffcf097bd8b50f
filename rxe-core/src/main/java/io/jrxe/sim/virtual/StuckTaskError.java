package io.jrxe.sim.virtual;

/** A task's turn did not end. It takes seconds to find that out, and the simulation cannot go on afterwards. */
public final class StuckTaskError extends AssertionError {
    private static final long serialVersionUID = 1L;

    StuckTaskError(String message) {
        super(message);
    }
}
