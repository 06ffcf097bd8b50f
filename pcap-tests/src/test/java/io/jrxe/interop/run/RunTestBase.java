package io.jrxe.interop.run;

import io.jrxe.interop.lab.CProgram;
import io.jrxe.interop.lab.Guest;
import io.jrxe.interop.lab.HostNamespace;
import io.jrxe.interop.lab.HostProcess;
import io.jrxe.interop.lab.KernelLab;
import io.jrxe.interop.lab.TestProgram;
import io.jrxe.verbs.cm.PortSpace;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Starts a test's programs, under {@code jrxe run} or on the kernel. */
abstract class RunTestBase {
    @RegisterExtension
    static final JrxeRun JRXE_RUN = new JrxeRun();

    @RegisterExtension
    final KernelLab lab = new KernelLab();

    final int port = KernelLab.nextPort();
    final Backend backend;
    private final Addressing addressing;

    RunTestBase(Backend backend, Addressing addressing) {
        this.backend = backend;
        this.addressing = addressing;
    }

    /** Builds a file of {@code src/test/c} into each side's {@link Placement#directory}. */
    static void compileForEverySide(String source, String... options) {
        for (Placement side : List.of(Placement.JRXE, Placement.KERNEL)) {
            CProgram.compile(Path.of("src/test/c", source), side.directory(), options);
        }
    }

    @BeforeEach
    void useBackend() {
        JRXE_RUN.use(backend);
        if (backend != Backend.IN_PROCESS) {
            lab.reportOnFailure(
                    () -> "---- jrxe daemon status\n" + JRXE_RUN.status().text());
        }
    }

    /** Starts a program that uses the connection manager. */
    HostProcess start(Placement side, String command) {
        return start(side, Map.of(), command);
    }

    /** Starts a program that tells its peer the GID at {@link #gidIndex}. */
    HostProcess startWithGid(Placement side, String command) {
        boolean needsAddress = side == Placement.JRXE && addressing == Addressing.ADDRESS;
        return start(side, needsAddress ? Map.of("JRXE_ADDRESS", HostNamespace.IP) : Map.of(), command);
    }

    private HostProcess start(Placement side, Map<String, String> settings, String command) {
        if (side == Placement.KERNEL) {
            return lab.guest(command);
        }
        boolean onInterface = side == Placement.JRXE && addressing == Addressing.INTERFACE;
        List<String> options = onInterface ? List.of("-i", HostNamespace.INTERFACE) : List.of();
        return lab.host(settings, JRXE_RUN.quickCommand(options, command));
    }

    int gidIndex(Placement side) {
        if (side == Placement.KERNEL) {
            return Guest.GID;
        }
        return addressing == Addressing.INTERFACE ? 1 : 0;
    }

    HostProcess startCmServer(Placement side, String command) {
        HostProcess server = start(side, command + " -p " + port);
        side.awaitCmListener(server, PortSpace.TCP, port);
        return server;
    }

    TestProgram startCmClient(Placement server, String commandUpToAddress) {
        return start(server.peer(), commandUpToAddress + " " + server.address() + " -p " + port);
    }
}
