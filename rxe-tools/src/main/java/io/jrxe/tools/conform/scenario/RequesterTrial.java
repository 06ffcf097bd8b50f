package io.jrxe.tools.conform.scenario;

import io.jrxe.sim.TracePacket;
import io.jrxe.sim.TracePacket.Field;
import io.jrxe.tools.conform.session.Connection;
import io.jrxe.tools.conform.session.NoContact;
import io.jrxe.tools.conform.session.Request;
import io.jrxe.tools.conform.session.RequestLog;
import io.jrxe.tools.conform.session.Rule;
import io.jrxe.tools.conform.session.Session;
import io.jrxe.tools.conform.session.Timing;
import io.jrxe.tools.conform.session.Untestable;
import io.jrxe.tools.conform.session.Violation;
import io.jrxe.wire.Header;
import io.jrxe.wire.Opcode;
import io.jrxe.wire.Opcode.Kind;
import io.jrxe.wire.Psn;
import io.jrxe.wire.Syndrome;
import io.jrxe.wire.TimeoutCode;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The steps of a scenario in which we are the responder. The device sends a stream of requests, and a scenario works on
 * the oldest of them. A requester may resend an unanswered request at any time, so extra copies are never a fault.
 */
final class RequesterTrial {
    static final int MORE_THAN_RETRIES = 10;

    /** The specification lets a timeout be noticed this many times late. */
    private static final int TIMER_TOLERANCE = 4;

    /** A program that takes turns between kinds of request comes back to each within this many. */
    private static final int MAX_MESSAGES_TO_PASS = 8;

    /** A device may have shrunk its window after the losses of earlier scenarios. So many round trips open it. */
    private static final int ROUNDS_TO_OPEN_WINDOW = 64;

    private static final int LULLS_PER_REACTION = 10;

    /** Copies that were on their way when an RNR NAK left. */
    private static final int MAX_COPIES_IN_FLIGHT = 3;

    final int mtu;
    final Connection.Requester device;

    private final Session session;
    private final RequestLog log;
    private final Timing timing;
    private final long nominalTimeoutNanos;
    private final long timeoutNanos;

    /** A copy that comes later than this after our response is a reaction to it, and was not on its way already. */
    private final long settleNanos;

    private long lastSentAt;
    private boolean foundWindowTooSmall;

    /** The last request that came while another was awaited. */
    private @Nullable Request lastStray;

    private RequesterTrial(Session session) {
        this.session = session;
        this.device = Objects.requireNonNull(session.connection().requester());
        this.mtu = session.connection().mtu().bytes();
        this.log = session.requests();
        this.timing = session.timing();
        this.nominalTimeoutNanos = TimeoutCode.ackTimeoutNanos(device.retries().ackTimeout());
        this.timeoutNanos = timing.scaled(nominalTimeoutNanos);
        // A device that is faster than the time scale says must not run out of retries meanwhile.
        this.settleNanos = Math.min(
                timing.reactionNanos(), nominalTimeoutNanos * device.retries().retryCount() / 2);
    }

    static void run(Session session, Set<Need> needs, Consumer<RequesterTrial> steps) {
        RequesterTrial trial = begin(session, needs);
        try {
            steps.accept(trial);
        } catch (Untestable e) {
            if (!trial.foundWindowTooSmall) {
                throw e;
            }
            for (int round = 0; round < ROUNDS_TO_OPEN_WINDOW; round++) {
                trial.expectWorking();
            }
            steps.accept(begin(session, needs));
        }
    }

    /** Answers requests until the oldest starts a message of the kind that a scenario needs. */
    private static RequesterTrial begin(Session session, Set<Need> needs) {
        var trial = new RequesterTrial(session);
        for (int messages = 0; messages < MAX_MESSAGES_TO_PASS; ) {
            Request oldest = trial.awaitOldest();
            if (oldest.opcode().startsMessage() && trial.suits(oldest, needs)) {
                trial.awaitLull();
                return trial;
            }
            session.answer(oldest);
            messages += oldest.opcode().endsMessage() ? 1 : 0;
        }
        throw new Untestable(
                "The device sends another kind of request than it was said to. Check --program or --peer-sends.");
    }

    /** A device that is still sending might take a response before it has finished the request. */
    private void awaitLull() {
        long start = session.now();
        long end;
        do {
            end = log.end();
            long deadline = session.now() + settleNanos / LULLS_PER_REACTION;
            while (session.nextRequest(deadline) != null) {
                // They go into the log.
            }
        } while (log.end() > end && session.now() - start < settleNanos);
    }

