package io.jrxe.workload;

import io.jrxe.sim.DeviceSpec;
import io.jrxe.verbs.Access;
import io.jrxe.verbs.AddressVector;
import io.jrxe.verbs.CompletionQueue;
import io.jrxe.verbs.Device;
import io.jrxe.verbs.MemoryWindow;
import io.jrxe.verbs.ProtectionDomain;
import io.jrxe.verbs.QpAttributes;
import io.jrxe.verbs.QpSpec;
import io.jrxe.verbs.QpState;
import io.jrxe.verbs.QpType;
import io.jrxe.verbs.QueuePair;
import io.jrxe.verbs.SendRequest;
import io.jrxe.verbs.cm.CmChannel;
import io.jrxe.verbs.cm.PortSpace;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.net.InetAddress;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;

/**
 * A random walk of wrong and oddly timed calls, on objects of its own that share the model's devices and faults. Only
 * the caller may suffer: the devices keep running, the model's checks still hold, and every object can be closed.
 */
final class ApiFuzzer implements AutoCloseable {
    /** After the last step, timeouts get up to this long to expire before everything is closed. */
    private static final int MAX_CLOSE_DELAY_NANOS = 10_000_000;

    private static final int STALLED_REQUESTS = 16;
    private static final int LAST_STEP = 19;

    private final Harness harness;
    private final SeededRandom random;
    private final FuzzedObjects objects;
    private final CallChecker calls;
    private final FuzzScheduler scheduler;
    private final DeviceFuzzer deviceFuzzer;
    private final MemoryFuzzer memoryFuzzer;
    private final CqFuzzer cqFuzzer;
    private final QpFuzzer qpFuzzer;
    private final PostFuzzer postFuzzer;
    private final CmFuzzer cmFuzzer;
    private final CallbackFuzzer callbackFuzzer;
    /** Each run takes one kind of step far more often, and so reaches states that an even mixture does not. */
    private final int favouredStep;

    ApiFuzzer(Harness harness) {
        this.harness = harness;
        random = harness.random;
        objects = new FuzzedObjects(random);
        PostLedger ledger = new PostLedger();
        calls = new CallChecker(harness, objects, ledger);
        scheduler = new FuzzScheduler(harness);
        deviceFuzzer = new DeviceFuzzer(harness, objects, calls);
        memoryFuzzer = new MemoryFuzzer(harness, objects, calls);
        cqFuzzer = new CqFuzzer(harness, objects, calls, ledger);
        qpFuzzer = new QpFuzzer(harness, objects, calls, scheduler);
        postFuzzer = new PostFuzzer(random, objects, calls, scheduler);
        cmFuzzer = new CmFuzzer(harness, objects, calls, scheduler, qpFuzzer, postFuzzer);
        callbackFuzzer = new CallbackFuzzer(harness, objects, calls, this::step);
        favouredStep = random.between(0, LAST_STEP);
    }

    /**
     * Schedules the walk from now on. It runs while a phase of the model steps the harness. Call this at most once.
     *
     * @param keepsObjectsOpen whether the objects stay until {@link #finish}, so that a stalled queue pair which holds
     *     up the model's is noticed. Otherwise they are closed soon after the last step.
     */
    void start(boolean keepsObjectsOpen) {
        for (SimulatedHost host : harness.hosts) {
            objects.addDevice(new FuzzedDevice(host.device, /* expendable= */ false));
            host.divertEvents(objects::contains, deviceFuzzer::onAsyncEvent);
        }
        if (random.oneIn(2)) {
            addExpendableDevice();
        }
        objects.devices.forEach(this::createOneOfEachKind);
        if (keepsObjectsOpen && random.oneIn(2)) {
            stallQp(random.pick(objects.devices), random.pick(objects.devices));
        }
        Runnable atEnd = keepsObjectsOpen
                ? () -> {}
                : () -> scheduler.within(random.pick(0, 50_000, MAX_CLOSE_DELAY_NANOS), this::finish);
        walk(random.pick(20, 50, 120), random.pick(3_000, 20_000, 300_000), atEnd);
    }

    private void addExpendableDevice() {
        boolean ipv4 = objects.devices.getFirst().gid().isIpv4();
        Device device = harness.simulation.addDevice(new DeviceSpec()
                .strict(random.oneIn(2))
                .address(InetAddress.ofLiteral(ipv4 ? "10.0.0.99" : "fd00::99")));
        FuzzedDevice fuzzed = new FuzzedDevice(device, /* expendable= */ true);
        objects.addDevice(fuzzed);
        objects.add(fuzzed, device.asyncEvents());
    }

