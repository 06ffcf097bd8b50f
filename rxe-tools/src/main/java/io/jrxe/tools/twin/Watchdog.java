package io.jrxe.tools.twin;

import io.jrxe.tools.cli.Failure;
import io.jrxe.verbs.Device;
import io.jrxe.verbs.VerbsException;
import java.time.Duration;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Ends a wait for a peer that has died, or that expects something else. The stock programs wait for ever. A slow peer
 * is not mistaken for a dead one, because arriving packets count as signs of life.
 */
public final class Watchdog {
    /** How long a running test may stand still. */
    public static final Duration PATIENCE = Duration.ofSeconds(10);

    /** Between runs perftest computes its report, in time that grows with the square of the iterations. */
    private static final int PATIENCES_BETWEEN_RUNS = 3;

    private static final long MAX_CHECK_NANOS = 1_000_000_000;
    /** Three times the usual ACK timeout. */
    private static final Duration QUIET = Duration.ofMillis(200);

    private static final int MAX_LINGERS = 10;

    private final Device device;
    private final @Nullable SideChannel channel;
    private final Duration patience;
    private final long checkNanos;

    private boolean progressed = true;
    private long checkedAtNanos;
    /** Counts checks rather than the clock, so that a pause of our own process is not held against the peer. */
    private long silentNanos;

    private long packets;
    private long rnrNaks;

    /** Watches a device, and a side channel if one stays open during the test. */
    public Watchdog(Device device, @Nullable SideChannel channel, Duration patience) {
        this.device = device;
        this.channel = channel;
        this.patience = patience;
        checkNanos = Math.min(patience.toNanos() / 10, MAX_CHECK_NANOS);
    }

    static void stopIfInterrupted() {
        if (Thread.currentThread().isInterrupted()) {
            throw new VerbsException(VerbsException.Reason.INTERRUPTED, "Interrupted.");
        }
    }

    /** Notes that the test moved on. */
    void progress() {
        progressed = true;
    }

    /** Notes that the test waits, and fails it if that is hopeless. Allocates nothing while the test moves. */
    void idle() {
        long nowNanos = System.nanoTime();
        if (progressed) {
            progressed = false;
            checkedAtNanos = nowNanos;
            silentNanos = 0;
        } else if (nowNanos - checkedAtNanos > checkNanos) {
            checkedAtNanos = nowNanos;
            check();
        }
    }

    private void check() {
        if (channel != null && channel.peerLeft()) {
            throw channel.peerLeftEarly();
        }
        silentNanos = trafficFlowed() ? 0 : silentNanos + checkNanos;
        if (silentNanos >= patience.toNanos() / 2 && channel != null && channel.peerWaits()) {
            throw stalled("The peer has finished its run, while this side waits for more.");
        }
        if (silentNanos >= patience.toNanos()) {
            throw silentFor(patience);
        }
    }

    /** Reads the peer's next item, for as long as its test may still be running. */
    public byte[] await(SideChannel from, int bytes) {
        byte[] item = new byte[bytes];
        Duration limit = patience.multipliedBy(PATIENCES_BETWEEN_RUNS);
        long sinceNanos = System.nanoTime();
        while (!from.read(item)) {
            if (System.nanoTime() - sinceNanos > limit.toNanos()) {
                if (!trafficFlowed()) {
                    throw silentFor(limit);
                }
                sinceNanos = System.nanoTime();
            }
        }
        return item;
    }

    /** Stays until the peer falls quiet. If our last ACK was lost, it needs us to answer once more. */
    public void linger() throws InterruptedException {
        trafficFlowed();
        int lingers = 0;
        do {
            Thread.sleep(QUIET);
        } while (trafficFlowed() && ++lingers < MAX_LINGERS);
    }

    /** Tells whether packets came since the last call. Retries for want of a receive go on for ever, so they do not count. */
    private boolean trafficFlowed() {
        Map<String, Long> counters = device.counters();
        long packetsBefore = packets;
        long rnrNaksBefore = rnrNaks;
        packets = counters.getOrDefault("rcvd_pkts", 0L) - (channel == null ? 0 : channel.packetsReceived());
        rnrNaks = counters.getOrDefault("rcvd_rnr_err", 0L) + counters.getOrDefault("send_rnr_err", 0L);
        return packets > packetsBefore && rnrNaks == rnrNaksBefore;
    }

    private Failure silentFor(Duration time) {
        return stalled("The test has stood still for %d s. The peer may have died, or a UC or UD packet was lost."
                .formatted(time.toSeconds()));
    }

    private Failure stalled(String what) {
        String clues = device.counters().entrySet().stream()
                .filter(counter ->
                        counter.getValue() > 0 && counter.getKey().matches("(sent|rcvd)_pkts|drop_.*|.*_rnr_err"))
                .map(counter -> counter.getKey() + "=" + counter.getValue())
                .collect(Collectors.joining(", "));
        return new Failure("%s Check that both sides have the same options, and that UDP 4791 is open between them.%s"
                .formatted(what, clues.isEmpty() ? "" : " Counters: " + clues + "."));
    }
}
