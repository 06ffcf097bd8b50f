package io.jrxe.link;

import io.jrxe.time.Timers;

/** The device, as its link's thread sees it. */
public interface Progress {
    /**
     * Takes the lock, receives, fires timers, sends, and then runs callbacks. Returns when the next turn is due, on
     * the link's clock: perhaps in the past, or {@link Timers#NEVER}.
     *
     * @param socketsReadAt a time since which the sockets have been read, or will be by {@link Link#receive}. Only
     *     timers due by then fire, so that a pause of this process is never taken for the peer's silence.
     */
    long turn(long socketsReadAt);

    /**
     * Whether, as of the last turn, a polling caller is reading the sockets. The thread then waits only for its
     * deadline or a wake, and not for datagrams. Never true unless the link is caller-driven.
     */
    boolean isStandingDown();
}
