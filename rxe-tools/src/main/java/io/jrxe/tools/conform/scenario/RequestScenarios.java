package io.jrxe.tools.conform.scenario;

import static io.jrxe.sim.TracePacket.ack;
import static io.jrxe.sim.TracePacket.nak;
import static io.jrxe.sim.TracePacket.sequenceNak;
import static io.jrxe.tools.conform.scenario.Need.DEVICE_BEFORE_WRAP;
import static io.jrxe.tools.conform.scenario.Need.SENDS_ATOMICS;
import static io.jrxe.tools.conform.scenario.Need.SENDS_DATA;
import static io.jrxe.tools.conform.scenario.Need.SENDS_READS;
import static io.jrxe.tools.conform.scenario.Need.TIMEOUTS;
import static io.jrxe.tools.conform.scenario.Scenario.needs;
import static io.jrxe.tools.conform.scenario.Scenario.requester;

import io.jrxe.sim.TracePacket;
import io.jrxe.sim.TracePacket.Field;
import io.jrxe.tools.conform.session.Request;
import io.jrxe.tools.conform.session.Rule;
import io.jrxe.tools.conform.session.Violation;
import io.jrxe.wire.Header;
import io.jrxe.wire.Psn;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.Stream;

/** What a requester sends while nothing is lost, and which responses it takes for answers. */
final class RequestScenarios {
    /** Far beyond anything that the device has sent, and still ahead of it. */
    private static final int NEVER_SENT = 1 << 22;

    /** Of a larger window the end may have been lost here, so that we cannot tell which PSN is the first not sent. */
    private static final int PACKETS_THAT_FIT_A_SOCKET = 40;

    private RequestScenarios() {}

    static List<Scenario> all() {
        return Stream.of(requests(), basics(), acks()).flatMap(List::stream).toList();
    }

    private static List<Scenario> requests() {
        return List.of(
                requester("wrap", Rule.PSN_WRAP, needs(DEVICE_BEFORE_WRAP), t -> {
                    while (Psn.distance(t.oldest().psn(), 0) >= 0) {
                        t.answer(t.oldest());
                    }
                }),
                requester("first-requests", Rule.REQUEST_SEQUENCE, needs(), t -> {
                    for (int i = 0; i < 4; i++) {
                        t.answer(t.oldest());
                    }
                }),
                requester("segments", Rule.SEGMENTATION, needs(SENDS_DATA), RequestScenarios::checkSegments),
                requester("asks-for-ack", Rule.ACK_REQUEST, needs(SENDS_DATA), t -> {
                    List<Request> window = t.window();
                    if (window.stream().allMatch(request -> request.packet().get(Field.ACK_REQUESTED) == 0)) {
                        throw new Violation(
                                        "a request with AckReq set",
                                        "%d without it, up to %s".formatted(window.size(), window.getLast()))
                                .byTiming();
                    }
                }),
                requester("read.takes-psns", Rule.REQUEST_SEQUENCE, needs(SENDS_READS), t -> {
                    Request read = t.oldestLong();
                    for (Request other : t.window()) {
                        if (other.position() > read.position() && other.position() < read.end()) {
                            throw new Violation(
                                    "PSN %d after %s".formatted(Psn.of(read.end()), read), other.toString());
                        }
                    }
                    t.answer(read);
                    t.oldest();
                }),
                requester("read.depth", Rule.READ_DEPTH, needs(SENDS_READS), RequestScenarios::checkDepth),
                requester("atomic.depth", Rule.READ_DEPTH, needs(SENDS_ATOMICS), RequestScenarios::checkDepth));
    }

    private static void checkSegments(RequesterTrial t) {
        Request first = t.oldest();
        long bytes = 0;
        for (Request packet = first; ; packet = t.oldest()) {
            long size = packet.packet().get(Field.PAYLOAD_BYTES);
            boolean isLast = packet.opcode().endsMessage();
            boolean isFirst = packet.position() == first.position();
            if (packet.opcode().kind() != first.opcode().kind()
                    || packet.opcode().startsMessage() != isFirst) {
                throw new Violation("a Middle or Last packet of " + first, packet.toString());
            } else if (isLast ? size > t.mtu || (size == 0 && !isFirst) : size != t.mtu) {
                throw new Violation(
                        "a payload of %s%d bytes".formatted(isLast ? "1 to " : "", t.mtu), packet.toString());
            }
            bytes += size;
            t.answer(packet);
            if (isLast) {
                break;
            }
        }
        if (first.opcode().has(Header.RETH) && first.packet().get(Field.DMA_LENGTH) != bytes) {
            throw new Violation("as many bytes as the RETH of " + first + " names", bytes + " bytes");
        }
    }

