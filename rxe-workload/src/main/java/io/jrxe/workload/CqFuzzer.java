package io.jrxe.workload;

import io.jrxe.verbs.CompletionBatch;
import io.jrxe.verbs.CompletionQueue;
import io.jrxe.verbs.EventChannel;
import io.jrxe.verbs.WorkCompletion;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** Random calls on CQs, batches and completion channels. */
final class CqFuzzer {
    private final Harness harness;
    private final SeededRandom random;
    private final FuzzedObjects objects;
    private final CallChecker calls;
    private final PostLedger ledger;

    CqFuzzer(Harness harness, FuzzedObjects objects, CallChecker calls, PostLedger ledger) {
        this.harness = harness;
        this.random = harness.random;
        this.objects = objects;
        this.calls = calls;
        this.ledger = ledger;
    }

    void step(FuzzedDevice device) {
        CompletionQueue cq = objects.pick(device.cqs);
        EventChannel<CompletionQueue> channel = objects.pick(device.completionChannels);
        switch (random.between(0, 12)) {
            case 0, 1 -> createCq(device);
            case 2 -> calls.call("resize_cq", () -> cq.resize(random.orOutOfRange(random.pick(1, 2, 64))), cq);
            case 3 -> calls.call("req_notify_cq", () -> cq.requestNotification(random.oneIn(3)), cq);
            case 4 -> calls.close(cq);
            case 5 ->
                calls.get("new_batch", () -> cq.newBatch(random.orOutOfRange(random.pick(1, 16))))
                        .ifPresent(device.batches::add);
            case 6 ->
                calls.create(
                        "create_comp_channel",
                        device.completionChannels,
                        device.device::createCompletionChannel,
                        device.device);
            case 7 -> calls.call("get_cq_event", () -> random.takeFrom(channel), channel);
            case 8 -> calls.close(channel);
            default -> poll(cq);
        }
    }

    /** Some capacities are so small that the CQ overflows. */
    private void createCq(FuzzedDevice device) {
        int capacity = random.orOutOfRange(random.pick(1, 3, 64, 64));
        if (random.oneIn(2)) {
            calls.create("create_cq", device.cqs, () -> device.device.createCq(capacity), device.device);
        } else {
            EventChannel<CompletionQueue> channel = objects.pickArgument(device, owner -> owner.completionChannels);
            calls.create(
                    "create_cq", device.cqs, () -> device.device.createCq(capacity, channel), device.device, channel);
        }
    }

    private void poll(CompletionQueue cq) {
        // A callback that runs during the poll must not be given the same batch.
        List<CompletionBatch> batches = objects.ownerOf(cq).batches;
        CompletionBatch batch = batches.isEmpty() ? cq.newBatch(1) : batches.removeLast();
        Runnable poll = switch (random.between(0, 4)) {
            case 0 -> () -> check(cq.take(random.shortTimeout()));
            case 1 -> () -> Optional.ofNullable(cq.poll()).ifPresent(this::check);
            case 2 -> () -> check(batch, cq.poll(batch, random.shortTimeout()));
            case 3 -> () -> check(batch, cq.poll(batch, random.orOutOfRange(2)));
            default -> () -> check(batch, cq.poll(batch));
        };
        calls.call("poll_cq", poll, cq);
        batches.add(batch);
    }

    /** Takes the completions that are left, so that they are checked. */
    void drain(CompletionQueue cq) {
        calls.call(
                "poll_cq",
                () -> {
                    CompletionBatch batch = cq.newBatch(64);
                    check(batch, cq.poll(batch, Duration.ZERO));
                },
                cq);
    }

    private void check(CompletionBatch batch, int polled) {
        Check.that(batch.size() == polled, "A poll returned %d, and its batch holds %d.", polled, batch.size());
        batch.forEach(this::check);
    }

    private void check(WorkCompletion completion) {
        ledger.onCompletion(completion);
        if (!completion.succeeded()) {
            Check.that(!completion.explain().isBlank(), "A completion with %s has no cause.", completion.status());
            harness.count("fuzz_outcome", completion.status());
        } else if (ledger.isPersistentFlush(completion)) {
            harness.count("fuzz_outcome.persistent_flush");
        } else {
            harness.count("fuzz_outcome", completion.operation());
        }
    }
}
