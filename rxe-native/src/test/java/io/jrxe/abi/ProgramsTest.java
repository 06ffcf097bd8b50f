package io.jrxe.abi;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.api.parallel.ResourceAccessMode;
import org.junit.jupiter.api.parallel.ResourceLock;
import org.junit.jupiter.api.parallel.Resources;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Runs the scenarios of {@code src/test/c}, each in a process of its own. */
class ProgramsTest {
    private static final int KILLED_BY_SIGSEGV = 128 + 11;
    private static final String USE_THE_DAEMON = "the daemon: `jrxe run` without --in-process";

    @Execution(ExecutionMode.CONCURRENT)
    @ResourceLock(value = Resources.SYSTEM_PROPERTIES, mode = ResourceAccessMode.READ)
    @ParameterizedTest(name = "{1}")
    @CsvSource({
        "guards, null_and_stale_handles_give_einval",
        "guards, memory_that_the_device_cannot_touch_gives_efault",
        "guards, what_is_missing_gives_eopnotsupp",
        "guards, children_of_a_busy_process_can_exit",
        "guards, a_late_fault_handler_stays_behind_the_jvms",
        "guards, the_process_keeps_its_signals_locale_limits_and_stack",
        "guards, a_blocked_sigusr2_stays_pending",
        "guards, most_of_a_limited_address_space_stays_the_programs",
        "guards, the_jvm_makes_no_attach_socket",
        "guards, the_stat_of_older_binaries_finds_the_device",
        "tls, large_thread_local_storage_leaves_the_jvm_its_stacks",
        "guards, a_wait_can_be_interrupted_cancelled_or_declined",
        "guards, an_event_loop_that_finds_its_channel_gone_leaves_time_to_exit",
        "verbs, immediates_and_atomics_keep_their_byte_order",
        "verbs, a_list_stops_at_its_first_bad_request",
        "verbs, built_requests_are_posted_all_or_none",
        "verbs, a_region_can_have_another_address",
        "verbs, destroying_withdraws_events_and_waits_for_acknowledgements",
        "verbs, asynchronous_events_reach_their_own_context",
        "verbs, the_device_announces_the_operations_that_it_has",
        "cm, a_rejection_carries_its_reason_and_data",
        "cm, destroying_a_listener_refuses_the_requests_that_wait",
        "cm, waiting_events_migrate_with_their_id",
        "cm, options_and_a_shared_queue_reach_the_queue_pair",
        "cm, synchronous_calls_fail_with_an_errno",
        "cm, disconnecting_an_id_that_never_connected_gives_einval",
        "cm, a_process_that_exits_disconnects_its_peers"
    })
    void scenarioPassesAndPrintsNothing(String program, String scenario) throws Exception {
        assertThat(Toolchain.scenario(program, scenario, Map.of())).isEqualTo(new Toolchain.Outcome(0, "", ""));
    }

    @Test
    void aChildForkedAfterTheFirstCallIsToldOnceWhyItFails() throws Exception {
        var outcome = guard("fork_before_and_after_the_first_call");

        outcome.succeeds();
        assertThat(outcome.err())
                .hasLineCount(1)
                .contains("forked after its parent's first RDMA call", "or exec", USE_THE_DAEMON);
    }

    @Test
    void aThreadWithTooSmallAStackIsToldSo() throws Exception {
        var outcome = guard("call_from_a_small_stack");

        outcome.succeeds();
        assertThat(outcome.err()).contains("a stack of 64 KiB", "at least 128 KiB", USE_THE_DAEMON);
    }

    @Test
    void aThreadThatHasUsedUpItsStackIsToldSo() throws Exception {
        var outcome = guard("call_from_a_nearly_full_stack");

        outcome.succeeds();
        assertThat(outcome.err()).hasLineCount(1).contains("left of a stack of 128 KiB", USE_THE_DAEMON);
    }

    @Test
    void aCoroutineIsToldOnceWhyItsCallsFail() throws Exception {
        var outcome = guard("call_from_a_coroutine_before_and_after_the_first_call");

        outcome.succeeds();
        assertThat(outcome.err()).hasLineCount(1).contains("coroutine", USE_THE_DAEMON);
    }

    @Test
    void theProgramsOwnCrashLooksAsItAlwaysDoes() throws Exception {
        assertThat(guard("crash")).isEqualTo(new Toolchain.Outcome(KILLED_BY_SIGSEGV, "", ""));
    }

