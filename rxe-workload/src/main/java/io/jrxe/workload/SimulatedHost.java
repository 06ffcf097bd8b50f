package io.jrxe.workload;

import io.jrxe.device.RxeDevice;
import io.jrxe.sim.virtual.VirtualLink;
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
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** A device, with the domain, completion queue and memory that all its queue pairs share. */
final class SimulatedHost {
    final Device device;
    final ProtectionDomain pd;
    final CompletionQueue cq;
    final LocalMemory memory;

    private final Harness harness;
    private final int objectsWhenEmpty;
    private final Map<Integer, QpModel> qpModels = new HashMap<>();
    private final Runnable completionsReady;
    private boolean callerDriven;
    private CompletionBatch batch;
    private int cqCapacity = 1;
    private Predicate<Object> isDivertedSource = _ -> false;
    private Consumer<AsyncEvent> divertedEventHandler = _ -> {};
    private @Nullable SharedReceiveQueue srq;
    private @Nullable ReceiveQueueModel srqModel;

    SimulatedHost(Harness harness, Device device) {
        this.harness = harness;
        this.device = device;
        objectsWhenEmpty = liveObjects(device);
        pd = harness.objects.create(device::allocatePd);
        cq = harness.objects.create(() -> device.createCq(1));
        memory = new LocalMemory(harness, pd);
        batch = cq.newBatch(1);
        completionsReady = harness.deferredCallback(this::takeCompletions);
        cq.onReady(completionsReady);
        harness.listen(device.asyncEvents(), this::onEvent);
    }

    InetAddress address() {
        return device.gids().getFirst().address();
    }

    /** Makes a queue pair with {@code factory}, and just enough room for its completions. */
    QueuePair createQp(QpSpec spec, Function<QpSpec, QueuePair> factory) {
        growCq(spec.sendDepth() + spec.receiveDepth());
        return harness.objects.create(() -> factory.apply(spec), pd, cq, Objects.requireNonNullElse(spec.srq(), pd));
    }

    void register(QpModel qpModel) {
        qpModels.put(qpModel.qp.number(), qpModel);
    }

    SharedReceiveQueue srq() {
        if (srq == null) {
            int depth = harness.random.pick(2, 8, 64);
            growCq(depth);
            srq = harness.objects.create(() -> pd.createSrq(depth, LocalMemory.MAX_ENTRIES), pd);
        }
        return srq;
    }

    ReceiveQueueModel srqModel(TrafficPhase traffic) {
        if (srqModel == null) {
            srqModel = new ReceiveQueueModel(traffic, memory, this::postToSrq, srq().depth(), /* shared= */ true);
        }
        return srqModel;
    }

    /** A message that is cut off consumes a receive with no completion. The limit event then prompts a refill. */
    private boolean postToSrq(ReceiveRequest request) {
        srq().armLimit(1);
        return srq().postReceive(request);
    }

    private void growCq(int completions) {
        cqCapacity += completions;
        cq.resize(cqCapacity);
        batch = cq.newBatch(cqCapacity);
    }

    /** Makes the device defer, spin and leave its socket to a polling caller, as a real one does. */
    void makeCallerDriven() {
        ((VirtualLink) ((RxeDevice) device).link()).makeCallerDriven();
        callerDriven = true;
        harness.count("device.caller_driven");
    }

    boolean isCallerDriven() {
        return callerDriven;
    }

    /**
     * Polls in a loop, with no callback on the CQ, until completions come, {@code stop} holds or the polls are spent.
     */
    void busyPoll(int maxPolls, BooleanSupplier stop) {
        cq.onReady(null);
        for (int poll = 0; poll < maxPolls && !stop.getAsBoolean(); poll++) {
            if (harness.callbackFailures.runTolerating(() -> cq.poll(batch)) && batch.size() > 0) {
                harness.count("device.busy_poll");
                dispatchBatch();
                break;
            }
        }
        cq.onReady(completionsReady);
    }

    private void takeCompletions() {
        cq.poll(batch);
        dispatchBatch();
    }

    private void dispatchBatch() {
        for (WorkCompletion completion : batch) {
            QpModel qpModel = qpModels.get(completion.qpNumber());
            Check.that(qpModel != null, "%s has a completion for an unknown QP: %s", device.name(), completion);
            harness.count("completion", completion.status());
            Objects.requireNonNull(qpModel).onCompletion(completion);
        }
    }

    /** Hands the asynchronous events of objects that the model does not own to another handler. */
    void divertEvents(Predicate<Object> fromSource, Consumer<AsyncEvent> handler) {
        isDivertedSource = fromSource;
        divertedEventHandler = handler;
    }

    private void onEvent(AsyncEvent event) {
        if (isDivertedSource.test(event.source())) {
            divertedEventHandler.accept(event);
            return;
        }
        harness.count("event", event.type());
        Check.that(
                event.type() != AsyncEvent.Type.CQ_ERR,
                "There were more completions than requests on %s.",
                device.name());
        if (event.type() == AsyncEvent.Type.SQ_DRAINED && event.source() instanceof QueuePair qp) {
            takeCompletions();
            Objects.requireNonNull(qpModels.get(qp.number())).sendQueue.onDrained();
        }
    }

    /** Any call on a stopped device throws, with the error that stopped it as the cause. */
    void checkRunning() {
        harness.retryInjectedFailures(device::allocatePd).close();
    }

    void checkNoLeaks() {
        int leaked = liveObjects(device) - objectsWhenEmpty;
        Check.that(leaked == 0, "%s holds %d objects after all were closed.", device.name(), leaked);
    }

    /** The public API does not show this. */
    static int liveObjects(Device device) {
        return ((RxeDevice) device).liveObjects();
    }
}
