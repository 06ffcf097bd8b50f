package io.jrxe.link.faults;

import io.jrxe.config.FaultEvent;
import io.jrxe.observe.Cause;
import io.jrxe.time.Timer;
import io.jrxe.time.Timers;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.List;

/** Carries out the events of one plan, each at its time. */
final class FaultEvents {
    private final Timers timers;
    private final Timer timer;
    private final FaultTarget target;
    private final ArrayDeque<FaultEvent> coming = new ArrayDeque<>();
    private long startNanos;
    private boolean isPortDown;

    FaultEvents(Timers timers, FaultTarget target) {
        this.timers = timers;
        this.timer = timers.newTimer(() -> runDue(isPortDown));
        this.target = target;
    }

    /**
     * Drops the events of the last plan. The port is up again, unless the new one takes it down at once. If the plan
     * came into force earlier, the failures that are past have happened to an earlier device, and are not repeated.
     */
    void start(List<FaultEvent> events, long planStartNanos) {
        timer.cancel();
        coming.clear();
        events.stream().sorted(Comparator.comparing(FaultEvent::time)).forEach(coming::add);
        startNanos = planStartNanos;
        coming.removeIf(event -> nanosUntil(event) < 0
                && (event.kind() == FaultEvent.Kind.FAIL_QP || event.kind() == FaultEvent.Kind.FAIL_DEVICE));
        runDue(/* wasPortDown= */ false);
    }

    boolean isPortDown() {
        return isPortDown;
    }

    private void runDue(boolean wasPortDown) {
        boolean takesPortDown = wasPortDown;
        while (!coming.isEmpty() && nanosUntil(coming.getFirst()) <= 0) {
            FaultEvent event = coming.removeFirst();
            Cause cause = Cause.of("The fault plan says so, with %s.", event);
            switch (event.kind()) {
                case PORT_DOWN -> takesPortDown = true;
                case PORT_UP -> takesPortDown = false;
                case FAIL_QP -> target.failQps(event.qpNumber(), cause);
                case FAIL_DEVICE -> target.failDevice(cause);
            }
        }
        if (!coming.isEmpty()) {
            timer.armAfter(nanosUntil(coming.getFirst()));
        }
        if (takesPortDown != isPortDown) {
            isPortDown = takesPortDown;
            target.onPortChanged(isPortDown);
        }
    }

    private long nanosUntil(FaultEvent event) {
        return startNanos + event.time().toNanos() - timers.now();
    }

    void close() {
        timer.dispose();
    }
}