    private static void checkDepth(RequesterTrial t) {
        List<Request> outstanding =
                t.window().stream().filter(request -> !request.isData()).toList();
        if (outstanding.size() > t.device.readDepth()) {
            throw new Violation(
                    "at most %d without a response".formatted(t.device.readDepth()),
                    "%d, up to %s".formatted(outstanding.size(), outstanding.getLast()));
        }
    }

    /** Other scenarios rely on these, so a bug is first reported under its own rule. */
    private static List<Scenario> basics() {
        return List.of(
                requester(
                        "ack.lost", Rule.TIMEOUT_RESEND, needs(SENDS_DATA, TIMEOUTS), t -> t.expectResend(t.oldest())),
                requester("nak.oldest", Rule.NAK_RESEND, needs(TIMEOUTS), t -> {
                    t.refuse(t.oldest(), sequenceNak());
                    t.expectResendAtOnce(t.oldest());
                }),
                requester("retry.refilled-by-progress", Rule.RETRY_LIMIT, needs(SENDS_DATA, TIMEOUTS), t -> {
                    for (int round = 0; round < RequesterTrial.MORE_THAN_RETRIES; round++) {
                        t.refuse(t.oldest(), sequenceNak());
                        t.expectResend(t.oldest());
                        t.expectWorking();
                    }
                }));
    }

    private static List<Scenario> acks() {
        return List.of(
                requester("ack.each-packet", Rule.CUMULATIVE_ACK, needs(SENDS_DATA, TIMEOUTS), t -> {
                    List<Request> message = t.message(t.oldest());
                    message.forEach(t::answer);
                    t.expectResendOnlyFrom(t.oldest());
                }),
                requester("ack.coalesced", Rule.CUMULATIVE_ACK, needs(SENDS_DATA, TIMEOUTS), t -> {
                    Request end = t.message(t.nextMessage(t.oldest())).getLast();
                    Request third = t.after(end);
                    t.answer(end);
                    t.expectResendOnlyFrom(third);
                }),
                requester("ack.with-credits", Rule.CUMULATIVE_ACK, needs(SENDS_DATA, TIMEOUTS), t -> {
                    Request end = t.message(t.oldest()).getLast();
                    t.answerWithCredits(end, 16);
                    t.expectResendOnlyFrom(t.oldest());
                }),
                requester("ack.inside-message", Rule.TIMEOUT_RESEND, needs(SENDS_DATA, TIMEOUTS), t -> {
                    Request first = t.oldestLong();
                    Request second = t.after(first);
                    t.answer(first);
                    t.expectResend(second);
                }),
                requester("ack.ghost", Rule.GHOST_RESPONSE, needs(SENDS_DATA, TIMEOUTS), t -> {
                    List<Request> window = t.window();
                    if (window.size() <= PACKETS_THAT_FIT_A_SOCKET) {
                        t.respond(ack().psn(Psn.of(window.getLast().end())));
                    }
                    t.respond(ack().psn(t.oldest().psn() + NEVER_SENT));
                    t.expectStillResent(t.oldest());
                }),
                ignored("nak.ghost", Rule.GHOST_RESPONSE, psn -> nak(2).psn(psn + NEVER_SENT)),
                ignored("ack.stale", Rule.STALE_RESPONSE, psn -> ack().psn(psn - 1)),
                ignored("nak.stale", Rule.STALE_RESPONSE, psn -> nak(2).psn(psn - 1)),
                requester("ack.wrong-icrc", Rule.DROP_INVALID, needs(SENDS_DATA, TIMEOUTS), t -> {
                    Request end = t.message(t.oldest()).getLast();
                    t.respondCorrupted(t.responsesTo(end).getFirst());
                    t.expectStillResent(t.oldest());
                }));
    }

    /** A response, made from the PSN of the oldest request, that must leave that request unanswered. */
    private static Scenario ignored(String name, Rule rule, IntFunction<TracePacket> response) {
        return requester(name, rule, needs(SENDS_DATA, TIMEOUTS), t -> {
            Request oldest = t.oldest();
            t.respond(response.apply(oldest.psn()));
            t.expectStillResent(oldest);
        });
    }
}
