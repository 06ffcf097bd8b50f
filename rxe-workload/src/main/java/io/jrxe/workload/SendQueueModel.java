package io.jrxe.workload;

import io.jrxe.verbs.CompletionStatus;
import io.jrxe.verbs.Operation;
import io.jrxe.verbs.QpAttributes;
import io.jrxe.verbs.QpSpec;
import io.jrxe.verbs.QpState;
import io.jrxe.verbs.QpType;
import io.jrxe.verbs.WorkCompletion;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;

/** The model of one send queue. It posts its requests as they fall due, and checks each completion. */
final class SendQueueModel {
    final List<PlannedRequest> requests = new ArrayList<>();

    private final TrafficPhase traffic;
    private final QpModel owner;
    private final QpSpec spec;
    private int due;
    private int posted;
    private int finished;
    private boolean failed;
    /** The first request posted in SQD, or -1 outside it. */
    private int firstPostedInSqd = -1;

    SendQueueModel(TrafficPhase traffic, QpModel owner) {
        this.traffic = traffic;
        this.owner = owner;
        this.spec = owner.qp.spec();
    }

    void add(PlannedRequest request) {
        request.wr.id(requests.size());
        request.buffer.addTo(request.wr);
        requests.add(request);
        if (request.prerequisite != null) {
            request.prerequisite.wr.signaled(true);
        }
        traffic.scheduleAtRandomTime(() -> due++);
    }

    /** A program learns that its queue has room, or that it is done, only from a completion. */
    void addRequiredSignals() {
        int unsignaled = 0;
        for (PlannedRequest request : requests) {
            unsignaled = request.wr.signaled() ? 0 : unsignaled + 1;
            if (unsignaled == spec.sendDepth() || request.index() == requests.size() - 1) {
                request.wr.signaled(true);
                unsignaled = 0;
            }
        }
    }

    void postDueRequests() {
        while (posted < due && posted - finished < spec.sendDepth()) {
            PlannedRequest request = requests.get(posted);
            if (request.prerequisite != null && !request.prerequisite.succeeded) {
                return;
            }
            boolean accepted = traffic.harness.retryInjectedFailures(() -> owner.qp.postSend(request.wr));
            Check.that(accepted, "%s refused %s, though its queue has room.", owner, request);
            request.posted = true;
            posted++;
        }
    }

    boolean hasFailed() {
        return failed;
    }

    boolean hasPostedInvalidRequest() {
        return requests.stream()
                .anyMatch(request -> request.posted && !request.isValid() && !request.isLocallyInvalid());
    }

    /** Whether no completion is outstanding. A failed prerequisite can leave an unsignalled request as the last one. */
    boolean isSettled() {
        for (PlannedRequest request : requests.subList(finished, posted)) {
            if (failed || isSignaled(request)) {
                return false;
            }
        }
        return firstPostedInSqd < 0 || owner.qp.state() == QpState.ERR;
    }

    void checkAllFinished() {
        Check.that(finished == posted, "%s never completed request %d, not even when it was flushed.", owner, finished);
    }

    /** After a move to ERR, unsignalled requests that were not flushed must have succeeded before it. */
    void finishUnsignaled() {
        while (finished < posted && !failed && !isSignaled(requests.get(finished))) {
            succeed(requests.get(finished++));
        }
    }

    void drain() {
        if (firstPostedInSqd < 0 && owner.qp.state() == QpState.RTS) {
            firstPostedInSqd = posted;
            owner.qp.modify(new QpAttributes().state(QpState.SQD).notifyDrained(true));
        }
    }

    void onDrained() {
        Check.that(firstPostedInSqd >= 0, "%s reports SQ_DRAINED outside SQD.", owner);
        traffic.harness.schedule(traffic.harness.random.pick(0, 1_000_000), () -> {
            firstPostedInSqd = -1;
            if (owner.qp.state() == QpState.SQD) {
                owner.qp.modify(new QpAttributes().state(QpState.RTS));
            }
        });
    }

