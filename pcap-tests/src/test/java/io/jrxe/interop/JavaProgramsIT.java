package io.jrxe.interop;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.interop.lab.Guest;
import io.jrxe.interop.lab.KernelLab;
import io.jrxe.interop.lab.RdmaStack;
import io.jrxe.interop.lab.Roles;
import io.jrxe.interop.lab.TestProgram;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Runs each Java version of a stock program against the original, in both roles. */
class JavaProgramsIT {
    private static final int ITERATIONS = 64;

    @RegisterExtension
    final KernelLab lab = new KernelLab();

    static Stream<Arguments> pingpongs() {
        return Stream.concat(
                inEach(
                        Roles.all(),
                        "ibv_rc_pingpong -s 3001 -c",
                        "ibv_uc_pingpong -s 3001 -c",
                        "ibv_ud_pingpong -s 1001 -c",
                        "ibv_srq_pingpong -s 3001 -q 4"),
                inEach(Roles.onLinuxLink(), "ibv_rc_pingpong -s 9001 -m 4096 -e"));
    }

    static Stream<Arguments> perftests() {
        return Stream.concat(
                inEach(
                        Roles.all(),
                        "ib_send_bw -s 10000",
                        "ib_write_bw -s 10000",
                        "ib_read_bw -s 10000",
                        "ib_atomic_bw",
                        "ib_send_lat -s 8",
                        "ib_write_lat -s 8",
                        "ib_read_lat -s 8",
                        "ib_atomic_lat"),
                // These flags change the programs' own protocol, which is the same on either link.
                inEach(
                        Roles.onLinuxLink(),
                        "ib_send_bw -s 5000 -b -q 2 -m 1024",
                        "ib_read_bw -s 5000 -R -o 2",
                        "ib_send_lat -s 64 -R -I 64",
                        "ib_send_lat -s 64 -c UD",
                        "ib_write_lat -s 5000 -c UC",
                        "ib_atomic_bw -A CMP_AND_SWAP -e -l 8 -Q 4"));
    }

    private static Stream<Arguments> inEach(List<Roles> roleChoices, String... commands) {
        return Stream.of(commands).flatMap(command -> roleChoices.stream().map(roles -> Arguments.of(command, roles)));
    }

    @ParameterizedTest(name = "{0}, {1}")
    @MethodSource("pingpongs")
    void pingpongPasses(String command, Roles roles) {
        Outputs outputs = run(command, roles, "-g " + Guest.GID, "");

        assertThat(List.of(outputs.client(), outputs.server()))
                .allSatisfy(output ->
                        assertThat(output).contains(ITERATIONS + " iters in").doesNotContain("invalid data"));
    }

    @ParameterizedTest(name = "{0}, {1}")
    @MethodSource("perftests")
    void perftestPasses(String command, Roles roles) {
        // An emulated guest can take longer to answer than the default ACK timeout allows.
        Outputs outputs = run(command + " -F -u 18", roles, "-x " + Guest.GID, "--warm-up 0");

        String size = command.contains("atomic") ? "8" : command.split(" ", -1)[2];
        int iterations = command.contains("-q 2") ? 2 * ITERATIONS : ITERATIONS;
        String resultRow = "(?m)^ *%s\\s+%d\\s+\\d+\\.\\d+".formatted(size, iterations);
        assertThat(outputs.client()).containsPattern(resultRow);
        if (!command.matches("ib_(read|atomic)_lat.*")) {
            assertThat(outputs.server()).containsPattern(resultRow);
        }
    }

    @ParameterizedTest
    @MethodSource("io.jrxe.interop.lab.Roles#all")
    void rdmaClientAndServerPass(Roles roles) {
        int port = KernelLab.nextPort();
        TestProgram server = roles.server().start(lab, "rdma_server -p " + port);
        roles.server().awaitCmListener(server, port);
        TestProgram client = roles.client()
                .start(lab, "rdma_client -s %s -p %d".formatted(roles.server().ip(), port));

        assertThat(client.succeeds()).contains("rdma_client: end 0");
        assertThat(server.succeeds()).contains("rdma_server: end 0");
    }

    private record Outputs(String client, String server) {}

    /** Only the stock program is given its GID index. The Java version must find its own. */
    private Outputs run(String command, Roles roles, String stockFlags, String jrxeFlags) {
        int port = KernelLab.nextPort();
        Function<RdmaStack, String> line = side -> "%s -n %d -p %d %s"
                .formatted(command, ITERATIONS, port, side == RdmaStack.KERNEL ? stockFlags : jrxeFlags);
        TestProgram server = roles.server().start(lab, line.apply(roles.server()));
        if (command.contains(" -R")) {
            roles.server().awaitCmListener(server, port);
        } else {
            roles.server().awaitTcpListener(server, port);
        }
        TestProgram client = roles.client()
                .start(lab, line.apply(roles.client()) + " " + roles.server().ip());
        return new Outputs(client.succeeds(), server.succeeds());
    }
}
