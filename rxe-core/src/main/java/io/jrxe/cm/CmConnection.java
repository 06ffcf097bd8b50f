package io.jrxe.cm;

import io.jrxe.observe.Cause;
import io.jrxe.time.Timer;
import io.jrxe.transport.EngineServices;
import io.jrxe.verbs.Gid;
import io.jrxe.verbs.Mtu;
import io.jrxe.verbs.QpAttributes;
import io.jrxe.verbs.QpState;
import io.jrxe.verbs.cm.CmEvent;
import io.jrxe.verbs.cm.ConnectionParams;
import io.jrxe.wire.Psn;
import io.jrxe.wire.TimeoutCode;
import io.jrxe.wire.cm.AnsweredMessage;
import io.jrxe.wire.cm.Bytes;
import io.jrxe.wire.cm.CmMessage;
import io.jrxe.wire.cm.Drep;
import io.jrxe.wire.cm.Dreq;
import io.jrxe.wire.cm.Mra;
import io.jrxe.wire.cm.QpParams;
import io.jrxe.wire.cm.Rej;
import io.jrxe.wire.cm.Rep;
import io.jrxe.wire.cm.Req;
import io.jrxe.wire.cm.Rtu;
import io.jrxe.wire.cm.SidrRep;
import io.jrxe.wire.cm.SidrReq;
import java.nio.ByteBuffer;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One end of a connection. This holds what both ends do alike: MRA, REJ, DREQ and DREP. Its two subclasses hold the
 * two halves of the REQ, REP and RTU handshake.
 *
 * <p>An end that reports {@code ESTABLISHED} later reports {@code DISCONNECTED}, and never another failure.
 */
public abstract class CmConnection extends CmExchange {
    enum State {
        /** Our REQ or REP has been sent, and is resent until the peer responds. */
        AWAITING_PEER,
        /** The peer's REQ or REP has arrived, and the application has yet to accept or reject it. */
        AWAITING_APPLICATION,
        ESTABLISHED,
        /** Our DREQ has been sent, and is resent until the DREP arrives. */
        DISCONNECTING,
        /** The peer's DREQ has arrived, and its DREP waits for the application to disconnect too. */
        DREQ_RECEIVED,
        ENDED
    }

    /** The longest that this side takes to send an ACK, as a timeout code (rxe: RXE_LOCAL_CA_ACK_DELAY). */
    static final int ACK_DELAY = 15;

    final int receivePsn;
    State state;
    int localId;
    int remoteId;
    int localQpNumber;
    long transactionId;
    int timeoutCode;
    int retries;
    /** The count that this side announces for the peer. Until it has, this is an assumption. */
    private int peersRnrRetryCount;

    private @Nullable NegotiatedParams negotiated;
    private @Nullable Timer timewaitTimer;
    private @Nullable Drep withheldDrep;

    CmConnection(
            EngineServices services,
            LocalDevice device,
            MadSender mads,
            CmIdTable<CmExchange> ids,
            CmAddressPair addresses,
            CmIdOptions options,
            State state) {
        super(services, device, mads, ids, addresses, options);
        this.state = state;
        this.receivePsn = services.random().nextInt() & Psn.MASK;
        this.peersRnrRetryCount = options.followsLinux() ? 0 : CmIdOptions.UNLIMITED_RNR_RETRIES;
    }

    /** Completes the handshake after {@code CONNECT_RESPONSE}. */
    public abstract void establish();

    /** Handles a REQ, REP or RTU, and returns whether it was expected. */
    abstract boolean onHandshake(CmMessage message, Gid source);

    /** The message that this side sends in the handshake, and that the peer's MRA must name. */
    abstract AnsweredMessage mraSubject();

    /** Ends an unfinished handshake because the application has disconnected or closed the ID. */
    abstract void abandonHandshake();

    /** The QP has received a packet, which proves that the peer has our REP (Linux: cm_establish). */
    public void onFirstPacket() {}

