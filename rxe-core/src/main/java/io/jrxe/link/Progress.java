package io.jrxe.link;

/** The device, as its link's progress thread sees it. */
public interface Progress {
    /** How the thread passes the time until {@link #deadline} or a {@linkplain Link#wake wake-up}. */
    enum Wait {
        /** It polls the sockets without blocking. */
        SPIN,
        /** It blocks, until a datagram arrives at the latest. */
        PARK,
        /** It blocks, and an arriving datagram does not wake it. */
        PARK_UNWATCHED
    }

    /** Runs one iteration of the progress loop: it receives, fires timers, sends, and then runs callbacks. */
    Wait runOnce();

    /** When the next iteration is due, on the link's clock: perhaps in the past, or {@link Timers#NEVER}. */
    long deadline();
}
