package io.jrxe.device;

import io.jrxe.memory.Domain;
import io.jrxe.observe.Cause;
import io.jrxe.queue.CompletionRing;
import io.jrxe.queue.ReceiveQueue;
import io.jrxe.transport.Qp;
import io.jrxe.transport.QpParts;
import io.jrxe.transport.Route;
import io.jrxe.verbs.AddressHandle;
import io.jrxe.verbs.AddressVector;
import io.jrxe.verbs.AsyncEvent;
import io.jrxe.verbs.Gid;
import io.jrxe.verbs.MemoryWindow;
import io.jrxe.verbs.QpAttributes;
import io.jrxe.verbs.QpSpec;
import io.jrxe.verbs.QpState;
import io.jrxe.verbs.QpType;
import io.jrxe.verbs.QueuePair;
import io.jrxe.verbs.ReceiveRequest;
import io.jrxe.verbs.SendRequest;
import io.jrxe.verbs.SharedReceiveQueue;
import io.jrxe.verbs.VerbsException;
import io.jrxe.wire.Flow;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

final class RxeQueuePair extends Handle implements QueuePair, QpParts.Listener {
    private final Qp qp;
    private @Nullable Runnable firstPacketAction;
    private boolean hasBoundWindows;

    RxeQueuePair(RxeDevice device, Domain domain, QpSpec spec) {
        super(device);
        Limits limits = Limits.INSTANCE;
        Limits.check("The send depth of a QP", spec.sendDepth(), 0, limits.maxQueueDepth());
        Limits.check("The number of send entries of a QP", spec.maxSendEntries(), 0, limits.maxEntries());
        Limits.check("The inline size of a QP", spec.maxInlineBytes(), 0, limits.maxInlineBytes());
        CompletionRing sendCq =
                own(device, RxeCompletionQueue.class, spec.sendCq()).element();
        CompletionRing receiveCq =
                own(device, RxeCompletionQueue.class, spec.receiveCq()).element();
        this.qp = driver.engine()
                .createQp(new QpParts(spec, domain, sendCq, receiveCq, receivesFor(device, domain, spec), this));
    }

    private static ReceiveQueue receivesFor(RxeDevice device, Domain domain, QpSpec spec) {
        SharedReceiveQueue srq = spec.srq();
        if (srq != null) {
            return own(device, RxeSharedReceiveQueue.class, srq).element();
        }
        Limits.check("The receive depth of a QP", spec.receiveDepth(), 0, Limits.INSTANCE.maxQueueDepth());
        Limits.check(
                "The number of receive entries of a QP", spec.maxReceiveEntries(), 0, Limits.INSTANCE.maxEntries());
        return new ReceiveQueue(domain, spec.receiveDepth(), spec.maxReceiveEntries(), _ -> {});
    }

    @Override
    Qp element() {
        return qp;
    }

    @Override
    void beforeClose() {
        List<Gid> groups = qp.type() == QpType.UD ? driver.engine().groups().groupsOf(qp) : List.of();
        if (!groups.isEmpty()) {
            throw new VerbsException(
                    VerbsException.Reason.BUSY,
                    "Cannot close %s: it is attached to %s. Detach it first.".formatted(this, groups));
        }
        if (hasBoundWindows) {
            device.elements().keys.revokeWindowsOf(qp.index());
        }
    }

    /** Sets what runs, after the lock is released, when the first packet reaches the QP. */
    void onFirstPacket(@Nullable Runnable action) {
        firstPacketAction = action;
    }

    @Override
    public void onFirstPacket() {
        if (firstPacketAction != null) {
            driver.later(firstPacketAction);
        }
    }

    @Override
    public void onEvent(AsyncEvent.Type type, Cause cause) {
        device.raise(type, this, cause);
    }

    @Override
    public int number() {
        return qp.index();
    }

    @Override
    public QpSpec spec() {
        return qp.spec().copy();
    }

    @Override
    public QpState state() {
        return call(qp::state);
    }

    @Override
    public boolean isDraining() {
        return call(qp::isDraining);
    }

    @Override
    public QpAttributes query() {
        return call(qp::query);
    }