    /** The attributes that take a QP to RTR or RTS (Linux: ib_cm_init_qp_attr). */
    public final QpAttributes qpAttributes(QpState target) {
        if (negotiated == null) {
            throw new IllegalStateException(
                    "The attributes for %s are not known until %s has accepted. Wait for CONNECT_RESPONSE."
                            .formatted(target, addresses()));
        }
        return target == QpState.RTR ? negotiated.toRtr(route(), minRnrTimer()) : negotiated.toRts(options);
    }

    public final boolean isEstablished() {
        return state == State.ESTABLISHED;
    }

    /** Whether this side has sent its REP, and has had no answer. */
    public final boolean awaitsRtu() {
        return state == State.AWAITING_PEER && !addresses().active();
    }

    /** Whether the peer's REQ or REP has arrived, and announced end-to-end flow control. */
    public final boolean peerHasFlowControl() {
        return negotiated != null && negotiated.peer().flowControl();
    }

    /** Whether the peer is known to send no READ and no atomic. */
    public final boolean hasNoResponderResources() {
        return negotiated != null && negotiated.responderResources() == 0;
    }

    public final void disconnect() {
        flushQp();
        switch (state) {
            case AWAITING_PEER, AWAITING_APPLICATION -> {
                Cause cause = state == State.AWAITING_PEER
                        ? CmExplanations.unanswered(addresses(), unansweredSoFar())
                        : Cause.of("Dropped the connection to %s before it was up, as this side asked.", addresses());
                abandonHandshake();
                if (state == State.ENDED) {
                    report(CmEventData.of(CmEvent.Type.DISCONNECTED, cause));
                }
            }
            case ESTABLISHED -> {
                state = State.DISCONNECTING;
                ids.forgetRemoteQp(this);
                sendUntilAnswered(buildDreq(), timeoutCode, retries);
            }
            case DREQ_RECEIVED -> {
                send(Objects.requireNonNull(withheldDrep));
                end(null);
                startTimewait();
            }
            case DISCONNECTING, ENDED -> {}
        }
    }

    @Override
    final void onClose() {
        if (timewaitTimer != null) {
            timewaitTimer.dispose();
        }
        disconnect();
        if (state != State.ENDED && !ids.tryKeepAsOrphan(this)) {
            shutDown();
        }
    }

    @Override
    void shutDown() {
        if (state == State.ESTABLISHED) {
            send(buildDreq());
        } else if (state == State.DREQ_RECEIVED) {
            send(Objects.requireNonNull(withheldDrep));
        } else if (state != State.DISCONNECTING) {
            abandonHandshake();
        }
        end(null);
    }

    /**
     * Ends the connection that has this QP as its remote end, and returns whether there was one. A peer that offers
     * a QP again has forgotten its earlier connection (Linux: cm_match_req).
     */
    static boolean endStale(CmIdTable<CmExchange> ids, Gid peer, QpParams params) {
        if (ids.withRemoteQp(peer, params) instanceof CmConnection stale) {
            stale.onStale();
            return true;
        }
        return false;
    }

    /** Whether the peer's own address is known, where a REQ may have gone to a rendezvous address. */
    final boolean knowsPeer() {
        return remoteId != 0;
    }

    /** Acts as on the DREQ that Linux sends for a process that has ended. A handshake is left to its own timers. */
    final void onPeerGone() {
        if (isPastHandshake()) {
            end(null);
            reportEnd(CmEventData.of(
                    CmEvent.Type.DISCONNECTED,
                    Cause.of("The process of the peer at %s has ended without disconnecting.", addresses())));
        }
    }

    /** A jrxe device ignores an RTU for a connection that is up, and rejects one for a connection that it never had. */
    final void probeWithRtu() {
        if (state == State.ESTABLISHED) {
            send(new Rtu(transactionId, localId, remoteId, Bytes.NONE));
        }
    }

    private void onStale() {
        if (state == State.ESTABLISHED) {
            send(buildDreq());
            fail(CmEventData.of(CmEvent.Type.DISCONNECTED, CmExplanations.stale(addresses())), null);
        } else {
            Rej rej = buildRej(
                    addresses().active() ? AnsweredMessage.REP : AnsweredMessage.REQ, Rej.STALE_CONNECTION, Bytes.NONE);
            send(rej);
            fail(
                    CmEventData.rejection(
                            CmEvent.Type.REJECTED, CmExplanations.stale(addresses()), rej.reason(), Bytes.NONE),
                    rej);
        }
    }

