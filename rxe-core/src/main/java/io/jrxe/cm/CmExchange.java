package io.jrxe.cm;

import io.jrxe.observe.Cause;
import io.jrxe.observe.Counter;
import io.jrxe.observe.Incident;
import io.jrxe.verbs.AddressVector;
import io.jrxe.verbs.Gid;
import io.jrxe.verbs.cm.CmEvent;
import io.jrxe.verbs.cm.ConnectionParams;
import io.jrxe.wire.cm.AddressHeader;
import io.jrxe.wire.cm.Bytes;
import io.jrxe.wire.cm.CmMessage;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One side of a {@link CmConnection} or of a {@link SidrExchange}. A call that comes too late, because the peer has ended the
 * conversation meanwhile, does nothing: the report of that end is on its way.
 */
public abstract sealed class CmExchange permits CmConnection, SidrExchange {
    final ConnectionManager manager;
    final CmIdOptions options;
    private CmPath path;
    private @Nullable CmIdOwner owner;
    private @Nullable CmListener backlog;
    private @Nullable PendingMad pending;
    private int qpNumber;

    CmExchange(ConnectionManager manager, CmPath path, CmIdOptions options) {
        this.manager = manager;
        this.path = path;
        this.options = options;
    }

    public final CmPath path() {
        return path;
    }

    public final CmIdOptions options() {
        return options;
    }

    /** Where the data goes. */
    public final AddressVector route() {
        return manager.route(path, trafficClass());
    }

    /** Accepts the request. The parameters name the QP. */
    public abstract void accept(ConnectionParams params);

    /** Refuses the request. */
    public abstract void reject(byte[] privateData);

    /** Ends a request as the peer's host would if nothing listened, which is so. */
    public abstract void rejectAsNoListener();

    /** Lets go of the owner, and tells the peer whatever it still needs to hear. */
    public final void close() {
        owner = null;
        leaveBacklog();
        onClose();
    }

    abstract void onClose();

    /** Says a last word, since the device is closing and there will be no resend. */
    abstract void shutDown();

    /** Handles a message that names this conversation, and returns whether it was expected. */
    abstract boolean onMessage(CmMessage message, Gid source);

    abstract void onTimeout(PendingMad.Unanswered unanswered);

    int trafficClass() {
        return options.trafficClass().orElse(0);
    }

    final void setOwner(CmIdOwner newOwner, @Nullable CmListener listener) {
        owner = newOwner;
        backlog = listener;
    }

    final @Nullable CmIdOwner owner() {
        return owner;
    }

    /** Only the application frees a place in the backlog, or a peer could pile up reports that nobody reads. */
    final void leaveBacklog() {
        if (backlog != null) {
            backlog.onAnswered();
            backlog = null;
        }
    }

    /** Checks that this is a request to which the application has given no answer yet. */
    final void checkUnanswered(String verb) {
        if (backlog == null) {
            throw new IllegalStateException(
                    path.active()
                            ? "Cannot %s on the ID that connects to %s. Use the ID of a CONNECT_REQUEST event."
                                    .formatted(verb, path)
                            : "Cannot %s the request from %s: it has been answered already.".formatted(verb, path));
        }
    }

    final void useQp(ConnectionParams params) {
        if (params.qpNumber() == 0) {
            throw new IllegalStateException("There is no queue pair for " + path
                    + ". Call createQp on the ID first, or name your own with ConnectionParams.qpNumber.");
        }
        qpNumber = params.qpNumber();
    }

    /** The private data of a request, which begins with the addresses. */
    final Bytes requestData(ConnectionParams params, CmMessage.Kind kind) {
        return path.addresses()
                .followedBy(checkedPrivateData(
                        params.privateData(), kind.privateDataBytes() - AddressHeader.BYTES, "connect"));
    }

    static Bytes checkedPrivateData(byte[] privateData, int room, String verb) {
        if (privateData.length > room) {
            throw new IllegalArgumentException(
                    "Cannot %s with %d bytes of private data: at most %d fit. Send the rest as a message."
                            .formatted(verb, privateData.length, room));
        }
        return Bytes.of(privateData);
    }

    final void answeredFrom(Gid source) {
        path = path.answeredFrom(source);
    }

    final void send(CmMessage message) {
        manager.mads.send(path.flow(trafficClass()), message);
    }

    /** Answers a duplicate, with a message unless that is null. */
    final boolean answerDuplicate(@Nullable CmMessage answer) {
        manager.services.counters().count(Counter.CM_DUPLICATES);
        if (answer != null) {
            manager.mads.reply(path.flow(trafficClass()), answer);
        }
        return true;
    }

    final void sendUntilAnswered(CmMessage message, int timeoutCode, int retries) {
        newPendingMad(message, timeoutCode, retries).send();
    }

    /** Replaces the question that is open, and sends nothing yet. */
    final PendingMad newPendingMad(CmMessage message, int timeoutCode, int retries) {
        cancelPending();
        pending = new PendingMad(this, message, timeoutCode, retries);
        return pending;
    }

    final void extendTimeout(int serviceTimeout) {
        Objects.requireNonNull(pending).extend(serviceTimeout);
    }

    final PendingMad.Unanswered unansweredSoFar() {
        return Objects.requireNonNull(pending).unanswered();
    }

    final void cancelPending() {
        if (pending != null) {
            pending.cancel();
            pending = null;
        }
    }

    final void report(CmEventData report) {
        if (owner == null) {
            return;
        }
        // A refusal is an answer, and programs that try again expect many.
        boolean failed = report.type() == CmEvent.Type.CONNECT_ERROR
                || (report.timedOut() && report.type() == CmEvent.Type.UNREACHABLE);
        log(failed ? Incident.Kind.ERROR : Incident.Kind.STATE_CHANGE, report.cause());
        owner.report(report);
    }

    final void log(Incident.Kind kind, Cause cause) {
        manager.services.incidents().accept(new Incident(kind, qpNumber, cause));
    }
}
