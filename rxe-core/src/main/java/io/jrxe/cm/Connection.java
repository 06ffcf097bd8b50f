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
 * OutgoingConnection} and {@link IncomingConnection} hold the two halves of the handshake.
 *
 * <p>An end that reports {@code ESTABLISHED} later reports {@code DISCONNECTED}, and never another failure.
 */
public abstract sealed class Connection extends Conversation permits OutgoingConnection, IncomingConnection {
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
    private @Nullable Terms terms;
    private @Nullable Timer timeWait;

    Connection(ConnectionManager manager, Way way, Options options, State state) {
        super(manager, way, options);
        this.state = state;
        this.receivePsn = manager.context.random().nextInt() & Psn.MASK;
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
        if (terms == null) {
            throw new IllegalStateException(
                    "The attributes for %s are not known until %s has accepted. Wait for CONNECT_RESPONSE."
                            .formatted(target, way()));
        }
        return target == QpState.RTR ? terms.readyToReceive(route(), options) : terms.readyToSend(options);
    }

    public final void disconnect() {
        flushQp();
        switch (state) {
            case AWAITING_PEER, AWAITING_APPLICATION -> {
                Cause cause = state == State.AWAITING_PEER
                        ? Explanations.unanswered(way(), silenceSoFar())
                        : Cause.of("Dropped the connection to %s before it was up, as this side asked.", way());
                abandonHandshake();
                if (state == State.ENDED) {
                    report(Report.of(CmEvent.Type.DISCONNECTED, cause));
                }
            }
            case ESTABLISHED -> {
                state = State.DISCONNECTING;
                manager.directory.forgetRemoteQp(this);
                ask(disconnectRequest(), timeoutCode, retries);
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
        if (state != State.ENDED && !manager.directory.mayLinger(this)) {
            shutDown();
        }
    }

    @Override
    void shutDown() {
        if (state == State.ESTABLISHED) {
            send(disconnectRequest());
        } else if (state != State.DISCONNECTING) {
            abandonHandshake();
        }
        end(null);
    }

    /** The peer's QP has turned up in another connection, so the peer has forgotten this one. */
    final void onStale() {
        if (state == State.ESTABLISHED) {
            send(disconnectRequest());
            fail(Report.of(CmEvent.Type.DISCONNECTED, Explanations.stale(way())), null);
        } else {
            Rej refusal = refusal(way().outgoing() ? Subject.REP : Subject.REQ, Rej.STALE_CONNECTION, Bytes.NONE);
            send(refusal);
            fail(
                    Report.refusal(CmEvent.Type.REJECTED, Explanations.stale(way()), refusal.reason(), Bytes.NONE),
                    refusal);
        }
    }

    @Override
    final boolean onMessage(CmMessage message, Gid source) {
        return switch (message) {
            case Mra mra -> onAcknowledgement(mra, source);
            case Rej rej -> onRefusal(rej);
            case Dreq dreq -> onDisconnectRequest(dreq);
            case Drep drep -> onDisconnectReply(drep);
            case Req _, Rep _, Rtu _ -> onHandshake(message, source);
            case SidrReq _, SidrRep _ -> false;
        };
    }

    private boolean onAcknowledgement(Mra mra, Gid source) {
        if (state != State.AWAITING_PEER || mra.subject() != ownSubject()) {
            return false;
        }
        answeredFrom(source);
        waitLonger(mra.serviceTimeout());
        return true;
    }

    boolean onRefusal(Rej rej) {
        if (terms != null && rej.localId() != remoteId) {
            // A copy of our REQ was refused by someone who did not know it as this connection.
            return false;
        }
        CmEvent.Type type = isPastHandshake() ? CmEvent.Type.DISCONNECTED : CmEvent.Type.REJECTED;
        fail(
                Report.refusal(
                        type, Explanations.refused(way(), rej, isPastHandshake()), rej.reason(), rej.privateData()),
                null);
        return true;
    }

    private boolean onDisconnectRequest(Dreq dreq) {
        if (dreq.remoteQpNumber() != localQpNumber || (terms != null && dreq.localId() != remoteId)) {
            return false;
        }
        // Linux waits for its application before it answers, which only keeps the peer resending.
        send(dreq.answer());
        onFirstPacket();
        if (isPastHandshake()) {
            end(null);
            reportEnd(Report.of(CmEvent.Type.DISCONNECTED, Cause.of("The peer at %s disconnected.", way())));
        } else {
            Cause cause = Cause.of("The peer at %s accepted, but disconnected before the connection was up.", way());
            fail(Report.refusal(CmEvent.Type.REJECTED, cause, Rej.BY_APPLICATION, Bytes.NONE), null);
        }
        return true;
    }

    private boolean onDisconnectReply(Drep drep) {
        if (state != State.DISCONNECTING || drep.localId() != remoteId) {
            return false;
        }
        end(null);
        reportEnd(Report.of(CmEvent.Type.DISCONNECTED, Cause.of("Disconnected from %s, as this side asked.", way())));
        return true;
    }

    @Override
    void onSilence(Question.Silence silence) {
        Cause cause = Explanations.unanswered(way(), silence);
        if (state == State.DISCONNECTING) {
            fail(Report.timeout(CmEvent.Type.DISCONNECTED, cause), null);
        } else {
            // Perhaps only the way back is broken, and the peer should stop waiting.
            Rej refusal = refusal(Subject.OTHER, Rej.TIMEOUT, Bytes.NONE);
            send(refusal);
            fail(Report.timeout(CmEvent.Type.UNREACHABLE, cause), refusal(Subject.REQ, Rej.BY_APPLICATION, Bytes.NONE));
        }
    }

    final void settle(Terms newTerms) {
        terms = newTerms;
    }

    final Terms terms() {
        return Objects.requireNonNull(terms);
    }

    final Offer offer(ConnectionParams params, int responderResources, int initiatorDepth) {
        useQp(params);
        localQpNumber = params.qpNumber();
        return new Offer(
                manager.host.guid(),
                localQpNumber,
                receivePsn,
                responderResources,
                initiatorDepth,
                params.rnrRetryCount(),
                false,
                params.usesSrq());
    }

    /** Takes the owner's QP to RTS, and returns whether it has one. */
    final boolean readyQp(Terms agreed) {
        Owner owner = owner();
        if (owner == null || !owner.hasQp()) {
            return false;
        }
        owner.modifyQp(agreed.readyToReceive(route(), options));
        owner.modifyQp(agreed.readyToSend(options));
        return true;
    }

    final Report established(ConnectionParams peerParams) {
        Terms agreed = terms();
        return Report.of(
                CmEvent.Type.ESTABLISHED,
                Cause.of(
                        "Connected to QP 0x%06x of %s, from GID %s to %s, with MTU %d.",
                        agreed.peer().qpNumber(),
                        way(),
                        way().local(),
                        way().peer(),
                        Mtu.ofCode(agreed.request().route().mtuCode()).bytes()),
                peerParams);
    }

    final Mra stillThinking(Subject subject) {
        return new Mra(transactionId, localId, remoteId, subject, Question.SERVICE_TIMEOUT, Bytes.NONE);
    }

    final Rej refusal(Subject subject, int reason, Bytes privateData) {
        // Whoever gave up may never have learned the peer's ID, so it is found by its own and its GUID.
        Bytes details = reason == Rej.TIMEOUT
                ? Bytes.of(ByteBuffer.allocate(Long.BYTES)
                        .putLong(manager.host.guid())
                        .array())
                : Bytes.NONE;
        return new Rej(transactionId, localId, remoteId, subject, reason, details, privateData);
    }

    final Dreq disconnectRequest() {
        return new Dreq(
                manager.context.random().nextLong(),
                localId,
                remoteId,
                terms().peer().qpNumber(),
                Bytes.NONE);
    }

    final void fail(Report report, @Nullable Rej lastWord) {
        flushQp();
        end(lastWord);
        reportEnd(report);
    }

    /** Leaves the directory, which answers late copies of the peer's REQ with {@code lastWord} or with silence. */
    final void end(@Nullable Rej lastWord) {
        state = State.ENDED;
        stopAsking();
        manager.directory.remove(this, lastWord);
    }

    private void reportEnd(Report report) {
        report(report);
        if (report.type() == CmEvent.Type.DISCONNECTED && owner() != null) {
            timeWait = manager.context
                    .timers()
                    .newTimer(() -> report(Report.of(
                            CmEvent.Type.TIMEWAIT_EXIT, Cause.of("No more packets are expected from %s.", way()))));
            timeWait.armAfter(Options.nanos(terms().request().route().ackTimeout()));
        }
    }

    private boolean isPastHandshake() {
        return state == State.ESTABLISHED || state == State.DISCONNECTING;
    }

    final void flushQp() {
        Owner owner = owner();
        if (owner != null) {
            owner.flushQp();
        }
    }
}
