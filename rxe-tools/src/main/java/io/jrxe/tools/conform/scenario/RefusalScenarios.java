package io.jrxe.tools.conform.scenario;

import static io.jrxe.sim.TracePacket.nak;
import static io.jrxe.tools.conform.scenario.Need.ACKED;
import static io.jrxe.tools.conform.scenario.Need.ATOMIC;
import static io.jrxe.tools.conform.scenario.Need.EXACT_BOUNDS;
import static io.jrxe.tools.conform.scenario.Need.FRAMES;
import static io.jrxe.tools.conform.scenario.Need.LONG_MESSAGES;
import static io.jrxe.tools.conform.scenario.Need.READ;
import static io.jrxe.tools.conform.scenario.Need.READ_DENIED;
import static io.jrxe.tools.conform.scenario.Need.SHORT_RECEIVES;
import static io.jrxe.tools.conform.scenario.Need.SMALL_MTU;
import static io.jrxe.tools.conform.scenario.Need.WRITE;
import static io.jrxe.tools.conform.scenario.Need.WRITE_DENIED;
import static io.jrxe.tools.conform.scenario.Need.WRITE_RIGHT;
import static io.jrxe.tools.conform.scenario.ResponderTrial.FAR;
import static io.jrxe.tools.conform.scenario.ResponderTrial.data;
import static io.jrxe.tools.conform.scenario.Scenario.needs;
import static io.jrxe.tools.conform.scenario.Scenario.refusal;
import static io.jrxe.tools.conform.scenario.Scenario.responder;

import io.jrxe.sim.TracePacket;
import io.jrxe.sim.TracePacket.Field;
import io.jrxe.tools.conform.session.Rule;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;

/** What a responder must drop, and what it must refuse with a NAK that ends the connection. */
final class RefusalScenarios {
    private static final TracePacket INVALID = nak(1);
    private static final TracePacket NO_ACCESS = nak(2);

    // A device may leave any one part of a key out of its comparison.
    private static final int KEY_TOP_BYTE = 0x5A00_0000;
    private static final int KEY_MIDDLE_BYTES = 0x005A_5A00;

    /** Beyond any memory that the key could reach, even where its end is not known. */
    private static final long FAR_OFFSET = 1L << 40;

    private RefusalScenarios() {}

    static List<Scenario> all() {
        return Stream.of(drops(), opcodes(), lengths(), access())
                .flatMap(List::stream)
                .toList();
    }

    private static List<Scenario> drops() {
        return List.of(
                dropped("icrc.wrong", t -> t.sendCorrupted(t.plain(0), 1)),
                dropped("icrc.damaged-packet", t -> t.sendCorrupted(t.plain(0), 5)),
                dropped("icrc.wrong-and-ahead", t -> t.sendCorrupted(t.plain(FAR), 4)),
                responder("icrc.congestion-bits-not-covered", Rule.ICRC, needs(), t -> {
                    t.sendFlipped(t.plain(0), 4, 0xC0);
                    t.expect(t.answerToPlain(0));
                }),
                responder("icrc.covers-ip-id", Rule.ICRC, needs(FRAMES), t -> {
                    t.sendWithIpId(t.plain(0), 0x0001);
                    t.expect(t.answerToPlain(0));
                    t.sendWithIpId(t.plain(1), 0xFFFE);
                    t.expect(t.answerToPlain(1));
                }),
                dropped("header.wrong-pkey", t -> t.sendFlipped(t.plain(0), 3, 0x55)),
                dropped("header.wrong-version", t -> t.sendFlipped(t.plain(0), 1, 0x01)),
                dropped("header.wrong-qp", t -> t.sendFlipped(t.plain(0), 5, 0x80)),
                dropped("header.uc-opcode", t -> t.sendFlipped(t.sendOnly(0, data(1)), 0, 0x20)));
    }

    private static Scenario dropped(String name, Consumer<ResponderTrial> sending) {
        return responder(name, Rule.DROP_INVALID, needs(), sending.andThen(ResponderTrial::expectSilence));
    }

    private static List<Scenario> opcodes() {
        return List.of(
                refusal("opcode.middle-without-first", Rule.OPCODE_SEQUENCE, needs(LONG_MESSAGES), t -> {
                    t.send(t.middle(0));
                    t.expect(INVALID.psn(0));
                }),
                refusal("opcode.last-without-first", Rule.OPCODE_SEQUENCE, needs(ACKED), t -> {
                    t.send(t.last(0));
                    t.expect(INVALID.psn(0));
                }),
                refusal("opcode.first-after-first", Rule.OPCODE_SEQUENCE, needs(LONG_MESSAGES), t -> {
                    t.send(t.first(0), t.first(1));
                    t.expect(INVALID.psn(1));
                }),
                refusal("opcode.only-inside-message", Rule.OPCODE_SEQUENCE, needs(LONG_MESSAGES), t -> {
                    t.send(t.first(0), t.plain(1));
                    t.expect(INVALID.psn(1));
                }),
                refusal("opcode.send-ends-write", Rule.OPCODE_SEQUENCE, needs(WRITE), t -> {
                    t.send(t.first(0), t.middle(1), t.sendOnly(2, data(8)).last());
                    t.expect(INVALID.psn(2));
                }),
                refusal("opcode.reserved", Rule.OPCODE_SEQUENCE, needs(), t -> {
                    t.sendFlipped(t.sendOnly(0, data(1)), 0, 0x1B);
                    t.expectNotExecuted(0);
                }));
    }

