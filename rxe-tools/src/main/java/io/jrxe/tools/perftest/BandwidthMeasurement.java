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
final class BandwidthMeasurement implements Measurement {
    /** After this long without a completion, UC and UD messages that have not arrived are taken as lost. */
    private static final long LOSS_TIMEOUT_NANOS = 2_000_000_000L;

    private final PerftestResources resources;
    private final Schedule schedule;
    private final @Nullable PeakRate peak;
    private final long bytes;
    private final int sendDepth;
    private final int cqModeration;
    private final List<SendRequest> postList;
    private final long stride;
    private final long stridesPerCycle;
    private final boolean reliable;
    private final boolean countsReceives;
    private final long toSend;
    private final long toReceive;

    private final long[] postedPerQp;
    private final long[] completedPerQp;
    private final long[] sampledPerQp;
    private long posted;
    private long completed;
    private long received;
    private long lastCompletionNanos;
    private boolean maySend;
    private boolean sending;

    BandwidthMeasurement(
            PerftestOptions options, PerftestResources resources, boolean client, long bytes, Schedule schedule) {
        this.resources = resources;
        this.bytes = bytes;
        this.schedule = schedule;
        sendDepth = options.sendDepth();
        cqModeration = options.cqModeration();
        postList = Stream.generate(SendRequest::new).limit(options.postList).toList();
        stride = PerftestResources.roundUp(bytes);
        stridesPerCycle = Math.max(1, PerftestResources.CYCLE_BYTES / stride);
        reliable = options.type == QpType.RC;
        long messages = schedule.isTimed() ? Long.MAX_VALUE : schedule.messagesPerQp() * options.qps;
        toSend = options.sends(client) ? messages : 0;
        toReceive = options.receives(client) ? messages : 0;
        // In a counted test of both directions, the peer reports what we receive.
        countsReceives = toSend == 0 || schedule.isTimed();
        peak = options.reportsPeak() && toSend > 0 && toSend <= PeakRate.MAX_MESSAGES
                ? new PeakRate((int) toSend)
                : null;
        // A server of SENDs starts on the client's first message.
        maySend = toSend > 0 && (client || toReceive == 0);
        postedPerQp = new long[options.qps];
        completedPerQp = new long[options.qps];
        sampledPerQp = new long[options.qps];
    }

    @Override
    public boolean step() {
        if (maySend && !sending) {
            sending = true;
            schedule.start(System.nanoTime());
            for (int qpIndex = 0; qpIndex < postedPerQp.length; qpIndex++) {
                fill(qpIndex);
            }
        }
        CompletionBatch batch = resources.poller().poll();
        if (batch.size() == 0) {
            return false;
        }
        lastCompletionNanos = System.nanoTime();
        for (int i = 0; i < batch.size(); i++) {
            WorkCompletion completion = PerftestQp.requireSuccess(batch.get(i));
            if (completion.operation() == Operation.RECEIVE) {
                onReceived((int) completion.id());
            } else {
                onCompleted((int) completion.id());
            }
        }
        return true;
    }

    private void fill(int index) {
        PerftestQp qpIndex = resources.qp(index);
        long last = schedule.messagesPerQp();
        while (postedPerQp[index] < last && postedPerQp[index] - completedPerQp[index] + postList.size() <= sendDepth) {
            for (int i = 0; i < postList.size(); i++) {
                if (peak != null) {
                    peak.posted(posted, System.nanoTime());
                }
                posted++;
                long offset = postedPerQp[index] % stridesPerCycle * stride;
                long number = ++postedPerQp[index];
                qpIndex.buildRequest(postList.get(i), offset, bytes, number % cqModeration == 0 || number == last);
            }
            if (postList.size() == 1) {
                qpIndex.post(postList.get(0));
            } else {
                qpIndex.post(postList);
            }
        }
    }

    private void onCompleted(int qpIndex) {
        long messages = Math.min(cqModeration, postedPerQp[qpIndex] - completedPerQp[qpIndex]);
        completedPerQp[qpIndex] += messages;
        completed += messages;
        if (peak != null) {
            peak.completed(completed - 1, lastCompletionNanos);
        }
        sample(qpIndex, messages);
        fill(qpIndex);
    }

    private void onReceived(int qpIndex) {
        received++;
        maySend = toSend > 0;
        schedule.start(lastCompletionNanos);
        if (countsReceives) {
            sample(qpIndex, 1);
        }
        resources.qp(qpIndex).postReceive();
    }

    private void sample(int qpIndex, long messages) {
        if (schedule.sample(messages, lastCompletionNanos)) {
            sampledPerQp[qpIndex] += messages;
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
                && System.nanoTime() - lastCompletionNanos > LOSS_TIMEOUT_NANOS;
    }

    /** Returns how many messages of a counted test never arrived. */
    long lost() {
        return schedule.isTimed() ? 0 : Math.max(0, toReceive - received);
    }

    @Override
    public BandwidthResult result() {
        double mean = (double) schedule.sampled() / sampledPerQp.length;
        return new BandwidthResult(
                bytes,
                schedule.sampled(),
                peak == null ? 0 : peak.messagesPerSecond(),
                schedule.messagesPerSecond(),
                mean == 0 ? 0 : (double) LongStream.of(sampledPerQp).min().orElseThrow() / mean);
    }
}
