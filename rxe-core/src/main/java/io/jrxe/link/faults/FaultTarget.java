package io.jrxe.link.faults;

import io.jrxe.observe.Cause;
import java.util.OptionalInt;

/** What the events of a plan act on: a device, or what one process holds of a shared one. Called under the lock. */
public interface FaultTarget {
    /** Tells of the change. The packets are dropped without the target's help. */
    void onPortChanged(boolean isDown);

    /** Fails the QP with this number, or without one every QP. */
    void failQps(OptionalInt number, Cause cause);

    void failDevice(Cause cause);
}
