package io.jrxe.workload;

import io.jrxe.verbs.Access;
import io.jrxe.verbs.AsyncEvent;
import io.jrxe.verbs.CompletionQueue;
import io.jrxe.verbs.Device;
import io.jrxe.verbs.MemoryRegion;
import io.jrxe.verbs.ProtectionDomain;
import io.jrxe.verbs.QpAttributes;
import io.jrxe.verbs.QpSpec;
import io.jrxe.verbs.QueuePair;
import io.jrxe.verbs.SendRequest;
import io.jrxe.verbs.SharedReceiveQueue;
import io.jrxe.verbs.cm.CmId;
import java.net.InetAddress;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;

/** Random calls on a device and its asynchronous events, and calls with a null argument on any kind of object. */
final class DeviceFuzzer {
    private final Harness harness;
    private final SeededRandom random;
    private final FuzzedObjects objects;
    private final CallChecker calls;

    DeviceFuzzer(Harness harness, FuzzedObjects objects, CallChecker calls) {
        this.harness = harness;
        this.random = harness.random;
        this.objects = objects;
        this.calls = calls;
    }

    void step(FuzzedDevice fuzzed) {
        Device device = fuzzed.device;
        InetAddress address = objects.pickAddressVector().destination().address();
        switch (random.between(0, fuzzed.expendable ? 9 : 5)) {
            case 0 -> calls.call("add_gid", () -> device.addGid(address), device);
            case 1 -> calls.call("find_gid", () -> device.gidIndexToward(address), device);
            case 2 -> calls.call("query_port", () -> device.activeMtu(random.orOutOfRange(random.between(0, 2))));
            case 3 -> queryEveryKind(fuzzed);
            case 4, 5 -> calls.callWithNull(random.pick(callsWithNull(fuzzed)));
            case 6, 7 ->
                calls.get("get_async_event", () -> random.takeFrom(device.asyncEvents()), device.asyncEvents())
                        .ifPresent(this::onAsyncEvent);
            case 8 -> calls.close(device.asyncEvents());
            default -> closeDevice(fuzzed);
        }
    }

    /** Some of these still answer after a close, and others are refused. */
    private void queryEveryKind(FuzzedDevice fuzzed) {
        QueuePair qp = objects.pick(fuzzed.qps);
        SharedReceiveQueue srq = objects.pick(fuzzed.srqs);
        List<Supplier<Object>> queries = List.of(
                fuzzed.device::counters,
                fuzzed.device::limits,
                objects.pick(fuzzed.pds)::device,
                objects.pick(fuzzed.regions)::access,
                objects.pick(fuzzed.windows)::type,
                objects.pick(fuzzed.cqs)::capacity,
                srq::depth,
                srq::limit,
                qp::counters,
                qp::isDraining,
                objects.pick(fuzzed.cmIds)::toString);
        queries.forEach(query -> calls.get("query", query));
    }

    void onAsyncEvent(AsyncEvent event) {
        Check.that(!event.explain().isBlank(), "A %s event has no cause.", event.type());
        harness.count("fuzz_event", event.type());
    }

    /** A device that has stopped on an internal error refuses every call, which would pass for a correct refusal. */
    void checkRunning(FuzzedDevice fuzzed) {
        if (objects.isOpen(fuzzed.device)) {
            var _ = fuzzed.device.gidIndexToward(fuzzed.gid().address());
        }
    }

    /** Its peers are left with a dead peer, or with its last DREQs. */
    private void closeDevice(FuzzedDevice fuzzed) {
        if (!harness.callbackFailures.hasPendingCallback()) {
            checkRunning(fuzzed);
            harness.count("fuzz_call.close_device");
            harness.callbackFailures.runSuppressing(fuzzed.device::close);
            objects.onClosed(fuzzed.device);
        }
    }

    /** An object that one of these made would not be tracked, and would be reported as a leak. */
    @SuppressWarnings("NullAway") // Passing null is the point.
    private List<Runnable> callsWithNull(FuzzedDevice fuzzed) {
        Device device = fuzzed.device;
        ProtectionDomain pd = objects.pick(fuzzed.pds);
        MemoryRegion region = objects.pick(fuzzed.regions);
        CompletionQueue cq = objects.pick(fuzzed.cqs);
        QueuePair qp = objects.pick(fuzzed.qps);
        CmId id = objects.pick(fuzzed.cmIds);
        return List.of(
                () -> device.addGid(null),
                () -> device.createCq(1, null),
                () -> pd.register(null, Set.of()),
                () -> pd.register(region.memory(), (Set<Access>) null),
                () -> pd.allocateWindow(null),
                () -> pd.createQp(null),
                () -> pd.createQp(new QpSpec(null, cq)),
                () -> pd.createAddressHandle(null),
                () -> region.reregister(null, region.memory(), Set.of()),
                () -> region.reregister(pd, null, Set.of()),
                () -> cq.poll(null),
                () -> cq.take(null),
                () -> objects.pick(fuzzed.completionChannels).poll(null),
                () -> objects.pick(fuzzed.srqs).postReceive(null),
                () -> qp.modify(null),
                () -> qp.modify(new QpAttributes().state(null)),
                () -> qp.modify(new QpAttributes().access(null)),
                () -> qp.postReceive(null),
                () -> qp.postSend((SendRequest) null),
                () -> qp.postSend(Arrays.asList(new SendRequest().id(-1).signaled(true), null)),
                () -> qp.attachMulticast(null),
                () -> qp.detachMulticast(null),
                () -> objects.pick(fuzzed.cmChannels).createId(null),
                () -> id.bind(null),
                () -> id.resolve(null),
                () -> id.createQp(pd, null),
                () -> id.connect(null),
                () -> id.accept(null),
                () -> id.reject(null),
                () -> id.joinMulticast(null, false),
                () -> id.migrate(null),
                () -> id.responseTimeout(null, 1));
    }
}
