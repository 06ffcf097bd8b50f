package io.jrxe.tools.perftest;

import io.jrxe.Rxe;
import io.jrxe.config.Settings;
import io.jrxe.tools.twin.LocalGid;
import io.jrxe.tools.twin.TestLoop;
import io.jrxe.verbs.Device;
import io.jrxe.verbs.Mtu;
import java.lang.foreign.Arena;
import java.util.List;
import java.util.Objects;

/**
 * Runs the test between two private devices on loopback and discards the result, so that the real run measures
 * compiled code. A default run is over before the JIT compiler would have finished. The peer, the real device's
 * counters, its capture and its faults see nothing of this.
 */
final class WarmUp {
    /** Short runs make the JIT compiler compile the start and the end of a run too. */
    private static final int MESSAGES_PER_RUN = 200;

    private static final long LARGEST_BYTES = 65536;

    private WarmUp() {}

    static void run(PerftestOptions options, Settings real) {
        if (options.warmUpSeconds == 0) {
            return;
        }
        long endNanos = System.nanoTime() + (long) (options.warmUpSeconds * 1e9);
        Settings settings = Settings.builder()
                .link(real.link())
                .port(real.port())
                .gso(real.gso())
                .strict(real.strict())
                .receiveBuffer(real.receiveBuffer())
                .log()
                .jmx(false)
                .buildIsolated();
        try (Arena arena = Arena.ofShared();
                Device one = Rxe.open(settings);
                Device other = Rxe.open(settings)) {
            Mtu mtu =
                    Mtu.ofBytes(Math.min(one.activeMtu(0).bytes(), Objects.requireNonNullElse(options.mtuBytes, 4096)));
            List<Long> sizes = options.sizes(mtu).stream()
                    .map(bytes -> Math.min(bytes, LARGEST_BYTES))
                    .distinct()
                    .toList();
            var client =
                    new PerftestResources(one, arena, options, true, sizes.getLast(), PerftestResources.CYCLE_BYTES);
            var server =
                    new PerftestResources(other, arena, options, false, sizes.getLast(), PerftestResources.CYCLE_BYTES);
            connect(client, server, mtu);
            for (int run = 0; System.nanoTime() - endNanos < 0; run++) {
                runBoth(options, client, server, sizes.get(run % sizes.size()), endNanos);
            }
        }
    }

    private static void connect(PerftestResources client, PerftestResources server, Mtu mtu) {
        client.createQps();
        server.createQps();
        LocalGid clientGid = LocalGid.at(client.pd().device(), 0);
        LocalGid serverGid = LocalGid.at(server.pd().device(), 0);
        List<QpRecord> clientRecords = client.records(clientGid.gid());
        List<QpRecord> serverRecords = server.records(serverGid.gid());
        client.connect(clientGid, mtu, clientRecords, serverRecords);
        server.connect(serverGid, mtu, serverRecords, clientRecords);
        client.setRemoteBuffer(serverRecords);
        server.setRemoteBuffer(clientRecords);
    }

    /** One thread runs both sides, because two spinning threads would starve each other and the compiler. */
    @SuppressWarnings("ThreadPriorityCheck") // Yielding only hands the core to the devices and the compiler sooner.
    private static void runBoth(
            PerftestOptions options, PerftestResources client, PerftestResources server, long bytes, long endNanos) {
        long messages = (long) Math.ceilDiv(MESSAGES_PER_RUN, options.postList) * options.postList;
        TestLoop first = Measurement.of(options, client, true, bytes, Schedule.counted(messages));
        TestLoop second = options.sends(false) || options.receives(false)
                ? Measurement.of(options, server, false, bytes, Schedule.counted(messages))
                : first;
        while (!(first.finished() && second.finished()) && System.nanoTime() - endNanos < 0) {
            boolean moved = first.step();
            if (!second.step() && !moved) {
                Thread.yield();
            }
        }
    }
}