    private boolean suits(Request request, Set<Need> needs) {
        Kind kind = request.opcode().kind();
        if (needs.contains(Need.SENDS_DATA)) {
            // Of a program that sends both, the WRITEs are the long ones.
            return kind == (device.kinds().contains(Kind.WRITE) ? Kind.WRITE : Kind.SEND);
        } else if (needs.contains(Need.SENDS_READS)) {
            return kind == Kind.READ;
        }
        return !needs.contains(Need.SENDS_ATOMICS) || request.opcode().has(Header.ATOMIC_ETH);
    }

    private Request awaitOldest() {
        session.promptIfDue();
        Request oldest = await(log.oldest(), resendLimit());
        if (oldest != null) {
            return oldest;
        }
        if (log.unanswered().isEmpty()
                && log.oldest() == session.connection().device().psn()
                && lastStray == null) {
            throw new NoContact(
                    "The device sends no request. Check the addresses, and that UDP port 4791 is open in both directions.");
        }
        throw new Violation(
                        "a request with PSN " + Psn.of(log.oldest()),
                        lastStray == null ? nothingIn(resendLimit()) : lastStray.toString())
                .of(Rule.REQUEST_SEQUENCE);
    }

    /** Waits for the request at a position. Duplicates of answered ones are answered again, as a responder would. */
    private @Nullable Request await(long position, long nanos) {
        long deadline = session.now() + nanos;
        while (log.at(position) == null) {
            Request request = session.nextRequest(deadline);
            if (request == null) {
                break;
            }
            lastStray = request;
            if (request.position() < log.oldest()
                    && log.oldest() != session.connection().device().psn()) {
                session.answerWith(request);
            }
        }
        return log.at(position);
    }

    static void recover(Session session) {
        new RequesterTrial(session).expectWorking();
    }

    // What the device has sent.

    /** The oldest unanswered request. */
    Request oldest() {
        return awaitOldest();
    }

    /** The request that follows another, which the device must send while that is unanswered. */
    Request after(Request request) {
        awaitFullWindow(() -> log.at(request.end()) != null);
        Request next = log.at(request.end());
        if (next != null) {
            return next;
        }
        if (log.end() > request.end()) {
            Request later = log.unanswered().stream()
                    .filter(each -> each.position() > request.end())
                    .findFirst()
                    .orElse(request);
            throw new Violation("a request with PSN " + Psn.of(request.end()), later.toString())
                    .of(Rule.REQUEST_SEQUENCE)
                    .byTiming();
        }
        foundWindowTooSmall = true;
        throw new Untestable(
                "They need three whole messages in flight. Give the device a deeper send queue and messages of a few MTUs, as with -t 8 -s 4096.");
    }

    /** The packets of the message that starts with this one. */
    List<Request> message(Request first) {
        List<Request> packets = new ArrayList<>(List.of(first));
        while (!packets.getLast().opcode().endsMessage()) {
            packets.add(after(packets.getLast()));
        }
        return packets;
    }

    /** The first packet of the next message. */
    Request nextMessage(Request first) {
        return after(message(first).getLast());
    }

    /** The oldest request, whose message or whose response has at least three packets. */
    Request oldestLong() {
        Request first = oldest();
        boolean isLong = first.isData()
                ? !first.opcode().endsMessage() && !after(first).opcode().endsMessage()
                : first.end() - first.position() >= 3;
        if (!isLong) {
            throw new Untestable(
                    "They need messages of three packets. Give the device a size above two MTUs, as with -s 4096 or --size 4096.");
        }
        return first;
    }

    /** All that is unanswered once the device has had time to fill its window. */
    List<Request> window() {
        awaitFullWindow(() -> false);
        return List.copyOf(log.unanswered());
    }

    /** The device has sent all that it will when it has timed out, or has been silent for long. */
    private void awaitFullWindow(BooleanSupplier isEnough) {
        long start = session.now();
        long silence = Math.clamp(2 * timeoutNanos, timing.reactionNanos(), timing.answerNanos());
        long deadline = start + silence;
        while (!isEnough.getAsBoolean() && log.unanswered().size() < RequestLog.MAX_UNANSWERED) {
            long known = log.unanswered().size();
            Request request = session.nextRequest(deadline);
            if (request == null
                    || (request.position() == log.oldest()
                            && request.received().nanos() - start >= nominalTimeoutNanos)) {
                return;
            }
            if (log.unanswered().size() > known) {
                deadline = request.received().nanos() + silence;
            }
        }
    }

    // Responding.

