package io.jrxe.interop.run;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.interop.lab.Guest;
import io.jrxe.interop.lab.HostProcess;
import io.jrxe.interop.lab.KernelLab;
import io.jrxe.interop.lab.TestProgram;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Gatherers;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** All the stock programs on the daemon, once for each way in which it reaches their memory. */
@ParameterizedClass(name = "{0} with {1}")
@CsvSource({"DAEMON, INTERFACE", "SECCOMP_DAEMON, ADDRESS"})
class StockProgramsIT extends StockProgramsTestBase {
    private static final int MAX_QPERF_REJECTIONS = 50;

    StockProgramsIT(Backend backend, Addressing addressing) {
        super(backend, addressing);
    }

    static Stream<Arguments> pingpongs() {
        return withAndWithout(" -e", Stream.of("rc", "uc", "ud", "srq").map("ibv_%s_pingpong"::formatted));
    }

    static Stream<Arguments> perftests() {
        Stream<String> names = Stream.of("send", "write", "read", "atomic")
                .flatMap(verb -> Stream.of("ib_" + verb + "_bw", "ib_" + verb + "_lat"));
        return withAndWithout(" -R", names);
    }

    private static Stream<Arguments> withAndWithout(String option, Stream<String> programs) {
        return onEverySide(programs.flatMap(program -> Stream.of(program, program + option)));
    }

    @Test
    void theStatusSaysHowMemoryIsReached() {
        HostProcess server = startCmServer(Placement.LOOPBACK, "rping -s -P -S 5000");

        ping(Placement.LOOPBACK);

        String way = backend == Backend.SECCOMP_DAEMON ? "/proc" : "process_vm_writev";
        assertThat(lab.host(Map.of(), ReleaseLayout.asUser(List.of(ReleaseLayout.LAUNCHER, "daemon", "status")))
                        .succeeds())
                .contains("process %d, as jrxe0, reached through %s\n".formatted(server.pid(), way));
    }

    /** Each end sleeps for three seconds after it joins, so the three pairs overlap. */
    @Test
    void mckey() {
        List<TestProgram> programs = new ArrayList<>();
        for (Placement side : Placement.values()) {
            String mckey = "stdbuf -oL mckey -m 239.47.91." + (side.ordinal() + 1) + " -b ";
            TestProgram receiver = start(side, mckey + side.address());
            receiver.awaitOutput("joined dgid");
            programs.add(receiver);
            String sender = mckey + side.peer().address() + " -s";
            programs.add(start(side.peer(), side.peer() == Placement.KERNEL ? Guest.yieldingToRxe(sender) : sender));
        }

        assertCompletes(programs.toArray(TestProgram[]::new));
    }

    /** Without the connection manager, qperf addresses by LID, which no RoCE device has. */
    @ParameterizedTest
    @EnumSource
    void qperf(Placement side) {
        List<String> tests = List.of(
                "rc_bw",
                "rc_bi_bw",
                "rc_lat",
                "rc_rdma_read_bw",
                "rc_rdma_read_lat",
                "rc_rdma_write_bw",
                "rc_rdma_write_lat",
                "rc_rdma_write_poll_lat",
                "rc_compare_swap_mr",
                "rc_fetch_add_mr",
                "ver_rc_compare_swap",
                "ver_rc_fetch_add");
        int serverPort = startQperfServer(side);
        int rejections = 0;

        for (List<String> batch : tests.stream()
                .gather(Gatherers.windowFixed(side == Placement.KERNEL ? 1 : 4))
                .toList()) {
            TestProgram client = startQperfClient(side, serverPort, batch);
            // qperf announces its CM port before it listens, so the emulated guest may reject a quick client. That
            // server then waits out its timeout, and needs replacing.
            while (side == Placement.KERNEL
                    && client.awaitExit() != 0
                    && client.output().contains("Event rejected")
                    && rejections++ < MAX_QPERF_REJECTIONS) {
                serverPort = startQperfServer(side);
                client = startQperfClient(side, serverPort, batch);
            }
            String output = client.succeeds();

            batch.forEach(test -> assertThat(output).containsPattern(test + ":\n +\\w+ += +[\\d.,]*[1-9]"));
        }
    }

    private int startQperfServer(Placement side) {
        int serverPort = KernelLab.nextPort();
        side.awaitTcpListener(start(side, "qperf -lp " + serverPort), serverPort);
        return serverPort;
    }

    private TestProgram startQperfClient(Placement server, int serverPort, List<String> tests) {
        return start(
                server.peer(),
                "qperf -lp %d -cm1 -t 1 -to 60 %s %s".formatted(serverPort, server.address(), String.join(" ", tests)));
    }
}