    @Override
    public void modify(QpAttributes attributes) {
        int maxDepth = Limits.INSTANCE.maxReadDepth();
        Limits.check("The initiator depth of a QP", attributes.initiatorDepth(), 0, maxDepth);
        Limits.check("The responder resources of a QP", attributes.responderResources(), 0, maxDepth);
        AddressVector vector = attributes.addressVector();
        Flow flow = vector == null ? null : flowFor(vector, attributes);
        run(() -> {
            if (attributes.state() == QpState.ERR || attributes.state() == QpState.RESET) {
                // What the application has already received must still be acknowledged.
                driver.send();
            }
            qp.modify(attributes, flow);
        });
    }

    private Flow flowFor(AddressVector vector, QpAttributes attributes) {
        if (vector.destination().isMulticast()) {
            throw new IllegalArgumentException("Cannot connect %s to %s: only UD can reach a multicast group."
                    .formatted(this, vector.destination()));
        }
        Route route = device.route(vector);
        if (attributes.fields().contains(QpAttributes.Field.PATH_MTU)
                && attributes.pathMtu().bytes() > route.mtuBytes()) {
            throw new IllegalArgumentException(
                    "Cannot give %s a path MTU of %d: the active MTU of %s is %d. Use that on both sides, or raise the interface's MTU."
                            .formatted(
                                    this,
                                    attributes.pathMtu().bytes(),
                                    route.flow().source(),
                                    route.mtuBytes()));
        }
        return route.flow();
    }

    @Override
    public boolean postSend(SendRequest request) {
        long bytes = Long.MAX_VALUE;
        driver.enter();
        try {
            checkOpen();
            Route route = check(request);
            device.faults().beforePost();
            if (!qp.hasRoomForSends(1)) {
                return false;
            }
            bytes = qp.postSend(request, route);
            return true;
        } finally {
            driver.exitAfterPost(bytes, qp.packetsInFlight());
        }
    }

    @Override
    public boolean postSend(List<SendRequest> requests) {
        long bytes = Long.MAX_VALUE;
        driver.enter();
        try {
            checkOpen();
            for (int i = 0; i < requests.size(); i++) {
                check(requests.get(i));
            }
            device.faults().beforePost();
            if (!qp.hasRoomForSends(requests.size())) {
                return false;
            }
            bytes = 0;
            for (int i = 0; i < requests.size(); i++) {
                bytes += qp.postSend(requests.get(i), routeOf(requests.get(i)));
            }
            return true;
        } finally {
            driver.exitAfterPost(bytes, qp.packetsInFlight());
        }
    }

    /** Throws unless the request may be posted, and returns where it goes if it is a datagram. */
    private @Nullable Route check(SendRequest request) {
        Route route = routeOf(request);
        qp.checkSend(request, route);
        MemoryWindow window = request.window();
        if (window != null) {
            if (own(device, RxeMemoryWindow.class, window).element().index() != request.key() >>> Byte.SIZE) {
                throw new IllegalArgumentException(
                        "Cannot bind %s with key 0x%x: only the low byte of its key can change. Use nextKey()."
                                .formatted(window, request.key()));
            }
            hasBoundWindows = true;
        }
        return route;
    }

    private @Nullable Route routeOf(SendRequest request) {
        AddressHandle handle = request.addressHandle();
        return handle == null
                ? null
                : own(device, RxeAddressHandle.class, handle).element().route();
    }

    @Override
    public boolean postReceive(ReceiveRequest request) {
        driver.enter();
        try {
            checkOpen();
            device.faults().beforePost();
            return qp.postReceive(request);
        } finally {
            driver.exitWithoutSending();
        }
    }

    @Override
    public void attachMulticast(Gid group) {
        if (qp.type() != QpType.UD || !group.isMulticast()) {
            throw new IllegalArgumentException(
                    "Cannot attach %s, which is %s, to %s: that takes a UD QP and a multicast address."
                            .formatted(this, qp.type(), group));
        }
        driver.checkOpen();
        device.network().joinGroup(group, null);
        boolean attached = false;
        try {
            attached = call(() -> driver.engine().groups().attach(group, qp));
        } finally {
            if (!attached) {
                device.network().leaveGroup(group);
            }
        }
    }

    @Override
    public void detachMulticast(Gid group) {
        run(() -> driver.engine().groups().detach(group, qp));
        device.network().leaveGroup(group);
    }

    @Override
    public Map<String, Long> counters() {
        return driver.inspect(qp.counters()::snapshot);
    }
}
