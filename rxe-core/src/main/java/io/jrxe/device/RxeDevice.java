package io.jrxe.device;

import io.jrxe.config.FaultPlan;
import io.jrxe.control.DeviceStatus;
import io.jrxe.device.channel.RxeEventChannel;
import io.jrxe.device.cm.CmService;
import io.jrxe.device.cm.RxeCmChannel;
import io.jrxe.host.HostNetwork;
import io.jrxe.host.Network;
import io.jrxe.link.Link;
import io.jrxe.link.faults.ActivePlan;
import io.jrxe.link.faults.FaultTable;
import io.jrxe.memory.Pd;
import io.jrxe.runtime.DeviceConfig;
import io.jrxe.runtime.DeviceRuntime;
import io.jrxe.verbs.AsyncEvent;
import io.jrxe.verbs.CompletionQueue;
import io.jrxe.verbs.Device;
import io.jrxe.verbs.DeviceEvent;
import io.jrxe.verbs.DeviceLimits;
import io.jrxe.verbs.EventChannel;
import io.jrxe.verbs.Gid;
import io.jrxe.verbs.Mtu;
import io.jrxe.verbs.ProtectionDomain;
import io.jrxe.verbs.cm.CmChannel;
import io.jrxe.verbs.cm.CmId;
import io.jrxe.verbs.internal.EndpointSupport;
import io.jrxe.verbs.internal.ReceiveBuffer;
import io.jrxe.wire.Flow;
import java.net.InetAddress;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.AtomicBoolean;

/** The handle of a device, on real sockets or in a simulation. */
public final class RxeDevice implements Device, EndpointSupport {
    private final DeviceConfig config;
    private final DeviceContext context;
    private final DeviceRuntime runtime;
    private final CmService cm;
    private final ApplicationTimers timers;
    private final AtomicBoolean closing = new AtomicBoolean();

    private RxeDevice(DeviceConfig config, Network network) {
        this.config = config;
        this.context = new DeviceContext(this, config, network);
        this.runtime = context.runtime;
        this.cm = new CmService(this, runtime, network);
        this.timers = new ApplicationTimers(runtime, config.name());
    }

    public static RxeDevice open(DeviceConfig config, Network network) {
        RxeDevice device = new RxeDevice(config, network);
        device.runtime.start();
        return device;
    }

    @Override
    public String name() {
        return config.name();
    }

    @Override
    public long guid() {
        return config.options().guid();
    }

    @Override
    public DeviceLimits limits() {
        return RxeDeviceLimits.INSTANCE;
    }

    @Override
    public List<Gid> gids() {
        return context.network.gids();
    }

    @Override
    public Mtu activeMtu(int gidIndex) {
        return context.network.mtu(context.gid(gidIndex));
    }

    @Override
    public int addGid(InetAddress localAddress) {
        runtime.checkOpen();
        return context.network.open(localAddress);
    }

    @Override
    public int gidIndexToward(InetAddress peer) {
        runtime.checkOpen();
        return context.network.indexToward(Gid.of(peer));
    }

    @Override
    public ProtectionDomain allocatePd() {
        return runtime.create(
                "PD", () -> new RxeProtectionDomain(context, context.pools().pds.add(new Pd())));
    }

    @Override
    public CompletionQueue createCq(int capacity) {
        return runtime.create("CQ", () -> new RxeCompletionQueue(context, capacity, null));
    }

    @Override
    public CompletionQueue createCq(int capacity, EventChannel<CompletionQueue> channel) {
        if (!(channel instanceof RxeEventChannel<CompletionQueue> queue) || !queue.belongsTo(runtime)) {
            throw new IllegalArgumentException(
                    "Cannot create a CQ on " + name() + ": its channel belongs to another device.");
        }
        return runtime.create("CQ", () -> new RxeCompletionQueue(context, capacity, queue));
    }

    @Override
    public EventChannel<CompletionQueue> createCompletionChannel() {
        return runtime.create("completion channel", () -> new RxeEventChannel<>(runtime, "the completion channel"));
    }