    @Override
    final boolean onMessage(CmMessage message, Gid source) {
        if (state == State.DREQ_RECEIVED) {
            // DISCONNECTED has been reported, and only the application has anything left to do.
            return answerDuplicate(null);
        }
        return switch (message) {
            case Mra mra -> onMra(mra, source);
            case Rej rej -> onRej(rej);
            case Dreq dreq -> onDreq(dreq);
            case Drep drep -> onDrep(drep);
            case Req _, Rep _, Rtu _ -> onHandshake(message, source);
            case SidrReq _, SidrRep _ -> false;
        };
    }

    /** Linux: cm_mra_handler. */
    private boolean onMra(Mra mra, Gid source) {
        if (state != State.AWAITING_PEER || mra.subject() != mraSubject()) {
            return false;
        }
        answeredFrom(source);
        extendTimeout(mra.serviceTimeout());
        return true;
    }

    /** Linux: cm_rej_handler. */
    boolean onRej(Rej rej) {
        if (negotiated != null && rej.localId() != remoteId) {
            // This REJ is for a late copy of our REQ, which the peer took for a new request.
            return false;
        }
        CmEvent.Type type = isPastHandshake() ? CmEvent.Type.DISCONNECTED : CmEvent.Type.REJECTED;
        fail(
                CmEventData.rejection(
                        type,
                        CmExplanations.refused(addresses(), rej, isPastHandshake()),
                        rej.reason(),
                        rej.privateData()),
                null);
        return true;
    }

    /** Linux: cm_dreq_handler. */
    private boolean onDreq(Dreq dreq) {
        if (dreq.remoteQpNumber() != localQpNumber || (negotiated != null && dreq.localId() != remoteId)) {
            return false;
        }
        // Linux waits for its application, so that the peer's DISCONNECTED says that both sides are done.
        boolean waitsForApplication = options.followsLinux() && state == State.ESTABLISHED;
        CmEventData disconnected =
                CmEventData.of(CmEvent.Type.DISCONNECTED, Cause.of("The peer at %s disconnected.", addresses()));
        if (waitsForApplication) {
            state = State.DREQ_RECEIVED;
            withheldDrep = dreq.answer();
            ids.forgetRemoteQp(this);
            report(disconnected);
            return true;
        }
        send(dreq.answer());
        onFirstPacket();
        if (isPastHandshake()) {
            end(null);
            reportEnd(disconnected);
        } else {
            Cause cause =
                    Cause.of("The peer at %s accepted, but disconnected before the connection was up.", addresses());
            fail(CmEventData.rejection(CmEvent.Type.REJECTED, cause, Rej.BY_APPLICATION, Bytes.NONE), null);
        }
        return true;
    }

    /** Linux: cm_drep_handler. */
    private boolean onDrep(Drep drep) {
        if (state != State.DISCONNECTING || drep.localId() != remoteId) {
            return false;
        }
        end(null);
        reportEnd(CmEventData.of(
                CmEvent.Type.DISCONNECTED, Cause.of("Disconnected from %s, as this side asked.", addresses())));
        return true;
    }

    /** Ends the connection once a message has used up its retries (Linux: cm_process_send_error). */
    @Override
    void onTimeout(PendingMad.Unanswered unanswered) {
        Cause cause = CmExplanations.unanswered(addresses(), unanswered);
        if (state == State.DISCONNECTING) {
            fail(CmEventData.timeout(CmEvent.Type.DISCONNECTED, cause), null);
        } else {
            // The peer may still receive from us, and then this REJ ends its wait.
            Rej rej = buildRej(AnsweredMessage.OTHER, Rej.TIMEOUT, Bytes.NONE);
            send(rej);
            fail(
                    CmEventData.timeout(CmEvent.Type.UNREACHABLE, cause),
                    buildRej(AnsweredMessage.REQ, Rej.BY_APPLICATION, Bytes.NONE));
        }
    }

