package io.jrxe.workload;

import io.jrxe.verbs.Operation;
import java.util.List;

/** From 2 to 256 peers send to one device, or one device reads from them. At times that device is short of CPU time. */
final class ManyToOneScenario {
    /** How many packets a simulated device reads in one turn of its progress loop. */
    private static final int PACKETS_PER_TURN = 32;

    private ManyToOneScenario() {}

    static void run(Harness harness) {
        SeededRandom random = harness.random;
        boolean isLarge = random.oneIn(25);
        int peers = isLarge ? random.pick(64, 128, 256) : random.between(2, random.pick(4, 8, 24));
        int packets = peers * (isLarge ? random.pick(4, 16, 64) : random.pick(8, 32, 128));
        List<Operation> operations = FanIn.randomOperations(random);
        FanIn fanIn = new FanIn(harness, peers, packets, operations);
        if (isLarge) {
            harness.count("fan_in.64_to_256_peers");
        }
        fanIn.streams.forEach(stream -> stream.postReceives(MessageStream.MAX_MESSAGES));
        boolean isSlow = random.oneIn(3);
        if (isSlow) {
            harness.count("fan_in.slow_hub");
            long turnNanos = random.pick(10_000, 100_000);
            // Twice the needed packets may be sent, and the hub has to read them.
            fanIn.allowWait(2 * fanIn.neededPackets() / PACKETS_PER_TURN * turnNanos);
            fanIn.hub.slowDown(turnNanos);
        }
        fanIn.run();
        if (!isSlow && operations.equals(List.of(Operation.READ))) {
            long lost = harness.faults.overflowedPackets();
            Check.that(lost == 0, "A reader asked for more than its buffer holds, and lost %d packets.", lost);
        }
    }
}
