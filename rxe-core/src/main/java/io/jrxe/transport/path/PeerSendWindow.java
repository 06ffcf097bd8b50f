package io.jrxe.transport.path;

import io.jrxe.wire.Packet;
import java.util.ArrayDeque;

/**
 * The send window that all QPs to one peer share, because their packets share its socket buffer. Its unit is truesize:
 * the bytes that Linux charges a socket for a packet. QPs take credit in bursts, and queue for it when the window is
 * full.
 */
public final class PeerSendWindow {
    /** 64 KiB of payload: about what one GSO send carries, and what one ACK covers. */
    private static final int MAX_BURST_TRUESIZE = 16 * truesizeOf(Packet.MAX_PAYLOAD_BYTES);

    private static final int MAX_BURSTS = 16;
    /** After a loss the window grows by a burst, or while it is small by a packet, in this many round trips. */
    private static final int ROUNDS_PER_STEP = 4;

    private static final int ONE_PACKET = truesizeOf(Packet.MAX_PAYLOAD_BYTES);

    private final ArrayDeque<Credit> waiting = new ArrayDeque<>();
    private final int fullBurst;
    private final long minWindow;
    /** The window starts here, and losses that may be random leave it at least this large. */
    private final long usualWindow;

    private final long maxWindow;
    private long window;
    /** Below this the window doubles with each round trip. */
    private long threshold = Long.MAX_VALUE;

    private long charged;
    private long deliveredAt = -1;

    private PeerSendWindow(int fullBurst, long minWindow, long usualWindow, long maxWindow) {
        this.fullBurst = fullBurst;
        this.minWindow = minWindow;
        this.usualWindow = usualWindow;
        this.maxWindow = maxWindow;
        this.window = usualWindow;
    }

    /** Linux frees a UDP socket's memory in batches, so a quarter of the buffer cannot be counted on. */
    public static PeerSendWindow forBuffer(int bufferBytes) {
        int usable = Math.max(bufferBytes / 4 * 3, 2 * ONE_PACKET);
        int burst = Math.min(MAX_BURST_TRUESIZE, usable / 2);
        // With fewer than two bursts, one end would idle while the other works.
        return new PeerSendWindow(burst, ONE_PACKET, 2L * burst, Math.min(usable, (long) MAX_BURSTS * burst));
    }

    public static PeerSendWindow unlimited() {
        long window = Long.MAX_VALUE / 4;
        return new PeerSendWindow(MAX_BURST_TRUESIZE, window, window, window);
    }

    /** Returns this, at its largest, for a window that no loss is reported to. */
    public PeerSendWindow openFully() {
        window = maxWindow;
        return this;
    }

    /** Estimates an skb's truesize: the packet and its overhead rounded up to a power of two, plus 256 bytes. */
    public static int truesizeOf(int payloadBytes) {
        return 2 * Integer.highestOneBit(payloadBytes + 448) + 256;
    }

    public int packetsPerBurst(int mtuBytes) {
        return fullBurst / truesizeOf(mtuBytes);
    }

    public int packets(int mtuBytes) {
        return Math.clamp(window / truesizeOf(mtuBytes), 1, Integer.MAX_VALUE);
    }

    public boolean isSmall() {
        return window <= usualWindow;
    }

    private long burst() {
        return Math.clamp(window / 2, ONE_PACKET, fullBurst);
    }

    public void onDelivered(long truesize, long now) {
        deliveredAt = now;
        long step = window < usualWindow ? ONE_PACKET : fullBurst;
        long growth = window < threshold ? truesize : Math.max(1, truesize * step / (ROUNDS_PER_STEP * window));
        window = Math.min(window < threshold ? Math.min(threshold, maxWindow) : maxWindow, window + growth);
    }

    /** A packet was lost, perhaps at random. */
    public void onLoss() {
        if (window >= usualWindow) {
            window = Math.max(usualWindow, window / 2);
            threshold = window;
        }
    }

    /** Several packets in a row were lost, as they are when other senders fill the peer's buffer too. */
    public void onOverrun() {
        window = Math.max(minWindow, window / 2);
        threshold = window;
    }

    /** Whether the peer has acknowledged nothing, to any QP, after this time. */
    public boolean isSilentSince(long time) {
        return deliveredAt <= time;
    }

    /** The peer has long answered no QP. That may be only a pause, so half of the window comes back quickly. */
    public void onSilence() {
        if (window > minWindow) {
            threshold = Math.max(minWindow, window / 2);
            window = minWindow;
        }
    }

    public Credit newCredit(Runnable onGranted) {
        return new Credit(onGranted);
    }

    /** The most credit that a QP gets at once. It may be several bursts, which keeps the QP's state in the cache. */
    private long quantum() {
        return Math.max(1, window / 2 / burst()) * burst();
    }

    private boolean hasRoomFor(long truesize) {
        return charged + truesize <= window;
    }

    private void serveWaiting() {
        while (!waiting.isEmpty() && hasRoomFor(Math.min(waiting.getFirst().wanted, quantum()))) {
            Credit credit = waiting.removeFirst();
            credit.isWaiting = false;
            if (credit.wanted > 0) {
                credit.grant();
                credit.onGranted.run();
            }
        }
    }

    /** One QP's part of the window. */
    public final class Credit {
        private final Runnable onGranted;
        private boolean isWaiting;
        private long wanted;
        /** The truesize left in the current grant, and in the current burst of that grant. */
        private long allowance;

        private long burstLeft;

        private long charge;

        private Credit(Runnable onGranted) {
            this.onGranted = onGranted;
        }

        /**
         * Whether a burst is under way or may start. If not, the QP is woken when it is granted credit, or by its own
         * ACKs. An urgent burst does not wait behind other QPs.
         */
        public boolean tryBurst(long unsent, long inFlight, boolean urgent) {
            if (allowance > 0) {
                return true;
            }
            long size = Math.min(unsent, urgent || waiting.isEmpty() ? burst() : quantum());
            if (inFlight + size > window) {
                return false;
            }
            wanted = size;
            if (urgent || (waiting.isEmpty() && hasRoomFor(size))) {
                grant();
                return true;
            }
            if (!isWaiting) {
                isWaiting = true;
                waiting.addLast(this);
            }
            return false;
        }

        private void grant() {
            allowance = Math.min(wanted, quantum());
            burstLeft = burst();
            charge += allowance;
            charged += allowance;
            wanted = 0;
        }

        /**
         * Charges a packet to the burst. Returns true if the burst ends, because another of that size would not fit.
         */
        public boolean spend(long truesize) {
            allowance = allowance < 2 * truesize ? 0 : allowance - truesize;
            boolean endsBurst = allowance == 0 || burstLeft < 2 * truesize;
            burstLeft = endsBurst ? burst() : burstLeft - truesize;
            return endsBurst;
        }

        /** Gives up the rest of the grant, when the QP has nothing to spend it on. */
        public void endBurst() {
            allowance = 0;
        }

        /** Sets the truesize that the QP has in flight, and grants any room that this frees to waiting QPs. */
        public void setInFlight(long inFlight) {
            charged += inFlight + allowance - charge;
            charge = inFlight + allowance;
            serveWaiting();
        }

        public void close() {
            wanted = 0;
            endBurst();
            setInFlight(0);
        }
    }
}
