package io.jrxe.tools.conform.scenario;

import io.jrxe.tools.conform.session.Connection;
import io.jrxe.tools.conform.session.Connection.Requester;
import io.jrxe.tools.conform.session.Connection.Responder;
import io.jrxe.tools.conform.session.Session;
import io.jrxe.verbs.Access;
import io.jrxe.verbs.Mtu;
import io.jrxe.wire.Opcode.Kind;
import io.jrxe.wire.Psn;
import java.util.Optional;
import java.util.function.Predicate;

/** What a scenario needs of the set-up, and what to tell a user whose set-up lacks it. */
enum Need {
    RESPONDER(
            "The device only sends in this set-up. Test its responder with a server, or without --peer-sends.",
            responder(_ -> true)),
    /** A request that a plain ACK answers. */
    ACKED(
            "They need a responder that takes WRITEs or SENDs, such as ib_write_bw's.",
            responder(it -> it.rights().contains(Access.REMOTE_WRITE)
                    || it.receiveBytes().orElse(0) > 0)),
    WRITE_RIGHT(
            "They need a QP that allows WRITEs, such as ib_write_bw's.",
            responder(it -> it.rights().contains(Access.REMOTE_WRITE))),
    WRITE("They need memory of three MTUs that takes WRITEs, such as ib_write_bw's.", memoryFor(Access.REMOTE_WRITE)),
    READ("They need memory of three MTUs that takes READs, such as ib_read_bw's.", memoryFor(Access.REMOTE_READ)),
    ATOMIC(
            "They need memory of three MTUs that takes atomics, such as ib_atomic_bw's.",
            memoryFor(Access.REMOTE_ATOMIC)),
    READ_BACK(
            "They read back what they write, which no stock program allows. Give a QP by its numbers, with --peer-serves write,read.",
            memoryFor(Access.REMOTE_WRITE).and(memoryFor(Access.REMOTE_READ))),
    /** Messages of several packets, as WRITEs or else as SENDs. */
    LONG_MESSAGES(
            "They need memory or receives of three MTUs, such as those of ib_write_bw or ib_send_bw.",
            memoryFor(Access.REMOTE_WRITE).or(session -> receiveBytes(session) >= threeMtus(session))),
    RECEIVES("They need posted receives, such as ib_send_bw's.", session -> receiveBytes(session) > 0),
    SHORT_RECEIVES(
            "They need posted receives of at most 64 KiB, such as ib_send_bw's.",
            session -> receiveBytes(session) > 0 && receiveBytes(session) <= 64 << 10),
    WRITE_WITH_RECEIVES(
            "They need a QP that takes WRITEs and has receives, which no stock program has. Give one by its numbers, with --peer-serves write,send.",
            memoryFor(Access.REMOTE_WRITE).and(session -> receiveBytes(session) > 0)),
    NO_RECEIVES(
            "They need a QP that has no receive posted, such as ib_write_bw's.", session -> receiveBytes(session) == 0),
    READ_DENIED(
            "They need memory that is known to refuse READs, such as ib_write_bw's.",
            responder(it -> it.denied().contains(Access.REMOTE_READ) && it.memory() != null)),
    WRITE_DENIED(
            "They need memory that is known to refuse WRITEs, such as ib_read_bw's.",
            responder(it -> it.denied().contains(Access.REMOTE_WRITE) && it.memory() != null)),
    EXACT_BOUNDS(
            "They need to know where the memory ends. Give a QP by its numbers, with --peer-memory.",
            responder(Responder::hasExactBounds)),
    TWO_READS(
            "They need a responder that takes two READs or atomics at once. Raise its depth, and --read-depth.",
            responder(it -> it.readDepth() >= 2)),
    BEFORE_WRAP(
            "They need our PSNs to start just before the wrap. Use --perftest, or --psn 0xffffc0.",
            session -> isJustBeforeWrap(session.connection().own().psn())),
    SMALL_MTU(
            "They need an MTU below 4096, so that a longer packet still fits the wire. Lower --mtu.",
            session -> session.connection().mtu() != Mtu.MTU_4096),
    FRAMES("A UDP socket hides the IP ID, which the ICRC covers. Use --frames.", Session::seesIpHeaders),

