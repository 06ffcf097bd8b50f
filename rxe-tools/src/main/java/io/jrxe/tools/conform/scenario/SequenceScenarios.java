package io.jrxe.tools.conform.scenario;

import static io.jrxe.sim.TracePacket.ack;
import static io.jrxe.sim.TracePacket.atomicAck;
import static io.jrxe.sim.TracePacket.readResponse;
import static io.jrxe.sim.TracePacket.sequenceNak;
import static io.jrxe.tools.conform.scenario.Need.ACKED;
import static io.jrxe.tools.conform.scenario.Need.ATOMIC;
import static io.jrxe.tools.conform.scenario.Need.BEFORE_WRAP;
import static io.jrxe.tools.conform.scenario.Need.LONG_MESSAGES;
import static io.jrxe.tools.conform.scenario.Need.READ;
import static io.jrxe.tools.conform.scenario.Need.READ_BACK;
import static io.jrxe.tools.conform.scenario.ResponderTrial.FAR;
import static io.jrxe.tools.conform.scenario.ResponderTrial.data;
import static io.jrxe.tools.conform.scenario.ResponderTrial.expectMsn;
import static io.jrxe.tools.conform.scenario.ResponderTrial.msnOf;
import static io.jrxe.tools.conform.scenario.Scenario.needs;
import static io.jrxe.tools.conform.scenario.Scenario.responder;

import io.jrxe.tools.conform.session.Rule;
import java.util.List;
import java.util.stream.Stream;

/** How a responder follows the PSNs: ACKs, the wrap, duplicates, gaps and the MSN. */
final class SequenceScenarios {
    private static final int HALF_OF_PSNS = 1 << 23;

    private SequenceScenarios() {}

    static List<Scenario> all() {
        return Stream.of(basics(), wrap(), acks(), duplicates(), gaps(), msn())
                .flatMap(List::stream)
                .toList();
    }

    /** Other scenarios rely on these, so a bug is first reported under its own rule. */
    private static List<Scenario> basics() {
        return List.of(
                responder("first-requests", Rule.ACKNOWLEDGE, needs(), t -> {
                    t.send(t.plain(0));
                    t.expect(t.answerToPlain(0));
                }),
                responder("gap.nak", Rule.GAP_NAK, needs(ACKED), t -> {
                    t.send(t.plain(1));
                    t.expect(sequenceNak().psn(0));
                    t.send(t.plain(0, 1));
                    t.expect(ack().psn(1));
                }),
                responder("gap.each-gap", Rule.ONE_NAK, needs(ACKED), t -> {
                    for (int gap = 0; gap < 4; gap += 2) {
                        t.send(t.plain(gap + 1));
                        t.expect(sequenceNak().psn(gap));
                        t.send(t.plain(gap, gap + 1));
                        t.expect(ack().psn(gap + 1));
                    }
                }),
                responder("duplicate.newest", Rule.DUPLICATE_ACK, needs(ACKED), t -> {
                    t.execute(t.plain(0));
                    t.send(t.plain(0));
                    t.expect(ack().psn(0));
                }),
                responder("read.three-packets", Rule.READ_RESPONSE, needs(READ), t -> {
                    t.send(t.read(0, 0, 3L * t.mtu));
                    t.expectRead(0, 3 * t.mtu);
                }));
    }

