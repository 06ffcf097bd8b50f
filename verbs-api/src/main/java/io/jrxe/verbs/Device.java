package io.jrxe.verbs;

import io.jrxe.verbs.cm.CmChannel;
import java.net.InetAddress;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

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

    /**
     * Lets time pass on the device's clock. Use this in place of {@link Thread#sleep}, so that the code also runs in a
     * simulation.
     *
     * @throws IllegalStateException if the device closes meanwhile, or the caller is a callback
     */
    default void sleep(Duration time) {
        await(new CompletableFuture<>(), time);
    }

    /**
     * Waits on the device's clock until a stage has completed, normally or not, and tells whether it did in time. Use
     * this to wait for another thread, so that the code also runs in a simulation.
     *
     * @throws IllegalStateException if the device closes meanwhile, or the caller is a callback
     */
    default boolean await(CompletionStage<?> stage, Duration timeout) {
        CompletableFuture<?> future = stage.toCompletableFuture();
        try {
            future.get(TimeUnit.NANOSECONDS.convert(timeout), TimeUnit.NANOSECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new VerbsException(
                    VerbsException.Reason.INTERRUPTED, "Interrupted while waiting on " + name() + ".", e);
        } catch (ExecutionException | CancellationException | TimeoutException _) {
            // The result tells these apart.
        }
        return future.isDone();
    }

    /**
     * Runs a callback once, after a delay on the device's clock. The rules of {@link EventChannel#onReady} apply to it.
     * With a delay of zero it may run before this call returns.
     *
     * @return a future that completes when the callback has run, and fails if the device closes first. Cancel it to
     *     cancel the timer.
     */
    default CompletableFuture<Void> schedule(Duration delay, Runnable callback) {
        return CompletableFuture.runAsync(
                callback, CompletableFuture.delayedExecutor(TimeUnit.NANOSECONDS.convert(delay), TimeUnit.NANOSECONDS));
    }

    /** Disconnects every connection and releases every object and socket. Waiting threads get an exception. */
    @Override
    void close();
}
