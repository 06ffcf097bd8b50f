package io.jrxe.workload;

import io.jrxe.device.RxeDevice;
import io.jrxe.sim.DeviceSpec;
import io.jrxe.sim.Simulation;
import io.jrxe.sim.virtual.VirtualLink;
import io.jrxe.verbs.CompletionBatch;
import io.jrxe.verbs.CompletionQueue;
import io.jrxe.verbs.Device;
import io.jrxe.verbs.ProtectionDomain;
import io.jrxe.verbs.QpSpec;
import io.jrxe.verbs.QpType;
import io.jrxe.verbs.QueuePair;
import io.jrxe.verbs.WorkCompletion;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;

/** A device that carries {@link MessageStream}s, and that can be paused or crashed. */
final class StreamHost {
    private static final int QUEUE_DEPTH = MessageStream.MAX_MESSAGES + 1;

    final Device device;
    final ProtectionDomain pd;

    private final Simulation simulation;
    private final CompletionQueue cq;
    private final CompletionBatch batch;
    private final Map<Integer, Consumer<WorkCompletion>> handlers = new HashMap<>();
    private boolean crashed;

    StreamHost(Harness harness, DeviceSpec spec, int maxQps) {
        simulation = harness.simulation;
        device = simulation.addDevice(spec);
        pd = device.allocatePd();
        cq = device.createCq(maxQps * QUEUE_DEPTH);
        batch = cq.newBatch(QUEUE_DEPTH);
        cq.onReady(harness.deferredCallback(this::takeCompletions));
    }

    QpSpec qpSpec() {
        return new QpSpec(QpType.RC, cq)
                .sendDepth(QUEUE_DEPTH)
                .receiveDepth(QUEUE_DEPTH)
                .signalAll(true);
    }

    void onCompletion(QueuePair qp, Consumer<WorkCompletion> handler) {
        handlers.put(qp.number(), handler);
    }

    private void takeCompletions() {
        while (!crashed && cq.poll(batch) > 0) {
            for (WorkCompletion completion : batch) {
                Consumer<WorkCompletion> handler = handlers.get(completion.qpNumber());
                Check.that(handler != null, "%s has a completion for an unknown QP: %s", device.name(), completion);
                Objects.requireNonNull(handler).accept(completion);
            }
            if (batch.size() < QUEUE_DEPTH) {
                // A poll that finds nothing would move the clock.
                return;
            }
        }
    }

    long counter(String name) {
        return device.counters().getOrDefault(name, 0L);
    }

    void pause(long nanos) {
        simulation.pause(device, Duration.ofNanos(nanos));
    }

    void slowDown(long turnNanos) {
        link().slowDown(turnNanos);
    }

    /** Frees the device's address, with no DREQ and no last ACK. */
    void crash() {
        crashed = true;
        simulation.crash(device);
    }

    /** Makes the next QP take this number, if it is free. */
    void numberNextQp(int number) {
        ((RxeDevice) device).numberNextQp(number);
    }

    private VirtualLink link() {
        return (VirtualLink) ((RxeDevice) device).link();
    }
}
