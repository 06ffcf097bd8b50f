package io.jrxe.tools.perftest;

import io.jrxe.tools.twin.Poller;
import io.jrxe.verbs.CompletionBatch;
import io.jrxe.verbs.Operation;
import io.jrxe.verbs.SendRequest;
import java.time.Duration;
import org.HdrHistogram.Histogram;

/** A latency test: one message at a time, timed from each post to the next. */
final class LatencyMeasurement implements Measurement {
    private static final long MAX_RECORDED_NANOS = Duration.ofHours(1).toNanos();

    private final Verb verb;
    private final Poller poller;
    private final PerftestQp qp;
    private final Schedule schedule;
    private final long bytes;
    private final int cqModeration;
    /** How many more messages this side may have posted than received: 1 if it sends first, and otherwise 0. */
    private final int lead;

    private final Histogram roundTripNanos = new Histogram(MAX_RECORDED_NANOS, 3);
    private final SendRequest request = new SendRequest();
    private long posted;
    private long arrived;
    private long postedAtNanos;
    private boolean completionDue;

    LatencyMeasurement(
            PerftestOptions options, PerftestResources resources, boolean client, long bytes, Schedule schedule) {
        this.bytes = bytes;
        this.schedule = schedule;
        verb = options.verb;
        poller = resources.poller();
        qp = resources.qp(0);
        cqModeration = options.cqModeration();
        lead = client == (verb != Verb.WRITE) ? 1 : 0;
    }

    @Override
    public boolean step() {
        if (!completionDue && posted < arrived + lead && posted < schedule.messagesPerQp()) {
            post();
            return true;
        }
        if (verb == Verb.WRITE && !completionDue) {
            // Like perftest, poll the buffer rather than the CQ. The device receives the WRITE by itself.
            boolean seen = qp.hasSequenceByte(bytes, arrived + 1);
            arrived += seen ? 1 : 0;
            return seen;
        }
        CompletionBatch batch = poller.poll();
        for (int i = 0; i < batch.size(); i++) {
            if (PerftestQp.requireSuccess(batch.get(i)).operation() == Operation.RECEIVE) {
                arrived++;
                qp.postReceive();
            } else {
                completionDue = false;
                arrived += verb.isRdAtomic() ? 1 : 0;
            }
        }
        return batch.size() > 0;
    }

    private void post() {
        long nowNanos = System.nanoTime();
        schedule.start(nowNanos);
        if (posted > 0 && schedule.sample(1, nowNanos)) {
            roundTripNanos.recordValue(Math.min(nowNanos - postedAtNanos, MAX_RECORDED_NANOS));
        }
        postedAtNanos = nowNanos;
        posted++;
        if (verb == Verb.WRITE) {
            qp.writeSequenceByte(bytes, posted);
        }
        completionDue = posted % cqModeration == 0 || posted == schedule.messagesPerQp();
        qp.buildRequest(request, 0, bytes, completionDue);
        qp.post(request);
    }

    @Override
    public boolean finished() {
        long all = schedule.messagesPerQp();
        return (posted == all && arrived >= all && !completionDue) || schedule.timeIsUp();
    }

    @Override
    public LatencyResult result() {
        return new LatencyResult(bytes, verb, schedule, roundTripNanos);
    }
}
