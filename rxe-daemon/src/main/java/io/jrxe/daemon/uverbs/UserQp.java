package io.jrxe.daemon.uverbs;

import io.jrxe.daemon.abi.RxeAbi;
import io.jrxe.daemon.abi.Shim;
import io.jrxe.daemon.client.Limit;
import io.jrxe.daemon.client.Resource;
import io.jrxe.daemon.linux.Errno;
import io.jrxe.daemon.stack.PolledQueues;
import io.jrxe.memory.Pd;
import io.jrxe.observe.Cause;
import io.jrxe.queue.Cq;
import io.jrxe.time.Timer;
import io.jrxe.transport.Qp;
import io.jrxe.transport.QpInit;
import io.jrxe.transport.QpStatus;
import io.jrxe.transport.context.QpCaps;
import io.jrxe.verbs.CompletionStatus;
import io.jrxe.verbs.Gid;
import io.jrxe.verbs.Operation;
import io.jrxe.verbs.QpAttributes;
import io.jrxe.verbs.QpState;
import io.jrxe.verbs.QpType;
import io.jrxe.verbs.SendRequest;
import io.jrxe.verbs.VerbsException;
import io.jrxe.wire.Flow;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A QP, which copies send requests from its ring to the engine as that has room. A request keeps its slot until it has
 * finished.
 */
final class UserQp extends UserObject implements PolledQueues.Queue {
    /** The engine has at most 256 packets in flight, so it gains nothing from holding more requests than this. */
    static final int MAX_COPIED_WQES = 512;

    /** These are not counted against the file's limit, so that every QP can go on. */
    private static final int OWN_WQES = 4;

    private static final long FIRST_FLUSH_DELAY_NANOS = 500_000;
    private static final long LONGEST_FLUSH_DELAY_NANOS = 100_000_000;

    final Qp qp;
    final QpCaps caps;
    final SharedRing sendRing;

    /** Null if the QP has an SRQ. */
    final @Nullable RingReceiveQueue ownReceives;

    private final UverbsContext context;
    private final Pd pd;
    private final SendWqeDecoder decoder;
    private final Set<Gid> groups = new HashSet<>();
    private final Timer flushTimer;
    private final Runnable takeLeftBehind = this::takeLeftBehind;
    private long flushDelayNanos = FIRST_FLUSH_DELAY_NANOS;
    private int copiedWqes;
    /** If each post waits for the daemon, how many requests of the ring have had theirs accepted. */
    private int announcedWqes;

    private int allowedWqes = OWN_WQES;
    private boolean hasLeftBehind;
    private boolean hasBoundWindows;

    /** What a QP is made of. It takes over the rings. */
    record Parts(QpCaps caps, Pd pd, Cq sendCq, Cq receiveCq, SharedRing sendRing, RingReceiveQueue receives) {}

    UserQp(int handle, long userHandle, UverbsContext context, SendWqeDecoder decoder, Parts parts) {
        super(handle, userHandle);
        this.context = context;
        this.decoder = decoder;
        this.pd = parts.pd;
        this.caps = parts.caps;
        this.sendRing = parts.sendRing;
        this.ownReceives = caps.usesSrq() ? null : parts.receives;
        this.flushTimer = context.stack.engine().services().timers().newTimer(this::flushLateReceives);
        this.qp = context.stack
                .engine()
                .createQp(new QpInit(
                        caps,
                        parts.pd,
                        parts.sendCq,
                        parts.receiveCq,
                        parts.receives,
                        (type, cause) -> context.asyncEvents.raise(type, this, cause),
                        this::onSendRetired,
                        context.owner.number(),
                        context.device.counters()));
        context.stack.owners().addQp(qp.number(), context.owner);
        if (ownReceives != null) {
            ownReceives.whenFlushed(this::onReceivesFlushed);
        }
    }

    @Override
    Qp object() {
        return qp;
    }

    @Override
    void onDestroyed() {
        List.copyOf(groups).forEach(this::detach);
        if (hasBoundWindows) {
            context.pools().keys.revokeWindowsOf(qp.number());
        }
        flushTimer.dispose();
        context.stack.polledQueues().remove(this);
        context.stack.owners().removeQp(qp.number());
        context.quota.add(Limit.SEND_WQES, OWN_WQES - allowedWqes);
        context.rings.setDoorbell(handle, Shim.Doorbell.WAITS);
        sendRing.free();
        if (ownReceives != null) {
            ownReceives.ring.free();
        }
    }

    Resource asResource() {
        return new Resource.QueuePair(
                qp.number(),
                context.client,
                pd.number(),
                qp.state() != QpState.RESET,
                qp.stall() != null,
                () -> qp.status().withSends(new QpStatus.Depth(sendRing.size(), sendRing.capacity())));
    }

    /** Called when the context has begun or ceased to have each post wait for the daemon. */
    void onWaitingChanged() {
        // The doorbell goes first, so that a post which this does not see comes as a command.
        context.rings.setDoorbell(handle, Shim.Doorbell.WAITS);
        announcedWqes = sendRing.size();
        onDoorbell();
    }

    private boolean takesPosts() {
        return switch (qp.state()) {
            case RESET, INIT, RTR -> false;
            case RTS, SQD, SQE, ERR -> true;
        };
    }

    /** Takes what has been posted, and goes on doing so without a doorbell for as long as the daemon is awake. */
    void onDoorbellRung() {
        if (takesPosts()
                && !context.waitsForPosts
                && context.stack.polledQueues().add(this)) {
            takePosts();
        } else {
            onDoorbell();
        }
    }

    /** What is left behind is taken when a request retires, so it is not new. */
    @Override
    public boolean hasNewPosts() {
        return !hasLeftBehind && !context.waitsForPosts && takesPosts() && sendRing.size() > copiedWqes;
    }