    final void setNegotiated(NegotiatedParams newParams) {
        negotiated = newParams;
    }

    final NegotiatedParams negotiated() {
        return Objects.requireNonNull(negotiated);
    }

    final QpParams buildQpParams(ConnectionParams params, int responderResources, int initiatorDepth) {
        useQp(params);
        localQpNumber = params.qpNumber();
        int assumed = minRnrTimer();
        peersRnrRetryCount = params.rnrRetryCount();
        CmIdOwner owner = owner();
        if (owner != null) {
            owner.qp().replaceRnrTimer(localQpNumber, assumed, minRnrTimer());
        }
        return new QpParams(
                device.guid(),
                localQpNumber,
                receivePsn,
                responderResources,
                initiatorDepth,
                params.rnrRetryCount(),
                options.flowControl(),
                params.usesSrq());
    }

    private int minRnrTimer() {
        return options.minRnrTimerFor(peersRnrRetryCount);
    }

    final boolean hasQp() {
        CmIdOwner owner = owner();
        return owner != null && owner.qp().hasQp();
    }

    /** Takes the owner's QP to RTS, if it has one. Returns null on success, and otherwise the cause. */
    final @Nullable Cause moveQpToRts(NegotiatedParams agreed) {
        return hasQp()
                ? Objects.requireNonNull(owner())
                        .qp()
                        .moveToRts(agreed.toRtr(route(), minRnrTimer()), agreed.toRts(options), flow())
                : null;
    }

    final CmEventData established(ConnectionParams peerParams) {
        NegotiatedParams agreed = negotiated();
        return CmEventData.of(
                CmEvent.Type.ESTABLISHED,
                Cause.of(
                        "Connected to QP 0x%06x of %s, from GID %s to %s, with MTU %d.",
                        agreed.peer().qpNumber(),
                        addresses(),
                        addresses().local(),
                        addresses().peer(),
                        Mtu.ofCode(agreed.request().primaryPath().mtuCode()).bytes()),
                peerParams);
    }

    final Mra buildMra(AnsweredMessage subject) {
        return new Mra(transactionId, localId, remoteId, subject, PendingMad.SERVICE_TIMEOUT, Bytes.NONE);
    }

    final Rej buildRej(AnsweredMessage subject, int reason, Bytes privateData) {
        // A side that times out may not know the peer's ID, so it gives its own GUID (Linux: cm_acquire_rejected_id).
        Bytes details = reason == Rej.TIMEOUT
                ? Bytes.of(
                        ByteBuffer.allocate(Long.BYTES).putLong(device.guid()).array())
                : Bytes.NONE;
        return new Rej(transactionId, localId, remoteId, subject, reason, details, privateData);
    }

    final Dreq buildDreq() {
        return new Dreq(
                services.random().nextLong(),
                localId,
                remoteId,
                negotiated().peer().qpNumber(),
                Bytes.NONE);
    }

    final void fail(CmEventData event, @Nullable Rej finalReply) {
        flushQp();
        end(finalReply);
        reportEnd(event);
    }

    /** Ends the connection. Late copies of the peer's REQ then get {@code finalReply}, or nothing if that is null. */
    final void end(@Nullable Rej finalReply) {
        state = State.ENDED;
        cancelPending();
        ids.remove(this, finalReply);
    }

    private void reportEnd(CmEventData event) {
        report(event);
        if (event.type() == CmEvent.Type.DISCONNECTED) {
            startTimewait();
        }
    }

    private void startTimewait() {
        if (owner() != null) {
            timewaitTimer = services.timers()
                    .newTimer(() -> report(CmEventData.of(
                            CmEvent.Type.TIMEWAIT_EXIT,
                            Cause.of("No more packets are expected from %s.", addresses()))));
            timewaitTimer.armAfter(
                    TimeoutCode.nanos(negotiated().request().primaryPath().ackTimeout()));
        }
    }

    private boolean isPastHandshake() {
        return state == State.ESTABLISHED || state == State.DISCONNECTING;
    }

    final void flushQp() {
        CmIdOwner owner = owner();
        if (owner != null) {
            owner.qp().moveToError();
        }
    }
}
