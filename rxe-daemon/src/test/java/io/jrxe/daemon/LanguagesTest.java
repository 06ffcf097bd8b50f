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

/** Programs with a runtime of their own move data, most of them through {@code tidy.c} as a library. */
class LanguagesTest {
    /** The least that one call of {@code use_device} sends. */
    private static final long BYTES_PER_USE = 2000;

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
        host.run(host.control(), "start").succeedsQuietly();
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
        assertMoves(8 * BYTES_PER_USE, executable);
    }

    @Test
    void javaThroughTheForeignFunctionApi() throws Exception {
        assertMoves(BYTES_PER_USE, Toolchain.java(ForeignCaller.class, library));
    }

    @Test
    void javaCallingLibibverbsItself() throws Exception {
        assertMoves(VerbsCaller.BYTES, Toolchain.java(VerbsCaller.class));
    }

    @Test
    void forkedPythonWorkers() throws Exception {
        Prerequisites.requireTool("python3");
        String script =
                Path.of("src/test/python/forked_workers.py").toAbsolutePath().toString();
        assertMoves(BYTES_PER_USE, "python3", script, library);
    }

    private static void assertMoves(long bytes, String... command) throws Exception {
        long before = host.counter("rcvd_payload_bytes");
        assertThat(host.run(command).succeedsQuietly()).isEqualTo("done\n");
        assertThat(host.counter("rcvd_payload_bytes") - before).isGreaterThanOrEqualTo(bytes);
    }
}
