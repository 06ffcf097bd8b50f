package io.jrxe.workload;

/** The hub or a peer stops its progress loop during the traffic, at times for longer than all retries. */
final class PauseScenario {
    private static final int TIMEOUTS_OF_ALL_RETRIES = 8;

    /** From 50 us, a probe's delay reaches half of the longest ACK timeout within this many doublings. */
    private static final int EARLY_PROBES = 14;

    private PauseScenario() {}

    static void run(Harness harness) {
        SeededRandom random = harness.random;
        int peers = random.between(1, random.pick(1, 4, 12));
        FanIn fanIn = new FanIn(harness, peers, peers * random.pick(8, 32, 128), FanIn.randomOperations(random));
        fanIn.streams.forEach(stream -> stream.postReceives(MessageStream.MAX_MESSAGES));
        for (int i = random.pick(1, 1, 2); i > 0; i--) {
            boolean pausesHub = random.oneIn(2);
            StreamHost host = pausesHub ? fanIn.hub : random.pick(fanIn.peers);
            long nanos = fanIn.ackTimeoutNanos * random.between(1, random.pick(10, 80, 200)) / 10;
            harness.schedule(random.between(0, random.pick(0, 30_000, 200_000)), () -> {
                harness.count(pausesHub ? "pause.of_hub" : "pause.of_peer");
                pause(harness, fanIn, host, nanos);
            });
        }
        // A pause lengthens the measured round trip, so what it lost may have to wait for the ACK timeout.
        fanIn.allowWait(fanIn.ackTimeoutNanos);
        fanIn.run();
    }

    private static void pause(Harness harness, FanIn fanIn, StreamHost host, long nanos) {
        if (nanos > TIMEOUTS_OF_ALL_RETRIES * fanIn.ackTimeoutNanos) {
            harness.count("pause.beyond_all_retries");
        }
        host.pause(nanos);
        fanIn.streams.forEach(stream -> stream.restartWaitAt(harness.now() + nanos));
        // A probe has two packets, and at most two come in an ACK timeout.
        fanIn.allowPackets(fanIn.streams.size() * 2L * (EARLY_PROBES + 2 * nanos / fanIn.ackTimeoutNanos));
    }
}
