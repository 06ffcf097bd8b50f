package io.jrxe.device;

import io.jrxe.engine.ObjectPools;
import io.jrxe.link.Faults;
import io.jrxe.link.Network;
import io.jrxe.memory.Pd;
import io.jrxe.observe.Cause;
import io.jrxe.observe.Counter;
import io.jrxe.verbs.AddressVector;
import io.jrxe.verbs.AsyncEvent;
import io.jrxe.verbs.CompletionQueue;
import io.jrxe.verbs.Device;
import io.jrxe.verbs.DeviceLimits;
import io.jrxe.verbs.EventChannel;
import io.jrxe.verbs.Gid;
import io.jrxe.verbs.Mtu;
import io.jrxe.verbs.ProtectionDomain;
import io.jrxe.verbs.cm.CmChannel;
import io.jrxe.wire.Flow;
import java.lang.foreign.MemorySegment;
import java.net.InetAddress;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;

/** A device: an engine, a link to drive it, and the objects that a user holds. */
public final class RxeDevice implements Device {
    private static final int ASYNC_EVENTS_KEPT = 1024;
    private static final long PAGE_BYTES = 4096;

    private final DeviceConfig config;
    private final DeviceRuntime runtime;
    private final RxeEventChannel<AsyncEvent> asyncEvents;
    private final CmService cm;
    private final AtomicBoolean closing = new AtomicBoolean();
    private long nextAssignedAddress = 0x1000_0000_0000L;

    private RxeDevice(DeviceConfig config) {
        this.config = config;
        this.runtime = new DeviceRuntime(config);
        this.asyncEvents = new RxeEventChannel<>(runtime, "the asynchronous events of " + config.name());
        this.cm = new CmService(this, runtime);
    }

    public static RxeDevice open(DeviceConfig config) {
        RxeDevice device = new RxeDevice(config);
        config.link().start(device.runtime);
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
        return network().gids();
    }

    @Override
    public Mtu activeMtu(int gidIndex) {
        return network().mtu(gid(gidIndex));
    }

    @Override
    public int addGid(InetAddress localAddress) {
        runtime.checkOpen();
        return network().open(localAddress);
    }

    @Override
    public int gidIndexToward(InetAddress peer) {
        runtime.checkOpen();
        return network().indexToward(Gid.of(peer));
    }

    @Override
    public ProtectionDomain allocatePd() {
        return create("PD", () -> new RxeProtectionDomain(this, pools().pds.add(new Pd())));
    }

    @Override
    public CompletionQueue createCq(int capacity) {
        return create("CQ", () -> new RxeCompletionQueue(this, capacity, null));
    }

    @Override
    public CompletionQueue createCq(int capacity, EventChannel<CompletionQueue> channel) {
        if (!(channel instanceof RxeEventChannel<CompletionQueue> queue) || queue.runtime != runtime) {
            throw new IllegalArgumentException(
                    "Cannot create a CQ on " + name() + ": its channel belongs to another device.");
        }
        return create("CQ", () -> new RxeCompletionQueue(this, capacity, queue));
    }

    @Override
    public EventChannel<CompletionQueue> createCompletionChannel() {
        return create("completion channel", () -> new RxeEventChannel<>(runtime, "the completion channel"));
    }

    @Override
    public CmChannel createCmChannel() {
        return cm.createChannel();
    }

    @Override
    public EventChannel<AsyncEvent> asyncEvents() {
        return asyncEvents;
    }

    @Override
    public Map<String, Long> counters() {
        return runtime.inspect(() -> runtime.engine().services().counters().snapshot());
    }

    /** The counters of every QP, by its number. */
    public Map<Integer, Map<String, Long>> qpCounters() {
        return runtime.inspect(() -> {
            Map<Integer, Map<String, Long>> byNumber = new TreeMap<>();
            pools().qps
                    .live()
                    .forEach(qp -> byNumber.put(qp.number(), qp.counters().snapshot()));
            return byNumber;
        });
    }

    /** How many pool elements have not been released. */
    public int liveObjects() {
        return runtime.inspect(pools()::size);
    }

    @Override
    public long nanoTime() {
        return config.link().nanoTime();
    }

    /** Tells every peer that its connection is over, and nobody here. For a process that is about to end. */
    public void disconnectPeers() {
        if (runtime.enterIfOpen()) {
            try {
                runtime.flush();
                cm.disconnectAll();
            } finally {
                runtime.exit();
            }
        }
    }

    @Override
    public void close() {
        if (closing.getAndSet(true)) {
            return;
        }
        try {
            destroyObjects();
        } finally {
            cm.releasePorts();
            config.link().close();
            config.afterClose().run();
        }
    }

    private void destroyObjects() {
        if (!runtime.enterIfOpen()) {
            return;
        }
        try {
            runtime.flush();
            cm.disconnectAll();
            runtime.flush();
            pools().destroyAll();
        } finally {
            runtime.shut();
            runtime.exit();
        }
    }

    @Override
    public String toString() {
        return name();
    }

    DeviceRuntime runtime() {
        return runtime;
    }

    Network network() {
        return config.network();
    }

    Faults faults() {
        return config.faults();
    }

    ObjectPools pools() {
        return runtime.engine().pools();
    }

    /** Makes an object under the lock, unless the fault plan fails this call. */
    <T> T create(String what, Supplier<T> constructor) {
        return runtime.call(() -> {
            faults().beforeCreate(what);
            return constructor.get();
        });
    }

    void raise(AsyncEvent.Type type, AutoCloseable source, Cause cause) {
        if (asyncEvents.waiting().size() == ASYNC_EVENTS_KEPT) {
            asyncEvents.waiting().removeFirst();
            runtime.engine().services().counters().count(Counter.LOST_ASYNC_EVENTS);
        }
        asyncEvents.add(new RxeAsyncEvent(type, source, cause));
    }

    /** Heap memory has no address, and that of native memory would make a simulation differ from run to run. */
    long addressFor(MemorySegment memory) {
        if (memory.isNative() && !config.link().isSimulated()) {
            return memory.address();
        }
        long address = nextAssignedAddress + memory.address() % Long.BYTES;
        nextAssignedAddress += (memory.byteSize() / PAGE_BYTES + 2) * PAGE_BYTES;
        return address;
    }

    /** Completes an address vector. That may open a socket, so it is called without the lock. */
    Flow flowOf(AddressVector vector) {
        runtime.checkOpen();
        Gid destination = vector.destination();
        Gid source = gid(vector.sourceGidIndex().orElseGet(() -> network().indexToward(destination)));
        network().checkPair(source, destination);
        return new Flow(source, destination, vector.trafficClass());
    }

    private Gid gid(int index) {
        List<Gid> gids = gids();
        if (index < 0 || index >= gids.size()) {
            throw new IllegalArgumentException(
                    "Device %s has no GID %d. Its table, from index 0, is %s.".formatted(name(), index, gids));
        }
        return gids.get(index);
    }
}
