package io.jrxe.daemon.stack;

import io.jrxe.config.FaultPlan;
import io.jrxe.daemon.linux.EventLoop;
import io.jrxe.daemon.linux.Libc;
import io.jrxe.daemon.memory.MemoryBatch;
import io.jrxe.engine.Engine;
import io.jrxe.engine.EngineOptions;
import io.jrxe.host.BlockingThreads;
import io.jrxe.link.faults.FaultTable;
import io.jrxe.link.faults.FaultTarget;
import io.jrxe.link.linux.NativeStruct;
import io.jrxe.observe.Cause;
import io.jrxe.observe.Incident;
import io.jrxe.runtime.CallerWaiter;
import io.jrxe.runtime.DeviceConfig;
import io.jrxe.runtime.DeviceRuntime;
import io.jrxe.verbs.Gid;
import io.jrxe.wire.Datagram;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.SplittableRandom;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One engine with its sockets and CM ports. Its devices share them, as a kernel's devices share its RDMA stack. */
public final class Stack {
    public static final int MAX_READ_DEPTH = 128;

    /** A turn is bounded, so that commands are served during a transfer. */
    private static final int ITERATIONS_PER_TURN = 8;

    private static final int SO_RCVBUF = 8;

    private final StackSettings settings;
    private final MemoryBatch batch;
    private final SplittableRandom random;
    private final LoopbackDevices loopbackDevices;
    private final FlowOwners owners = new FlowOwners();
    private final StackLink link;
    private final DeviceRuntime runtime;
    private final BoundPorts ports;
    private final Queue<Runnable> afterIteration = new ArrayDeque<>();
    private final PolledQueues polled = new PolledQueues();
    private final Runnable pollAndRunQueuedActions = this::pollAndRunQueuedActions;
    private final Runnable stopPolling = polled::stopPolling;
    private @Nullable List<Cause> openingWarnings;

    Stack(
            EventLoop loop,
            StackSettings settings,
            MemoryBatch batch,
            SplittableRandom random,
            LoopbackDevices loopbackDevices,
            Predicate<Gid> isHeldByOtherStack) {
        this.settings = settings;
        this.batch = batch;
        this.random = random;
        this.loopbackDevices = loopbackDevices;
        var options = new EngineOptions(
                newGuid(random),
                random.nextLong(),
                settings.strict(),
                settings.acceptClearDf(),
                grantedReceiveBuffer(settings),
                settings.slowPeerLimit());
        this.link = new StackLink(
                loop,
                settings,
                batch,
                new Recorder(),
                loopbackDevices,
                this::warn,
                sockets -> new SharedSockets(sockets, settings, isHeldByOtherStack, this::onAddressClosed));
        this.runtime = new DeviceRuntime(
                new DeviceConfig(
                        "of the daemon",
                        options,
                        link,
                        link.addresses(),
                        CallerWaiter.BLOCKING,
                        this::startSync,
                        this::report,
                        () -> {}),
                MAX_READ_DEPTH);
        this.ports =
                new BoundPorts(runtime.engine().cm(), link.addresses().new Share(), settings.port(), random.split());
        runtime.start();
        link.wake();
    }

    /** An EUI-64 with the locally administered bit set and the group bit clear. */
    static long newGuid(SplittableRandom random) {
        return (random.nextLong() & ~(1L << 56)) | (2L << 56);
    }

    /** The size of a socket's receive buffer, as the kernel counts it. */
    private static int grantedReceiveBuffer(StackSettings settings) {
        NativeStruct option = NativeStruct.allocate(2 * Integer.BYTES);
        option.bytes().putInt(0, settings.receiveBuffer()).putInt(Integer.BYTES, Integer.BYTES);
        int socket = Libc.check(Libc.SOCKET.call(Libc.AF_INET, Libc.SOCK_DGRAM | Libc.CLOEXEC, 0), "open a socket");
        Libc.SETSOCKOPT.call(socket, Libc.SOL_SOCKET, SO_RCVBUF, option.address(), Integer.BYTES, 0);
        Libc.GETSOCKOPT.call(socket, Libc.SOL_SOCKET, SO_RCVBUF, option.address(), option.address() + Integer.BYTES, 0);
        Libc.close(socket);
        return option.bytes().getInt(0);
    }

