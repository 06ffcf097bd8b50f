package io.jrxe.daemon.client;

import io.jrxe.config.FaultPlan;
import io.jrxe.config.LogTopic;
import io.jrxe.daemon.linux.Errno;
import io.jrxe.daemon.memory.ProcessMemory;
import io.jrxe.daemon.memory.Registrations;
import io.jrxe.daemon.stack.Device;
import io.jrxe.daemon.stack.FlowOwner;
import io.jrxe.daemon.stack.Stack;
import io.jrxe.monitor.ProcessMonitor;
import io.jrxe.observe.Cause;
import io.jrxe.observe.Incident;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A process that the daemon serves. It is kept for as long as it has a connection, a file that it opened, or memory
 * that it registered, any of which a child may have inherited.
 */
public final class Client {
    private final int pid;
    private final ClientSettings settings;
    private final VisibleDevices devices;
    private final Stack stack;
    private final FlowOwner owner;
    private final ProcessMemory memory;
    private final Registrations registrations;
    private final LogOutput logOutput;
    private final Consumer<Client> onUnused;

    private @Nullable ProcessMonitor monitor;
    private int references;
    private boolean hasExplained;
    private boolean hasOpenedDevice;

    /** What a process brings with it. The descriptors may be -1. */
    record Identity(int pid, int visiblePid, long guardPage, int memoryFile, int mapsFile, int logFile) {}

    Client(Identity identity, ClientSettings settings, VisibleDevices devices, Consumer<Client> onUnused) {
        this.pid = identity.pid;
        this.settings = settings;
        this.devices = devices;
        this.stack = devices.first().stack();
        this.owner = stack.owners().add();
        this.memory = new ProcessMemory(
                identity.visiblePid, identity.guardPage, identity.memoryFile, identity.mapsFile, this::warn);
        this.registrations = new Registrations(stack.batch(), memory);
        this.logOutput = new LogOutput(identity.logFile);
        this.onUnused = onUnused;
    }

    /** Its ID in its own PID namespace. */
    public int pid() {
        return pid;
    }

    public VisibleDevices devices() {
        return devices;
    }

    public Stack stack() {
        return stack;
    }

    /** Whether a port is up, and no fault plan says otherwise to this process. */
    public boolean isPortActive(Device device) {
        return device.isActive() && !stack.faults().isPortDown(owner.number());
    }

    public ProcessMemory memory() {
        return memory;
    }

    public Registrations registrations() {
        return registrations;
    }

    public FlowOwner owner() {
        return owner;
    }

    /** Starts its log and capture. That waits for its first device node, so that looking at sysfs leaves no capture. */
    public void beforeOpeningDevice() {
        memory.checkReachable();
        if (!hasOpenedDevice) {
            monitor = newMonitor();
            if (monitor != null) {
                stack.owners().setMonitor(owner, monitor);
                devices.all().forEach(each -> each.device().openingWarnings().forEach(this::warn));
            }
            hasOpenedDevice = true;
        }
        devices.onFileOpened();
    }

    /** False for a process that has only looked, as a shell or {@code rdma} does. */
    public boolean hasOpenedDevice() {
        return hasOpenedDevice;
    }

    public FaultPlan faultPlan() {
        return stack.faults().planOf(owner.number());
    }

    /** Throws if the fault plan fails this call, which creates a "QP" or the like. */
    public void beforeCreate(String what) {
        stack.faults().beforeCreate(owner.number(), what);
    }

    private @Nullable ProcessMonitor newMonitor() {
        Path capture = settings.capture();
        if (capture != null && Files.exists(capture) && !Files.isRegularFile(capture)) {
            throw Errno.invalid("Cannot write the capture to " + capture
                    + ", which could block the daemon. Name an ordinary file.");
        }
        return capture == null && settings.log().isEmpty()
                ? null
                : new ProcessMonitor(
                        devices.all().getFirst().name(),
                        settings.log(),
                        capture,
                        line -> logOutput.write(tracePrefix() + line));
    }

    public boolean tracesCalls() {
        return settings.log().contains(LogTopic.CALLS);
    }

    /** Whether each post must wait for the daemon, because it is traced or may be made to fail. */
    public boolean waitsForPosts() {
        return tracesCalls() || faultPlan().toString().contains("fail=post");
    }

    String tracePrefix() {
        return "jrxe[" + pid + "] ";
    }

    /** Whether the process has yet to be given its one line on why the device cannot be used. */
    public boolean isFirstExplanation() {
        boolean isFirst = !hasExplained;
        hasExplained = true;
        return isFirst;
    }

    /** Adds to the trace of calls what happens between them. */
    public void trace(Cause what) {
        if (tracesCalls() && monitor != null) {
            monitor.line(what.explain());
        }
    }

    public void warn(Cause cause) {
        owner.report(new Incident(Incident.Kind.WARNING, 0, cause));
    }

    /** Runs an action, on any thread, once the log and the capture are written. */
    public void flush(Runnable then) {
        if (monitor != null) {
            monitor.flush(then);
        } else {
            then.run();
        }
    }

    public void retain() {
        references++;
    }

    public void release() {
        if (--references == 0) {
            onUnused.accept(this);
        }
    }

    void close() {
        // Its last DREQs are still recorded.
        stack.takeTurn();
        stack.removeOwner(owner);
        if (monitor != null) {
            monitor.close(logOutput::close);
        } else {
            logOutput.close();
        }
        memory.close();
        devices.releaseAll();
    }
}
