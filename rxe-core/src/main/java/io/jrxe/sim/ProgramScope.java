package io.jrxe.sim;

import io.jrxe.config.Settings;
import io.jrxe.device.SimulatedOpen;
import io.jrxe.sim.virtual.TaskGroup;
import io.jrxe.verbs.Device;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** Tells a task or a callback, while it runs, which simulation and which machine it belongs to. */
final class ProgramScope implements SimulatedOpen, Executor {
    private final Machines machines;
    private final @Nullable TaskGroup tasks;

    ProgramScope(Machines machines, @Nullable TaskGroup tasks) {
        this.machines = machines;
        this.tasks = tasks;
    }

    /** The machine of the caller, if it has one among these. */
    static @Nullable TaskGroup callersTasks(Machines machines) {
        return CURRENT.isBound() && CURRENT.get() instanceof ProgramScope scope && scope.machines.equals(machines)
                ? scope.tasks
                : null;
    }

    /** Runs code in this scope, on the calling thread. */
    @Override
    public void execute(Runnable code) {
        ScopedValue.where(CURRENT, this).run(code);
    }

    @Override
    public Device open(Settings settings) {
        return machines.openForTask(tasks, settings);
    }
}