    /** Answers a request as a responder would, which acknowledges the earlier ones too. */
    void answer(Request request) {
        respond(log.responsesTo(request));
        log.answeredUntil(request.end());
    }

    /** Acknowledges a SEND or WRITE with a credit code, as NICs do. */
    void answerWithCredits(Request request, int code) {
        respond(log.responsesTo(request).getFirst().with(Field.SYNDROME, code));
        log.answeredUntil(request.end());
    }

    /** Sends the responses with which the device has all those to a READ. */
    void finish(Request read, List<TracePacket> responses) {
        respond(responses);
        log.answeredUntil(read.end());
    }

    /** Sends a NAK with a request's PSN, which acknowledges the earlier ones. */
    void refuse(Request request, TracePacket nak) {
        log.answeredUntil(request.position());
        respond(nak.psn(request.psn()).with(Field.MSN, log.msn()));
    }

    /** The right responses to a request, for a scenario that sends only some of them. */
    List<TracePacket> responsesTo(Request request) {
        return log.responsesTo(request);
    }

    /** Sends responses that are not to count as answers. */
    void respond(TracePacket... responses) {
        respond(List.of(responses));
    }

    void respond(List<TracePacket> responses) {
        beforeResponse();
        session.send(responses);
    }

    void respondCorrupted(TracePacket response) {
        beforeResponse();
        session.sendCorrupted(response, 1);
    }

    /** What has come already is no reaction to the response. */
    private void beforeResponse() {
        long now = session.now();
        while (session.nextRequest(now) != null) {
            // They go into the log.
        }
        lastSentAt = session.now();
    }

    // Expecting.

    /** Expects another copy of a request, at the latest when its ACK timeout has passed. */
    void expectResend(Request request) {
        expectSame(request, awaitCopy(request, request.position(), resendLimit()));
    }

    /** Expects a copy of a request that cannot have left before our last response arrived. */
    void expectStillResent(Request request) {
        Request copy;
        do {
            copy = awaitCopy(request, request.position(), resendLimit());
        } while (copy.received().nanos() < lastSentAt + settleNanos);
    }

    /** Expects another copy of a request, before the ACK timeout could have caused it. */
    void expectResendAtOnce(Request request) {
        Request copy = awaitCopy(request, request.position(), resendLimit());
        long nanos = copy.received().nanos() - lastSentAt;
        if (nanos > timeoutNanos * 3 / 4) {
            throw new Violation(
                            "%s again within %s, before the ACK timeout"
                                    .formatted(request, Timing.format(timeoutNanos * 3 / 4)),
                            "it came after " + Timing.format(nanos))
                    .byTiming();
        }
        expectSame(request, copy);
    }

    /** Expects a READ that asks again for one response of an earlier one, perhaps among others, and returns it. */
    Request expectReadAgain(Request read, int response) {
        Request again = awaitCopy(read, read.position() + response, resendLimit());
        expectSame(read, again);
        return again;
    }

    private Request awaitCopy(Request request, long position, long nanos) {
        long deadline = session.now() + nanos;
        for (Request copy = session.nextRequest(deadline); copy != null; copy = session.nextRequest(deadline)) {
            if (copy.covers(position)) {
                return copy;
            }
        }
        String expected = position == request.position()
                ? request + " again"
                : "a READ that covers PSN %d of %s".formatted(Psn.of(position), request);
        throw new Violation(expected, "no such packet in " + Timing.format(nanos));
    }

    /** A copy may differ in whether it asks for an ACK, and a READ may ask for a part of its responses. */
    private void expectSame(Request original, Request copy) {
        TracePacket expected =
                original.packet().with(Field.ACK_REQUESTED, copy.packet().get(Field.ACK_REQUESTED));
        if (original.opcode() == Opcode.RC_READ_REQUEST) {
            long offset = (copy.position() - original.position()) * mtu;
            long bytes =
                    Math.min(original.packet().get(Field.DMA_LENGTH) - offset, (copy.end() - copy.position()) * mtu);
            expected = expected.psn(copy.psn())
                    .with(Field.REMOTE_ADDRESS, original.packet().get(Field.REMOTE_ADDRESS) + offset)
                    .dmaLength(Math.max(0, bytes));
        }
        String difference = copy.received().differenceFrom(expected);
        if (difference != null) {
            throw new Violation(expected.toString(), copy + ". " + difference + ".");
        }
    }

