package io.jrxe.wire;

/** The extension headers that may follow the BTH, in the order in which they do. */
public enum Header {
    DETH(8),
    FETH(4),
    RETH(16),
    ATOMIC_ETH(28),
    AETH(4),
    ATOMIC_ACK_ETH(8),
    IMMDT(4),
    IETH(4);

    private final int bytes;

    Header(int bytes) {
        this.bytes = bytes;
    }

    public int bytes() {
        return bytes;
    }
}
