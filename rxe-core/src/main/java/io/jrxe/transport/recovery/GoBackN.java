package io.jrxe.transport.recovery;

/** Retransmits everything from the lost packet on (rxe: req_retry). */
final class GoBackN implements RetransmitPolicy {
    @Override
    public boolean isRepairing(long gap) {
        return false;
    }

    @Override
    public Retransmit onSequenceNak(long gap, long sentEnd, boolean gapIsRdAtomic, int windowPackets) {
        return Retransmit.GO_BACK_N;
    }

    @Override
    public Retransmit onAck(long acknowledged) {
        return Retransmit.NOTHING;
    }

    @Override
    public void onProbe(long oldest) {}

    @Override
    public void onRewind() {}

    @Override
    public long repairEnd() {
        return 0;
    }
}
