package io.jrxe.device;

import io.jrxe.memory.Pd;
import io.jrxe.queue.Cq;
import io.jrxe.queue.HeapReceiveQueue;
import io.jrxe.transport.Qp;
import io.jrxe.transport.QpInit;
import io.jrxe.transport.context.QpCaps;
import io.jrxe.transport.path.Ah;
import io.jrxe.verbs.AddressHandle;
import io.jrxe.verbs.AddressVector;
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

final class RxeQueuePair extends VerbsHandle implements QueuePair {
    private final QpSpec spec;
    private final HeapReceiveQueue receives;
    private final Qp qp;

    private boolean hasBoundWindows;

    RxeQueuePair(DeviceContext context, Pd pd, QpSpec spec) {
        super(context);
        RxeDeviceLimits limits = RxeDeviceLimits.INSTANCE;
        RxeDeviceLimits.check("The send depth of a QP", spec.sendDepth(), 0, limits.maxQueueDepth());
        RxeDeviceLimits.check("The number of send entries of a QP", spec.maxSendEntries(), 0, limits.maxEntries());
        RxeDeviceLimits.check("The inline size of a QP", spec.maxInlineBytes(), 0, limits.maxInlineBytes());
        Cq sendCq = own(context, RxeCompletionQueue.class, spec.sendCq()).object();
        Cq receiveCq = own(context, RxeCompletionQueue.class, spec.receiveCq()).object();
        this.spec = spec;
        this.receives = receivesFor(context, pd, spec);
        this.qp = runtime.engine()
                .createQp(new QpInit(
                        QpCaps.of(spec),
                        pd,
                        sendCq,
                        receiveCq,
                        receives,
                        (type, cause) -> context.raise(type, this, cause),
                        () -> {},
                        Flow.NO_OWNER,
                        runtime.engine().services().counters()));
    }

    private static HeapReceiveQueue receivesFor(DeviceContext context, Pd pd, QpSpec spec) {
        SharedReceiveQueue srq = spec.srq();
        if (srq != null) {
            return own(context, RxeSharedReceiveQueue.class, srq).object();
        }
        RxeDeviceLimits.check(
                "The receive depth of a QP", spec.receiveDepth(), 0, RxeDeviceLimits.INSTANCE.maxQueueDepth());
        RxeDeviceLimits.check(
                "The number of receive entries of a QP",
                spec.maxReceiveEntries(),
                0,
                RxeDeviceLimits.INSTANCE.maxEntries());
        return new HeapReceiveQueue(pd, spec.receiveDepth(), spec.maxReceiveEntries(), _ -> {});
    }

    @Override
    Qp object() {
        return qp;
    }

    @Override
    void beforeClose() {
        List<Gid> groups = qp.type() == QpType.UD ? runtime.engine().multicast().groupsOf(qp) : List.of();
        if (!groups.isEmpty()) {
            throw new VerbsException(
                    VerbsException.Reason.BUSY,
                    "Cannot close %s: it is attached to %s. Detach it first.".formatted(this, groups));
        }
        if (hasBoundWindows) {
            context.pools().keys.revokeWindowsOf(qp.number());
        }
    }

    @Override
    public int number() {
        return qp.number();
    }

    @Override
    public QpSpec spec() {
        return spec.copy();
    }

    @Override
    public QpState state() {
        runtime.afterZeroWait();
        return call(qp::state);
    }

    @Override
    public boolean isDraining() {
        runtime.afterZeroWait();
        return call(qp::isDraining);
    }

    @Override
    public QpAttributes query() {
        return call(qp::query);
    }

    @Override
    public void modify(QpAttributes attributes) {
        int maxDepth = RxeDeviceLimits.INSTANCE.maxReadDepth();
        RxeDeviceLimits.check("The initiator depth of a QP", attributes.initiatorDepth(), 0, maxDepth);
        RxeDeviceLimits.check("The responder resources of a QP", attributes.responderResources(), 0, maxDepth);
        AddressVector vector = attributes.addressVector();
        Flow flow = vector == null ? null : flowFor(vector, attributes);
        run(() -> {
            if (attributes.state() == QpState.ERR || attributes.state() == QpState.RESET) {
                // Deferred posts, and the ACKs for what the application has received, must still leave.
                runtime.flush();
            }
            qp.modify(attributes, flow);
        });
    }

