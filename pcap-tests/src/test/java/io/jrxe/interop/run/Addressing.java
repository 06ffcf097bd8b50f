package io.jrxe.interop.run;

/** How a program under {@code jrxe run} gets an address that the kernel peer can reach. */
enum Addressing {
    /** {@code JRXE_ADDRESS} where the program hands out its GID. The connection manager needs no setting. */
    ADDRESS,
    /** {@code -i}, which gives the GID table that rxe has in the guest. */
    INTERFACE
}
