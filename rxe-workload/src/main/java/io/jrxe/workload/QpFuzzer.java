package io.jrxe.workload;

import io.jrxe.verbs.Access;
import io.jrxe.verbs.CompletionQueue;
import io.jrxe.verbs.Device;
import io.jrxe.verbs.Gid;
import io.jrxe.verbs.Mtu;
import io.jrxe.verbs.ProtectionDomain;
import io.jrxe.verbs.QpAttributes;
import io.jrxe.verbs.QpSpec;
import io.jrxe.verbs.QpState;
import io.jrxe.verbs.QpType;
import io.jrxe.verbs.QueuePair;
import io.jrxe.verbs.SharedReceiveQueue;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.IntConsumer;
import java.util.function.Supplier;

/** Random calls that create, connect, modify and close queue pairs, SRQs and address handles. */
final class QpFuzzer {
    /** The model's UD queue pairs have another Q_Key. */
    static final int Q_KEY = 0x0123_4567;
    /** About five minutes, which is within the time that the teardown gives the devices to become idle. */
    static final int LONGEST_ACK_TIMEOUT = 26;

    private final Harness harness;
    private final SeededRandom random;
    private final FuzzedObjects objects;
    private final CallChecker calls;
    private final FuzzScheduler scheduler;

    QpFuzzer(Harness harness, FuzzedObjects objects, CallChecker calls, FuzzScheduler scheduler) {
        this.harness = harness;
        this.random = harness.random;
        this.objects = objects;
        this.calls = calls;
        this.scheduler = scheduler;
    }

    void step(FuzzedDevice device) {
        QueuePair qp = objects.pick(device.qps);
        SharedReceiveQueue srq = objects.pick(device.srqs);
        ProtectionDomain pd = objects.pickPd(device);
        Gid group = random.oneIn(8) ? device.gid() : device.multicastGroup();
        switch (random.between(0, 17)) {
            case 0, 1, 2, 3, 4, 5, 6, 7, 8 -> modifyOrClose(qp);
            case 9 -> calls.call("attach_mcast", () -> qp.attachMulticast(group), qp);
            case 10 -> calls.call("detach_mcast", () -> qp.detachMulticast(group), qp);
            case 11 ->
                calls.create(
                        "create_srq",
                        device.srqs,
                        () -> pd.createSrq(random.orOutOfRange(random.pick(1, 8)), random.orOutOfRange(2)),
                        pd);
            case 12 -> calls.call("resize_srq", () -> srq.resize(random.orOutOfRange(random.pick(1, 2, 16))), srq);
            case 13 -> calls.call("arm_srq", () -> srq.armLimit(random.orOutOfRange(random.between(0, 4))), srq);
            case 14 -> calls.close(srq);
            case 15, 16 ->
                calls.create(
                        "create_ah",
                        device.addressHandles,
                        () -> pd.createAddressHandle(objects.pickAddressVector()),
                        pd);
            default -> calls.close(objects.pick(device.addressHandles));
        }
    }

    void modifyOrClose(QueuePair qp) {
        switch (random.between(0, 8)) {
            case 0, 1, 2, 3 -> changeState(qp);
            case 4 -> calls.call("modify_qp", () -> qp.modify(randomAttributes()), qp);
            case 5, 6 -> changeWhileDrained(qp);
            case 7 -> reconnect(qp, objects.pick(random.pick(objects.devices).qps));
            default -> calls.close(qp);
        }
    }

    /** Makes two queue pairs of one type and takes them to RTS. Returns those that could be made. */
    List<QueuePair> connectNewPair(FuzzedDevice device) {
        QpType type = random.pick(List.of(QpType.RC, QpType.RC, QpType.RC, QpType.UC, QpType.UD));
        List<QueuePair> qps = new ArrayList<>();
        for (FuzzedDevice owner : List.of(device, random.pick(objects.devices))) {
            ProtectionDomain pd = objects.pickPd(owner);
            create(owner, type, pd, pd::createQp).ifPresent(qps::add);
        }
        if (qps.size() == 2) {
            connect(qps.getFirst(), qps.getLast());
        }
        return qps;
    }

    /** {@code parent} is the PD or CM ID that {@code factory} calls. */
    Optional<QueuePair> create(
            FuzzedDevice device, QpType type, AutoCloseable parent, Function<QpSpec, QueuePair> factory) {
        CompletionQueue sendCq = objects.pickArgument(device, owner -> owner.cqs);
        CompletionQueue receiveCq = random.oneIn(4) ? objects.pick(device.cqs) : sendCq;
        SharedReceiveQueue srq = random.oneIn(5) ? objects.pickArgument(device, owner -> owner.srqs) : null;
        Supplier<QueuePair> call = () -> {
            QpSpec spec = new QpSpec(type, sendCq, receiveCq)
                    .srq(srq)
                    .sendDepth(random.pick(1, 4, 16, 16))
                    .receiveDepth(random.pick(1, 4, 16))
                    .maxInlineBytes(random.pick(0, 64))
                    .signalAll(random.oneIn(2));
            if (random.oneIn(10)) {
                List<IntConsumer> sizes = List.of(
                        spec::sendDepth,
                        spec::receiveDepth,
                        spec::maxSendEntries,
                        spec::maxReceiveEntries,
                        spec::maxInlineBytes);
                random.pick(sizes).accept(random.orOutOfRange(0));
            }
            return factory.apply(spec);
        };
        return calls.create("create_qp", device.qps, call, parent, sendCq, receiveCq, srq == null ? parent : srq);
    }

