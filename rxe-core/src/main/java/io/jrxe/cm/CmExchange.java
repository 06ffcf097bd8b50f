package io.jrxe.cm;

import io.jrxe.observe.Cause;
import io.jrxe.observe.Counter;
import io.jrxe.observe.Incident;
import io.jrxe.transport.EngineServices;
import io.jrxe.transport.path.SlowPeer;
import io.jrxe.verbs.AddressVector;
import io.jrxe.verbs.Gid;
import io.jrxe.verbs.cm.CmEvent;
import io.jrxe.verbs.cm.ConnectionParams;
import io.jrxe.wire.Flow;
import io.jrxe.wire.cm.AddressHeader;
import io.jrxe.wire.cm.Bytes;
import io.jrxe.wire.cm.CmMessage;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The protocol half of a CM ID: one side of a connection or of a SIDR exchange. A call that comes after the peer has
 * ended the exchange does nothing, because the event for that end is already queued.
 */
public abstract class CmExchange {
    final EngineServices services;
    final LocalDevice device;
    final MadSender mads;
    final CmIdTable<CmExchange> ids;
    final CmIdOptions options;
    private CmAddressPair addresses;
    private @Nullable CmIdOwner owner;
    /** Frees this request's place in its listener's backlog. Null once that is done. */
    private @Nullable Runnable backlogRelease;

    private boolean isUnanswered;

    private @Nullable PendingMad pending;
    private int qpNumber;

    CmExchange(
            EngineServices services,
            LocalDevice device,
            MadSender mads,
            CmIdTable<CmExchange> ids,
            CmAddressPair addresses,
            CmIdOptions options) {
        this.services = services;
        this.device = device;
        this.mads = mads;
        this.ids = ids;
        this.addresses = addresses;
        this.options = options;
    }

    public final CmAddressPair addresses() {
        return addresses;
    }

    public final CmIdOptions options() {
        return options;
    }

    /** The address vector for the QP's packets. */
    public final AddressVector route() {
        return addresses.addressVector(device.gids().get(), trafficClass());
    }

    /** Accepts the request. The parameters name the QP. */
    public abstract void accept(ConnectionParams params);

    /** Rejects the request. */
    public abstract void reject(byte[] privateData);

    /** Ends a request for a port on which nothing listens, as the peer's REJ or SIDR_REP would. */
    public abstract void rejectAsNoListener();

    /** Detaches the owner, and sends the REJ or DREQ that the peer still needs. */
    public final void close() {
        owner = null;
        markAnswered();
        onClose();
    }

    abstract void onClose();

    /** Sends a last REJ or DREQ, once, because the device is closing. */
    abstract void shutDown();

    /** Handles a message that names this exchange, and returns whether it was expected. */
    abstract boolean onMessage(CmMessage message, Gid source);

    abstract void onTimeout(PendingMad.Unanswered unanswered);

    int trafficClass() {
        return options.trafficClass().orElse(0);
    }

    final Flow flow() {
        return new Flow(addresses.local(), addresses.peer(), trafficClass(), options.flowOwner());
    }

    final void setOwner(CmIdOwner newOwner, @Nullable Runnable leaveBacklog) {
        owner = newOwner;
        backlogRelease = leaveBacklog;
        isUnanswered = leaveBacklog != null;
    }

    final @Nullable CmIdOwner owner() {
        return owner;
    }

    /** Only the application frees a place in the backlog. Otherwise a peer could pile up events that nobody reads. */
    public final void leaveBacklog() {
        if (backlogRelease != null) {
            backlogRelease.run();
            backlogRelease = null;
        }
    }

    final void markAnswered() {
        isUnanswered = false;
        leaveBacklog();
    }

    /** Throws unless this is a request that the application has yet to accept or reject. */
    final void checkUnanswered(String verb) {
        if (!isUnanswered) {
            throw new IllegalStateException(
                    addresses.active()
                            ? "Cannot %s on the ID that connects to %s. Use the ID of a CONNECT_REQUEST event."
                                    .formatted(verb, addresses)
                            : "Cannot %s the request from %s: it has been answered already."
                                    .formatted(verb, addresses));
        }
    }

    final void useQp(ConnectionParams params) {
        if (params.qpNumber() == 0 && !options.followsLinux()) {
            throw new IllegalStateException("There is no queue pair for " + addresses
                    + ". Call createQp on the ID first, or name your own with ConnectionParams.qpNumber.");
        }
        qpNumber = params.qpNumber();
    }

    /** The private data of a request, which begins with the addresses. */
    final Bytes requestData(ConnectionParams params, CmMessage.Kind kind) {
        return addresses
                .ipHeader()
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
        addresses = addresses.answeredFrom(source);
    }

    final void send(CmMessage message) {
        mads.send(flow(), message);
    }

    /** Counts a duplicate, and sends the response unless that is null. */
    final boolean answerDuplicate(@Nullable CmMessage response) {
        services.counters().count(Counter.CM_DUPLICATES);
        if (response != null) {
            mads.reply(flow(), response);
        }
        return true;
    }

    final void sendUntilAnswered(CmMessage message, int timeoutCode, int retries) {
        send(message);
        awaitResponse(message, timeoutCode, retries);
    }

    /** Makes this the pending message and starts its timer, without sending it now. */
    final void awaitResponse(CmMessage message, int timeoutCode, int retries) {
        cancelPending();
        pending = new PendingMad(services, new Resender(), message, timeoutCode, retries);
        pending.awaitResponse();
    }

    private final class Resender implements PendingMad.Listener {
        private @Nullable SlowPeer slowPeer;

        @Override
        public boolean isUnreadSince(long sentAt) {
            if (slowPeer == null) {
                slowPeer = mads.newSlowPeer.apply(addresses.peer());
            }
            return slowPeer.suspendsRetries(services.timers().now(), sentAt);
        }

        @Override
        public void onResend(CmMessage message, int attempt, int retries) {
            log(
                    Incident.Kind.RETRANSMISSION,
                    Cause.of(
                            "No answer from %s: resending the %s (%d of %d).",
                            addresses, message.kind(), attempt, retries));
            mads.counters.count(MadCounters.Group.TX_RETRIES, message);
            send(message);
        }

        @Override
        public void onRetriesExhausted(PendingMad.Unanswered unanswered) {
            onTimeout(unanswered);
        }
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

    final void report(CmEventData event) {
        if (owner == null) {
            return;
        }
        // A REJ is not logged as an error, because programs that retry expect many.
        boolean failed = event.type() == CmEvent.Type.CONNECT_ERROR
                || (event.timedOut() && event.type() == CmEvent.Type.UNREACHABLE);
        log(failed ? Incident.Kind.ERROR : Incident.Kind.STATE_CHANGE, event.cause());
        owner.report(event);
    }

    final void log(Incident.Kind kind, Cause cause) {
        services.incidents().accept(new Incident(kind, qpNumber, options.flowOwner(), cause));
    }
}
