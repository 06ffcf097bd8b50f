package io.jrxe.abi;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.jrxe.abi.build.LibraryBuild;
import io.jrxe.abi.launch.Libraries;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The compiled files suit the architectures and the oldest glibc that the manual names. */
class PlatformsTest {
    private static final Pattern NEEDED_VERSION = Pattern.compile("Name: (GLIBC_\\S+)");
    private static final String UP_TO_2_17 = "GLIBC_2\\.(\\d|1[0-7])(\\.\\d+)?";

    @ParameterizedTest
    @CsvSource({"linux-amd64, X86-64", "linux-aarch64, AArch64"})
    void everyFileIsForItsArchitectureAndNeedsNoGlibcAfter217(String platform, String machine) throws Exception {
        Path directory =
                Path.of("target/classes", Libraries.resourceDirectory(platform)).toAbsolutePath();
        assumeTrue(Files.exists(directory.resolve(Libraries.SHIM)), "The build had no compiler for " + platform);
        List<String> names = platform.equals(Libraries.platform())
                ? List.of(Libraries.SHIM, Libraries.CONTROL, Libraries.PRELOAD, Libraries.VERBS)
                : List.of(Libraries.SHIM, Libraries.CONTROL);

        for (String name : names) {
            String file = directory.resolve(name).toString();
            String elf = Toolchain.run(
                            Map.of("LC_ALL", "C"),
                            List.of("readelf", "--file-header", "--dynamic", "--version-info", file))
                    .succeeds();

            assertThat(elf).as(name).containsPattern("Machine:.* " + machine).doesNotContain("(RELR)");
            assertThat(NEEDED_VERSION.matcher(elf).results().map(version -> version.group(1)))
                    .as("the versions that %s needs", name)
                    .isNotEmpty()
                    .allMatch(version -> version.matches(UP_TO_2_17));
        }
    }

    @ParameterizedTest
    @CsvSource({"optional, 0, will not work", "required, 1, no-such-cc", "yes, 1, required or optional"})
    void aMissingCompilerFailsOnlyABuildThatRequiresIt(String cross, int status, String message, @TempDir Path output)
            throws Exception {
        Toolchain.library();

        Toolchain.Outcome build = Toolchain.run(
                Map.of("CC", "no-such-cc", "CROSS_CC", "no-such-cc"),
                List.of(
                        Path.of(System.getProperty("java.home"), "bin/java").toString(),
                        "-cp",
                        Path.of("target/classes").toAbsolutePath().toString(),
                        LibraryBuild.class.getName(),
                        Path.of("src/main/c").toAbsolutePath().toString(),
                        output.toString(),
                        output.toString(),
                        cross));

        assertThat(build.status()).isEqualTo(status);
        assertThat(build.out()).contains(message);
    }
}
