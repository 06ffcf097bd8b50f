package io.jrxe.cm;

import io.jrxe.observe.Cause;
import io.jrxe.time.Timer;
import io.jrxe.verbs.Gid;
import io.jrxe.verbs.Mtu;
import io.jrxe.verbs.QpAttributes;
import io.jrxe.verbs.QpState;
import io.jrxe.verbs.cm.CmEvent;
import io.jrxe.verbs.cm.ConnectionParams;
import io.jrxe.wire.Psn;
import io.jrxe.wire.cm.Bytes;
import io.jrxe.wire.cm.CmMessage;
import io.jrxe.wire.cm.Drep;
import io.jrxe.wire.cm.Dreq;
import io.jrxe.wire.cm.Mra;
import io.jrxe.wire.cm.Offer;
import io.jrxe.wire.cm.Rej;
import io.jrxe.wire.cm.Rep;
import io.jrxe.wire.cm.Req;
import io.jrxe.wire.cm.Rtu;
import io.jrxe.wire.cm.SidrRep;
import io.jrxe.wire.cm.SidrReq;
import io.jrxe.wire.cm.Subject;
import java.nio.ByteBuffer;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One end of a reliable connection. This holds what both ends do once they have heard each other; {@link
 * ActiveConnection} and {@link PassiveConnection} hold the two halves of the handshake.
 *
 * <p>An end that reports {@code ESTABLISHED} later reports {@code DISCONNECTED}, and never another failure.
 */
public abstract sealed class CmConnection extends CmExchange permits ActiveConnection, PassiveConnection {
    enum State {
        /** Our REQ or REP is out, and is being resent. */
        AWAITING_PEER,
        /** The peer's REQ or REP is in, and the application has yet to answer it. */
        AWAITING_APPLICATION,
        ESTABLISHED,
        /** Our DREQ is out, and is being resent. */
        DISCONNECTING,
        ENDED
    }

    final int receivePsn;
    State state;
    int localId;
    int remoteId;
    int localQpNumber;
    long transactionId;
    int timeoutCode;
    int retries;
    private @Nullable NegotiatedParams negotiated;
    private @Nullable Timer timeWait;

    CmConnection(ConnectionManager manager, CmPath path, CmIdOptions options, State state) {
        super(manager, path, options);
        this.state = state;
        this.receivePsn = manager.services.random().nextInt() & Psn.MASK;
    }

    /** Completes the handshake after {@code CONNECT_RESPONSE}. */
    public abstract void establish();

    /** Handles a REQ, REP or RTU, and returns whether it was expected. */
    abstract boolean onHandshake(CmMessage message, Gid source);

    /** Which message of ours an MRA is about during the handshake. */
    abstract Subject ownSubject();

    /** Ends a handshake that has not finished, at the application's wish. */
    abstract void abandonHandshake();

    /** The QP has had a packet, which proves that the peer has our REP. */
    public void onFirstPacket() {}

    /** The change that takes a QP to RTR or RTS. */
    public final QpAttributes qpAttributes(QpState target) {
        if (negotiated == null) {
            throw new IllegalStateException(
                    "The attributes for %s are not known until %s has accepted. Wait for CONNECT_RESPONSE."
                            .formatted(target, path()));
        }
        return target == QpState.RTR ? negotiated.toRtr(route(), options) : negotiated.toRts(options);
    }

    public final void disconnect() {
        flushQp();
        switch (state) {
            case AWAITING_PEER, AWAITING_APPLICATION -> {
                Cause cause = state == State.AWAITING_PEER
                        ? CmExplanations.unanswered(path(), unansweredSoFar())
                        : Cause.of("Dropped the connection to %s before it was up, as this side asked.", path());
                abandonHandshake();
                if (state == State.ENDED) {
                    report(CmEventData.of(CmEvent.Type.DISCONNECTED, cause));
                }
            }
            case ESTABLISHED -> {
                state = State.DISCONNECTING;
                manager.ids.forgetRemoteQp(this);
                sendUntilAnswered(buildDreq(), timeoutCode, retries);
            }
            case DISCONNECTING, ENDED -> {}
        }
    }

