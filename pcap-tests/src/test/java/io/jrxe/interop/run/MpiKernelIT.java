package io.jrxe.interop.run;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.interop.lab.Guest;
import io.jrxe.interop.lab.HostNamespace;
import io.jrxe.interop.lab.TestProgram;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** An Open MPI job with two ranks on the daemon and two on the kernel. */
class MpiKernelIT extends RunTestBase {
    private static final Path AGENT = ReleaseLayout.HOME.resolve("guest-agent");
    private static final Path PROGRAM = MpiProgram.compileInto(ReleaseLayout.HOME);

    MpiKernelIT() {
        super(Backend.DAEMON, Addressing.INTERFACE);
    }

    /** The program must have one path on both hosts, and the guest cannot see the user's home. */
    @BeforeAll
    static void copyProgramToGuest() {
        Guest.run("install -D '%s' %s".formatted(MpiProgram.compileInto(Guest.SHARE), PROGRAM));
    }

    /**
     * Only the guest needs settings. rxe does not tell UCX 1.13 the IP version of a datagram, and its CQs are too small
     * for libfabric's default number of peers.
     */
    @BeforeAll
    static void writeRemoteShell() throws IOException {
        Path onPeer = ReleaseLayout.HOME.resolve("on-peer");
        HostNamespace.run("sh", "-ec", "install \"$(command -v on-peer)\" \"$0\"", onPeer.toString());
        Files.writeString(AGENT, """
                #!/bin/sh
                shift
                exec %s "hostname guest; export HOME=/tmp UCX_UD_VERBS_ETH_DGID_CHECK=n FI_UNIVERSE_SIZE=4; $*"
                """.formatted(onPeer));
        Files.setPosixFilePermissions(AGENT, PosixFilePermissions.fromString("rwxr-xr-x"));
        // The guest starts no further host, but its orted insists that the agent exists.
        Guest.run("install -D /bin/false " + AGENT);
    }

    @ParameterizedTest
    @EnumSource
    void twoRanksOnEachSide(MpiTransport transport) {
        DaemonStatus before = JRXE_RUN.status();
        String command = "%s --mca plm_rsh_agent %s -H %s:2,%s:2 %s %s"
                .formatted(MpiProgram.MPIRUN, AGENT, HostNamespace.IP, Guest.IP, transport.options(), PROGRAM);

        TestProgram mpirun = start(Placement.JRXE, command);
        // Loading Open MPI takes the emulated guest most of the time, so that has a deadline of its own.
        mpirun.awaitOutput("started");

        assertThat(mpirun.succeeds()).contains(MpiProgram.SUCCESS);
        assertThat(JRXE_RUN.status().numberAfter("rcvd_payload_bytes") - before.numberAfter("rcvd_payload_bytes"))
                .isGreaterThan(MpiProgram.BYTES_TO_OTHER_HOST);
    }
}
