package io.jrxe.tools.conform.scenario;

import static io.jrxe.sim.TracePacket.ack;
import static io.jrxe.sim.TracePacket.nak;
import static io.jrxe.sim.TracePacket.rnrNak;
import static io.jrxe.sim.TracePacket.sequenceNak;
import static io.jrxe.tools.conform.scenario.Need.ENDLESS_RNR_RETRIES;
import static io.jrxe.tools.conform.scenario.Need.FEW_RNR_RETRIES;
import static io.jrxe.tools.conform.scenario.Need.SENDS_ATOMICS;
import static io.jrxe.tools.conform.scenario.Need.SENDS_DATA;
import static io.jrxe.tools.conform.scenario.Need.SENDS_READS;
import static io.jrxe.tools.conform.scenario.Need.TIMEOUTS;
import static io.jrxe.tools.conform.scenario.Scenario.needs;
import static io.jrxe.tools.conform.scenario.Scenario.requester;
import static io.jrxe.tools.conform.scenario.Scenario.requesterFailure;

import io.jrxe.sim.TracePacket;
import io.jrxe.tools.conform.session.Request;
import io.jrxe.tools.conform.session.Rule;
import io.jrxe.wire.Psn;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntUnaryOperator;
import java.util.stream.Stream;

/** How a requester recovers from losses and NAKs, and when it gives up. */
final class RecoveryScenarios {
    // RNR timer codes.
    private static final int WAIT_655_MS = 0;
    private static final int WAIT_10_MS = 20;
    private static final int WAIT_164_MS = 28;

    private RecoveryScenarios() {}

    static List<Scenario> all() {
        return Stream.of(losses(), lostResponses(), rnr(), givingUp())
                .flatMap(List::stream)
                .toList();
    }

    private static List<Scenario> losses() {
        return List.of(
                requester("ack.lost-twice", Rule.TIMEOUT_RESEND, needs(SENDS_DATA, TIMEOUTS), t -> {
                    t.expectResend(t.oldest());
                    t.expectResend(t.oldest());
                }),
                requester("nak.inside-message", Rule.NAK_RESEND, needs(SENDS_DATA, TIMEOUTS), t -> {
                    Request second = t.after(t.oldestLong());
                    t.refuse(second, sequenceNak());
                    t.expectResendAtOnce(second);
                }),
                requester("nak.later-message", Rule.NAK_RESEND, needs(SENDS_DATA, TIMEOUTS), t -> {
                    Request second = t.nextMessage(t.oldest());
                    t.refuse(second, sequenceNak());
                    t.expectResendAtOnce(second);
                }),
                requester("nak.acknowledges-earlier", Rule.CUMULATIVE_ACK, needs(SENDS_DATA, TIMEOUTS), t -> {
                    Request second = t.nextMessage(t.oldest());
                    t.refuse(second, sequenceNak());
                    t.expectResendOnlyFrom(second);
                }),
                requester("nak.later-packets-follow", Rule.NAK_RESEND, needs(SENDS_DATA, TIMEOUTS), t -> {
                    Request first = t.oldest();
                    Request second = t.after(first);
                    t.refuse(first, sequenceNak());
                    t.expectResend(first);
                    t.answer(first);
                    t.expectResend(second);
                }));
    }

