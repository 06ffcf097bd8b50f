package io.jrxe.interop;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.interop.lab.CProgram;
import io.jrxe.interop.lab.Guest;
import io.jrxe.interop.lab.HostNamespace;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Runs the daemon's C scenarios on Linux's rdma_rxe, to show that they expect what Linux does. */
class KernelScenariosIT {
    static List<String> scenarios() throws IOException {
        List<String> scenarios = new ArrayList<>();
        try (DirectoryStream<Path> sources = Files.newDirectoryStream(CProgram.DAEMON_TESTS, "*.c")) {
            for (Path source : sources) {
                if (Files.readString(source).contains("#include \"scenario.h\"") && !source.endsWith("daemon-only.c")) {
                    Path program = CProgram.compile(source, Guest.SHARE);
                    List<String> names =
                            HostNamespace.run(program.toString()).lines().toList();
                    assertThat(names).as("the scenarios of %s", source).isNotEmpty();
                    names.forEach(name -> scenarios.add(program.getFileName() + " " + name));
                }
            }
        }
        return scenarios.stream().sorted().toList();
    }

    @ParameterizedTest
    @MethodSource("scenarios")
    void holdsOnLinux(String scenario) {
        assertThat(runInGuest(scenario)).isEmpty();
    }

    @Test
    void aShortStressTestHoldsOnLinux() {
        CProgram.compile(CProgram.DAEMON_TESTS.resolve("stress.c"), Guest.SHARE);

        runInGuest("stress 1 3 4");
    }

    private static String runInGuest(String command) {
        return Guest.run("TEST_ADDRESS=%s TEST_GID=%d '%s'/%s".formatted(Guest.IP, Guest.GID, Guest.SHARE, command));
    }
}
