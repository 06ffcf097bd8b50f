package io.jrxe.cm;

import io.jrxe.time.Timer;
import io.jrxe.time.Timers;
import io.jrxe.wire.cm.Req;
import io.jrxe.wire.cm.ServiceId;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;

/**
 * Holds REQs for a port that will probably have a listener soon, because it is bound or has a connection.
 *
 * <p>Stock programs tell their client to connect and only then listen, as perftest does with -R and qperf always. On
 * RDMA hardware the server wins that race. A JVM that is warming up loses it, and those clients do not recover.
 */
final class ReqsAwaitingListener {
    static final long GRACE_NANOS = Duration.ofSeconds(3).toNanos();
    private static final int MAX_HELD = 16;

    private record HeldRequest(Timer timer, Runnable decide) {}

    private final Timers timers;
    private final Map<Req, HeldRequest> held = new LinkedHashMap<>();

    ReqsAwaitingListener(Timers timers) {
        this.timers = timers;
    }

    /** Delays {@code decide} until the port has a listener or the time is up. Returns false if there is no room. */
    boolean hold(Req request, long graceNanos, Runnable decide) {
        if (held.size() < MAX_HELD && !held.containsKey(request)) {
            Timer timer = timers.newTimer(() -> release(request));
            timer.armAfter(graceNanos);
            held.put(request, new HeldRequest(timer, decide));
        }
        return held.containsKey(request);
    }

    void release(ServiceId service) {
        held.keySet().stream()
                .filter(request -> request.service().equals(service))
                .toList()
                .forEach(this::release);
    }

    private void release(Req request) {
        HeldRequest entry = Objects.requireNonNull(held.remove(request));
        entry.timer.dispose();
        entry.decide.run();
    }
}
