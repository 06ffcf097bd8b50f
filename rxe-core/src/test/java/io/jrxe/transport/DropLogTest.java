package io.jrxe.transport;

import static io.jrxe.sim.TracePacket.ack;
import static io.jrxe.sim.TracePacket.read;
import static io.jrxe.sim.TracePacket.send;
import static io.jrxe.sim.TracePacket.write;
import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.LogLines;
import io.jrxe.config.LogTopic;
import io.jrxe.sim.ScriptedPeer;
import io.jrxe.sim.Simulation;
import io.jrxe.sim.TracePacket;
import io.jrxe.sim.TracePacket.Field;
import io.jrxe.verbs.QpState;
import io.jrxe.verbs.QpType;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.function.BiConsumer;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class DropLogTest {
    @AutoClose
    private final LogLines log = new LogLines();

    record Case(QpType type, String counter, String words, BiConsumer<QpEnd, ScriptedPeer> cause) {
        @Override
        public String toString() {
            return counter + ": " + words;
        }
    }

    private static Case rc(String counter, String words, BiConsumer<QpEnd, ScriptedPeer> cause) {
        return new Case(QpType.RC, counter, words, cause);
    }

    private static Case rc(String counter, String words, TracePacket packet) {
        return rc(counter, words, (_, peer) -> peer.inject(packet));
    }

    private static Case uc(String counter, String words, TracePacket packet) {
        return new Case(QpType.UC, counter, words, (_, peer) -> peer.inject(packet));
    }

    private static Case withByte(String counter, String words, int index, int value) {
        return rc(counter, words, (_, peer) -> {
            byte[] bytes = peer.encode(write());
            bytes[index] = (byte) value;
            peer.injectBytes(bytes, true);
        });
    }

    private static Case ofLength(String words, int length) {
        return rc("malformed", words, (_, peer) -> peer.injectBytes(Arrays.copyOf(peer.encode(write()), length), true));
    }

    static List<Case> mistakes() {
        TracePacket toCm = send().with(Field.DESTINATION_QP, 1);
        return List.of(
                ofLength("appends the ICRC", 28),
                ofLength("0 bytes from 10.0.0.2", 0),
                ofLength("multiple of 4", 35),
                withByte("malformed", "version", 1, 1),
                withByte("unknown_opcode", "0x1f", 0, 0x1F),
                withByte("bad_pkey", "P_Key is 0x00ff", 2, 0),
                rc(
                        "bad_icrc",
                        "actual 0x00000000. The sender left it zero",
                        (_, peer) -> peer.injectBytes(peer.encode(write()), false)),
                rc("unknown_qp", "never had", write().with(Field.DESTINATION_QP, 5)),
                rc("wrong_transport", "That QP is RC", send().with(Field.Q_KEY, 1)),
                rc("wrong_transport", "QP 1 takes only UD", toCm),
                rc("bad_qkey", "Q_Key is 0x7", toCm.with(Field.Q_KEY, 7)),
                rc("cm_malformed", "MAD header", toCm.with(Field.Q_KEY, 0x8001_0000)),
                rc("stale_request", "expects PSN 0", write().psn(-9)),
                rc("out_of_sequence", "still expects its first PSN, 0", write().psn(5000)),
                rc("unexpected_response", "only the PSNs before 0", ack().psn(3)),
                rc("stale_request", "check how the sender counts", (_, peer) -> peer.inject(write(), read())),
                rc("malformed", "reserved syndrome 0x40", (end, peer) -> {
                    end.postSend("x");
                    peer.inject(ack().with(Field.SYNDROME, 0x40));
                }),
                rc("wrong_state", "is in RESET", (end, peer) -> {
                    end.moveTo(QpState.RESET);
                    peer.inject(write());
                }),
                rc(
                        "wrong_address",
                        "Check the GIDs",
                        (end, _) -> end.simulation
                                .addPeer(end.device)
                                .inject(write().with(Field.DESTINATION_QP, end.qp.number()))),
                uc("no_receive", "Post receives", send()),
                uc("out_of_sequence", "UC does not resend", write().last().payload("x")),
                uc("access_denied", "rkey", write().payload("x")),
                uc("invalid_request", "path MTU", write().first().payload("x")));
    }

    @ParameterizedTest
    @MethodSource("mistakes")
    void theFirstDropOfAKindIsLoggedWithItsCauseAndCounter(Case mistake) {
        var end = new QpEnd(new Simulation(1), mistake.type);
        var peer = end.script(attributes -> attributes.ackTimeout(0));

        mistake.cause.accept(end, peer);
        end.simulation.advance(Duration.ofMillis(1));

        assertThat(log.containing("Dropped"))
                .singleElement()
                .asString()
                .contains("WARNING", mistake.words, "counted in drop_" + mistake.counter);
        assertThat(end.counter("drop_" + mistake.counter)).isOne();
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aFirstPsnThatIsOffByOneIsLoggedOnceItHasBeenResent(boolean strict) {
        var end = QpEnd.rc(strict);
        var peer = end.script();

        peer.inject(write().psn(1), write().psn(2), write().psn(3), write().psn(4));
        end.simulation.advance(Duration.ofMillis(1));
        assertThat(log.containing("Dropped")).isEmpty();
        peer.inject(write().psn(1), write().psn(1), write().psn(1));
        end.simulation.advance(Duration.ofMillis(1));

        assertThat(log.containing("Dropped")).singleElement().asString().contains("check the starting PSNs");
    }

    @Test
    void aFloodOfOneKindIsLoggedOnceAndHidesNoOtherKind() {
        var end = QpEnd.rc(false);
        var peer = end.script();

        for (int i = 0; i < 50; i++) {
            peer.inject(write().with(Field.DESTINATION_QP, 5));
            end.simulation.advance(Duration.ofSeconds(1));
        }
        for (Case mistake : mistakes().subList(0, 15)) {
            mistake.cause.accept(end, peer);
        }
        end.simulation.advance(Duration.ofMillis(1));

        assertThat(log.containing("drop_unknown_qp")).hasSize(1);
        assertThat(log.containing("Dropped")).hasSize(14);
    }

    @Test
    void theDropsOfAHealthyConnectionAreEventsAndNotWarnings() {
        var end = QpEnd.rc(true);
        var peer = end.script();
        end.simulation.log(LogTopic.ERRORS, LogTopic.EVENTS);

        peer.inject(write().psn(1), write().psn(2));
        end.simulation.advance(Duration.ofMillis(1));
        end.moveTo(QpState.ERR);
        peer.inject(write());
        end.simulation.advance(Duration.ofMillis(1));
        end.qp.close();
        peer.inject(write());
        end.simulation.advance(Duration.ofMillis(1));

        assertThat(log.containing("Dropped"))
                .allMatch(line -> line.startsWith("INFO"))
                .satisfiesExactly(
                        line -> assertThat(line).contains("PSN 0 is missing"),
                        line -> assertThat(line).contains("in ERR"),
                        line -> assertThat(line).contains("has been closed"));
    }
}
