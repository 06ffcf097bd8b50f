package io.jrxe.workload;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.config.FaultPlan;
import io.jrxe.sim.DeviceSpec;
import io.jrxe.verbs.Operation;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.Locale;
import java.util.Random;
import java.util.Set;
import net.jqwik.api.*;

/** A fixed slice of the seeds. {@code jrxe simulate --seed S} replays any of them. */
class WorkloadPropertiesTest {
    @Provide
    Arbitrary<Long> seeds() {
        return Arbitraries.randomValue(Random::nextLong);
    }

    @Property(seed = "1")
    void theDevicesDoWhatTheModelSays(@ForAll("seeds") long seed) {
        Workload.run(seed, null, null);
    }

    @Property(seed = "1")
    @Tag("slow")
    void theCmEndsConnectedOrCleanlyFailedUnderHeavyFaults(@ForAll("seeds") long seed) {
        try (Harness harness = new Harness(seed, FaultPlan.parse("loss=30%,duplicate=30%,jitter=12ms"))) {
            harness.addHost(new DeviceSpec());
            harness.addHost(new DeviceSpec());
            new CmPhase(harness).run();
            harness.tearDown();
        }
    }

    @Example
    @Tag("slow")
    void aFewHundredSeedsReachEveryOperationAndOutcome() {
        Set<String> reached = new HashSet<>();
        for (int seed = 1; seed <= 300; seed++) {
            reached.addAll(Workload.run(seed, null, null).keySet());
        }
        for (Operation operation : Operation.values()) {
            assertThat(reached).contains("rc." + operation.name().toLowerCase(Locale.ROOT));
        }
        assertThat(reached).contains("""
                uc.receive uc.receive_write_immediate ud.receive flag.multicast flag.inline flag.fence
                connection.through_cm connection.srq_end event.sq_drained teardown.during_traffic
                completion.retry_exc_err completion.rnr_retry_exc_err completion.rem_access_err
                completion.rem_inv_req_err completion.loc_prot_err completion.loc_len_err
                cm.rejected cm.unreachable cm.disconnected cm.connected_both_sides fault.failed_call
                counter.probes counter.duplicate_request counter.drop_bad_icrc""".split("\\s+"));
    }

    @Example
    @Tag("slow")
    void aSeedReplaysByteForByte() throws IOException {
        Path first = Files.createTempFile("first", ".pcap");
        Path second = Files.createTempFile("second", ".pcap");
        try {
            for (int seed = 1; seed <= 30; seed++) {
                assertThat(Workload.run(seed, null, first)).isEqualTo(Workload.run(seed, null, second));
                assertThat(first).hasSameBinaryContentAs(second);
            }
        } finally {
            Files.delete(first);
            Files.delete(second);
        }
    }
}