    @Test
    void aCrashInsideTheDeviceNamesItsLikelyCauses() throws Exception {
        var outcome = guard("pass_a_wild_pointer");

        assertThat(outcome.status()).isEqualTo(KILLED_BY_SIGSEGV);
        assertThat(outcome.err()).contains("wild pointer", "still registered");
    }

    @Test
    void exitHandlersStillHaveTheDevice() throws Exception {
        assertThat(guard("exit_with_a_handler_that_uses_the_device"))
                .isEqualTo(new Toolchain.Outcome(7, "closed: 0\n", ""));
    }

    @Test
    @ResourceLock(Resources.SYSTEM_PROPERTIES)
    void theDeviceAndItsFilesTakeTheNameSetting() throws Exception {
        System.setProperty("jrxe.name", "mlx5_0");
        try {
            var outcome =
                    Toolchain.scenario("guards", "print_the_devices_name_and_files", Map.of("JRXE_NAME", "mlx5_0"));

            assertThat(outcome.succeeds()).isEqualTo("mlx5_0: RoCE v2\n");
        } finally {
            System.clearProperty("jrxe.name");
        }
    }

    /** A path that reached the shim would fail with a message, because these tests have no daemon to start. */
    @Test
    void everyWayOfLookingAtTheDevicesFilesStaysInProcess() throws Exception {
        String script = """
                device=/sys/class/infiniband/jrxe0
                ls -lR $device /dev/infiniband && realpath -e $device/node_type && readlink /dev/infiniband/uverbs0 &&
                  cd $device && cat node_desc && ! test -e /sys/class/misc/rdma_cm
                """;

        var outcome = Toolchain.run(Toolchain.inProcess(Map.of()), List.of("sh", "-c", script));

        assertThat(outcome.succeeds()).endsWith("jrxe\n");
        assertThat(outcome.err()).isEmpty();
    }

    @Test
    void aProgramWithItsOwnLibibverbsKeepsItsPaths() throws Exception {
        String ours = Toolchain.inProcess(Map.of()).get("JRXE_LIBRARIES");
        String theirs =
                Toolchain.cc("-print-file-name=libibverbs.so.1").succeeds().strip();
        var look = List.of("sh", "-c", "test -e /sys/class/infiniband/jrxe0");
        String preload = ours + "/libjrxe-preload.so:";

        assertThat(Toolchain.run(Map.of("LD_PRELOAD", preload + ours + "/libibverbs.so.1"), look)
                        .status())
                .isZero();
        assertThat(Toolchain.run(Map.of("LD_PRELOAD", preload + theirs), look).status())
                .isOne();
    }

    @Test
    void aDeviceThatCannotOpenSaysWhy() throws Exception {
        var outcome = Toolchain.scenario("guards", "print_the_devices_name_and_files", Map.of("JRXE_MTU", "1000"));

        assertThat(outcome.status()).isOne();
        assertThat(outcome.err()).startsWith("jrxe: ").contains("JRXE_MTU", "1000");
    }

    @Test
    void faultsApplyAndTheTraceExplainsThem() throws Exception {
        var outcome = write(Map.of("JRXE_FAULTS", "loss=100%", "JRXE_LOG", "calls"));

        assertThat(outcome.succeeds()).startsWith("transport retry counter exceeded");
        assertThat(outcome.err())
                .containsPattern("ibv_alloc_pd\\(0x\\w+\\) = 0x\\w+")
                .containsPattern("ibv_modify_qp\\(.*\\) failed with errno 22: .* needs IBV_QP_PKEY_INDEX")
                .containsPattern("completion 0: .*RETRY_EXC_ERR")
                .containsOnlyOnce("ibv_poll_cq");
    }

    @Test
    void eachProcessHasACaptureOfItsOwnThatIsCompleteAtExit(@TempDir Path directory) throws Exception {
        String out = write(Map.of("JRXE_CAPTURE", directory.resolve("run.pcap").toString()))
                .succeeds();

        String process = out.replace("success in process ", "").strip();
        int fileHeaderAndTwoPackets = 24 + 2 * 60;
        assertThat(Files.size(directory.resolve("run-" + process + ".pcap"))).isGreaterThan(fileHeaderAndTwoPackets);
    }

    private static Toolchain.Outcome guard(String scenario) throws Exception {
        return Toolchain.scenario("guards", scenario, Map.of());
    }

    private static Toolchain.Outcome write(Map<String, String> settings) throws Exception {
        return Toolchain.scenario("verbs", "write_and_print_the_status", settings);
    }
}