    /** Watches the next ACK timeout, in which nothing before this request may come again. */
    void expectResendOnlyFrom(Request request) {
        long settled = lastSentAt + settleNanos;
        long deadline = session.now() + resendLimit();
        for (Request copy = session.nextRequest(deadline); copy != null; copy = session.nextRequest(deadline)) {
            if (copy.received().nanos() > settled && copy.position() < request.position()) {
                throw new Violation("resends from PSN %d on".formatted(request.psn()), copy.toString()).byTiming();
            } else if (copy.received().nanos() > settled && copy.position() == request.position()) {
                return;
            }
        }
        throw new Violation(request + " again", "no such packet in " + Timing.format(resendLimit()))
                .of(Rule.TIMEOUT_RESEND);
    }

    /** Answers a request with an RNR NAK, and expects it again after no less than the wait that the NAK asks for. */
    void expectRnrWait(Request request, int timerCode) {
        long waitNanos = Syndrome.rnrDelayNanos(timerCode);
        refuse(request, TracePacket.rnrNak(timerCode));
        long nakAt = lastSentAt;
        for (int copies = 1; ; copies++) {
            Request copy = awaitCopy(
                    request, request.position(), timing.scaled(TIMER_TOLERANCE * waitNanos) + timing.answerNanos());
            long nanos = copy.received().nanos() - nakAt;
            if (nanos >= waitNanos * 0.95) {
                expectSame(request, copy);
                return;
            }
            if (nanos > timing.reactionNanos() || copies > MAX_COPIES_IN_FLIGHT) {
                throw new Violation(
                                "%s again after at least %s".formatted(request, Timing.format(waitNanos)),
                                "it came after " + Timing.format(nanos))
                        .byTiming();
            }
            refuse(request, TracePacket.rnrNak(timerCode));
        }
    }

    /** Expects the device to have given a request up, so that it does not resend it even after its ACK timeout. */
    void expectNoResend(Request request) {
        long settled = lastSentAt + settleNanos;
        long deadline = settled + TIMER_TOLERANCE * timeoutNanos;
        for (Request copy = session.nextRequest(deadline); copy != null; copy = session.nextRequest(deadline)) {
            if (copy.received().nanos() > settled && copy.position() == request.position()) {
                throw new Violation(
                                "no more copies of PSN " + request.psn(),
                                "%s, after %s"
                                        .formatted(
                                                copy,
                                                Timing.format(copy.received().nanos() - lastSentAt)))
                        .byTiming();
            }
        }
    }

    /**
     * Answers nothing, and expects as many resends of a request as the retry count allows. Copies that follow each
     * other within an ACK timeout count as one towards the most, since a timeout has not caused both.
     */
    void expectRetriesThenSilence(Request request) {
        int allowed = device.retries().retryCount();
        int copies = 0;
        int timeouts = 0;
        long countedAt = request.received().nanos();
        long deadline = session.now() + resendLimit();
        for (Request copy = session.nextRequest(deadline); copy != null; copy = session.nextRequest(deadline)) {
            if (copy.position() != request.position()) {
                continue;
            }
            copies++;
            deadline = copy.received().nanos() + resendLimit();
            if (copy.received().nanos() - countedAt >= nominalTimeoutNanos) {
                countedAt = copy.received().nanos();
                if (++timeouts > allowed) {
                    throw new Violation(
                                    "%d resends of PSN %d, and then silence".formatted(allowed, request.psn()),
                                    "%s, as resend %d".formatted(copy, copies))
                            .byTiming();
                }
            }
        }
        if (copies < allowed) {
            throw new Violation(
                            "%d resends of %s".formatted(allowed, request),
                            "%d, and then %s".formatted(copies, nothingIn(resendLimit())))
                    .byTiming();
        }
    }

    /** Answers every request, until the device sends one that it could not have sent without those answers. */
    void expectWorking() {
        beforeResponse();
        long enough = Math.max(log.end(), log.oldest() + log.largestWindow());
        session.answerAll();
        session.promptIfDue();
        long end = log.end();
        long deadline = session.now() + resendLimit();
        for (Request request = session.nextRequest(deadline);
                request != null;
                request = session.nextRequest(deadline)) {
            if (request.position() >= enough) {
                return;
            }
            if (log.end() > end) {
                end = log.end();
                deadline = session.now() + resendLimit();
            }
            session.answerWith(request);
            session.promptIfDue();
        }
        throw new Violation(
                "a new request with PSN %d, since all have been answered".formatted(Psn.of(end)),
                "none in " + Timing.format(resendLimit()));
    }

    private long resendLimit() {
        return TIMER_TOLERANCE * timeoutNanos + timing.answerNanos();
    }

    private static String nothingIn(long nanos) {
        return "nothing in " + Timing.format(nanos);
    }
}