    private void createOneOfEachKind(FuzzedDevice fuzzed) {
        Device device = fuzzed.device;
        ProtectionDomain pd = create(fuzzed, fuzzed.pds, device::allocatePd);
        MemorySegment memory = Arena.ofAuto().allocate(MemoryFuzzer.REGION_BYTES, Long.BYTES);
        Set<Access> rights = EnumSet.complementOf(EnumSet.of(Access.ZERO_BASED, Access.FLUSH_PERSISTENT));
        create(fuzzed, fuzzed.regions, () -> pd.register(memory, rights));
        for (MemoryWindow.Type type : MemoryWindow.Type.values()) {
            create(fuzzed, fuzzed.windows, () -> pd.allocateWindow(type));
        }
        var channel = create(fuzzed, fuzzed.completionChannels, device::createCompletionChannel);
        CompletionQueue cq = create(fuzzed, fuzzed.cqs, () -> device.createCq(64, channel));
        fuzzed.batches.add(cq.newBatch(4));
        create(fuzzed, fuzzed.srqs, () -> pd.createSrq(4, 2));
        AddressVector peer = new AddressVector(random.pick(objects.devices).gid());
        create(fuzzed, fuzzed.addressHandles, () -> pd.createAddressHandle(peer));
        create(fuzzed, fuzzed.qps, () -> pd.createQp(new QpSpec(QpType.RC, cq)));
        CmChannel cmChannel = create(fuzzed, fuzzed.cmChannels, device::createCmChannel);
        create(fuzzed, fuzzed.cmIds, () -> cmChannel.createId(PortSpace.UDP));
        cmFuzzer.answerEventsOf(cmChannel);
        callbackFuzzer.setUp(fuzzed);
        memoryFuzzer.register(fuzzed);
    }

    private <T extends AutoCloseable> T create(FuzzedDevice owner, List<T> list, Supplier<T> call) {
        T object = harness.retryInjectedFailures(call);
        objects.add(owner, object);
        list.add(object);
        return object;
    }

    /** Leaves a QP with a full send window, a silent peer and no ACK timeout. Other QPs to that device must go on. */
    private void stallQp(FuzzedDevice local, FuzzedDevice remote) {
        QpSpec spec = new QpSpec(QpType.RC, local.cqs.getFirst()).sendDepth(STALLED_REQUESTS);
        QueuePair qp = create(local, local.qps, () -> local.pds.getFirst().createQp(spec));
        QueuePair peer = remote.qps.getFirst();
        harness.simulation.connect(local.device, qp, remote.device, peer, attributes -> attributes.ackTimeout(0));
        peer.modify(new QpAttributes().state(QpState.RESET));
        for (int i = 0; i < STALLED_REQUESTS; i++) {
            SendRequest request = new SendRequest().add(local.regions.getFirst().slice());
            calls.post("post_send", List.of(request), () -> qp.postSend(request), qp);
        }
        harness.count("fuzz_outcome.stalled_qp");
    }

    private void walk(int stepsLeft, int maxGapNanos, Runnable atEnd) {
        if (stepsLeft == 0) {
            atEnd.run();
            return;
        }
        scheduler.within(random.oneIn(2) ? 0 : maxGapNanos, () -> {
            step(random.pick(objects.devices));
            walk(stepsLeft - 1, maxGapNanos, atEnd);
        });
    }

    private void step(FuzzedDevice device) {
        switch (random.oneIn(3) ? favouredStep : random.between(0, LAST_STEP)) {
            case 0 -> deviceFuzzer.step(device);
            case 1, 2 -> memoryFuzzer.step(device);
            case 3, 4 -> cqFuzzer.step(device);
            case 5, 6, 7 -> qpFuzzer.step(device);
            case 8, 9 -> qpFuzzer.connectNewPair(device).forEach(this::startTrafficAndInterfere);
            case 10, 11, 12, 13, 14 -> postFuzzer.step(device);
            case 15, 16, 17, 18 -> cmFuzzer.step(device);
            default -> callbackFuzzer.step(device);
        }
    }

    private void startTrafficAndInterfere(QueuePair qp) {
        postFuzzer.startTraffic(qp);
        switch (random.between(0, 7)) {
            case 0, 1 -> scheduler.shortly(() -> qpFuzzer.modifyOrClose(qp));
            case 2 -> scheduler.shortly(() -> memoryFuzzer.step(objects.ownerOf(qp)));
            case 3 -> scheduler.shortly(() -> postFuzzer.bindWindow(qp));
            default -> {}
        }
    }

    /** Ends the walk if it still runs, and closes its objects in random order. */
    void finish() {
        scheduler.stop();
        callbackFuzzer.stop();
        callbackFuzzer.checkNoFailure();
        for (FuzzedDevice device : objects.devices) {
            deviceFuzzer.checkRunning(device);
            device.cqs.stream().filter(objects::isOpen).forEach(cqFuzzer::drain);
            for (QueuePair qp : device.qps) {
                if (qp.spec().type() == QpType.UD && objects.isOpen(qp)) {
                    calls.call("detach_mcast", () -> qp.detachMulticast(device.multicastGroup()), qp);
                }
            }
        }
        for (List<AutoCloseable> open = objects.unclosed(); !open.isEmpty(); ) {
            random.shuffled(open).forEach(calls::close);
            List<AutoCloseable> stillOpen = objects.unclosed();
            Check.that(stillOpen.size() < open.size(), "%s cannot be closed in any order.", stillOpen);
            open = stillOpen;
        }
        objects.devices.stream().filter(device -> objects.isOpen(device.device)).forEach(cmFuzzer::checkPortsAreFree);
    }

    /** Call this after the teardown, when no timer runs any more. */
    void checkExpendableDevice() {
        for (FuzzedDevice device : objects.devices) {
            if (device.expendable) {
                deviceFuzzer.checkRunning(device);
                int leaked = SimulatedHost.liveObjects(device.device);
                Check.that(leaked == 0, "%s holds %d objects after all were closed.", device.device, leaked);
            }
        }
    }

    @Override
    public void close() {
        callbackFuzzer.stop();
        memoryFuzzer.close();
    }
}
