package io.jrxe.verbs.endpoint;

import io.jrxe.verbs.Device;
import io.jrxe.verbs.VerbsException;
import java.time.Duration;

/** A deadline on the device's clock, so that it also works on the simulator's virtual time. */
final class Deadline {
    private final Device device;
    private final Duration timeout;
    private final long start;

    Deadline(Device device, Duration timeout) {
        this.device = device;
        this.timeout = timeout;
        this.start = device.nanoTime();
    }

    Duration remaining() {
        Duration left = timeout.minusNanos(device.nanoTime() - start);
        return left.isNegative() ? Duration.ZERO : left;
    }

    boolean hasPassed() {
        return remaining().isZero();
    }

    /** Returns a {@code TIMED_OUT} exception whose message is "{@code what} within N ms. {@code remedy}". */
    VerbsException timedOut(String what, String remedy) {
        return timedOut(timeout, what, remedy);
    }

    static VerbsException timedOut(Duration timeout, String what, String remedy) {
        return new VerbsException(
                VerbsException.Reason.TIMED_OUT, (what + " within " + timeout.toMillis() + " ms. " + remedy).strip());
    }
}
