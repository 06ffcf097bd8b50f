package io.jrxe.link;

import io.jrxe.observe.DropReporter;
import io.jrxe.port.TxQueue;
import io.jrxe.verbs.Gid;
import io.jrxe.wire.Datagram;
import java.util.function.Consumer;

/** Moves a device's datagrams, and runs its progress loop while the application makes no calls. */
public interface Link {
    /** The device's clock: nanoseconds since the link was made. */
    long nanoTime();

    /** Whether time and the network are virtual, so that nothing may depend on the real machine. */
    default boolean isSimulated() {
        return false;
    }

    /** Makes the send queue of a new port, in the size and kind of memory that suit this link. */
    TxQueue newTxQueue();

    /** Takes, before {@link #start}, where to report the frames that the link itself drops. */
    default void reportDropsTo(DropReporter drops) {}

    /** Starts calling {@code progress}: when datagrams arrive, at its deadline, and after a wake-up. */
    void start(Progress progress);

    /** Whether any thread may call {@link #receive}, so that a caller that polls can do the work itself. */
    boolean isCallerDriven();

    /** How many bytes a peer on this host has not read of those that reached it other than through its socket. */
    default long unreadBytes(Gid peer) {
        return 0;
    }

    /**
     * Hands over a bounded number of datagrams, without blocking, under the lock. Returns whether more may be waiting.
     */
    boolean receive(Consumer<Datagram> receiver);

    /**
     * Writes the ICRCs of a port's packets and sends them, without blocking, under the device's lock. What does not
     * fit the socket stays queued, and the progress loop runs again when it may.
     */
    void send(TxQueue queue);

    /** As {@link #send}, for a device that is closing. A link that paces its sends must not hold these back. */
    default void sendLast(TxQueue queue) {
        send(queue);
    }

    /** As {@link #sendLast}, for packets that were to leave later. Only a simulation can do that without the device. */
    default void sendLastAfter(TxQueue queue, long delayNanos) {
        sendLast(queue);
    }

    /** Runs the device's callbacks on this thread. A simulation notes meanwhile whose they are. */
    default void runCallbacks(Runnable callbacks) {
        callbacks.run();
    }

    /** Blocks while a capture of this link's packets is far behind. Called each time that the lock is released. */
    void awaitCapture();

    /** Has the progress loop run soon. Any thread may call this, with or without the lock. */
    void wake();

    /**
     * Stops the progress loop and frees every socket before it returns. Called once, without the lock, perhaps from a
     * callback of the loop, and after the last {@link #receive} and {@link #send}.
     */
    void close();
}
