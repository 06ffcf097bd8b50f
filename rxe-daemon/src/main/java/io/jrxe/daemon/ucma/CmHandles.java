package io.jrxe.daemon.ucma;

import java.util.BitSet;

/** Gives out the numbers of CM IDs and multicast memberships. They are the daemon's, because an ID may change files. */
public final class CmHandles {
    // Linux's default range of ephemeral ports.
    private static final int FIRST_SOURCE_PORT = 32_768;
    private static final int SOURCE_PORTS = 28_232;

    private final BitSet used = new BitSet();
    private int sourcePortIndex;

    /** The lowest free number, because librdmacm indexes a table of 65,536 entries by it. */
    int take() {
        int number = used.nextClearBit(0);
        used.set(number);
        return number;
    }

    void release(int number) {
        used.clear(number);
    }

    /** A port for a client that has not bound one. No packet is addressed to it, so it needs no claim. */
    int nextSourcePort() {
        sourcePortIndex = (sourcePortIndex + 1) % SOURCE_PORTS;
        return FIRST_SOURCE_PORT + sourcePortIndex;
    }
}