    private static List<Scenario> lengths() {
        return List.of(
                refusal("length.short-first", Rule.LENGTH, needs(LONG_MESSAGES), t -> {
                    t.send(t.first(0).payload(data(t.mtu - 4)));
                    t.expect(INVALID.psn(0));
                }),
                refusal("length.short-middle", Rule.LENGTH, needs(LONG_MESSAGES), t -> {
                    t.send(t.first(0), t.middle(1).payload(data(t.mtu - 4)));
                    t.expect(INVALID.psn(1));
                }),
                refusal("length.empty-last", Rule.LENGTH, needs(LONG_MESSAGES), t -> {
                    t.send(t.first(0), t.middle(1), t.last(2).payload(data(0)));
                    t.expect(INVALID.psn(2));
                }),
                refusal("length.above-mtu", Rule.LENGTH, needs(WRITE, SMALL_MTU), t -> {
                    t.send(t.write(0, 0, data(t.mtu + 4)));
                    t.expectNotExecuted(0);
                }),
                refusal("length.more-than-reth", Rule.LENGTH, needs(WRITE), t -> {
                    t.send(t.write(0, 0, data(16)).dmaLength(8));
                    t.expect(INVALID.psn(0));
                }),
                refusal("length.less-than-reth", Rule.LENGTH, needs(WRITE), t -> {
                    t.send(t.write(0, 0, data(8)).dmaLength(16));
                    t.expect(INVALID.psn(0));
                }),
                refusal("length.more-than-receive", Rule.LENGTH, needs(SHORT_RECEIVES), t -> {
                    List<TracePacket> packets = t.longSend(t.receiveBytes() + 1);
                    t.send(packets);
                    t.expect(INVALID.psn(packets.size() - 1));
                }),
                refusal("length.truncated-reth", Rule.LENGTH, needs(WRITE_RIGHT), t -> {
                    t.sendTruncated(t.write(0, 0, data(0)), 20);
                    t.expectNotExecuted(0);
                }),
                refusal("atomic.misaligned", Rule.ACCESS, needs(ATOMIC), t -> {
                    t.send(t.fetchAndAdd(0, 1)
                            .with(Field.REMOTE_ADDRESS, (t.memory().address() | 7) + 5));
                    t.expect(INVALID.psn(0));
                }));
    }

    private static List<Scenario> access() {
        return List.of(
                noAccess(
                        "access.write-wrong-key",
                        needs(WRITE_RIGHT),
                        t -> withKeyFlipped(t.write(0, 0, data(8)), KEY_TOP_BYTE)),
                noAccess("access.write-stale-key", needs(WRITE), t -> withKeyFlipped(t.write(0, 0, data(8)), 1)),
                noAccess("access.write-far-outside", needs(WRITE), t -> t.write(0, FAR_OFFSET, data(8))),
                noAccess(
                        "access.write-address-wraps",
                        needs(WRITE),
                        t -> t.write(0, -4 - t.memory().address(), data(8))),
                noAccess("access.write-before-start", needs(WRITE, EXACT_BOUNDS), t -> t.write(0, -1, data(8))),
                noAccess(
                        "access.write-over-end",
                        needs(WRITE, EXACT_BOUNDS),
                        t -> t.write(0, t.memory().length() - 7, data(8))),
                noAccess("access.read-wrong-key", needs(READ), t -> withKeyFlipped(t.read(0, 0, 8), KEY_MIDDLE_BYTES)),
                noAccess("access.read-far-outside", needs(READ), t -> t.read(0, FAR_OFFSET, 8)),
                noAccess(
                        "access.read-over-end",
                        needs(READ, EXACT_BOUNDS),
                        t -> t.read(0, t.memory().length() - 7, 8)),
                noAccess(
                        "access.atomic-wrong-key",
                        needs(ATOMIC),
                        t -> withKeyFlipped(t.fetchAndAdd(0, 1), KEY_MIDDLE_BYTES)),
                refusal("access.read-not-allowed", Rule.ACCESS, needs(READ_DENIED), t -> {
                    t.send(t.read(0, 0, 8));
                    t.expect(NO_ACCESS.psn(0), INVALID.psn(0));
                }),
                refusal("access.write-not-allowed", Rule.ACCESS, needs(WRITE_DENIED), t -> {
                    t.send(t.write(0, 0, data(8)));
                    t.expect(NO_ACCESS.psn(0), INVALID.psn(0));
                }),
                refusal("error.nothing-after-refusal", Rule.ERROR_STATE, needs(WRITE_RIGHT), t -> {
                    t.send(withKeyFlipped(t.write(0, 0, data(8)), KEY_MIDDLE_BYTES));
                    t.expectUnder(Rule.ACCESS, NO_ACCESS.psn(0));
                    t.send(t.plain(0, 1));
                    t.expectNotExecuted(0);
                }));
    }

    private static Scenario noAccess(String name, Set<Need> needs, Function<ResponderTrial, TracePacket> request) {
        return refusal(name, Rule.ACCESS, needs, t -> {
            t.send(request.apply(t));
            t.expect(NO_ACCESS.psn(0));
        });
    }

    private static TracePacket withKeyFlipped(TracePacket request, int bits) {
        return request.with(Field.REMOTE_KEY, request.get(Field.REMOTE_KEY) ^ bits);
    }
}
