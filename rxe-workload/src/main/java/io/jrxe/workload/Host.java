package io.jrxe.workload;

import io.jrxe.device.RxeDevice;
import io.jrxe.verbs.AsyncEvent;
import io.jrxe.verbs.CompletionBatch;
import io.jrxe.verbs.CompletionQueue;
import io.jrxe.verbs.Device;
import io.jrxe.verbs.ProtectionDomain;
import io.jrxe.verbs.QpSpec;
import io.jrxe.verbs.QueuePair;
import io.jrxe.verbs.ReceiveRequest;
import io.jrxe.verbs.SharedReceiveQueue;
import io.jrxe.verbs.WorkCompletion;
import java.net.InetAddress;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A device, with the domain, completion queue and memory that all its queue pairs share. */
final class Host {
    final Device device;
    final ProtectionDomain pd;
    final CompletionQueue cq;
    final LocalMemory memory;

    private final World world;
    private final int objectsWhenEmpty;
    private final Map<Integer, Endpoint> endpoints = new HashMap<>();
    private CompletionBatch batch;
    private int cqCapacity = 1;
    private @Nullable SharedReceiveQueue srq;
    private @Nullable Receives sharedReceives;

    Host(World world, Device device) {
        this.world = world;
        this.device = device;
        objectsWhenEmpty = liveObjects();
        pd = world.resources.create(device::allocatePd);
        cq = world.resources.create(() -> device.createCq(1));
        memory = new LocalMemory(world, pd);
        batch = cq.newBatch(1);
        cq.onReady(world.deferring(this::takeCompletions));
        world.listen(device.asyncEvents(), this::onEvent);
    }

    InetAddress address() {
        return device.gids().getFirst().address();
    }

    /** Makes a queue pair with {@code factory}, and just enough room for its completions. */
    QueuePair createQp(QpSpec spec, Function<QpSpec, QueuePair> factory) {
        growCq(spec.sendDepth() + spec.receiveDepth());
        return world.resources.create(() -> factory.apply(spec), pd, cq, Objects.requireNonNullElse(spec.srq(), pd));
    }

    void register(Endpoint endpoint) {
        endpoints.put(endpoint.qp.number(), endpoint);
    }

    SharedReceiveQueue srq() {
        if (srq == null) {
            int depth = world.dice.pick(2, 8, 64);
            growCq(depth);
            srq = world.resources.create(() -> pd.createSrq(depth, LocalMemory.MAX_ENTRIES), pd);
        }
        return srq;
    }

    Receives sharedReceives(Traffic traffic) {
        if (sharedReceives == null) {
            sharedReceives = new Receives(traffic, memory, this::postToSrq, srq().depth(), /* shared= */ true);
        }
        return sharedReceives;
    }

    /** The limit's event wakes the program when messages that never end have taken the last receives. */
    private boolean postToSrq(ReceiveRequest request) {
        srq().armLimit(1);
        return srq().postReceive(request);
    }

    private void growCq(int completions) {
        cqCapacity += completions;
        cq.resize(cqCapacity);
        batch = cq.newBatch(cqCapacity);
    }

    private void takeCompletions() {
        cq.poll(batch);
        for (WorkCompletion completion : batch) {
            Endpoint endpoint = endpoints.get(completion.qpNumber());
            Check.that(endpoint != null, "%s has a completion for an unknown QP: %s", device.name(), completion);
            world.count("completion", completion.status());
            Objects.requireNonNull(endpoint).onCompletion(completion);
        }
    }

    private void onEvent(AsyncEvent event) {
        world.count("event", event.type());
        Check.that(
                event.type() != AsyncEvent.Type.CQ_ERR,
                "There were more completions than requests on %s.",
                device.name());
        if (event.type() == AsyncEvent.Type.SQ_DRAINED && event.source() instanceof QueuePair qp) {
            takeCompletions();
            Objects.requireNonNull(endpoints.get(qp.number())).sends.onDrained();
        }
    }

    /** Any call on a stopped device throws, with the error that stopped it as the cause. */
    void checkRunning() {
        world.persistently(device::allocatePd).close();
    }

    void checkEmpty() {
        int leaked = liveObjects() - objectsWhenEmpty;
        Check.that(leaked == 0, "%s holds %d objects after all were closed.", device.name(), leaked);
    }

    /** The one thing that the public API does not show. */
    private int liveObjects() {
        return ((RxeDevice) device).liveObjects();
    }
}
