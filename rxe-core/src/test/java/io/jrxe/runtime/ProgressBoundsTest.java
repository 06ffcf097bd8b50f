package io.jrxe.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.link.Progress;
import io.jrxe.programs.RcSide;
import io.jrxe.sim.virtual.VirtualWire;
import io.jrxe.verbs.CompletionBatch;
import io.jrxe.verbs.ReceiveRequest;
import io.jrxe.verbs.SendRequest;
import io.jrxe.wire.Packet;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.SplittableRandom;
import java.util.TreeMap;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

/** Random programs on a caller-driven device keep the bounds that the manual states, however they poll and pause. */
class ProgressBoundsTest {
    private static final long MAX_DELAY_NANOS = 2_000_000;
    private static final long MAX_SPIN_NANOS = 100_000;
    private static final Duration IDLE_AFTER = Duration.ofMillis(50);

    /** A simulated link moves 32 packets in a microsecond. */
    private static final long SLACK_NANOS = 10_000;

    @Property(tries = 300, seed = "1")
    void noPacketWaitsAndNoThreadSpinsLongerThanStated(@ForAll long seed) {
        new Program(seed).run();
    }

    @Example
    void theProgramsComeCloseToEveryBound() {
        Map<String, Long> longest = new HashMap<>();
        for (int seed = 0; seed < 100; seed++) {
            new Program(seed).run().forEach((what, nanos) -> longest.merge(what, nanos, Math::max));
        }
        assertThat(List.of("post", "unread datagram"))
                .allSatisfy(what -> assertThat(longest.get(what)).as(what).isGreaterThan(MAX_DELAY_NANOS * 3 / 4));
        assertThat(List.of("poll", "thread's spin"))
                .allSatisfy(what -> assertThat(longest.get(what)).as(what).isGreaterThan(MAX_SPIN_NANOS * 3 / 4));
    }

    /** Every message is one packet, and the ACK timeout is off, so that each PSN is sent once. */
    private static final class Program {
        private final RuntimeFixture fixture = new RuntimeFixture();
        private final RcSide own = new RcSide(fixture.open(link -> link.inner.makeCallerDriven()));
        private final RcSide peer = new RcSide(fixture.open());
        private final CompletionBatch batch = own.cq.newBatch(4 * RcSide.DEPTH);
        private final SplittableRandom random;
        private final Map<String, Long> longest = new HashMap<>();

        private final List<String> violations = new ArrayList<>();
        private final Deque<Post> unsent = new ArrayDeque<>();
        private final Queue<Long> arrivals = new ArrayDeque<>();
        private final TreeMap<Integer, Long> unacknowledged = new TreeMap<>();
        private int sentUntil;
        private int acknowledgedUntil;

        private record Post(long atNanos, boolean nothingInFlight) {}

        Program(long seed) {
            random = new SplittableRandom(seed);
            own.connect(peer.device.gids().getFirst(), peer.qp.number(), 0, 7);
            peer.connect(own.device.gids().getFirst(), own.qp.number(), 0, 7);
            own.cq.resize(1 << 16);
            RuntimeFixture.linkOf(peer.device).onSent = _ -> arrivals.add(now() + VirtualWire.LATENCY_NANOS);
            var link = RuntimeFixture.linkOf(own.device);
            link.onSent = this::onSent;
            link.onReceived = this::onReceived;
            link.onWait = (wait, nanos) -> {
                if (wait == Progress.Wait.SPIN) {
                    check("thread's spin", nanos, MAX_SPIN_NANOS);
                }
            };
        }

