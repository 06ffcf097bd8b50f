package io.jrxe.device;

import io.jrxe.config.Settings;
import io.jrxe.verbs.Device;

/** Opens a simulated device for a task that asks for a real one, so that a whole program runs unchanged. */
@FunctionalInterface
public interface SimulatedOpen {
    /** Bound while a task, or the callback of a simulated device, runs. */
    ScopedValue<SimulatedOpen> CURRENT = ScopedValue.newInstance();

    Device open(Settings settings);
}