    private Flow flowFor(AddressVector vector, QpAttributes attributes) {
        if (vector.destination().isMulticast()) {
            throw new IllegalArgumentException("Cannot connect %s to %s: only UD can reach a multicast group."
                    .formatted(this, vector.destination()));
        }
        Flow flow = context.flowOf(vector);
        int activeMtuBytes = context.network.mtu(flow.source()).bytes();
        if (attributes.fields().contains(QpAttributes.Field.PATH_MTU)
                && attributes.pathMtu().bytes() > activeMtuBytes) {
            throw new IllegalArgumentException(
                    "Cannot give %s a path MTU of %d: the active MTU of %s is %d. Use that on both sides, or raise the interface's MTU."
                            .formatted(this, attributes.pathMtu().bytes(), flow.source(), activeMtuBytes));
        }
        return flow;
    }

    @Override
    public boolean postSend(SendRequest request) {

        runtime.enter();
        try {
            checkOpen();
            Ah ah = check(request);
            runtime.beforePost();
            if (!hasRoomFor(1)) {
                return false;
            }
            runtime.afterPost(qp.postSend(request, ah), qp.packetsInFlight());
            return true;
        } finally {
            runtime.exit();
        }
    }

    @Override
    public boolean postSend(List<SendRequest> requests) {

        runtime.enter();
        try {
            checkOpen();
            for (int i = 0; i < requests.size(); i++) {
                check(requests.get(i));
            }
            runtime.beforePost();
            if (!hasRoomFor(requests.size())) {
                return false;
            }
            long bytes = 0;
            for (int i = 0; i < requests.size(); i++) {
                bytes += qp.postSend(requests.get(i), ahOf(requests.get(i)));
            }
            runtime.afterPost(bytes, qp.packetsInFlight());
            return true;
        } finally {
            runtime.exit();
        }
    }

    /** If the send queue is full, this sends the deferred posts, because they cannot complete until they leave. */
    private boolean hasRoomFor(int requests) {
        boolean hasRoom = qp.hasRoomForSends(requests);
        if (!hasRoom) {
            runtime.flush();
        }
        return hasRoom;
    }

    /** Throws unless the request may be posted, and returns its address handle if it is a UD send. */
    private @Nullable Ah check(SendRequest request) {
        Ah ah = ahOf(request);
        qp.checkSend(request, ah);
        MemoryWindow window = request.window();
        if (window != null) {
            if (own(context, RxeMemoryWindow.class, window).object().number() != request.key() >>> Byte.SIZE) {
                throw new IllegalArgumentException(
                        "Cannot bind %s with key 0x%x: only the low byte of its key can change. Use nextKey()."
                                .formatted(window, request.key()));
            }
            hasBoundWindows = true;
        }
        return ah;
    }

    private @Nullable Ah ahOf(SendRequest request) {
        AddressHandle handle = request.addressHandle();
        return handle == null
                ? null
                : own(context, RxeAddressHandle.class, handle).object();
    }

    @Override
    public boolean postReceive(ReceiveRequest request) {
        runtime.enter();
        try {
            checkOpen();
            runtime.beforePost();
            checkReceive();
            boolean queued = receives.post(request, qp);
            if (qp.state() == QpState.ERR) {
                qp.flushReceives();
            }
            return queued;
        } finally {
            runtime.exit();
        }
    }

    private void checkReceive() {
        if (spec.srq() != null) {
            throw new IllegalStateException(
                    "Cannot post a receive on %s: it takes them from %s. Post it there.".formatted(qp, spec.srq()));
        }
        if (qp.state() == QpState.RESET) {
            throw new IllegalStateException(
                    "Cannot post a receive on %s: it is in RESET. Move it to INIT first.".formatted(qp));
        }
    }

    @Override
    public void attachMulticast(Gid group) {
        if (qp.type() != QpType.UD || !group.isMulticast()) {
            throw new IllegalArgumentException(
                    "Cannot attach %s, which is %s, to %s: that takes a UD QP and a multicast address."
                            .formatted(this, qp.type(), group));
        }
        runtime.checkOpen();
        context.network.joinGroup(group, null);
        boolean attached = false;
        try {
            attached = call(() -> runtime.engine().multicast().attach(group, qp));
        } finally {
            if (!attached) {
                context.network.leaveGroup(group);
            }
        }
    }

    @Override
    public void detachMulticast(Gid group) {
        run(() -> runtime.engine().multicast().detach(group, qp));
        context.network.leaveGroup(group);
    }

    @Override
    public Map<String, Long> counters() {
        return runtime.inspect(qp.counters()::snapshot);
    }
}