    private static List<Scenario> lostResponses() {
        return List.of(
                requester(
                        "read.all-lost",
                        Rule.TIMEOUT_RESEND,
                        needs(SENDS_READS, TIMEOUTS),
                        t -> t.expectResend(t.oldest())),
                lostResponse("read.first-lost", _ -> 0),
                lostResponse("read.middle-lost", _ -> 1),
                lostResponse("read.last-lost", responses -> responses - 1),
                requester("read.ack-is-no-response", Rule.LOST_RESPONSE, needs(SENDS_READS, TIMEOUTS), t -> {
                    Request read = t.oldest();
                    List<TracePacket> responses = new ArrayList<>(t.responsesTo(read));
                    responses.set(responses.size() - 1, ack().psn(Psn.of(read.end() - 1)));
                    t.respond(responses);
                    t.finish(read, t.responsesTo(t.expectReadAgain(read, responses.size() - 1)));
                }),
                requester(
                        "read.implied-nak",
                        Rule.IMPLIED_NAK,
                        needs(SENDS_READS, TIMEOUTS),
                        RecoveryScenarios::answerOnlySecond),
                requester("read.duplicate-responses", Rule.STALE_RESPONSE, needs(SENDS_READS), t -> {
                    List<TracePacket> responses = t.responsesTo(t.oldest());
                    t.answer(t.oldest());
                    t.respond(responses);
                }),
                requester("read.stale-ack-between-responses", Rule.STALE_RESPONSE, needs(SENDS_READS), t -> {
                    Request read = t.oldestLong();
                    List<TracePacket> responses = t.responsesTo(read);
                    t.respond(responses.getFirst(), ack().psn(read.psn() - 1));
                    t.finish(read, responses.subList(1, responses.size()));
                }),
                requester(
                        "atomic.response-lost",
                        Rule.TIMEOUT_RESEND,
                        needs(SENDS_ATOMICS, TIMEOUTS),
                        t -> t.expectResend(t.oldest())),
                requester("atomic.ack-is-no-response", Rule.LOST_RESPONSE, needs(SENDS_ATOMICS, TIMEOUTS), t -> {
                    t.respond(ack().psn(t.oldest().psn()));
                    t.expectStillResent(t.oldest());
                }),
                requester(
                        "atomic.implied-nak",
                        Rule.IMPLIED_NAK,
                        needs(SENDS_ATOMICS, TIMEOUTS),
                        RecoveryScenarios::answerOnlySecond));
    }

    private static Scenario lostResponse(String name, IntUnaryOperator lostOf) {
        return requester(name, Rule.LOST_RESPONSE, needs(SENDS_READS, TIMEOUTS), t -> {
            Request read = t.oldestLong();
            List<TracePacket> responses = new ArrayList<>(t.responsesTo(read));
            int lost = lostOf.applyAsInt(responses.size());
            responses.remove(lost);
            t.respond(responses);
            t.finish(read, t.responsesTo(t.expectReadAgain(read, lost)));
        });
    }

    private static void answerOnlySecond(RequesterTrial t) {
        t.respond(t.responsesTo(t.after(t.oldest())));
        t.expectResendAtOnce(t.oldest());
    }

    private static List<Scenario> rnr() {
        return List.of(
                requester(
                        "rnr.wait",
                        Rule.RNR_WAIT,
                        needs(SENDS_DATA, ENDLESS_RNR_RETRIES),
                        t -> t.expectRnrWait(t.oldest(), WAIT_164_MS)),
                requester(
                        "rnr.code-0-is-longest",
                        Rule.RNR_WAIT,
                        needs(SENDS_DATA, ENDLESS_RNR_RETRIES),
                        t -> t.expectRnrWait(t.oldest(), WAIT_655_MS)),
                requester("rnr.no-limit", Rule.RNR_RETRY_LIMIT, needs(SENDS_DATA, ENDLESS_RNR_RETRIES), t -> {
                    for (int round = 0; round < RequesterTrial.MORE_THAN_RETRIES; round++) {
                        t.refuse(t.oldest(), rnrNak(WAIT_10_MS));
                        t.expectResend(t.oldest());
                    }
                }));
    }

    private static List<Scenario> givingUp() {
        return List.of(
                requesterFailure("retry.limit", Rule.RETRY_LIMIT, needs(TIMEOUTS), t -> {
                    t.expectWorking();
                    t.expectRetriesThenSilence(t.oldest());
                }),
                requesterFailure("rnr.limit", Rule.RNR_RETRY_LIMIT, needs(SENDS_DATA, TIMEOUTS, FEW_RNR_RETRIES), t -> {
                    for (int retry = 0; retry < t.device.retries().rnrRetryCount(); retry++) {
                        t.refuse(t.oldest(), rnrNak(WAIT_164_MS));
                        t.expectStillResent(t.oldest());
                    }
                    t.refuse(t.oldest(), rnrNak(WAIT_10_MS));
                    t.expectNoResend(t.oldest());
                }),
                fatalNak("nak.invalid-request", 1),
                fatalNak("nak.access-error", 2),
                fatalNak("nak.operational-error", 3));
    }

    private static Scenario fatalNak(String name, int code) {
        return requesterFailure(name, Rule.FATAL_NAK, needs(TIMEOUTS), t -> {
            t.refuse(t.oldest(), nak(code));
            t.expectNoResend(t.oldest());
        });
    }
}