    /** Packets of the earlier connections may still arrive, and the two types may differ. */
    private void reconnect(QueuePair a, QueuePair b) {
        moveTo(a, QpState.RESET);
        moveTo(b, QpState.RESET);
        connect(a, b);
    }

    private void connect(QueuePair a, QueuePair b) {
        if (a.spec().type() == QpType.UD) {
            for (QueuePair qp : List.of(a, b)) {
                calls.call("modify_qp", () -> bringUpUd(qp), qp);
            }
            return;
        }
        Device deviceOfA = objects.ownerOf(a).device;
        Device deviceOfB = objects.ownerOf(b).device;
        calls.call("connect_qps", () -> harness.simulation.connect(deviceOfA, a, deviceOfB, b, this::chooseTransport));
    }

    private void bringUpUd(QueuePair qp) {
        qp.modify(new QpAttributes().state(QpState.INIT).qKey(Q_KEY));
        qp.modify(new QpAttributes().state(QpState.RTR));
        qp.modify(new QpAttributes().state(QpState.RTS).sendPsn(random.psn()));
    }

    /** ACK timeout 0 means that the requester waits for ever. */
    private void chooseTransport(QpAttributes attributes) {
        attributes
                .pathMtu(random.oneIn(2) ? Mtu.MTU_256 : attributes.pathMtu())
                .sendPsn(random.psn())
                .receivePsn(random.psn())
                .initiatorDepth(random.pick(0, 1, 2, 16, 16, 128))
                .responderResources(random.pick(0, 1, 2, 16, 16, 128))
                .ackTimeout(random.pick(0, 1, 5, 8, 8, 10, LONGEST_ACK_TIMEOUT))
                .minRnrTimer(random.pick(0, 10, 12))
                .retryCount(random.pick(0, 2, 7))
                .rnrRetryCount(random.pick(0, 2, 7));
    }

    private void changeState(QueuePair qp) {
        moveTo(qp, random.oneIn(2) ? random.pick(QpState.values()) : random.oneIn(2) ? QpState.RESET : QpState.RTS);
    }

    private void moveTo(QueuePair qp, QpState target) {
        calls.call(
                "modify_qp",
                () -> {
                    QpState from = qp.state();
                    qp.modify(new QpAttributes().state(target));
                    if (from == QpState.SQE && target == QpState.RTS) {
                        harness.count("fuzz_outcome.sqe_to_rts");
                    }
                },
                qp);
    }

    /** Moves to SQD, changes the path or the limits without waiting for the drain, and moves back to RTS. */
    private void changeWhileDrained(QueuePair qp) {
        calls.call(
                "modify_qp",
                () -> qp.modify(new QpAttributes().state(QpState.SQD).notifyDrained(random.oneIn(2))),
                qp);
        scheduler.shortly(() -> {
            calls.call("modify_qp", () -> changeInSqd(qp), qp);
            scheduler.shortly(() -> moveTo(qp, QpState.RTS));
        });
    }

    private void changeInSqd(QueuePair qp) {
        if (random.oneIn(2)) {
            qp.modify(new QpAttributes().addressVector(objects.pickAddressVector()));
            harness.count("fuzz_outcome.new_address_vector");
        } else {
            qp.modify(new QpAttributes()
                    .initiatorDepth(random.pick(0, 1, 128))
                    .responderResources(random.pick(0, 1, 128))
                    .ackTimeout(random.pick(0, 5, 10))
                    .retryCount(random.pick(0, 7))
                    .rnrRetryCount(random.pick(0, 7)));
        }
    }

    private QpAttributes randomAttributes() {
        QpAttributes change = new QpAttributes();
        for (int i = random.between(0, 2); i > 0; i--) {
            var _ = switch (random.pick(QpAttributes.Field.values())) {
                case STATE -> change.state(random.pick(QpState.values()));
                case ACCESS -> change.access(random.subsetOf(Access.class));
                case Q_KEY -> change.qKey(random.pick(0, Q_KEY));
                case ADDRESS_VECTOR -> change.addressVector(objects.pickAddressVector());
                case PATH_MTU -> change.pathMtu(random.pick(Mtu.values()));
                case DESTINATION_QP -> change.destinationQp(random.orOutOfRange(1));
                case RECEIVE_PSN -> change.receivePsn(random.orOutOfRange(random.psn()));
                case SEND_PSN -> change.sendPsn(random.orOutOfRange(random.psn()));
                case RESPONDER_RESOURCES -> change.responderResources(random.orOutOfRange(random.pick(1, 255)));
                case INITIATOR_DEPTH -> change.initiatorDepth(random.orOutOfRange(random.pick(1, 255)));
                case MIN_RNR_TIMER -> change.minRnrTimer(random.orOutOfRange(12));
                case ACK_TIMEOUT -> change.ackTimeout(random.orOutOfRange(8));
                case RETRY_COUNT -> change.retryCount(random.orOutOfRange(7));
                case RNR_RETRY_COUNT -> change.rnrRetryCount(random.orOutOfRange(7));
                case NOTIFY_DRAINED -> change.notifyDrained(true);
            };
        }
        return change;
    }
}
