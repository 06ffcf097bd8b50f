package io.jrxe.sim.virtual;

/** The tasks of one simulated machine, which are paused and killed together. */
public final class TaskGroup {
    private final String machineName;
    long pausedUntilNanos;

    public TaskGroup(String machineName) {
        this.machineName = machineName;
    }

    @Override
    public String toString() {
        return machineName;
    }
}
