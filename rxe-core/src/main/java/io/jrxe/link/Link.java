package io.jrxe.link;

import io.jrxe.port.TxQueue;
import io.jrxe.wire.Datagram;
import java.util.function.Consumer;

/** Moves datagrams for one device, and owns the thread that keeps the device going while its user does not. */
public interface Link {
    /** The device's clock: nanoseconds since the link was made. */
    long nanoTime();

    /** Whether time and the network are virtual, so that nothing may depend on the real machine. */
    default boolean isSimulated() {
        return false;
    }

    /** Makes the send queue of a new port, in the size and kind of memory that suit this link. */
    TxQueue newTxQueue();

    /** Starts calling {@code progress}: when datagrams arrive, at the deadline that it returns, and after a wake. */
    void start(Progress progress);

    /** Whether {@link #receive} reads the sockets on any thread, so that a polling caller can do the work itself. */
    boolean isCallerDriven();

    /**
     * Hands over a bounded number of waiting datagrams, without blocking, under the device's lock. Returns whether
     * more may be waiting.
     */
    boolean receive(Consumer<Datagram> receiver);

    /**
     * Seals and sends the outbox, without blocking, under the device's lock. What cannot go yet stays in it, and the
     * link takes a turn when it can.
     */
    void send(TxQueue txQueue);

    /** Makes the link's thread take a turn soon. Any thread may call this, with or without the lock. */
    void wake();

    /**
     * Lets out what {@link #send} accepted, stops the thread and frees every socket before it returns. Called once,
     * without the lock, perhaps on the link's own thread, and after the last {@link #receive} and {@link #send}.
     */
    void close();
}