    @Override
    final void onClose() {
        if (timeWait != null) {
            timeWait.dispose();
        }
        disconnect();
        if (state != State.ENDED && !manager.ids.tryKeepAsOrphan(this)) {
            shutDown();
        }
    }

    @Override
    void shutDown() {
        if (state == State.ESTABLISHED) {
            send(buildDreq());
        } else if (state != State.DISCONNECTING) {
            abandonHandshake();
        }
        end(null);
    }

    /** The peer's QP has turned up in another connection, so the peer has forgotten this one. */
    final void onStale() {
        if (state == State.ESTABLISHED) {
            send(buildDreq());
            fail(CmEventData.of(CmEvent.Type.DISCONNECTED, CmExplanations.stale(path())), null);
        } else {
            Rej buildRej = buildRej(path().active() ? Subject.REP : Subject.REQ, Rej.STALE_CONNECTION, Bytes.NONE);
            send(buildRej);
            fail(
                    CmEventData.rejection(
                            CmEvent.Type.REJECTED, CmExplanations.stale(path()), buildRej.reason(), Bytes.NONE),
                    buildRej);
        }
    }

    @Override
    final boolean onMessage(CmMessage message, Gid source) {
        return switch (message) {
            case Mra mra -> onMra(mra, source);
            case Rej rej -> onRej(rej);
            case Dreq dreq -> onDreq(dreq);
            case Drep drep -> onDrep(drep);
            case Req _, Rep _, Rtu _ -> onHandshake(message, source);
            case SidrReq _, SidrRep _ -> false;
        };
    }

    private boolean onMra(Mra mra, Gid source) {
        if (state != State.AWAITING_PEER || mra.subject() != ownSubject()) {
            return false;
        }
        answeredFrom(source);
        extendTimeout(mra.serviceTimeout());
        return true;
    }

    boolean onRej(Rej rej) {
        if (negotiated != null && rej.localId() != remoteId) {
            // A copy of our REQ was refused by someone who did not know it as this connection.
            return false;
        }
        CmEvent.Type type = isPastHandshake() ? CmEvent.Type.DISCONNECTED : CmEvent.Type.REJECTED;
        fail(
                CmEventData.rejection(
                        type, CmExplanations.refused(path(), rej, isPastHandshake()), rej.reason(), rej.privateData()),
                null);
        return true;
    }

    private boolean onDreq(Dreq dreq) {
        if (dreq.remoteQpNumber() != localQpNumber || (negotiated != null && dreq.localId() != remoteId)) {
            return false;
        }
        // Linux waits for its application before it answers, which only keeps the peer resending.
        send(dreq.answer());
        onFirstPacket();
        if (isPastHandshake()) {
            end(null);
            reportEnd(CmEventData.of(CmEvent.Type.DISCONNECTED, Cause.of("The peer at %s disconnected.", path())));
        } else {
            Cause cause = Cause.of("The peer at %s accepted, but disconnected before the connection was up.", path());
            fail(CmEventData.rejection(CmEvent.Type.REJECTED, cause, Rej.BY_APPLICATION, Bytes.NONE), null);
        }
        return true;
    }

    private boolean onDrep(Drep drep) {
        if (state != State.DISCONNECTING || drep.localId() != remoteId) {
            return false;
        }
        end(null);
        reportEnd(CmEventData.of(
                CmEvent.Type.DISCONNECTED, Cause.of("Disconnected from %s, as this side asked.", path())));
        return true;
    }

