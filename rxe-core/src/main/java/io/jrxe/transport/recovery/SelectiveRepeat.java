package io.jrxe.transport.recovery;

import io.jrxe.transport.path.PeerPath;

/**
 * Retransmits only the gap, which is enough if the responder has stored what followed it. A responder that has not,
 * such as rxe or a NIC, shows that with its next ACK, and its path then falls back to go-back-N for a while.
 */
final class SelectiveRepeat implements RetransmitPolicy {
    private static final long NO_POSITION = -1;
    private static final int GROWTH = 4;

    /**
     * A gap that needs a repair of this length is taken for an overrun buffer, and not a random loss. In a small window
     * no gap is that long, and a second repair is enough.
     */
    private static final int LONG_GAP_PACKETS = 16;

    private static final int MAX_REPAIR_PACKETS = 64;

    private final PeerPath path;
    private long repairEnd = NO_POSITION;
    private int repairPackets;
    private boolean sentBeyondRepair;

    SelectiveRepeat(PeerPath path) {
        this.path = path;
    }

    @Override
    public boolean isRepairing(long gap) {
        return gap < repairEnd;
    }

    @Override
    public Retransmit onSequenceNak(long gap, long sentEnd, boolean gapIsRdAtomic, int windowPackets) {
        if (gapIsRdAtomic || !path.allowsSelectiveRepeat()) {
            return Retransmit.GO_BACK_N;
        }
        // A NAK names only the start of a gap, so each repair that does not close it is followed by a longer one.
        repairPackets = gap == repairEnd ? Math.min(GROWTH * repairPackets, MAX_REPAIR_PACKETS) : 1;
        repairEnd = Math.min(gap + Math.min(repairPackets, windowPackets), sentEnd);
        sentBeyondRepair = repairEnd < sentEnd;
        return repairPackets >= (path.window().isSmall() ? GROWTH : LONG_GAP_PACKETS)
                ? Retransmit.LONG_GAP
                : Retransmit.GAP;
    }

    /** A responder that stored the later packets acknowledges beyond the repair, or reports the next gap. */
    @Override
    public Retransmit onAck(long acknowledged) {
        if (acknowledged != repairEnd || !sentBeyondRepair) {
            return Retransmit.NOTHING;
        }
        path.onOutOfOrderPacketsDiscarded();
        return Retransmit.GO_BACK_N;
    }

    /** The rest of a repair that needs a probe is taken to be lost, so the next NAK starts another. */
    @Override
    public void onProbe(long oldest) {
        if (isRepairing(oldest)) {
            repairEnd = oldest + 1;
            repairPackets = 1;
        }
    }

    @Override
    public void onRewind() {
        repairEnd = NO_POSITION;
    }

    @Override
    public long repairEnd() {
        return repairEnd;
    }
}