    @Override
    public CmChannel createCmChannel() {
        return runtime.create("CM channel", () -> new RxeCmChannel(cm));
    }

    @Override
    public EventChannel<AsyncEvent> asyncEvents() {
        return context.asyncEvents;
    }

    @Override
    public EventChannel<DeviceEvent> deviceEvents() {
        return context.deviceEvents;
    }

    /** Puts a plan into force, unless the device has closed. */
    public void setFaults(ActivePlan plan) {
        runtime.setFaults(Flow.NO_OWNER, plan, new DeviceFaultTarget(context));
    }

    /** As {@link #setFaults(ActivePlan)}, from now on, and with a random seed unless the plan has one. */
    public void setFaults(FaultPlan plan) {
        long seed = plan.seed().orElseGet(() -> new SplittableRandom().nextLong());
        runtime.setFaults(Flow.NO_OWNER, plan, seed, new DeviceFaultTarget(context));
    }

    /** Called without the lock. */
    public void follow(HostNetwork host) {
        host.followHost(
                () -> runtime.inspect(() -> cm.listeners().stream()
                        .anyMatch(id -> Objects.requireNonNull(id.localAddress())
                                .getAddress()
                                .isAnyLocalAddress())),
                (type, cause) -> runtime.runIfOpen(() -> context.raise(type, cause)));
    }

    /** What it shows of itself to {@code jrxe show}. */
    public DeviceStatus status() {
        long pid = ProcessHandle.current().pid();
        return runtime.inspect(() -> {
            FaultTable faults = runtime.faults();
            var status = new DeviceStatus(name(), guid(), gids(), runtime.counters());
            status.addProgram(pid, faults.planOf(Flow.NO_OWNER));
            if (faults.isPortDown(Flow.NO_OWNER) || !context.network.isPortUp()) {
                status.setPortDown();
            }
            for (CmId id : cm.listeners()) {
                status.addListener(pid, id.portSpace(), Objects.requireNonNull(id.localAddress()));
            }
            context.pools().qps.live().forEach(qp -> status.addQp(pid, qp.stall() != null, qp::status));
            return status;
        });
    }

    @Override
    public Map<String, Long> counters() {
        return runtime.counters();
    }

    public DeviceRuntime runtime() {
        return runtime;
    }

    /** How many verbs objects have not been cleaned up. */
    public int liveObjects() {
        return runtime.inspect(context.pools()::size);
    }

    /** Gives the next QP this number if it is free, so that a simulated restart can reuse QP numbers. */
    public void numberNextQp(int number) {
        runtime.run(() -> context.pools().qps.skipTo(number));
    }

    @Override
    public long nanoTime() {
        return config.link().nanoTime();
    }

    @Override
    public boolean await(CompletionStage<?> stage, Duration timeout) {
        return timers.await(stage.toCompletableFuture(), timeout);
    }

    @Override
    public CompletableFuture<Void> schedule(Duration delay, Runnable callback) {
        return timers.schedule(delay, Objects.requireNonNull(callback, "callback"));
    }

    @Override
    public boolean isInCallback() {
        return runtime.isInCallback();
    }

    @Override
    public boolean isClosed() {
        return runtime.isClosed();
    }

    @Override
    public ReceiveBuffer newReceiveBuffer(ProtectionDomain pd, int maxBytes) {
        return runtime.create(
                "MR",
                () -> new RxeReceiveBuffer(
                        context,
                        VerbsHandle.own(context, RxeProtectionDomain.class, pd).object(),
                        maxBytes));
    }

    /** Disconnects every peer without reporting an event here, for a process that is about to end. */
    public void disconnectPeers() {
        runtime.disconnectPeers();
    }

    public Link link() {
        return config.link();
    }

    @Override
    public void close() {
        if (closing.getAndSet(true)) {
            return;
        }
        try {
            runtime.close();
        } finally {
            cm.releasePorts();
            config.link().close();
            config.afterClose().run();
            timers.failPending();
        }
    }

    @Override
    public String toString() {
        return name();
    }
}