    @Override
    void onTimeout(PendingMad.Unanswered unanswered) {
        Cause cause = CmExplanations.unanswered(path(), unanswered);
        if (state == State.DISCONNECTING) {
            fail(CmEventData.timeout(CmEvent.Type.DISCONNECTED, cause), null);
        } else {
            // Perhaps only the way back is broken, and the peer should stop waiting.
            Rej buildRej = buildRej(Subject.OTHER, Rej.TIMEOUT, Bytes.NONE);
            send(buildRej);
            fail(
                    CmEventData.timeout(CmEvent.Type.UNREACHABLE, cause),
                    buildRej(Subject.REQ, Rej.BY_APPLICATION, Bytes.NONE));
        }
    }

    final void setNegotiated(NegotiatedParams newParams) {
        negotiated = newParams;
    }

    final NegotiatedParams negotiated() {
        return Objects.requireNonNull(negotiated);
    }

    final Offer buildQpParams(ConnectionParams params, int responderResources, int initiatorDepth) {
        useQp(params);
        localQpNumber = params.qpNumber();
        return new Offer(
                manager.device.guid(),
                localQpNumber,
                receivePsn,
                responderResources,
                initiatorDepth,
                params.rnrRetryCount(),
                false,
                params.usesSrq());
    }

    /** Takes the owner's QP to RTS, and returns whether it has one. */
    final boolean moveQpToRts(NegotiatedParams agreed) {
        CmIdOwner owner = owner();
        if (owner == null || !owner.hasQp()) {
            return false;
        }
        owner.modifyQp(agreed.toRtr(route(), options));
        owner.modifyQp(agreed.toRts(options));
        return true;
    }

    final CmEventData established(ConnectionParams peerParams) {
        NegotiatedParams agreed = negotiated();
        return CmEventData.of(
                CmEvent.Type.ESTABLISHED,
                Cause.of(
                        "Connected to QP 0x%06x of %s, from GID %s to %s, with MTU %d.",
                        agreed.peer().qpNumber(),
                        path(),
                        path().local(),
                        path().peer(),
                        Mtu.ofCode(agreed.request().route().mtuCode()).bytes()),
                peerParams);
    }

    final Mra buildMra(Subject subject) {
        return new Mra(transactionId, localId, remoteId, subject, PendingMad.SERVICE_TIMEOUT, Bytes.NONE);
    }

    final Rej buildRej(Subject subject, int reason, Bytes privateData) {
        // Whoever gave up may never have learned the peer's ID, so it is found by its own and its GUID.
        Bytes details = reason == Rej.TIMEOUT
                ? Bytes.of(ByteBuffer.allocate(Long.BYTES)
                        .putLong(manager.device.guid())
                        .array())
                : Bytes.NONE;
        return new Rej(transactionId, localId, remoteId, subject, reason, details, privateData);
    }

    final Dreq buildDreq() {
        return new Dreq(
                manager.services.random().nextLong(),
                localId,
                remoteId,
                negotiated().peer().qpNumber(),
                Bytes.NONE);
    }

    final void fail(CmEventData report, @Nullable Rej finalReply) {
        flushQp();
        end(finalReply);
        reportEnd(report);
    }

    /** Leaves the directory, which answers late copies of the peer's REQ with {@code lastWord} or with silence. */
    final void end(@Nullable Rej finalReply) {
        state = State.ENDED;
        cancelPending();
        manager.ids.remove(this, finalReply);
    }

    private void reportEnd(CmEventData report) {
        report(report);
        if (report.type() == CmEvent.Type.DISCONNECTED && owner() != null) {
            timeWait = manager.services
                    .timers()
                    .newTimer(() -> report(CmEventData.of(
                            CmEvent.Type.TIMEWAIT_EXIT, Cause.of("No more packets are expected from %s.", path()))));
            timeWait.armAfter(CmIdOptions.nanos(negotiated().request().route().ackTimeout()));
        }
    }

    private boolean isPastHandshake() {
        return state == State.ESTABLISHED || state == State.DISCONNECTING;
    }

    final void flushQp() {
        CmIdOwner owner = owner();
        if (owner != null) {
            owner.flushQp();
        }
    }
}
