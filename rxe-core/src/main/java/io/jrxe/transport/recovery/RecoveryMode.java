package io.jrxe.transport.recovery;

import io.jrxe.transport.path.PeerPath;
import io.jrxe.transport.path.PeerSendWindow;
import java.util.SplittableRandom;
import org.jspecify.annotations.Nullable;

/** Everything that the {@code strict} setting decides. */
public enum RecoveryMode {
    /** What rxe does: go-back-N on the specification's timers, with a fixed window for each QP. */
    STRICT {

        @Override
        public PeerSendWindow newWindow(int receiveBufferBytes) {
            return PeerSendWindow.unlimited();
        }

        @Override
        public int packetsPerReadRequest(PeerSendWindow window, int mtuBytes) {
            return Integer.MAX_VALUE;
        }

        @Override
        public RetransmitPolicy newRetransmitPolicy(PeerPath path) {
            return new GoBackN();
        }

        @Override
        public @Nullable TailLossProbe newTailLossProbe(PeerPath path, SplittableRandom random) {
            return null;
        }

        @Override
        public RnrBackoff newRnrBackoff() {
            return RnrBackoff.none(RXE_MAX_UNACKED_PSNS);
        }

        @Override
        public boolean waitsForSlowPeers() {
            return false;
        }

        @Override
        public boolean keepsOutOfOrderPackets() {
            return false;
        }

        @Override
        public boolean acknowledgesEveryDuplicate() {
            return true;
        }

        @Override
        public boolean allowsDeferredPosts() {
            return false;
        }
    },

    /** Selective repeat, tail-loss probes and a window for each peer. Every packet is still standard. */
    ADAPTIVE {

        @Override
        public PeerSendWindow newWindow(int receiveBufferBytes) {
            return PeerSendWindow.forBuffer(receiveBufferBytes);
        }

        @Override
        public int packetsPerReadRequest(PeerSendWindow window, int mtuBytes) {
            return window.packetsPerBurst(mtuBytes);
        }

        @Override
        public RetransmitPolicy newRetransmitPolicy(PeerPath path) {
            return new SelectiveRepeat(path);
        }

        @Override
        public TailLossProbe newTailLossProbe(PeerPath path, SplittableRandom random) {
            return new TailLossProbe(path, random);
        }

        @Override
        public RnrBackoff newRnrBackoff() {
            return RnrBackoff.adaptive(REORDER_PSNS);
        }

        @Override
        public boolean waitsForSlowPeers() {
            return true;
        }

        @Override
        public boolean keepsOutOfOrderPackets() {
            return true;
        }

        @Override
        public boolean acknowledgesEveryDuplicate() {
            return false;
        }

        @Override
        public boolean allowsDeferredPosts() {
            return true;
        }
    };

    /** How far beyond the expected PSN a responder keeps requests, and so how far a requester runs ahead. */
    public static final int REORDER_PSNS = 256;

    private static final int RXE_MAX_UNACKED_PSNS = 128;

    public static RecoveryMode of(boolean strict) {
        return strict ? STRICT : ADAPTIVE;
    }

    /** What limits a QP's unacknowledged PSNs, and its waits for a receive. */
    public abstract RnrBackoff newRnrBackoff();

    /** Whether a timeout is free while a peer on this host has yet to read our packets. */
    public abstract boolean waitsForSlowPeers();

    /** The window for a peer, whose socket buffer is assumed to be as large as ours. */
    public abstract PeerSendWindow newWindow(int receiveBufferBytes);

    /** The most responses that one READ request asks for. Splitting a large READ paces its responses. */
    public abstract int packetsPerReadRequest(PeerSendWindow window, int mtuBytes);

    public abstract RetransmitPolicy newRetransmitPolicy(PeerPath path);

    /** Returns null if this strategy sends no probes, and relies on the ACK timeout alone. */
    public abstract @Nullable TailLossProbe newTailLossProbe(PeerPath path, SplittableRandom random);

    /** Whether a QP stores the requests, and the READ responses, that follow a gap. */
    public abstract boolean keepsOutOfOrderPackets();

    /** Whether a duplicate SEND or WRITE is acknowledged even though a newer READ's or atomic's response covers it. */
    public abstract boolean acknowledgesEveryDuplicate();

    /** Whether a small post may wait to leave together with later ones. */
    public abstract boolean allowsDeferredPosts();
}
