package io.jrxe.daemon;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;

/** Makes a test of each scenario of the C programs that include {@code scenario.h}. */
final class Scenarios {
    interface Starter {
        Program start(String executable, String scenario) throws Exception;
    }

    private Scenarios() {}

    static List<String> programs() throws IOException {
        List<String> programs = new ArrayList<>();
        try (Stream<Path> sources = Files.list(Toolchain.SOURCES)) {
            for (Path source : sources.sorted().toList()) {
                if (Files.readString(source).contains("#include \"scenario.h\"")) {
                    programs.add(source.getFileName().toString().replace(".c", ""));
                }
            }
        }
        return programs;
    }

    /** A test also fails if it has left a line in the log of the host's daemon. */
    static List<DynamicTest> of(List<String> programs, Host host, Starter starter) throws Exception {
        List<DynamicTest> tests = new ArrayList<>();
        for (String program : programs) {
            String executable = Toolchain.build(program);
            String names = new Program(Workspace.ROOT, Map.of(), List.of(executable))
                    .finish()
                    .succeedsQuietly();
            assertThat(names).as("the scenarios of %s", program).isNotEmpty();
            for (String scenario : names.lines().toList()) {
                String name = program + " " + scenario;
                tests.add(dynamicTest(name, () -> {
                    // Surefire reports a dynamic test by its number alone.
                    assertThat(starter.start(executable, scenario).finish())
                            .as(name)
                            .isEqualTo(new Program.Outcome(0, "", ""));
                    assertThat(host.takeLog()).as("the log after %s", name).isEmpty();
                }));
            }
        }
        return tests;
    }
}
