package io.jrxe.interop.run;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.interop.lab.HostNamespace;
import io.jrxe.interop.lab.TestProgram;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Open MPI, started as {@code docs/c-programs.md} says. */
class MpiIT extends ApplicationTestBase {
    private final Path program = MpiProgram.compileInto(ReleaseLayout.HOME);

    @ParameterizedTest
    @EnumSource
    void twoRanksOnEachOfTwoHosts(MpiTransport transport) throws IOException {
        runOnBothHosts(transport.options());
    }

    @ParameterizedTest
    @EnumSource
    void underLossAndReordering(MpiTransport transport) throws IOException {
        runOnBothHosts(transport.options() + " -x JRXE_FAULTS=loss=2%,reorder=1%");

        // UD has no retransmission of its own, so there the sign of a fault is that packets went missing.
        long sent = counted(near, "sent_pkts") + counted(far, "sent_pkts");
        long received = counted(near, "rcvd_pkts") + counted(far, "rcvd_pkts");
        assertThat(sent - received).isGreaterThan(sent / 100);
    }

    @Test
    void fourRanksOnTheDefaultDevice() {
        String command = "%s run -- %s --oversubscribe -n 4 %s %s"
                .formatted(ReleaseLayout.LAUNCHER, MpiProgram.MPIRUN, MpiTransport.UCX_RC.options(), program);

        assertThat(lab.host(Map.of(), near.command(command)).succeeds())
                .contains(MpiProgram.SUCCESS)
                .doesNotContain("jrxe: ");
        assertCarried(near, near, 12 * MpiProgram.MESSAGE_BYTES);
    }

    private void runOnBothHosts(String options) throws IOException {
        Path requests = Files.createTempDirectory(ReleaseLayout.HOME, "rsh").resolve("requests");
        TestProgram mpirun = lab.host(
                Map.of(),
                near.command("%s --mca plm_rsh_agent %s --leave-session-attached -H %s:2,%s:2 %s %s"
                        .formatted(
                                MpiProgram.MPIRUN,
                                serveRemoteShell(requests),
                                near.address,
                                far.address,
                                options,
                                ApplicationHost.onInterface(program.toString()))));

        assertThat(mpirun.succeeds()).contains(MpiProgram.SUCCESS).doesNotContain("jrxe: ");
        assertCarried(near, far, MpiProgram.BYTES_TO_OTHER_HOST);
        assertCarried(far, near, MpiProgram.BYTES_TO_OTHER_HOST);
    }

    /**
     * Returns a stand-in for ssh. An ordinary user cannot enter the far host, so it writes its line to a pipe that a
     * shell there reads.
     */
    private Path serveRemoteShell(Path pipe) throws IOException {
        HostNamespace.run("mkfifo", "-m", "666", pipe.toString());
        Path agent = Files.writeString(pipe.resolveSibling("agent"), "#!/bin/sh\nshift\necho \"$*\" >" + pipe + "\n");
        for (Path path : new Path[] {agent, agent.getParent()}) {
            Files.setPosixFilePermissions(path, PosixFilePermissions.fromString("rwxr-xr-x"));
        }
        lab.host(Map.of(), far.command("sh " + pipe));
        return agent;
    }
}