    /** They come early, because a connection crosses the wrap once. */
    private static List<Scenario> wrap() {
        return List.of(
                responder("wrap.gap", Rule.PSN_WRAP, needs(BEFORE_WRAP), t -> {
                    t.send(t.plain(FAR));
                    t.expect(sequenceNak().psn(0));
                }),
                responder("wrap.requests-and-duplicate", Rule.PSN_WRAP, needs(BEFORE_WRAP, ACKED), t -> {
                    int zero = t.psnsToWrap();
                    t.plain(0, zero - 3).forEach(t::execute);
                    t.send(t.plain(zero - 2, zero + 1));
                    t.expect(ack().psn(zero + 1));
                    t.send(t.plain(zero - 1));
                    t.expectAckOfAny(zero - 1, zero + 1);
                }),
                responder("wrap.read", Rule.PSN_WRAP, needs(BEFORE_WRAP, READ), t -> {
                    int last = t.psnsToWrap() - 1;
                    for (int psn = 0; psn < last; psn++) {
                        t.send(t.read(psn, 0, 8));
                        t.expectRead(psn, 8);
                    }
                    t.send(t.read(last, 0, 3L * t.mtu));
                    t.expectRead(last, 3 * t.mtu);
                }),
                responder("wrap.far-ahead", Rule.PSN_WRAP, needs(), t -> {
                    t.send(t.plain(HALF_OF_PSNS - FAR));
                    t.expect(sequenceNak().psn(0));
                }),
                responder("wrap.far-behind", Rule.PSN_WRAP, needs(ACKED), t -> {
                    t.send(t.plain(FAR - HALF_OF_PSNS));
                    t.expectNoNak();
                }));
    }

    private static List<Scenario> acks() {
        return List.of(
                responder("ack.burst", Rule.ACKNOWLEDGE, needs(ACKED), t -> {
                    t.send(t.plain(0, 7));
                    t.expect(ack().psn(7));
                }),
                responder("ack.only-last-asks", Rule.ACKNOWLEDGE, needs(ACKED), t -> {
                    t.send(t.plain(0).ackRequested(false), t.plain(1).ackRequested(false), t.plain(2));
                    t.expect(ack().psn(2));
                }),
                responder("ack.long-message", Rule.ACKNOWLEDGE, needs(LONG_MESSAGES), t -> {
                    t.send(t.first(0), t.middle(1), t.last(2));
                    t.expect(ack().psn(2));
                }),
                responder("ack.inside-message", Rule.ACKNOWLEDGE, needs(LONG_MESSAGES), t -> {
                    t.send(t.first(0), t.middle(1).ackRequested(true));
                    t.expect(ack().psn(1));
                    t.execute(t.last(2));
                }));
    }

    private static List<Scenario> duplicates() {
        return List.of(
                responder("duplicate.older", Rule.DUPLICATE_ACK, needs(ACKED), t -> {
                    t.plain(0, 3).forEach(t::execute);
                    t.send(t.plain(1));
                    t.expectAckOfAny(1, 3);
                }),
                responder("duplicate.whole-message", Rule.DUPLICATE_ACK, needs(LONG_MESSAGES), t -> {
                    t.send(t.first(0), t.middle(1));
                    t.execute(t.last(2));
                    t.send(t.first(0), t.middle(1), t.last(2));
                    t.expect(ack().psn(2));
                }),
                responder("duplicate.last-alone", Rule.DUPLICATE_ACK, needs(LONG_MESSAGES), t -> {
                    t.send(t.first(0), t.middle(1));
                    t.execute(t.last(2));
                    t.send(t.last(2));
                    t.expect(ack().psn(2));
                }),
                responder("duplicate.inside-message", Rule.EXECUTE_ONCE, needs(LONG_MESSAGES), t -> {
                    t.send(t.first(0), t.middle(1), t.first(0), t.middle(1), t.last(2));
                    t.expect(ack().psn(2));
                }),
                responder("duplicate.write", Rule.EXECUTE_ONCE, needs(READ_BACK), t -> {
                    t.execute(t.write(0, 0, data(16)));
                    t.execute(t.write(1, 0, data(24)));
                    t.send(t.write(0, 0, data(16)), t.read(2, 0, 24));
                    t.expect(readResponse().psn(2).payload(data(24)));
                }));
    }

