package io.jrxe.interop.run;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.interop.lab.TestProgram;
import io.jrxe.verbs.cm.PortSpace;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Debian's own binaries under {@code jrxe run}. Each test has its server on every {@link Placement} in turn. A subclass
 * lists its {@code pingpongs} and {@code perftests}.
 */
abstract class StockProgramsTestBase extends RunTestBase {
    private static final int UDADDY_PORT = 7174;

    StockProgramsTestBase(Backend backend, Addressing addressing) {
        super(backend, addressing);
    }

    static Stream<Arguments> onEverySide(Stream<String> programs) {
        return programs.flatMap(program -> Stream.of(Placement.values()).map(side -> Arguments.of(program, side)));
    }

    @ParameterizedTest
    @MethodSource("pingpongs")
    void pingpong(String program, Placement side) {
        String command = program + " -c -n 32 -p " + port + " -g ";
        TestProgram server = startWithGid(side, command + gidIndex(side));
        side.awaitTcpListener(server, port);
        TestProgram client = startWithGid(side.peer(), command + gidIndex(side.peer()) + " " + side.address());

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
            server = start(side, command);
            side.awaitCmListener(server, PortSpace.TCP, port);
            client = start(side.peer(), command + " " + side.address());
        } else {
            server = startWithGid(side, command + " -x " + gidIndex(side));
            side.awaitTcpListener(server, port);
            client = startWithGid(side.peer(), command + " -x " + gidIndex(side.peer()) + " " + side.address());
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

    void ping(Placement server) {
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
        TestProgram server = start(side, "udaddy");
        side.awaitCmListener(server, PortSpace.UDP, UDADDY_PORT);

        assertCompletes(start(side.peer(), "udaddy -s " + side.address()), server);
    }

    static void assertCompletes(TestProgram... programs) {
        for (TestProgram program : programs) {
            assertThat(program.succeeds()).contains("data transfers complete", "return status 0");
        }
    }
}
