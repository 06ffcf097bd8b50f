package io.jrxe.device;

import io.jrxe.device.channel.RxeEventChannel;
import io.jrxe.engine.ObjectPools;
import io.jrxe.host.Network;
import io.jrxe.observe.Cause;
import io.jrxe.observe.Counter;
import io.jrxe.runtime.DeviceConfig;
import io.jrxe.runtime.DeviceRuntime;
import io.jrxe.verbs.AddressVector;
import io.jrxe.verbs.AsyncEvent;
import io.jrxe.verbs.Device;
import io.jrxe.verbs.DeviceEvent;
import io.jrxe.verbs.Gid;
import io.jrxe.wire.Flow;
import java.lang.foreign.MemorySegment;
import java.util.List;

/** What the handles of one device share, as an {@code ibv_context} does. */
final class DeviceContext {
    private static final int ASYNC_EVENTS_KEPT = 1024;
    private static final long PAGE_BYTES = 4096;

    final Device device;
    final DeviceRuntime runtime;
    final Network network;
    final RxeEventChannel<AsyncEvent> asyncEvents;
    final RxeEventChannel<DeviceEvent> deviceEvents;
    private final boolean simulated;
    private long nextAssignedAddress = 0x1000_0000_0000L;

    DeviceContext(Device device, DeviceConfig config, Network network) {
        this.device = device;
        this.runtime = new DeviceRuntime(config, RxeDeviceLimits.INSTANCE.maxReadDepth());
        this.network = network;
        this.asyncEvents = new RxeEventChannel<>(runtime, "the asynchronous events of " + config.name());
        this.deviceEvents = new RxeEventChannel<>(runtime, "the device events of " + config.name());
        this.simulated = config.link().isSimulated();
    }

    ObjectPools pools() {
        return runtime.engine().pools();
    }

    void raise(AsyncEvent.Type type, AutoCloseable source, Cause cause) {
        raise(asyncEvents, new RxeAsyncEvent(type, source, cause));
    }

    void raise(DeviceEvent.Type type, Cause cause) {
        raise(deviceEvents, new RxeDeviceEvent(type, device.name(), cause));
    }

    /** Queues an event, and drops the oldest if the queue is full. Called under the lock. */
    private <E> void raise(RxeEventChannel<E> channel, E event) {
        if (channel.waiting().size() == ASYNC_EVENTS_KEPT) {
            channel.waiting().removeFirst();
            runtime.engine().services().counters().count(Counter.LOST_ASYNC_EVENTS);
        }
        channel.add(event);
    }

    /**
     * The address at which memory is registered. Heap memory has none, so it is assigned one. So is native memory in a
     * simulation, because its real address differs from run to run.
     */
    long addressFor(MemorySegment memory) {
        if (memory.isNative() && !simulated) {
            return memory.address();
        }
        long address = nextAssignedAddress + memory.address() % Long.BYTES;
        nextAssignedAddress += (memory.byteSize() / PAGE_BYTES + 2) * PAGE_BYTES;
        return address;
    }

    /**
     * Picks the source of an address vector, and checks it. That may open a socket, so it is called without the lock.
     */
    Flow flowOf(AddressVector vector) {
        runtime.checkOpen();
        Gid destination = vector.destination();
        Gid source = gid(vector.sourceGidIndex().orElseGet(() -> network.indexToward(destination)));
        network.checkPair(source, destination);
        return new Flow(source, destination, vector.trafficClass());
    }

    Gid gid(int index) {
        List<Gid> gids = network.gids();
        if (index < 0 || index >= gids.size()) {
            throw new IllegalArgumentException(
                    "Device %s has no GID %d. Its table, from index 0, is %s.".formatted(device.name(), index, gids));
        }
        return gids.get(index);
    }
}
