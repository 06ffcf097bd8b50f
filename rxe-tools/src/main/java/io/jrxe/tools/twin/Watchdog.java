package io.jrxe.tools.twin;

import io.jrxe.tools.cli.ToolException;
import io.jrxe.verbs.Device;
import io.jrxe.verbs.VerbsException;
import java.time.Duration;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Fails a test whose peer has died or runs another protocol. The stock programs wait for ever in these cases. Arriving
 * packets count as progress, so a slow peer is not taken for a dead one.
 */
public final class Watchdog {
    /** How long a running test may make no progress. */
    public static final Duration STALL_TIMEOUT = Duration.ofSeconds(10);

    /** Between runs perftest computes its report, in time that grows with the square of the iterations. */
    private static final int BETWEEN_RUNS_TIMEOUT_FACTOR = 3;

    private static final long MAX_CHECK_NANOS = 1_000_000_000;
    /** Three times the usual ACK timeout. */
    private static final Duration DRAIN_INTERVAL = Duration.ofMillis(200);

    private static final int MAX_DRAIN_INTERVALS = 10;

    private final Device device;
    private final @Nullable SideChannel channel;
    private final Duration stallTimeout;
    private final long checkNanos;

    private boolean progressed = true;
    private long checkedAtNanos;
    /**
     * Grows by one interval for each check, not by the clock, so that a pause of this process does not count as a
     * stall.
     */
    private long stalledNanos;

    private long packets;
    private long rnrNaks;

    /** Watches a device, and a side channel if one stays open during the test. */
    public Watchdog(Device device, @Nullable SideChannel channel, Duration stallTimeout) {
        this.device = device;
        this.channel = channel;
        this.stallTimeout = stallTimeout;
        checkNanos = Math.min(stallTimeout.toNanos() / 10, MAX_CHECK_NANOS);
    }

    static void stopIfInterrupted() {
        if (Thread.currentThread().isInterrupted()) {
            throw new VerbsException(VerbsException.Reason.INTERRUPTED, "Interrupted.");
        }
    }

    /** Records that the test made progress. */
    void progress() {
        progressed = true;
    }

    /**
     * Records that the test made no progress, and throws if it has stalled or the peer has left. Allocates nothing
     * while the test progresses.
     */
    void idle() {
        long nowNanos = System.nanoTime();
        if (progressed) {
            progressed = false;
            checkedAtNanos = nowNanos;
            stalledNanos = 0;
        } else if (nowNanos - checkedAtNanos > checkNanos) {
            checkedAtNanos = nowNanos;
            check();
        }
    }

    private void check() {
        if (channel != null && channel.peerLeft()) {
            throw channel.peerLeftEarly();
        }
        stalledNanos = packetsArrived() ? 0 : stalledNanos + checkNanos;
        if (stalledNanos >= stallTimeout.toNanos() / 2 && channel != null && channel.hasUnreadItem()) {
            throw stalled("The peer has finished its run, while this side waits for more.");
        }
        if (stalledNanos >= stallTimeout.toNanos()) {
            throw stalledFor(stallTimeout);
        }
    }

    /** Reads the peer's next item, for as long as its test may still be running. */
    public byte[] await(SideChannel from, int bytes) {
        byte[] item = new byte[bytes];
        Duration limit = stallTimeout.multipliedBy(BETWEEN_RUNS_TIMEOUT_FACTOR);
        long sinceNanos = System.nanoTime();
        while (!from.read(item)) {
            if (System.nanoTime() - sinceNanos > limit.toNanos()) {
                if (!packetsArrived()) {
                    throw stalledFor(limit);
                }
                sinceNanos = System.nanoTime();
            }
        }
        return item;
    }

    /** Waits until packets stop arriving. If our last ACK was lost, the peer resends and needs another. */
    public void drain() throws InterruptedException {
        packetsArrived();
        int intervals = 0;
        do {
            Thread.sleep(DRAIN_INTERVAL);
        } while (packetsArrived() && ++intervals < MAX_DRAIN_INTERVALS);
    }

    /** Returns whether packets arrived since the last call. RNR retries can go on for ever, so they do not count. */
    private boolean packetsArrived() {
        Map<String, Long> counters = device.counters();
        long packetsBefore = packets;
        long rnrNaksBefore = rnrNaks;
        packets = counters.getOrDefault("rcvd_pkts", 0L) - (channel == null ? 0 : channel.packetsReceived());
        rnrNaks = counters.getOrDefault("rcvd_rnr_err", 0L) + counters.getOrDefault("send_rnr_err", 0L);
        return packets > packetsBefore && rnrNaks == rnrNaksBefore;
    }

    private ToolException stalledFor(Duration time) {
        return stalled("The test has stood still for %d s. The peer may have died, or a UC or UD packet was lost."
                .formatted(time.toSeconds()));
    }

    private ToolException stalled(String what) {
        String counters = device.counters().entrySet().stream()
                .filter(counter ->
                        counter.getValue() > 0 && counter.getKey().matches("(sent|rcvd)_pkts|drop_.*|.*_rnr_err"))
                .map(counter -> counter.getKey() + "=" + counter.getValue())
                .collect(Collectors.joining(", "));
        return new ToolException(
                "%s Check that both sides have the same options, and that UDP 4791 is open between them.%s"
                        .formatted(what, counters.isEmpty() ? "" : " Counters: " + counters + "."));
    }
}
