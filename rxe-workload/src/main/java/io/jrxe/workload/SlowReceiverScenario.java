package io.jrxe.workload;

import io.jrxe.verbs.Operation;
import java.util.List;

/** Peers SEND to a device that posts its receives late, or one at a time. The RNR retries are unlimited. */
final class SlowReceiverScenario {
    /** The wait after an RNR NAK doubles up to this. */
    private static final long LONGEST_RNR_WAIT_NANOS = 5_000_000;

    /** From the shortest RNR timer, 10 us, that takes nine doublings. The first NAK comes before them. */
    private static final int EARLY_RNR_NAKS = 10;

    private SlowReceiverScenario() {}

    static void run(Harness harness) {
        SeededRandom random = harness.random;
        int peers = random.between(1, random.pick(1, 4, 12));
        FanIn fanIn = new FanIn(harness, peers, peers * random.pick(8, 32, 128), List.of(Operation.SEND));
        boolean oneAtATime = random.oneIn(2);
        harness.count(oneAtATime ? "receiver.one_at_a_time" : "receiver.late");
        int maxDelayNanos =
                oneAtATime ? random.pick(20_000, 1_000_000, 20_000_000) : random.pick(1, 30, 600) * 1_000_000;
        for (MessageStream stream : fanIn.streams) {
            Runnable postLater = () -> {
                int delayNanos = random.between(0, maxDelayNanos);
                fanIn.allowPackets(EARLY_RNR_NAKS + delayNanos / LONGEST_RNR_WAIT_NANOS);
                harness.schedule(delayNanos, () -> stream.postReceives(oneAtATime ? 1 : MessageStream.MAX_MESSAGES));
            };
            postLater.run();
            if (oneAtATime) {
                stream.onReceived(postLater);
            }
        }
        fanIn.allowWait(LONGEST_RNR_WAIT_NANOS);
        fanIn.run();
        if (fanIn.peers.stream().anyMatch(peer -> peer.counter("rcvd_rnr_err") > 0)) {
            harness.count("receiver.sent_rnr_naks");
        }
    }
}
