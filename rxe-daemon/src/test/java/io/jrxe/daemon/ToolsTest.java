package io.jrxe.daemon;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Debuggers and checkers need no flag and report nothing, both when the shim starts the daemon and when it finds one. */
class ToolsTest {
    private static final String OUTPUT = "started\ndone\n";

    @AutoClose
    private Host host;

    @BeforeEach
    void createHost() throws Exception {
        host = Host.create();
    }

    @Test
    void gdb() throws Exception {
        Prerequisites.requireTool("gdb");
        for (String out : runTwice("gdb", "-nx", "-batch", "-ex", "run", Toolchain.build("tidy"))) {
            assertThat(out).contains("done\n", "exited normally").doesNotContain("signal", "Detaching");
        }
    }

    @Test
    void valgrind() throws Exception {
        Prerequisites.requireTool("valgrind");
        assertThat(runTwice("valgrind", "--quiet", "--error-exitcode=9", Toolchain.build("tidy")))
                .containsOnly(OUTPUT);
    }

    @ParameterizedTest
    @ValueSource(strings = {"-fsanitize=address", "-fsanitize=thread"})
    void sanitizer(String flag) throws Exception {
        requireWorkingSanitizer(flag);
        assertThat(runTwice(Toolchain.build("tidy", flag))).containsOnly(OUTPUT);
    }

    /** Its library may be missing, or too old for the kernel's address space. */
    private static void requireWorkingSanitizer(String flag) throws Exception {
        Path source = Files.writeString(Workspace.newFile("empty"), "int main(void) { return 0; }");
        String empty = source + ".out";
        Program.Outcome outcome = Toolchain.cc(List.of(flag, "-o", empty, "-xc", source.toString()));
        if (outcome.status() == 0) {
            outcome = new Program(Workspace.ROOT, Map.of(), List.of(empty)).finish();
        }
        Prerequisites.require(outcome.status() == 0, flag + " does not work here: " + outcome.err());
    }

    private List<String> runTwice(String... command) throws Exception {
        String starting = host.run(command).succeedsQuietly();
        DaemonProcess daemon = host.daemon();
        String finding = host.run(command).succeedsQuietly();
        assertThat(host.daemon()).isEqualTo(daemon);
        return List.of(starting, finding);
    }
}
