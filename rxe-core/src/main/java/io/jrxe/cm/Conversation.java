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
 * One side of a {@link Connection} or of a {@link Lookup}. A call that comes too late, because the peer has ended the
 * conversation meanwhile, does nothing: the report of that end is on its way.
 */
public abstract sealed class Conversation permits Connection, Lookup {
    final ConnectionManager manager;
    final Options options;
    private Way way;
    private @Nullable Owner owner;
    private @Nullable ListeningPort backlog;
    private @Nullable Question question;
    private int qpNumber;

    Conversation(ConnectionManager manager, Way way, Options options) {
        this.manager = manager;
        this.way = way;
        this.options = options;
    }

    public final Way way() {
        return way;
    }

    public final Options options() {
        return options;
    }

    /** Where the data goes. */
    public final AddressVector route() {
        return manager.route(way, trafficClass());
    }

    /** Accepts the request. The parameters name the QP. */
    public abstract void accept(ConnectionParams params);

    /** Refuses the request. */
    public abstract void reject(byte[] privateData);

    /** Ends a request as the peer's host would if nothing listened, which is so. */
    public abstract void refuseForWantOfListener();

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

    abstract void onSilence(Question.Silence silence);

    int trafficClass() {
        return options.trafficClass().orElse(0);
    }

    final void belongTo(Owner newOwner, @Nullable ListeningPort listener) {
        owner = newOwner;
        backlog = listener;
    }

    final @Nullable Owner owner() {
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
                    way.outgoing()
                            ? "Cannot %s on the ID that connects to %s. Use the ID of a CONNECT_REQUEST event."
                                    .formatted(verb, way)
                            : "Cannot %s the request from %s: it has been answered already.".formatted(verb, way));
        }
    }

    final void useQp(ConnectionParams params) {
        if (params.qpNumber() == 0) {
            throw new IllegalStateException("There is no queue pair for " + way
                    + ". Call createQp on the ID first, or name your own with ConnectionParams.qpNumber.");
        }
        qpNumber = params.qpNumber();
    }

    /** The private data of a request, which begins with the addresses. */
    final Bytes requestData(ConnectionParams params, CmMessage.Kind kind) {
        return way.named()
                .followedBy(fit(params.privateData(), kind.privateDataBytes() - AddressHeader.BYTES, "connect"));
    }

    static Bytes fit(byte[] privateData, int room, String verb) {
        if (privateData.length > room) {
            throw new IllegalArgumentException(
                    "Cannot %s with %d bytes of private data: at most %d fit. Send the rest as a message."
                            .formatted(verb, privateData.length, room));
        }
        return Bytes.of(privateData);
    }

    final void answeredFrom(Gid source) {
        way = way.answeredFrom(source);
    }

    final void send(CmMessage message) {
        manager.mailer.send(way.flow(trafficClass()), message);
    }

    /** Answers a duplicate, with a message unless that is null. */
    final boolean repeat(@Nullable CmMessage answer) {
        manager.context.counters().count(Counter.CM_DUPLICATES);
        if (answer != null) {
            manager.mailer.reply(way.flow(trafficClass()), answer);
        }
        return true;
    }

    final void ask(CmMessage message, int timeoutCode, int retries) {
        newQuestion(message, timeoutCode, retries).ask();
    }

    /** Replaces the question that is open, and sends nothing yet. */
    final Question newQuestion(CmMessage message, int timeoutCode, int retries) {
        stopAsking();
        question = new Question(this, message, timeoutCode, retries);
        return question;
    }

    final void waitLonger(int serviceTimeout) {
        Objects.requireNonNull(question).extend(serviceTimeout);
    }

    final Question.Silence silenceSoFar() {
        return Objects.requireNonNull(question).silence();
    }

    final void stopAsking() {
        if (question != null) {
            question.drop();
            question = null;
        }
    }

    final void report(Report report) {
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
        manager.context.incidents().accept(new Incident(kind, qpNumber, cause));
    }
}
