package io.jrxe.daemon;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.SymbolLookup;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Programs with a runtime of their own get the device, through {@code tidy.c} as a library. */
class LanguagesTest {
    @AutoClose
    private static Host host;

    private static String library;

    static final class ForeignCaller {
        @SuppressWarnings("restricted")
        static void main(String[] arguments) throws Throwable {
            var function = SymbolLookup.libraryLookup(Path.of(arguments[0]), Arena.global())
                    .findOrThrow("use_device");
            Linker.nativeLinker()
                    .downcallHandle(function, FunctionDescriptor.ofVoid())
                    .invoke();
            System.out.println("done");
        }

        private ForeignCaller() {}
    }

    @BeforeAll
    static void createHost() throws Exception {
        host = Host.create();
        library = Toolchain.build("tidy", "-shared");
    }

    @Test
    void go() throws Exception {
        Prerequisites.requireTool("go");
        String executable = Workspace.ROOT.resolve("goroutines").toString();
        var variables = Map.of(
                "CGO_ENABLED",
                "1",
                "CGO_LDFLAGS",
                "-Wl,--no-as-needed " + library,
                "GOCACHE",
                Path.of("target/go-cache").toAbsolutePath().toString());
        new Program(Path.of("src/test/go"), variables, List.of("go", "build", "-o", executable, "goroutines.go"))
                .finish()
                .succeeds();
        assertThat(host.run(executable).succeedsQuietly()).isEqualTo("done\n");
    }

    @Test
    void javaThroughTheForeignFunctionApi() throws Exception {
        assertThat(host.run(Toolchain.java(ForeignCaller.class, library)).succeedsQuietly())
                .isEqualTo("done\n");
    }

    @Test
    void forkedPythonWorkers() throws Exception {
        Prerequisites.requireTool("python3");
        String script =
                Path.of("src/test/python/forked_workers.py").toAbsolutePath().toString();
        assertThat(host.run("python3", script, library).succeedsQuietly()).isEqualTo("done\n");
    }
}
