package io.jrxe.abi.c;

import java.util.concurrent.atomic.AtomicInteger;

/**
 * Thrown when a call has to block. The C wrapper waits, and then repeats the call. Java does not wait itself, because a
 * thread inside Java can be neither cancelled nor interrupted by a signal.
 */
public final class WouldBlockException extends RuntimeException {
    private static final long serialVersionUID = 1L;
    private static final int NO_DESCRIPTOR = -1;

    private final int descriptor;

    /** Has C wait until the descriptor is readable. */
    WouldBlockException(int descriptor) {
        super(null, null, false, false);
        this.descriptor = descriptor;
    }

    /** Has C sleep briefly and retry, if an object that is being destroyed still has unacknowledged events. */
    public static void throwIfUnacknowledged(AtomicInteger events) {
        if (events.get() > 0) {
            throw new WouldBlockException(NO_DESCRIPTOR);
        }
    }

    public int descriptor() {
        return descriptor;
    }

    public boolean isForAcknowledgement() {
        return descriptor == NO_DESCRIPTOR;
    }
}
