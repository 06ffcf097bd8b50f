package io.jrxe.tools.conform.scenario;

import static io.jrxe.sim.TracePacket.ack;
import static io.jrxe.sim.TracePacket.atomicAck;
import static io.jrxe.sim.TracePacket.readResponse;
import static io.jrxe.tools.conform.scenario.Need.ATOMIC;
import static io.jrxe.tools.conform.scenario.Need.EXACT_BOUNDS;
import static io.jrxe.tools.conform.scenario.Need.NO_RECEIVES;
import static io.jrxe.tools.conform.scenario.Need.READ;
import static io.jrxe.tools.conform.scenario.Need.READ_BACK;
import static io.jrxe.tools.conform.scenario.Need.RECEIVES;
import static io.jrxe.tools.conform.scenario.Need.SHORT_RECEIVES;
import static io.jrxe.tools.conform.scenario.Need.TWO_READS;
import static io.jrxe.tools.conform.scenario.Need.WRITE;
import static io.jrxe.tools.conform.scenario.Need.WRITE_RIGHT;
import static io.jrxe.tools.conform.scenario.Need.WRITE_WITH_RECEIVES;
import static io.jrxe.tools.conform.scenario.ResponderTrial.data;
import static io.jrxe.tools.conform.scenario.Scenario.needs;
import static io.jrxe.tools.conform.scenario.Scenario.responder;

import io.jrxe.sim.TracePacket;
import io.jrxe.sim.TracePacket.Field;
import io.jrxe.tools.conform.session.Rule;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/** How a responder carries out SENDs, WRITEs, READs and atomics, and their duplicates. */
final class OperationScenarios {
    private OperationScenarios() {}

    static List<Scenario> all() {
        return Stream.of(messages(), rnr(), reads(), readReplay(), atomics())
                .flatMap(List::stream)
                .toList();
    }

    private static List<Scenario> messages() {
        return List.of(
                responder("send.only", Rule.ACKNOWLEDGE, needs(RECEIVES), t -> t.execute(t.sendOnly(0, data(1)))),
                responder(
                        "send.immediate",
                        Rule.ACKNOWLEDGE,
                        needs(RECEIVES),
                        t -> t.execute(t.sendOnly(0, data(1)).with(Field.IMMEDIATE, 7))),
                responder("send.fills-receive", Rule.ACKNOWLEDGE, needs(SHORT_RECEIVES), t -> {
                    List<TracePacket> packets = t.longSend(t.receiveBytes());
                    t.send(packets);
                    t.expect(ack().psn(packets.size() - 1));
                }),
                responder("send.empty", Rule.PADDING, needs(RECEIVES), t -> {
                    t.send(t.sendOnly(0, data(0)));
                    t.expect(ack().psn(0));
                }),
                responder(
                        "write.immediate",
                        Rule.ACKNOWLEDGE,
                        needs(WRITE_WITH_RECEIVES),
                        t -> t.execute(t.write(0, 0, data(8)).with(Field.IMMEDIATE, 7))),
                responder("write.one-mtu", Rule.ACKNOWLEDGE, needs(WRITE), t -> t.execute(t.write(0, 0, data(t.mtu)))),
                responder("write.empty-needs-no-key", Rule.PADDING, needs(WRITE_RIGHT), t -> {
                    t.send(t.write(0, 0, data(0))
                            .with(Field.REMOTE_KEY, ~t.memory().key()));
                    t.expect(ack().psn(0));
                }),
                responder("write.each-pad", Rule.PADDING, needs(WRITE), t -> {
                    t.send(t.write(0, 1, data(1)), t.write(1, 3, data(6)), t.write(2, 0, data(t.mtu - 1)));
                    t.expect(ack().psn(2));
                }),
                responder("write.pad-is-not-stored", Rule.PADDING, needs(READ_BACK), t -> {
                    t.execute(t.write(0, 0, new byte[] {1, 2, 3, 4}));
                    t.execute(t.write(1, 0, new byte[] {9}));
                    t.send(t.read(2, 0, 4));
                    t.expect(readResponse().psn(2).payload(new byte[] {9, 2, 3, 4}));
                }),
                responder("write.last-byte", Rule.ACCESS, needs(WRITE, EXACT_BOUNDS), t -> {
                    t.send(t.write(0, t.memory().length() - 1, data(1)));
                    t.expect(ack().psn(0));
                }));
    }

    private static List<Scenario> rnr() {
        return List.of(
                responder("rnr.send", Rule.RNR_NAK, needs(NO_RECEIVES), t -> {
                    t.send(t.sendOnly(0, data(8)));
                    t.expectRnrNak(0);
                }),
                responder("rnr.each-retry", Rule.RNR_NAK, needs(NO_RECEIVES), t -> {
                    for (int retry = 0; retry < 3; retry++) {
                        t.send(t.sendOnly(0, data(8)));
                        t.expectRnrNak(0);
                    }
                }),
                responder("rnr.write-immediate", Rule.RNR_NAK, needs(WRITE, NO_RECEIVES), t -> {
                    t.send(t.write(0, 0, data(8)).with(Field.IMMEDIATE, 7));
                    t.expectRnrNak(0);
                }),
                responder("rnr.later-not-executed", Rule.IN_ORDER, needs(NO_RECEIVES), t -> {
                    t.send(t.sendOnly(0, data(8)), t.plain(1));
                    t.expectNotExecuted(0);
                }));
    }