    private final class Recorder implements StackLink.Recorder {
        @Override
        public boolean isRecording() {
            return owners.recordPackets();
        }

        @Override
        public void onSent(int sender, Datagram datagram) {
            owners.onSent(sender, datagram);
        }

        @Override
        public void onReceived(int sender, Datagram datagram) {
            owners.onReceived(sender, datagram, engine());
        }
    }

    private void startSync(Runnable sync) {
        batch.commit();
        BlockingThreads.execute(sync);
    }

    private void report(Incident incident) {
        if (runtime.isClosed() && incident.kind() == Incident.Kind.ERROR) {
            System.err.println(incident.cause().explain());
        }
        owners.report(incident);
    }

    /** Opens a device, and keeps the warnings of that for its programs, none of which has a log yet. */
    Device open(Supplier<Device> opening) {
        List<Cause> warnings = new ArrayList<>();
        openingWarnings = warnings;
        try {
            Device device = opening.get();
            device.openingWarnings = warnings;
            return device;
        } finally {
            openingWarnings = null;
        }
    }

    void warn(Cause cause) {
        if (openingWarnings != null) {
            openingWarnings.add(cause);
            return;
        }
        owners.report(new Incident(Incident.Kind.WARNING, 0, cause));
    }

    private void onAddressClosed(Gid address) {
        engine().services().ports().removeSource(address);
        link.onAddressClosed(address);
        loopbackDevices.remember(address);
    }

    /** Whether this looks like the loopback GID of a device on another host. */
    boolean isForeignLoopback(Gid peer) {
        return !addresses().holds(peer) && loopbackDevices.isForeign(peer, settings.port());
    }

    StackSettings settings() {
        return settings;
    }

    SharedSockets addresses() {
        return link.addresses();
    }

    /** Whether one of its devices has this address. */
    public boolean hasAddress(Gid address) {
        return addresses().gids().contains(address);
    }

    public Engine engine() {
        return runtime.engine();
    }

    DeviceRuntime runtime() {
        return runtime;
    }

    public MemoryBatch batch() {
        return batch;
    }

    public PolledQueues polledQueues() {
        return polled;
    }

    public FlowOwners owners() {
        return owners;
    }

    public BoundPorts ports() {
        return ports;
    }

    /** Whether the engine has stopped after an internal error. */
    public boolean isBroken() {
        return runtime.isClosed();
    }

    /** Runs an action on the engine at the present time, unless that is broken, and sends what it makes due. */
    public void run(Runnable action) {
        runtime.runIfOpen(action);
    }

    /** Sends what is due, because the caller is about to discard it. */
    public void flush() {
        runtime.flush();
    }

    /** Has an action run once the engine has returned, because it would re-enter the engine now. */
    public void later(Runnable action) {
        afterIteration.add(action);
    }

    public FaultTable faults() {
        return runtime.faults();
    }

    public void setFaults(int owner, FaultPlan plan, FaultTarget target) {
        runtime.setFaults(owner, plan, plan.seed().orElseGet(random::nextLong), target);
    }

    public void removeOwner(FlowOwner owner) {
        owners.remove(owner);
        faults().remove(owner.number());
    }

    /** Does a bounded part of the work that is due, and returns when there is more. */
    public long takeTurn() {
        for (int i = 0; i < ITERATIONS_PER_TURN && !isBroken() && isDue(); i++) {
            if (!afterIteration.isEmpty() || !polled.isEmpty()) {
                runtime.run(pollAndRunQueuedActions);
            }
            link.runOnce();
        }
        if (isDue()) {
            return 0;
        }
        if (!polled.isEmpty()) {
            run(stopPolling);
        }
        link.prepareToSleep();
        return deadline();
    }

    private boolean isDue() {
        return polled.hasNewPosts() || deadline() <= link.nanoTime();
    }

    private long deadline() {
        return afterIteration.isEmpty() ? link.deadline() : 0;
    }

    private void pollAndRunQueuedActions() {
        polled.poll();
        for (int left = afterIteration.size(); left > 0; left--) {
            afterIteration.remove().run();
        }
    }

    void close() {
        runtime.close();
        link.close();
    }
}
