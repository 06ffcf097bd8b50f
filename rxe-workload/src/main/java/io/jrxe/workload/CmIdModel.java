package io.jrxe.workload;

import io.jrxe.verbs.CompletionQueue;
import io.jrxe.verbs.CompletionStatus;
import io.jrxe.verbs.QpSpec;
import io.jrxe.verbs.QpType;
import io.jrxe.verbs.QueuePair;
import io.jrxe.verbs.ReceiveRequest;
import io.jrxe.verbs.SendRequest;
import io.jrxe.verbs.WorkCompletion;
import io.jrxe.verbs.cm.CmEvent;
import io.jrxe.verbs.cm.CmId;
import io.jrxe.verbs.cm.ConnectionParams;
import io.jrxe.verbs.cm.DatagramTarget;
import io.jrxe.verbs.cm.PortSpace;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** A CM ID with its QP, and the order in which its events may come. */
final class CmIdModel {
    private static final Duration COMPLETION_TIMEOUT = Duration.ofSeconds(10);

    private final ObjectTracker objects;
    private final SimulatedHost host;
    private final CmId id;
    private final CompletionQueue cq;
    private final QueuePair qp;
    private final List<CmEvent.Type> history = new ArrayList<>();
    private int lookedUpQp = -1;
    private boolean ended;
    private boolean closed;
    private boolean timedOut;
    private boolean endedLocally;

    CmIdModel(Harness harness, SimulatedHost host, CmId id) {
        this.objects = harness.objects;
        this.host = host;
        this.id = id;
        cq = harness.objects.create(() -> host.device.createCq(4));
        QpSpec spec = new QpSpec(isConnection() ? QpType.RC : QpType.UD, cq)
                .sendDepth(1)
                .receiveDepth(1);
        qp = harness.objects.create(() -> id.createQp(host.pd, spec), host.pd, cq);
    }

    boolean isConnection() {
        return id.portSpace() == PortSpace.TCP;
    }

    void onEvent(CmEvent event) {
        CmEvent.Type type = event.type();
        boolean inOrder = switch (type) {
            case ESTABLISHED -> !ended && history.isEmpty();
            case REJECTED, UNREACHABLE, CONNECT_ERROR, DISCONNECTED ->
                history.stream().allMatch(CmEvent.Type.ESTABLISHED::equals);
            case TIMEWAIT_EXIT -> ended && !history.contains(type);
            case CONNECT_REQUEST, CONNECT_RESPONSE -> false;
        };
        Check.that(
                inOrder && !closed,
                "%s got %s after %s: %s",
                this,
                type,
                closed ? "its close" : history,
                event.explain());
        history.add(type);
        ended |= type != CmEvent.Type.ESTABLISHED;
        timedOut |= event.timedOut();
        DatagramTarget target = event.datagramTarget();
        if (target != null) {
            lookedUpQp = target.qpNumber();
        }
    }

    /** If the peer has withdrawn the request, this only frees its place in the backlog. */
    void accept() {
        id.accept(new ConnectionParams());
    }

    void reject() {
        ended = true;
        id.reject(new byte[0]);
    }

    void disconnect() {
        if (!closed) {
            endedLocally |= !ended;
            ended = true;
            id.disconnect();
        }
    }

    void close() {
        endedLocally |= !ended;
        ended = closed = true;
        objects.closeEarly(id);
    }

    List<CmEvent.Type> history() {
        return history;
    }

    boolean hasOutcome() {
        // A disconnect is over only when its event has followed ESTABLISHED.
        boolean disconnecting = ended && history.equals(List.of(CmEvent.Type.ESTABLISHED));
        return closed || (!disconnecting && (ended || wasEstablished()));
    }

    boolean wasEstablished() {
        return history.contains(CmEvent.Type.ESTABLISHED);
    }

    /** Whether the workload closed or disconnected the ID before an event ended its connection. */
    boolean endedLocally() {
        return endedLocally;
    }

    boolean isConnected() {
        return wasEstablished() && !ended;
    }

    boolean closedOrTimedOut() {
        return closed || timedOut;
    }

    boolean resolvedToQpOf(CmIdModel server) {
        return lookedUpQp == server.qp.number();
    }

    void checkCanSendTo(CmIdModel other) {
        other.qp.postReceive(new ReceiveRequest());
        WorkCompletion sent = sendEmptyMessage();
        Check.that(sent.succeeded(), "%s is connected, but cannot send: %s", this, sent.explain());
        Check.that(other.cq.take(COMPLETION_TIMEOUT).succeeded(), "%s is connected, but cannot receive.", other);
    }

    void checkSendExhaustsRetries() {
        CompletionStatus status = sendEmptyMessage().status();
        Check.that(status == CompletionStatus.RETRY_EXC_ERR, "%s has lost its peer, but a SEND gave %s.", this, status);
    }

    private WorkCompletion sendEmptyMessage() {
        qp.postSend(new SendRequest().signaled(true));
        return cq.take(COMPLETION_TIMEOUT);
    }

    @Override
    public String toString() {
        return "The %s ID with QP 0x%06x on %s".formatted(id.portSpace(), qp.number(), host.device.name());
    }
}
