package io.jrxe.verbs;

import io.jrxe.verbs.cm.CmChannel;
import java.net.InetAddress;
import java.util.List;
import java.util.Map;

/** A RoCEv2 device with one port. It corresponds to an open {@code struct ibv_context}. */
public interface Device extends AutoCloseable {
    /** Returns the name, such as {@code jrxe0}. */
    String name();

    /** Returns the node GUID. */
    long guid();

    /** Returns the limits that this device enforces. */
    DeviceLimits limits();

    /**
     * Returns a snapshot of the GID table: the addresses on which the device sends and receives. The index of an entry
     * never changes.
     */
    List<Gid> gids();

    /** Returns the largest MTU that fits the interface of a GID. */
    Mtu activeMtu(int gidIndex);

    /**
     * Returns the GID index of an address of this host. If the address is not in the GID table yet, the device opens
     * its RoCE UDP port there and adds it.
     *
     * @throws VerbsException if the address is not local, or its RoCE UDP port is already in use
     */
    int addGid(InetAddress localAddress);

    /**
     * Returns the index of a source GID that can reach a peer. If necessary, it is added as by {@link #addGid}.
     *
     * @throws VerbsException if there is no route, or the source address's RoCE UDP port is already in use
     */
    int gidIndexToward(InetAddress peer);

    /** Allocates a protection domain. */
    ProtectionDomain allocatePd();

    /** Creates a completion queue that holds {@code capacity} completions. */
    CompletionQueue createCq(int capacity);

    /**
     * Creates a completion queue that reports to a completion channel. When the CQ is armed and a completion arrives,
     * the CQ itself is queued on {@code channel} as the event.
     */
    CompletionQueue createCq(int capacity, EventChannel<CompletionQueue> channel);

    /** Creates a completion channel, on which one thread can wait for several completion queues. */
    EventChannel<CompletionQueue> createCompletionChannel();

    /** Creates an event channel of the connection manager. */
    CmChannel createCmChannel();

    /** Returns the channel of asynchronous events. It keeps the newest 1,024, and closes with the device. */
    EventChannel<AsyncEvent> asyncEvents();

    /** Returns the channel of events of the port and the device. It keeps the newest 1,024, and closes with it. */
    default EventChannel<DeviceEvent> deviceEvents() {
        throw new VerbsException(VerbsException.Reason.UNSUPPORTED, name() + " reports no events of its own.");
    }

    /** Returns a snapshot of the counters by name. A counter that Linux's rxe also has uses rxe's name. */
    Map<String, Long> counters();

    /** Returns the device's clock in nanoseconds. It is virtual in the simulator. Only differences are meaningful. */
    long nanoTime();

    /** Disconnects every connection and releases every object and socket. Waiting threads get an exception. */
    @Override
    void close();
}
