package io.jrxe.abi.c;

import java.util.concurrent.atomic.AtomicInteger;

/**
 * A call cannot finish yet. C does the waiting and then repeats the call, because a thread that waits inside Java can
 * be neither cancelled nor interrupted by a signal.
 */
public final class WouldBlockException extends RuntimeException {
    private static final long serialVersionUID = 1L;
    private static final int NO_DESCRIPTOR = -1;

    private final int descriptor;

    /** Waits until the descriptor is readable. */
    WouldBlockException(int descriptor) {
        super(null, null, false, false);
        this.descriptor = descriptor;
    }

    /** Waits for a moment, unless the program has acknowledged every event of an object that it is destroying. */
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
