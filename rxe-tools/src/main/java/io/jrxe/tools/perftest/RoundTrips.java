package io.jrxe.tools.perftest;

import io.jrxe.tools.twin.Poller;
import io.jrxe.verbs.CompletionBatch;
import io.jrxe.verbs.Operation;
import io.jrxe.verbs.SendRequest;
import java.time.Duration;
import org.HdrHistogram.Histogram;

/** A latency test: one message at a time, timed from each post to the next. */
final class RoundTrips implements Measurement {
    private static final long LONGEST_NANOS = Duration.ofHours(1).toNanos();

    private final Verb verb;
    private final Poller poller;
    private final Lane lane;
    private final Schedule schedule;
    private final long bytes;
    private final int moderation;
    /** How many messages this side may be ahead of those that have arrived: 1 if it begins, and otherwise 0. */
    private final int lead;

    private final Histogram roundTripNanos = new Histogram(LONGEST_NANOS, 3);
    private final SendRequest request = new SendRequest();
    private long posted;
    private long arrived;
    private long postedAtNanos;
    private boolean completionDue;

    RoundTrips(Plan plan, Rig rig, boolean client, long bytes, Schedule schedule) {
        this.bytes = bytes;
        this.schedule = schedule;
        verb = plan.verb;
        poller = rig.poller();
        lane = rig.lane(0);
        moderation = plan.moderation();
        lead = client == (verb != Verb.WRITE) ? 1 : 0;
    }

    @Override
    public boolean step() {
        if (!completionDue && posted < arrived + lead && posted < schedule.messagesPerQp()) {
            post();
            return true;
        }
        if (verb == Verb.WRITE && !completionDue) {
            // Like the original, this watches memory and leaves the receiving to the device.
            boolean seen = lane.hasMark(bytes, arrived + 1);
            arrived += seen ? 1 : 0;
            return seen;
        }
        CompletionBatch batch = poller.poll();
        for (int i = 0; i < batch.size(); i++) {
            if (Lane.succeeded(batch.get(i)).operation() == Operation.RECEIVE) {
                arrived++;
                lane.postReceive();
            } else {
                completionDue = false;
                arrived += verb.fetches() ? 1 : 0;
            }
        }
        return batch.size() > 0;
    }

    private void post() {
        long nowNanos = System.nanoTime();
        schedule.start(nowNanos);
        if (posted > 0 && schedule.sample(1, nowNanos)) {
            roundTripNanos.recordValue(Math.min(nowNanos - postedAtNanos, LONGEST_NANOS));
        }
        postedAtNanos = nowNanos;
        posted++;
        if (verb == Verb.WRITE) {
            lane.mark(bytes, posted);
        }
        completionDue = posted % moderation == 0 || posted == schedule.messagesPerQp();
        lane.describe(request, 0, bytes, completionDue);
        lane.post(request);
    }

    @Override
    public boolean finished() {
        long all = schedule.messagesPerQp();
        return (posted == all && arrived >= all && !completionDue) || schedule.timeIsUp();
    }

    @Override
    public Latency result() {
        return new Latency(bytes, verb, schedule, roundTripNanos);
    }
}
