package io.jrxe.interop.run;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.interop.lab.Guest;
import io.jrxe.interop.lab.KernelLab;
import io.jrxe.interop.lab.TestProgram;
import io.jrxe.verbs.cm.PortSpace;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Gatherers;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Debian's own binaries under {@code jrxe run}. Each test has its server on every {@link Placement} in turn. */
class StockProgramsIT {
    private static final int UDADDY_PORT = 7174;

    @RegisterExtension
    final KernelLab lab = new KernelLab();

    private final int port = KernelLab.nextPort();

    static Stream<Arguments> pingpongs() {
        return onEverySide(Stream.of("rc", "uc", "ud", "srq").map("ibv_%s_pingpong"::formatted), " -e");
    }

    static Stream<Arguments> perftests() {
        Stream<String> names = Stream.of("send", "write", "read", "atomic")
                .flatMap(verb -> Stream.of("ib_" + verb + "_bw", "ib_" + verb + "_lat"));
        return onEverySide(names, " -R");
    }

    private static Stream<Arguments> onEverySide(Stream<String> programs, String variant) {
        return programs.flatMap(program -> Stream.of(program, program + variant))
                .flatMap(program -> Stream.of(Placement.values()).map(side -> Arguments.of(program, side)));
    }

    @ParameterizedTest
    @MethodSource("pingpongs")
    void pingpong(String program, Placement side) {
        String command = program + " -c -n 32 -p " + port + " -g ";
        TestProgram server = side.startWithGid(lab, command + side.gidIndex());
        side.awaitTcpListener(server, port);
        TestProgram client = side.peer().startWithGid(lab, command + side.peer().gidIndex() + " " + side.address());

        assertThat(client.succeeds()).contains("32 iters in");
        assertThat(server.succeeds()).contains("32 iters in").doesNotContain("invalid data");
    }

    @ParameterizedTest
    @MethodSource("perftests")
    void perftest(String program, Placement side) {
        String command = program + " -F -n 20 -p " + port;
        TestProgram server;
        TestProgram client;
        if (program.endsWith("-R")) {
            server = side.start(lab, command);
            side.awaitCmListener(server, PortSpace.TCP, port);
            client = side.peer().start(lab, command + " " + side.address());
        } else {
            server = side.startWithGid(lab, command + " -x " + side.gidIndex());
            side.awaitTcpListener(server, port);
            client =
                    side.peer().startWithGid(lab, command + " -x " + side.peer().gidIndex() + " " + side.address());
        }

        assertThat(client.succeeds()).containsPattern("\n +\\d+ +20 +\\d+\\.\\d+");
        server.succeeds();
    }

    @ParameterizedTest
    @EnumSource
    void rping(Placement side) {
        TestProgram server = startCmServer(side, "rping -s -S 5000");

        ping(side);

        server.succeeds();
    }

    @ParameterizedTest
    @EnumSource
    void persistentRpingServesOneClientAfterAnother(Placement side) {
        TestProgram server = startCmServer(side, "rping -s -P -S 5000");

        ping(side);
        ping(side);

        assertThat(server.exitStatus()).isEmpty();
    }

    private void ping(Placement server) {
        String output = startCmClient(server, "rping -c -v -V -C 3 -S 5000 -a").succeeds();
        assertThat(output).contains("ping data: rdma-ping-2: CDEF").doesNotContain("mismatch");
    }

    @ParameterizedTest
    @EnumSource
    void rdmaServerAndClient(Placement side) {
        TestProgram server = startCmServer(side, "rdma_server");

        assertThat(startCmClient(side, "rdma_client -s").succeeds()).contains("rdma_client: end 0");
        assertThat(server.succeeds()).contains("rdma_server: end 0");
    }

    @ParameterizedTest
    @EnumSource
    void ucmatoseWithMigration(Placement side) {
        TestProgram server = startCmServer(side, "ucmatose -m -c 3");

        assertCompletes(startCmClient(side, "ucmatose -m -c 3 -t 8 -s"), server);
    }

    @ParameterizedTest
    @EnumSource
    void udaddy(Placement side) {
        TestProgram server = side.start(lab, "udaddy");
        side.awaitCmListener(server, PortSpace.UDP, UDADDY_PORT);

        assertCompletes(side.peer().start(lab, "udaddy -s " + side.address()), server);
    }

    /** Each end sleeps for three seconds after it joins, so the three pairs overlap as far as they can. */
    @Test
    void mckey() {
        List<TestProgram> programs = new ArrayList<>();
        for (Placement side : Placement.values()) {
            String mckey = "stdbuf -oL mckey -m 239.47.91." + (side.ordinal() + 1) + " -b ";
            // Only one process can own jrxe's address, so the two pairs that cross the wire run one after the other.
            TestProgram receiver = side.start(lab, mckey + side.address());
            receiver.awaitOutput("joined dgid");
            programs.add(receiver);
            String sender = mckey + side.peer().address() + " -s";
            programs.add(
                    side.peer().start(lab, side.peer() == Placement.KERNEL ? Guest.yieldingToRxe(sender) : sender));
            if (side == Placement.JRXE) {
                receiver.awaitExit();
            }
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
        String qperf = "qperf -lp " + port;
        side.awaitTcpListener(side.start(lab, qperf), port);

        // qperf announces its CM port before it listens. A warmed-up client would connect before the emulated guest
        // listens, and be rejected.
        for (List<String> batch : tests.stream()
                .gather(Gatherers.windowFixed(side == Placement.KERNEL ? 1 : 4))
                .toList()) {
            String command = qperf + " -cm1 -t 1 -to 60 " + side.address() + " " + String.join(" ", batch);
            String output = side.peer().start(lab, command).succeeds();

            batch.forEach(test -> assertThat(output).containsPattern(test + ":\n +\\w+ += +[\\d.,]*[1-9]"));
        }
    }

    private TestProgram startCmServer(Placement side, String command) {
        TestProgram server = side.start(lab, command + " -p " + port);
        side.awaitCmListener(server, PortSpace.TCP, port);
        return server;
    }

    private TestProgram startCmClient(Placement server, String commandUpToAddress) {
        return server.peer().start(lab, commandUpToAddress + " " + server.address() + " -p " + port);
    }

    private static void assertCompletes(TestProgram... programs) {
        for (TestProgram program : programs) {
            assertThat(program.succeeds()).contains("data transfers complete", "return status 0");
        }
    }
}
