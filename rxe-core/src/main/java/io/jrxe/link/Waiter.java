package io.jrxe.link;

/** How the progress thread of a socket link blocks. Only {@link #wake} is called on other threads. */
public interface Waiter {
    /** Called before the first wait. */
    void onThreadStart();

    /**
     * Blocks for at most {@code nanos}, which may be 0 or {@link Timers#NEVER}, and returns whether something has
     * happened: a wake-up or, if {@code watchSockets}, a datagram or room in a full socket.
     */
    boolean await(long nanos, boolean watchSockets);

    /** Ends the wait that is in progress, or else the next one. */
    void wake();

    /** Called as the thread ends. No wake-up follows. */
    void close();
}
