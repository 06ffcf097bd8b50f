package io.jrxe.tools.perftest;

import io.jrxe.verbs.CompletionBatch;
import io.jrxe.verbs.Operation;
import io.jrxe.verbs.QpType;
import io.jrxe.verbs.SendRequest;
import io.jrxe.verbs.WorkCompletion;
import java.util.List;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A bandwidth test: keeps every send queue full, and in SEND tests every receive queue. */
final class Flood implements Measurement {
    /** After this silence, UC and UD messages that have not arrived are taken as lost. */
    private static final long LOST_AFTER_NANOS = 2_000_000_000L;

    private final Rig rig;
    private final Schedule schedule;
    private final @Nullable Peak peak;
    private final long bytes;
    private final int sendDepth;
    private final int moderation;
    private final List<SendRequest> postList;
    private final long stride;
    private final long stridesPerCycle;
    private final boolean reliable;
    private final boolean countsReceives;
    private final long toSend;
    private final long toReceive;

    private final long[] postedOn;
    private final long[] completedOn;
    private final long[] sampledOn;
    private long posted;
    private long completed;
    private long received;
    private long lastCompletionNanos;
    private boolean maySend;
    private boolean sending;

    Flood(Plan plan, Rig rig, boolean client, long bytes, Schedule schedule) {
        this.rig = rig;
        this.bytes = bytes;
        this.schedule = schedule;
        sendDepth = plan.sendDepth();
        moderation = plan.moderation();
        postList = Stream.generate(SendRequest::new).limit(plan.postList).toList();
        stride = Rig.roundUp(bytes);
        stridesPerCycle = Math.max(1, Rig.CYCLE_BYTES / stride);
        reliable = plan.type == QpType.RC;
        long messages = schedule.isTimed() ? Long.MAX_VALUE : schedule.messagesPerQp() * plan.qps;
        toSend = plan.sends(client) ? messages : 0;
        toReceive = plan.receives(client) ? messages : 0;
        // In a counted test of both directions, the peer reports what we receive.
        countsReceives = toSend == 0 || schedule.isTimed();
        peak = plan.reportsPeak() && toSend > 0 && toSend <= Peak.MAX_MESSAGES ? new Peak((int) toSend) : null;
        // A server of SENDs starts on the client's first message.
        maySend = toSend > 0 && (client || toReceive == 0);
        postedOn = new long[plan.qps];
        completedOn = new long[plan.qps];
        sampledOn = new long[plan.qps];
    }

    @Override
    public boolean step() {
        if (maySend && !sending) {
            sending = true;
            schedule.start(System.nanoTime());
            for (int lane = 0; lane < postedOn.length; lane++) {
                fill(lane);
            }
        }
        CompletionBatch batch = rig.poller().poll();
        if (batch.size() == 0) {
            return false;
        }
        lastCompletionNanos = System.nanoTime();
        for (int i = 0; i < batch.size(); i++) {
            WorkCompletion completion = Lane.succeeded(batch.get(i));
            if (completion.operation() == Operation.RECEIVE) {
                onReceived((int) completion.id());
            } else {
                onCompleted((int) completion.id());
            }
        }
        return true;
    }

    private void fill(int index) {
        Lane lane = rig.lane(index);
        long last = schedule.messagesPerQp();
        while (postedOn[index] < last && postedOn[index] - completedOn[index] + postList.size() <= sendDepth) {
            for (int i = 0; i < postList.size(); i++) {
                if (peak != null) {
                    peak.posted(posted, System.nanoTime());
                }
                posted++;
                long offset = postedOn[index] % stridesPerCycle * stride;
                long number = ++postedOn[index];
                lane.describe(postList.get(i), offset, bytes, number % moderation == 0 || number == last);
            }
            if (postList.size() == 1) {
                lane.post(postList.get(0));
            } else {
                lane.post(postList);
            }
        }
    }

    private void onCompleted(int lane) {
        long messages = Math.min(moderation, postedOn[lane] - completedOn[lane]);
        completedOn[lane] += messages;
        completed += messages;
        if (peak != null) {
            peak.completed(completed - 1, lastCompletionNanos);
        }
        sample(lane, messages);
        fill(lane);
    }

    private void onReceived(int lane) {
        received++;
        maySend = toSend > 0;
        schedule.start(lastCompletionNanos);
        if (countsReceives) {
            sample(lane, 1);
        }
        rig.lane(lane).postReceive();
    }

    private void sample(int lane, long messages) {
        if (schedule.sample(messages, lastCompletionNanos)) {
            sampledOn[lane] += messages;
        }
    }

    @Override
    public boolean finished() {
        return schedule.timeIsUp() || (completed == toSend && (received >= toReceive || restIsLost()));
    }

    private boolean restIsLost() {
        return !reliable
                && !schedule.isTimed()
                && received > 0
                && System.nanoTime() - lastCompletionNanos > LOST_AFTER_NANOS;
    }

    /** Returns how many messages of a counted test never arrived. */
    long lost() {
        return schedule.isTimed() ? 0 : Math.max(0, toReceive - received);
    }

    @Override
    public Bandwidth result() {
        double mean = (double) schedule.sampled() / sampledOn.length;
        return new Bandwidth(
                bytes,
                schedule.sampled(),
                peak == null ? 0 : peak.messagesPerSecond(),
                schedule.messagesPerSecond(),
                mean == 0 ? 0 : (double) LongStream.of(sampledOn).min().orElseThrow() / mean);
    }
}
