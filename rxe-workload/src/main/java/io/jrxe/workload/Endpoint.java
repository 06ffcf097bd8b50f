package io.jrxe.workload;

import io.jrxe.verbs.QpAttributes;
import io.jrxe.verbs.QpState;
import io.jrxe.verbs.QpType;
import io.jrxe.verbs.QueuePair;
import io.jrxe.verbs.WorkCompletion;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A queue pair, with the models of its two queues. */
final class Endpoint {
    final Host host;
    final QueuePair qp;
    final QpType type;
    final Sends sends;
    final Receives receives;
    final Inbox inbox;

    private final World world;
    private @Nullable Endpoint peer;
    private @Nullable TargetMemory target;
    private boolean broken;

    Endpoint(Traffic traffic, Host host, QueuePair qp) {
        this.world = traffic.world;
        this.host = host;
        this.qp = qp;
        type = qp.spec().type();
        sends = new Sends(traffic, this);
        inbox = new Inbox(world, this, type);
        receives = usesSrq()
                ? host.sharedReceives(traffic)
                : new Receives(traffic, host.memory, qp::postReceive, qp.spec().receiveDepth(), /* shared= */ false);
        host.register(this);
        traffic.add(this);
    }

    boolean usesSrq() {
        return qp.spec().srq() != null;
    }

    void pairWith(Endpoint other, int targetBytes) {
        peer = other;
        target = new TargetMemory(world, other.host.pd, targetBytes, sends.requests);
    }

    Endpoint peer() {
        return Objects.requireNonNull(peer);
    }

    /** The peer's memory that this end's requests act on. */
    TargetMemory target() {
        return Objects.requireNonNull(target);
    }

    void onCompletion(WorkCompletion completion) {
        if (Receives.owns(completion.id())) {
            inbox.onCompletion(completion, receives.complete(completion.id(), this));
        } else {
            sends.onCompletion(completion);
        }
    }

    void moveToError() {
        broken = true;
        qp.modify(new QpAttributes().state(QpState.ERR));
    }

    /** Whether something other than a failure of its own requests may have put the queue pair in ERR. */
    boolean mayBeBrokenFromOutside() {
        return broken || (peer != null && peer.sends.hasPostedInvalidRequest());
    }

    void checkState() {
        QpState state = qp.state();
        boolean mustHaveFailed = sends.hasFailed() || broken;
        boolean rightly = mustHaveFailed
                ? state == QpState.ERR
                : state == QpState.RTS || (state == QpState.ERR && mayBeBrokenFromOutside());
        Check.that(rightly, "%s ended in %s.", this, state);
    }

    /** Valid once the queue pair has been flushed. */
    void checkOutcome() {
        sends.finishUnsignaled();
        sends.checkAllFinished();
        receives.checkAllFlushed(this);
        if (type == QpType.RC) {
            target().checkFinalInOrder();
            return;
        }
        inbox.checkUnreliableDelivery();
        if (type == QpType.UC && world.weather.mishaps() > 0) {
            target().checkFinalInAnyOrder();
        } else if (type == QpType.UC && !sends.requests.isEmpty()) {
            target().checkRanThrough(sends.requests.getLast());
            target().checkFinalInOrder();
        }
    }

    @Override
    public String toString() {
        return "%s QP 0x%06x on %s".formatted(type, qp.number(), host.device.name());
    }
}