    @Override
    public void stopPolling() {
        onDoorbell();
    }

    /** Takes what has been posted, and lets the shim ring again. */
    void onDoorbell() {
        context.rings.setDoorbell(
                handle, takesPosts() && !context.waitsForPosts ? Shim.Doorbell.READY : Shim.Doorbell.WAITS);
        if (takesPosts()) {
            takePosts();
        }
    }

    /** As {@link #onDoorbell}, for a post that waits for its result. One that fails leaves nothing in the ring. */
    void onPostCommand() {
        try {
            if (!takesPosts()) {
                throw Errno.invalid("Cannot post a send on %s: it is in %s. Move it through INIT and RTR to RTS."
                        .formatted(qp, qp.state()));
            }
            context.stack.faults().beforePost(context.owner.number());
        } catch (Errno | VerbsException refusal) {
            sendRing.truncate(announcedWqes);
            throw refusal;
        }
        announcedWqes = sendRing.size();
        onDoorbell();
    }

    @Override
    public void takePosts() {
        int posted = context.waitsForPosts ? announcedWqes : sendRing.size();
        // In ERR each request retires at once, so the turn needs a bound of its own.
        int turn = Math.min(posted - copiedWqes, MAX_COPIED_WQES);
        hasLeftBehind = turn < posted - copiedWqes;
        for (; turn > 0 && mayCopyAnother(); turn--) {
            post(sendRing.slot(copiedWqes++));
        }
        hasLeftBehind |= turn > 0;
        if (hasLeftBehind && copiedWqes == 0) {
            takeMoreLater();
        }
    }

    private boolean mayCopyAnother() {
        if (copiedWqes == allowedWqes && allowedWqes < MAX_COPIED_WQES && context.quota.hasRoom(Limit.SEND_WQES)) {
            context.quota.add(Limit.SEND_WQES, 1);
            allowedWqes++;
        }
        return copiedWqes < allowedWqes;
    }

    private void post(int slot) {
        CompletionStatus status;
        String cause;
        try {
            SendRequest request = decoder.decode(sendRing.bytes(), slot, caps);
            qp.checkSend(request, decoder.ah());
            hasBoundWindows |= request.operation() == Operation.BIND_WINDOW;
            announceLoads(request);
            qp.postSend(request, decoder.ah());
            return;
        } catch (SendWqeDecoder.InvalidWqe e) {
            status = e.status;
            cause = String.valueOf(e.getMessage());
        } catch (IllegalArgumentException e) {
            status = CompletionStatus.LOC_QP_OP_ERR;
            cause = String.valueOf(e.getMessage());
        }
        qp.postInvalid(RxeAbi.SendWqe.WR_ID.get(sendRing.bytes(), slot), status, Cause.of("%s", cause));
    }

    private void announceLoads(SendRequest request) {
        if (request.operation() == Operation.SEND || request.operation() == Operation.WRITE) {
            for (int i = 0; i < request.entryCount(); i++) {
                context.stack
                        .batch()
                        .expectLoad(context.client.memory(), request.entryAddress(i), request.entryLength(i));
            }
        }
    }

    private void onSendRetired() {
        copiedWqes--;
        announcedWqes = Math.max(0, announcedWqes - 1);
        sendRing.advance(1);
        if (hasLeftBehind) {
            takeMoreLater();
        }
    }

    private void takeMoreLater() {
        hasLeftBehind = false;
        context.stack.later(takeLeftBehind);
    }

    private void takeLeftBehind() {
        if (!qp.isDestroyed() && takesPosts()) {
            takePosts();
        }
    }

    /** A receive has no doorbell, so a QP in ERR looks for new ones: at once after any, and ever less often. */
    private void onReceivesFlushed(int wqes) {
        flushDelayNanos = wqes > 0 ? FIRST_FLUSH_DELAY_NANOS : Math.min(2 * flushDelayNanos, LONGEST_FLUSH_DELAY_NANOS);
        flushTimer.armAfter(flushDelayNanos);
    }

    private void flushLateReceives() {
        if (qp.state() == QpState.ERR) {
            qp.flushReceives();
        }
    }

    void modify(QpAttributes change, @Nullable Flow flow) {
        // What was posted before this call, and the ACKs for what the program has received, must still leave.
        onDoorbell();
        context.stack.flush();
        qp.modify(change, flow);
        if (qp.state() == QpState.RESET) {
            sendRing.advance(sendRing.size());
            copiedWqes = 0;
            announcedWqes = 0;
            flushDelayNanos = FIRST_FLUSH_DELAY_NANOS;
        }
        onDoorbell();
    }

    boolean isAttached() {
        return !groups.isEmpty();
    }

    void attach(Gid group) {
        if (qp.type() != QpType.UD || !group.isMulticast()) {
            throw Errno.invalid("Cannot attach %s, which is %s, to %s: that takes a UD QP and a multicast address."
                    .formatted(qp, qp.type(), group));
        }
        if (groups.contains(group)) {
            return;
        }
        context.quota.checkRoom(Limit.GROUPS);
        context.files.checkRoomForDescriptor();
        context.device.joinGroup(group, null);
        try {
            context.stack.engine().multicast().attach(group, qp);
        } catch (VerbsException full) {
            context.device.network().leaveGroup(group);
            throw full;
        }
        groups.add(group);
        context.quota.add(Limit.GROUPS, 1);
    }

    void detach(Gid group) {
        context.stack.engine().multicast().detach(group, qp);
        context.device.network().leaveGroup(group);
        groups.remove(group);
        context.quota.add(Limit.GROUPS, -1);
    }
}
