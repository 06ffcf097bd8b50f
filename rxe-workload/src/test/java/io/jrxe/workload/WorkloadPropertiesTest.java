package io.jrxe.workload;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jrxe.config.FaultPlan;
import io.jrxe.sim.DeviceSpec;
import io.jrxe.sim.FaultSearch;
import io.jrxe.sim.Simulation;
import io.jrxe.verbs.Operation;
import io.jrxe.verbs.cm.CmEvent;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.Stream;
import net.jqwik.api.*;

/** A fixed slice of the seeds. {@code jrxe simulate --seed S} replays any of them. */
class WorkloadPropertiesTest {
    @Provide
    Arbitrary<Long> seeds() {
        return Arbitraries.randomValue(Random::nextLong);
    }

    @Property(seed = "1")
    void theDevicesDoWhatTheModelSays(@ForAll("seeds") long seed) {
        run(seed, null);
    }

    @Property(seed = "1")
    @Tag("slow")
    void theCmEndsConnectedOrCleanlyFailedUnderHeavyFaults(@ForAll("seeds") long seed) {
        try (var simulation = new Simulation(seed)) {
            var harness = new Harness(simulation, FaultPlan.parse("loss=30%,duplicate=30%,jitter=12ms"));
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
            reached.addAll(run(seed, null).keySet());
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
                device.busy_poll counter.probes counter.duplicate_request counter.drop_bad_icrc""".split("\\s+"));
    }

    @Example
    @Tag("slow")
    void theFuzzerReachesEveryKindOfObjectAndMistake() {
        Set<String> reached = new HashSet<>();
        for (int seed = 1; seed <= 1500; seed++) {
            reached.addAll(run(seed, null).keySet());
        }
        assertReached(reached, "fuzz_call", """
                add_gid get_async_event close_device alloc_pd reg_mr rereg_mr alloc_mw create_cq resize_cq poll_cq
                new_batch create_comp_channel get_cq_event create_srq resize_srq post_srq_recv create_ah create_qp
                modify_qp post_send post_send_list post_recv attach_mcast cm_create_channel cm_bind cm_listen
                cm_resolve cm_connect cm_accept cm_reject cm_establish cm_disconnect cm_join_multicast cm_migrate
                close close_again null_argument""");
        assertReached(reached, "fuzz_refusal", "illegal_argument illegal_state busy closed_or_foreign null_pointer");
        assertReached(reached, "fuzz_outcome", """
                persistent_flush arena_closed new_address_vector sqe_to_rts mw_bind_err rem_access_err rem_op_err
                loc_prot_err retry_exc_err stalled_qp""");
        assertReached(reached, "fuzz_callback", "throws_exception throws_error closes_its_source waits makes_calls");
        assertReached(reached, "fuzz_event", "cq_err qp_fatal qp_access_err sq_drained qp_last_wqe_reached");
        for (Operation operation : Operation.values()) {
            assertReached(reached, "fuzz_outcome", operation.name());
        }
        for (CmEvent.Type type : CmEvent.Type.values()) {
            assertReached(reached, "fuzz_cm", type.name());
        }
    }

    @Example
    @Tag("slow")
    void theScenariosReachEveryKindOfOverload() {
        Set<String> reached = new HashSet<>();
        for (int seed = 1; seed <= 2000; seed++) {
            if (Scenario.of(seed) != null) {
                reached.addAll(run(seed, null).keySet());
            }
        }
        assertReached(reached, "scenario", "many_to_one slow_receiver pause crash");
        assertReached(reached, "fan_in", "write send read several_qps_each 64_to_256_peers slow_hub overflowed");
        assertReached(reached, "receiver", "late one_at_a_time sent_rnr_naks");
        assertReached(reached, "pause", "of_hub of_peer beyond_all_retries");
        assertReached(reached, "crash", "failed_connection restart_during_retries reused_qp_number");
    }

    private static Map<String, Long> run(long seed, Path capture) {
        try (var simulation = new Simulation(seed)) {
            if (capture != null) {
                simulation.capture(capture);
            }
            return Workload.run(simulation, null);
        }
    }

    /** Otherwise {@code jrxe simulate} could not shrink a failure. */
    @Example
    void theRandomFaultsOfASeedGiveTheSameRunAsRules() throws IOException {
        Path capture = Files.createTempFile("replay", ".pcap");
        try {
            for (int seed = 1; seed <= 20; seed++) {
                List<Long> offered = new ArrayList<>();
                var search = new FaultSearch().seeds(seed, 1).shrinkLimit(Duration.ZERO);
                assertThatThrownBy(() -> search.captureTo(capture).run(simulation -> {
                            Workload.run(simulation, null);
                            offered.add(simulation.counters().get("offered"));
                            throw new AssertionError("planted");
                        }))
                        .hasMessageContaining("planted");
                assertThat(offered).as("seed %d", seed).hasSize(3).containsOnly(offered.getFirst());
            }
        } finally {
            Files.delete(capture);
        }
    }

    private static void assertReached(Set<String> reached, String group, String items) {
        assertThat(reached)
                .containsAll(Stream.of(items.toLowerCase(Locale.ROOT).split("\\s+"))
                        .map(item -> group + "." + item)
                        .toList());
    }

    @Example
    @Tag("slow")
    void aSeedReplaysByteForByte() throws IOException {
        Path first = Files.createTempFile("first", ".pcap");
        Path second = Files.createTempFile("second", ".pcap");
        try {
            for (int seed = 1; seed <= 30; seed++) {
                assertThat(run(seed, first)).isEqualTo(run(seed, second));
                assertThat(first).hasSameBinaryContentAs(second);
            }
        } finally {
            Files.delete(first);
            Files.delete(second);
        }
    }
}