    private static List<Scenario> reads() {
        return List.of(
                read("read.empty", 0, 0),
                read("read.padded", 0, 5),
                read("read.one-mtu", 1, 0),
                read("read.two-packets", 1, 1),
                responder("read.back-to-back", Rule.READ_RESPONSE, needs(READ, TWO_READS), t -> {
                    t.send(t.read(0, 0, 2L * t.mtu), t.read(2, 0, 8));
                    t.expectRead(0, 2 * t.mtu);
                    t.expectRead(2, 8);
                }),
                responder("read.after-write", Rule.READ_RESPONSE, needs(READ_BACK), t -> {
                    t.send(t.first(0), t.middle(1), t.last(2).ackRequested(false), t.read(3, 0, 2L * t.mtu + 8));
                    t.expect(readResponse().first().psn(3).payload(data(t.mtu)));
                    t.expect(readResponse().middle().psn(4).payload(data(t.mtu)));
                    t.expect(readResponse().last().psn(5).payload(data(8)));
                }));
    }

    private static Scenario read(String name, int mtus, int moreBytes) {
        return responder(name, Rule.READ_RESPONSE, needs(READ), t -> {
            int bytes = mtus * t.mtu + moreBytes;
            t.send(t.read(0, 0, bytes));
            t.expectRead(0, bytes);
        });
    }

    private static List<Scenario> readReplay() {
        return List.of(
                responder("read.replay", Rule.READ_REPLAY, needs(READ), t -> {
                    t.send(t.read(0, 0, 3L * t.mtu));
                    t.expectRead(0, 3 * t.mtu);
                    t.send(t.read(0, 0, 3L * t.mtu));
                    t.expectRead(0, 3 * t.mtu);
                }),
                responder("read.replay-empty", Rule.READ_REPLAY, needs(READ), t -> {
                    t.send(t.read(0, 0, 0));
                    t.expectRead(0, 0);
                    t.send(t.read(0, 0, 0));
                    t.expectRead(0, 0);
                }),
                responder("read.replay-older", Rule.READ_REPLAY, needs(READ, TWO_READS), t -> {
                    t.send(t.read(0, 0, 8), t.read(1, 0, 16));
                    byte[] bytes = t.expectRead(0, 8);
                    t.expectRead(1, 16);
                    t.send(t.read(0, 0, 8));
                    t.expect(readResponse().psn(0).payload(bytes));
                }),
                responder("read.resume-bytes", Rule.READ_REPLAY, needs(READ), t -> {
                    t.send(t.read(0, 0, 2L * t.mtu + 8));
                    byte[] tail = Arrays.copyOfRange(t.expectRead(0, 2 * t.mtu + 8), 2 * t.mtu, 2 * t.mtu + 8);
                    t.send(t.read(2, 2L * t.mtu, 8));
                    t.expect(
                            readResponse().psn(2).payload(tail),
                            readResponse().last().psn(2).payload(tail));
                }),
                responder("read.resume-opcodes", Rule.READ_REPLAY, needs(READ), t -> {
                    t.send(t.read(0, 0, 3L * t.mtu));
                    t.expectRead(0, 3 * t.mtu);
                    t.send(t.read(1, t.mtu, 2L * t.mtu));
                    t.expectRead(1, 2 * t.mtu);
                }),
                responder("read.replay-after-resume", Rule.READ_REPLAY, needs(READ), t -> {
                    t.send(t.read(0, 0, 2L * t.mtu));
                    t.expectRead(0, 2 * t.mtu);
                    t.send(t.read(1, t.mtu, t.mtu));
                    t.expect(readResponse().psn(1), readResponse().last().psn(1));
                    t.send(t.read(0, 0, 2L * t.mtu));
                    t.expectRead(0, 2 * t.mtu);
                }));
    }

    private static List<Scenario> atomics() {
        return List.of(
                responder("atomic.fetch-and-add", Rule.ATOMIC_RESULT, needs(ATOMIC), t -> {
                    long value = t.atomic(t.fetchAndAdd(0, 0x1_FFFF_FFFFL));
                    t.send(t.fetchAndAdd(1, 0));
                    t.expect(atomicAck(value + 0x1_FFFF_FFFFL).psn(1));
                }),
                responder("atomic.swap-if-equal", Rule.ATOMIC_RESULT, needs(ATOMIC), t -> {
                    long value = t.atomic(t.fetchAndAdd(0, 0));
                    t.send(t.compareAndSwap(1, value, ~value));
                    t.expect(atomicAck(value).psn(1));
                    t.send(t.fetchAndAdd(2, 0));
                    t.expect(atomicAck(~value).psn(2));
                }),
                responder("atomic.no-swap-if-different", Rule.ATOMIC_RESULT, needs(ATOMIC), t -> {
                    long value = t.atomic(t.fetchAndAdd(0, 0));
                    t.atomic(t.compareAndSwap(1, value ^ Long.MIN_VALUE, ~value));
                    t.send(t.fetchAndAdd(2, 0));
                    t.expect(atomicAck(value).psn(2));
                }),
                responder("atomic.duplicate", Rule.ATOMIC_ONCE, needs(ATOMIC), t -> {
                    long value = t.atomic(t.fetchAndAdd(0, 1));
                    t.send(t.fetchAndAdd(0, 1));
                    t.expect(atomicAck(value).psn(0));
                    t.send(t.fetchAndAdd(1, 0));
                    t.expect(atomicAck(value + 1).psn(1));
                }),
                responder("atomic.duplicate-older", Rule.ATOMIC_ONCE, needs(ATOMIC, TWO_READS), t -> {
                    long value = t.atomic(t.fetchAndAdd(0, 1));
                    t.atomic(t.fetchAndAdd(1, 1));
                    t.send(t.fetchAndAdd(0, 1));
                    t.expect(atomicAck(value).psn(0));
                }));
    }
}
