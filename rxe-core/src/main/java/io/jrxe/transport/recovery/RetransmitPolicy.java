package io.jrxe.transport.recovery;

/**
 * Decides how much one RC requester retransmits after a sequence NAK. Its arguments are positions: PSNs that never
 * wrap.
 */
public interface RetransmitPolicy {
    /** What the requester must send again, from its oldest unacknowledged packet on. */
    enum Retransmit {
        NOTHING,
        /** The packets before {@link #repairEnd}. */
        GAP,
        /**
         * The packets before {@link #repairEnd}, with a smaller window, because so long a gap means an overrun buffer.
         */
        LONG_GAP,
        /** Every packet, with a smaller window. */
        GO_BACK_N
    }

    /** Whether a gap is being retransmitted already, so that another NAK for it can be ignored. */
    boolean isRepairing(long gap);

    /** A NAK has reported a gap, and all before {@code sentEnd} has been sent. A repair must fit the window. */
    Retransmit onSequenceNak(long gap, long sentEnd, boolean gapIsRdAtomic, int windowPackets);

    /** An ACK has covered all before {@code acknowledged}. */
    Retransmit onAck(long acknowledged);

    /** A probe resends the oldest packet. */
    void onProbe(long oldest);

    /** The requester has gone back to its oldest packet, for whatever reason. */
    void onRewind();

    /** The position after the packets that the last {@code GAP} or {@code LONG_GAP} asked for. */
    long repairEnd();
}
