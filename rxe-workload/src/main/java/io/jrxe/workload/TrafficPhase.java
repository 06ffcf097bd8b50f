package io.jrxe.workload;

import io.jrxe.verbs.QpAttributes;
import io.jrxe.verbs.QpState;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** Posts the planned requests of all queue pairs concurrently, waits for them, and checks the outcome. */
final class TrafficPhase {
    private static final long SLACK_NANOS = 20_000_000;
    /** The longest RNR wait that a connection may ask for: code 18. */
    private static final long MAX_RNR_NANOS = 5_120_000;

    private static final int MAX_OVERFLOW_ROUNDS = 1000;

    final Harness harness;

    private final int spanNanos;
    private final List<QpModel> qpModels = new ArrayList<>();
    private final List<Runnable> timedActions = new ArrayList<>();

    /** The requests will be posted at random times within the span. Set-up already runs under the faults. */
    TrafficPhase(Harness harness, int spanNanos) {
        this.harness = harness;
        this.spanNanos = spanNanos;
        harness.faults.begin(harness.hosts);
    }

    void add(QpModel qpModel) {
        qpModels.add(qpModel);
    }

    void scheduleAtRandomTime(Runnable action) {
        timedActions.add(action);
    }

    /** If {@code stopEarly}, returns at a random point, so that the teardown happens with packets in flight. */
    void run(boolean stopEarly) {
        qpModels.forEach(qpModel -> qpModel.sendQueue.addRequiredSignals());
        int[] times = harness.random.oneIn(2) ? randomTimes(3) : randomTimes(50);
        timedActions.forEach(action -> harness.schedule(harness.random.pick(times), action));
        harness.faults.scheduleEnd(harness);
        if (stopEarly) {
            int steps = harness.random.between(1, 30);
            for (int i = 0; i < steps && harness.step(0); i++) {
                postDueRequests();
            }
            harness.count("teardown.during_traffic");
            return;
        }
        runUntilSettled();
        checkOutcome();
    }

    private int[] randomTimes(int count) {
        return IntStream.generate(() -> harness.random.between(0, spanNanos))
                .limit(count)
                .toArray();
    }

    /** Once the faults have stopped, something must complete within the time that the timers give. */
    private void runUntilSettled() {
        long timeoutNanos = timeoutNanos();
        long overflowedPackets = 0;
        int overflowRounds = 0;
        while (harness.hasScheduledActions() || !qpModels.stream().allMatch(qpModel -> qpModel.sendQueue.isSettled())) {
            if (!harness.step(timeoutNanos)) {
                // A receive buffer can still overflow after the injected faults have stopped.
                boolean stillOverflowing = harness.faults.overflowedPackets() > overflowedPackets
                        && ++overflowRounds < MAX_OVERFLOW_ROUNDS;
                Check.that(
                        stillOverflowing,
                        "%s made no progress for %d ms after the faults had stopped.",
                        unsettled(),
                        timeoutNanos / 1_000_000);
                overflowedPackets = harness.faults.overflowedPackets();
            }
            qpModels.forEach(qpModel -> qpModel.expectedMessages.checkAcknowledgedWereDelivered());
            postDueRequests();
        }
        while (harness.step(timeoutNanos)) {
            postDueRequests();
        }
    }

    private List<QpModel> unsettled() {
        return qpModels.stream()
                .filter(qpModel -> !qpModel.sendQueue.isSettled())
                .toList();
    }

    private long timeoutNanos() {
        long retryNanos = 0;
        for (QpModel qpModel : qpModels) {
            QpAttributes attributes = qpModel.qp.query();
            retryNanos = Math.max(retryNanos, (4096L << attributes.ackTimeout()) * (attributes.retryCount() + 1));
        }
        return retryNanos + MAX_RNR_NANOS + harness.faults.maxPacketDelayNanos() + SLACK_NANOS;
    }

    private void postDueRequests() {
        qpModels.forEach(qpModel -> qpModel.receiveQueue.postDueRequests());
        qpModels.forEach(qpModel -> qpModel.sendQueue.postDueRequests());
    }

    private void checkOutcome() {
        qpModels.forEach(QpModel::checkState);
        checkNoSpuriousRetransmits();
        qpModels.forEach(QpModel::moveToError);
        harness.step(SLACK_NANOS);
        harness.runReadyHandlers();
        qpModels.forEach(QpModel::checkOutcome);
        qpModels.forEach(qpModel -> qpModel.expectedMessages.checkAcknowledgedWereDelivered());
        harness.hosts.forEach(host -> host.memory.checkUntouched());
    }

    private void checkNoSpuriousRetransmits() {
        if (harness.faults.faultedPackets() > 0
                || qpModels.stream().anyMatch(qpModel -> qpModel.qp.state() == QpState.ERR)) {
            return;
        }
        for (QpModel qpModel : qpModels) {
            Map<String, Long> counters = qpModel.qp.counters();
            long timeouts = counters.getOrDefault("ack_timeouts", 0L);
            long resent = counters.getOrDefault("rcvd_rnr_err", 0L) > 0 ? 0 : counters.getOrDefault("resent_pkts", 0L);
            Check.that(
                    timeouts + resent == 0,
                    "%s had %d timeouts and resent %d packets on a perfect network.",
                    qpModel,
                    timeouts,
                    resent);
        }
    }
}