        Map<String, Long> run() {
            for (int step = 0; step < 60; step++) {
                switch (random.nextInt(10)) {
                    case 0, 1 -> repeat(pick(1, 1, 6, 20), this::post);
                    case 2, 3 -> repeat(pick(1, 3, 40, 1200), this::poll);
                    case 4 -> repeat(pick(1, 1, 12), this::peerSends);
                    case 5 -> pause(pick(1, 30, 900, 3000));
                    case 6 -> own.cq.poll(batch, Duration.ofNanos(pick(0, 50_000)));
                    case 7 -> replyWhilePolling();
                    case 8 -> postToSilentPeer();
                    default -> {
                        if (random.nextInt(8) == 0) {
                            pingPongOnMemory(pick(20, 90, 300));
                        }
                    }
                }
            }
            fixture.advance(Duration.ofNanos(3 * MAX_DELAY_NANOS));
            own.device.allocatePd();
            assertThat(violations).isEmpty();
            assertThat(unsent).isEmpty();
            assertThat(arrivals).isEmpty();
            assertThat(unacknowledged).isEmpty();
            assertThat(fixture.scheduler.runUntil(fixture.scheduler::isIdle, IDLE_AFTER))
                    .as("the device falls idle")
                    .isTrue();
            return longest;
        }

        private void post() {
            unsent.add(new Post(now(), unsent.isEmpty() && acknowledgedUntil == sentUntil));
            if (!own.qp.postSend(new SendRequest()
                    .write(peer.region.remote())
                    .add(own.region, 0, 8)
                    .signaled(true))) {
                unsent.removeLast();
            }
        }

        private int poll() {
            long start = now();
            int found = own.cq.poll(batch);
            if (found > 0) {
                check("poll", now() - start, MAX_SPIN_NANOS);
            }
            return found;
        }

        private void pollUntilCompletion() {
            int pollsLeft = 50;
            while (pollsLeft > 0 && poll() == 0) {
                pollsLeft--;
            }
        }

        private void peerSends() {
            if (own.qp.postReceive(new ReceiveRequest())) {
                peer.qp.postSend(new SendRequest());
            }
        }

        /** A busy loop takes a message, perhaps posts twice, and then perhaps stops without notice. */
        private void replyWhilePolling() {
            repeat(pick(40, 1010), this::poll);
            peerSends();
            pollUntilCompletion();
            repeat(pick(0, 2), this::post);
            pause(pick(0, 3000));
        }

        /** No ACK comes to take deferred posts with it. */
        private void postToSilentPeer() {
            var peerLink = RuntimeFixture.linkOf(peer.device);
            peerLink.fullSockets.addAll(peer.device.gids());
            repeat(8, this::post);
            pause(3000);
            peerLink.fullSockets.clear();
            peerLink.wake();
        }

        private void pingPongOnMemory(int replyMicros) {
            repeat(12, () -> {
                post();
                fixture.clock
                        .newTimer(() -> peer.qp.postSend(
                                new SendRequest().write(own.region.remote()).add(peer.region, 0, 8)))
                        .armAfter(replyMicros * 1000L);
                pollUntilCompletion();
                pause(replyMicros + 10);
            });
        }

        private void onSent(Packet packet) {
            if (packet.opcode().isResponse()) {
                Map<Integer, Long> covered = unacknowledged.headMap(packet.psn(), true);
                covered.values().forEach(receivedAt -> check("ACK", now() - receivedAt, 0));
                covered.clear();
            } else {
                Post post = unsent.remove();
                check(
                        post.nothingInFlight ? "lone post" : "post",
                        now() - post.atNanos,
                        post.nothingInFlight ? 0 : MAX_DELAY_NANOS);
                sentUntil++;
            }
        }

        private void onReceived(Packet packet) {
            check("unread datagram", now() - arrivals.remove(), MAX_DELAY_NANOS);
            if (packet.opcode().isResponse()) {
                acknowledgedUntil = packet.psn() + 1;
            } else {
                unacknowledged.put(packet.psn(), now());
            }
        }

        /** Recorded, and not thrown, because the device would take an error inside its link for one of its own. */
        private void check(String what, long nanos, long bound) {
            longest.merge(what, nanos, Math::max);
            if (nanos > bound + SLACK_NANOS) {
                violations.add("A %s took %d ns, at %d ns.".formatted(what, nanos, now()));
            }
        }

        private void pause(int micros) {
            fixture.advance(Duration.ofNanos(micros * 1000L));
        }

        private int pick(int... choices) {
            return choices[random.nextInt(choices.length)];
        }

        private static void repeat(int times, Runnable action) {
            for (int i = 0; i < times; i++) {
                action.run();
            }
        }

        private long now() {
            return fixture.clock.now();
        }
    }
}