    void onCompletion(WorkCompletion completion) {
        long index = completion.id();
        Check.that(
                index >= finished && index < posted,
                "%s completed request %d twice, out of order or unposted.",
                owner,
                index);
        for (; finished < index; finished++) {
            PlannedRequest skipped = requests.get(finished);
            Check.that(!failed && !isSignaled(skipped), "%s skipped the completion of %s.", owner, skipped);
            succeed(skipped);
        }
        PlannedRequest request = requests.get(finished++);
        Check.that(
                completion.operation() == request.operation(),
                "%s completed %s as %s.",
                owner,
                request,
                completion.operation());
        if (completion.succeeded()) {
            Check.that(!failed, "%s let %s succeed after a failure.", owner, request);
            Check.that(isSignaled(request), "%s completed %s, which is unsignalled.", owner, request);
            Check.that(
                    !request.returnsData() || completion.length() == request.data.length,
                    "%s gave %s the wrong length.",
                    owner,
                    request);
            succeed(request);
        } else {
            boolean allowed = failed
                    ? completion.status() == CompletionStatus.WR_FLUSH_ERR
                    : isAllowedFirstError(request, completion.status());
            Check.that(
                    allowed,
                    "%s failed %s with %s, for no good reason: %s",
                    owner,
                    request,
                    completion.status(),
                    completion.explain());
            failed = true;
            request.buffer.poison();
        }
    }

    private boolean isSignaled(PlannedRequest request) {
        return request.wr.signaled() || spec.signalAll();
    }

    private void succeed(PlannedRequest request) {
        Check.that(request.isValid(), "%s let %s succeed in place of %s.", owner, request, request.expected);
        Check.that(
                firstPostedInSqd < 0 || request.index() < firstPostedInSqd,
                "%s ran %s, which was posted in SQD.",
                owner,
                request);
        request.succeeded = true;
        traffic.harness.count(spec.type().name().toLowerCase(Locale.ROOT), request.operation());
        byte[] content = request.buffer.readAndPoison(request.buffer.length());
        if (request.operation() == Operation.READ) {
            owner.target().checkRead(request, content);
        } else if (request.wr.inlineLength() == 0 && request.operation() != Operation.BIND_WINDOW) {
            Check.that(
                    Arrays.equals(content, request.data),
                    "%s left the wrong bytes in the buffer of %s.",
                    owner,
                    request);
        }
        boolean isLocal =
                request.operation() == Operation.BIND_WINDOW || request.operation() == Operation.LOCAL_INVALIDATE;
        if (spec.type() == QpType.RC && !isLocal) {
            owner.target().checkExecutedThrough(request);
            owner.peer().expectedMessages.onSenderSuccess(request);
        }
    }

    private boolean isAllowedFirstError(PlannedRequest request, CompletionStatus status) {
        return switch (status) {
            case WR_FLUSH_ERR -> owner.mayHaveExternalError();
            case RETRY_EXC_ERR -> mayRunOutOfRetries();
            case RNR_RETRY_EXC_ERR -> {
                int allowed = owner.qp.query().rnrRetryCount();
                yield request.consumesReceive() && allowed < 7 && counter("rcvd_rnr_err") > allowed;
            }
            default -> status == request.expected;
        };
    }

    private boolean mayRunOutOfRetries() {
        int allowed = owner.qp.query().retryCount();
        FaultSchedule faults = traffic.harness.faults;
        boolean unlimitedFaults = faults.severity == FaultSchedule.Severity.UNLIMITED || faults.overflowedPackets() > 0;
        boolean hasCause = owner.peer().qp.state() == QpState.ERR || (unlimitedFaults && faults.faultedPackets() > 0);
        return hasCause && counter("ack_timeouts") + counter("completer_retry_err") + 1 > allowed;
    }

    private long counter(String name) {
        return owner.qp.counters().getOrDefault(name, 0L);
    }
}