    REQUESTER(
            "The device sends no requests in this set-up. Use --perftest-client, --rping or --peer-sends.",
            requester(_ -> true)),
    SENDS_DATA(
            "They need a requester of WRITEs or SENDs, such as ib_write_bw's client.",
            requester(it -> it.kinds().contains(Kind.WRITE) || it.kinds().contains(Kind.SEND))),
    SENDS_READS(
            "They need a requester of READs, such as ib_read_bw's client.",
            requester(it -> it.kinds().contains(Kind.READ))),
    SENDS_ATOMICS(
            "They need a requester of atomics, such as ib_atomic_bw's client.",
            requester(it -> it.kinds().contains(Kind.FETCH_AND_ADD))),
    /** A shorter timeout cannot be told from a reaction, and uses up the retries while we think. */
    TIMEOUTS(
            "They need an ACK timeout code from 13 to 22, and a retry count of at least 3.",
            requester(it -> it.retries().ackTimeout() >= 13
                    && it.retries().ackTimeout() <= 22
                    && it.retries().retryCount() >= 3)),
    ENDLESS_RNR_RETRIES(
            "They need an RNR retry count of 7, which means no limit.",
            requester(it -> it.retries().rnrRetryCount() == Connection.Retries.UNLIMITED_RNR_RETRIES)),
    FEW_RNR_RETRIES(
            "They need an RNR retry count below 7, as with --rping and --rnr-retry 2.",
            requester(it -> it.retries().rnrRetryCount() < Connection.Retries.UNLIMITED_RNR_RETRIES)),
    DEVICE_BEFORE_WRAP(
            "They need the device's PSNs to start just before the wrap. Give a QP by its numbers, with --peer-psn 0xffffc0.",
            session -> isJustBeforeWrap(session.connection().device().psn()));

    private static final int MAX_PSNS_BEFORE_WRAP = 256;

    private final String reason;

    @SuppressWarnings("ImmutableEnumChecker") // The predicates hold no state.
    private final Predicate<Session> isMet;

    Need(String reason, Predicate<Session> isMet) {
        this.reason = reason;
        this.isMet = isMet;
    }

    String reason() {
        return reason;
    }

    boolean isMetBy(Session session) {
        return isMet.test(session);
    }

    /** Whether earlier scenarios have used up, on this connection, what a new one would have. */
    boolean isUsedUpIn(Session session) {
        return switch (this) {
            case BEFORE_WRAP -> !isJustBeforeWrap(session.nextPsn());
            case DEVICE_BEFORE_WRAP ->
                !isJustBeforeWrap(Psn.of(session.requests().oldest()));
            default -> false;
        };
    }

    private static boolean isJustBeforeWrap(int psn) {
        int left = Psn.distance(psn, 0);
        return left > 1 && left <= MAX_PSNS_BEFORE_WRAP;
    }

    private static Predicate<Session> responder(Predicate<Responder> test) {
        return session -> responderOf(session).filter(test).isPresent();
    }

    private static Predicate<Session> requester(Predicate<Requester> test) {
        return session -> Optional.ofNullable(session.connection().requester())
                .filter(test)
                .isPresent();
    }

    private static Predicate<Session> memoryFor(Access right) {
        return session -> responderOf(session)
                .filter(it -> it.rights().contains(right)
                        && it.memory() != null
                        && it.memory().length() >= threeMtus(session))
                .isPresent();
    }

    /** -1 if no SEND may be sent. */
    private static int receiveBytes(Session session) {
        return responderOf(session).map(it -> it.receiveBytes().orElse(-1)).orElse(-1);
    }

    private static Optional<Responder> responderOf(Session session) {
        return Optional.ofNullable(session.connection().responder());
    }

    private static int threeMtus(Session session) {
        return 3 * session.connection().mtu().bytes();
    }
}
