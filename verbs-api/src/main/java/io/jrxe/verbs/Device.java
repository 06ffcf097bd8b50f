package io.jrxe.verbs;

import io.jrxe.verbs.cm.CmChannel;
import java.net.InetAddress;
import java.util.List;
import java.util.Map;

/** A RoCEv2 device with one port. */
public interface Device extends AutoCloseable {
    /** Returns the name, such as {@code jrxe0}. */
    String name();

    /** Returns the node GUID. */
    long guid();

    /** Returns the limits that this device enforces. */
    DeviceLimits limits();

    /** Returns a snapshot of the GID table: the addresses on which the device sends and receives. Indexes never change. */
    List<Gid> gids();

    /** Returns the largest MTU that fits the interface of a GID. */
    Mtu activeMtu(int gidIndex);

    /**
     * Returns the index of an address of this host, which is opened and added to the GID table if need be.
     *
     * @throws VerbsException if the address is not local, or its RoCE port has another owner
     */
    int addGid(InetAddress localAddress);

    /**
     * Returns the index of a GID that can reach a peer, opening the right local address if need be.
     *
     * @throws VerbsException if there is no route, or that address's RoCE port has another owner
     */
    int gidIndexToward(InetAddress peer);

    /** Makes a protection domain, within which regions and queue pairs may be used together. */
    ProtectionDomain allocatePd();

    /** Makes a completion queue that holds {@code capacity} completions. */
    CompletionQueue createCq(int capacity);

    /** Makes a completion queue that announces itself on {@code channel} when it is armed and work completes. */
    CompletionQueue createCq(int capacity, EventChannel<CompletionQueue> channel);

    /** Makes a channel on which one thread can wait for several completion queues. */
    EventChannel<CompletionQueue> createCompletionChannel();

    /** Makes a channel for connection management. */
    CmChannel createCmChannel();

    /** Returns the events that belong to no work request. The newest 1,024 are kept. It closes with the device. */
    EventChannel<AsyncEvent> asyncEvents();

    /** Returns a snapshot of the counters by name. Those that Linux's rxe has carry its names. */
    Map<String, Long> counters();

    /** Returns the device's clock, which is virtual under simulation. Only differences have meaning. */
    long nanoTime();

    /** Disconnects every connection and releases every object and socket. Waiting threads get an exception. */
    @Override
    void close();
}