    private static List<Scenario> gaps() {
        return List.of(
                responder("gap.without-ack-request", Rule.GAP_NAK, needs(ACKED), t -> {
                    t.send(t.plain(FAR).ackRequested(false));
                    t.expect(sequenceNak().psn(0));
                }),
                responder("gap.inside-message", Rule.GAP_NAK, needs(LONG_MESSAGES), t -> {
                    t.send(t.first(0), t.last(2));
                    t.expect(sequenceNak().psn(1));
                    t.send(t.middle(1), t.last(2));
                    t.expect(ack().psn(2));
                }),
                responder("gap.lost-first-packet", Rule.GAP_NAK, needs(LONG_MESSAGES), t -> {
                    t.send(t.middle(1));
                    t.expect(sequenceNak().psn(0));
                    t.send(t.first(0), t.middle(1), t.last(2));
                    t.expect(ack().psn(2));
                }),
                responder("gap.one-nak", Rule.ONE_NAK, needs(ACKED), t -> {
                    t.send(t.plain(1));
                    t.expect(sequenceNak().psn(0));
                    t.send(t.plain(2, 4));
                    t.expectSilence();
                    t.send(t.plain(0, 4));
                    t.expect(ack().psn(4));
                }),
                responder("gap.write-not-executed", Rule.IN_ORDER, needs(READ_BACK), t -> {
                    t.execute(t.write(0, 0, data(16)));
                    t.send(t.write(FAR, 0, data(24)));
                    t.expectNotExecuted(1);
                    t.send(t.read(1, 0, 16));
                    t.expect(readResponse().psn(1).payload(data(16)));
                }),
                responder("gap.read-not-executed", Rule.IN_ORDER, needs(READ), t -> {
                    t.send(t.read(FAR, 0, 8));
                    t.expectNotExecuted(0);
                }),
                responder("gap.atomic-not-executed", Rule.IN_ORDER, needs(ATOMIC), t -> {
                    long value = t.atomic(t.fetchAndAdd(0, 0));
                    t.send(t.fetchAndAdd(FAR, 1));
                    t.expectNotExecuted(1);
                    t.send(t.fetchAndAdd(1, 0));
                    t.expect(atomicAck(value).psn(1));
                }));
    }

    private static List<Scenario> msn() {
        return List.of(
                responder("msn.first", Rule.MSN, needs(), t -> expectMsn(t.firstResponse(), 1)),
                responder("msn.each-message", Rule.MSN, needs(ACKED), t -> {
                    long msn = msnOf(t.execute(t.plain(0)));
                    t.send(t.plain(1).ackRequested(false), t.plain(2).ackRequested(false));
                    expectMsn(t.execute(t.plain(3)), msn + 3);
                }),
                responder("msn.long-message", Rule.MSN, needs(LONG_MESSAGES), t -> {
                    long msn = msnOf(t.execute(t.plain(0)));
                    t.send(t.first(1), t.middle(2));
                    expectMsn(t.execute(t.last(3)), msn + 1);
                }),
                responder("msn.duplicate", Rule.MSN, needs(ACKED), t -> {
                    long msn = msnOf(t.execute(t.plain(0)));
                    t.send(t.plain(0));
                    expectMsn(t.expectUnder(Rule.DUPLICATE_ACK, ack().psn(0)), msn);
                    expectMsn(t.execute(t.plain(1)), msn + 1);
                }),
                responder("msn.read", Rule.MSN, needs(READ), t -> {
                    t.send(t.read(0, 0, 8));
                    long msn = msnOf(t.expect(readResponse().psn(0)));
                    t.send(t.read(1, 0, 3L * t.mtu));
                    t.expectRead(1, 3 * t.mtu);
                    t.send(t.read(4, 0, 8));
                    expectMsn(t.expect(readResponse().psn(4)), msn + 2);
                }),
                responder("msn.atomic", Rule.MSN, needs(ATOMIC), t -> {
                    t.send(t.fetchAndAdd(0, 0));
                    long msn = msnOf(t.expect(atomicAck().psn(0)));
                    t.send(t.fetchAndAdd(1, 0));
                    expectMsn(t.expect(atomicAck().psn(1)), msn + 1);
                }));
    }
}
