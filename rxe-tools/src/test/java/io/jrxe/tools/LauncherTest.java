package io.jrxe.tools;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFilePermission;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Runs the real script in a made-up checkout, whose java and mvn are scripts that say how they were called. */
@EnabledOnOs(OS.LINUX)
class LauncherTest {
    private static final String JAVA = """
            for argument; do
              case $argument in
                -XX:AOTCacheOutput=*) echo train >>"${0%/*}/calls"; [ ! -e "${0%/*}/gate" ] || cat "${0%/*}/gate"; [ ! -e "${0%/*}/broken" ] && echo classes >"${argument#*=}"; exit ;;
                --env) words=$*; echo "export ASKED='${words#*.Jrxe }'"; exit ;;
                --print-control) echo "${0%/*}/jrxe-control"; exit ;;
              esac
            done
            echo "pid $$"
            printf '<%s>\\n' "$@"
            exit 7
            """;
    private static final String MAVEN = """
            echo build >>"${0%/*}/calls"
            [ -e broken ] && echo '[ERROR] Cannot compile' && exit 1
            mkdir -p rxe-tools/target/lib && date +%N | tee rxe-tools/target/lib/core.jar >rxe-tools/target/rxe-tools-1.jar
            """;

    @TempDir
    Path home;

    private Path checkout;
    private Path launcher;
    private Path source;
    private Path bin;
    private final Map<String, String> environment = new HashMap<>();

    private record LauncherRun(long pid, int status, String output) {}

    @BeforeEach
    void makeCheckoutAndJdk() throws IOException {
        checkout = home.resolve("my checkout");
        write(checkout.resolve("rxe-tools/pom.xml"), "");
        source = write(checkout.resolve("rxe-core/src/main/Source.java"), "");
        launcher = script(checkout.resolve("jrxe"), Files.readString(Path.of("../jrxe")));
        bin = home.resolve("jdk/bin");
        write(home.resolve("jdk/release"), "IMPLEMENTOR=\"Nobody\"\nJAVA_VERSION=\"26.0.1\"\n");
        script(bin.resolve("java"), JAVA);
        script(bin.resolve("javac"), "");
        script(bin.resolve("mvn"), MAVEN);
        environment.putAll(Map.of("HOME", home.toString(), "PATH", bin + ":/usr/bin:/bin"));
    }

    @Test
    void becomesTheJvmSoThatSignalsAndStatusPassThrough() throws Exception {
        LauncherRun run = run(launcher, "explain", "two words", "*", "");

        assertThat(run.output()).contains("pid " + run.pid()).endsWith("<explain>\n<two words>\n<*>\n<>\n");
        assertThat(run.status()).isEqualTo(7);
    }

    @Test
    void buildsAndTrainsOnceForCommandsThatStartTogether() throws Exception {
        var commands = new ArrayList<Process>();
        for (int i = 0; i < 16; i++) {
            commands.add(start(launcher, "demo"));
        }

        for (Process command : commands) {
            assertThat(finish(command).output()).contains("-XX:AOTCache=");
        }
        assertThat(calls()).containsExactly("build", "train");
    }

    @Test
    void aFirstRunHoldsUpNobodyWithAnotherCache() throws Exception {
        Path installed = script(home.resolve("opt/bin/jrxe"), Files.readString(launcher));
        write(home.resolve("opt/lib/tools.jar"), "");
        Path gate = bin.resolve("gate");
        assertThat(new ProcessBuilder("mkfifo", gate.toString()).start().waitFor())
                .isZero();
        Process stalled = start(installed, "demo");

        // A FIFO opens when its reader has come, so the first run is now in the middle of training.
        try (var _ = Files.newOutputStream(gate)) {
            Files.delete(gate);
            environment.put("XDG_CACHE_HOME", home.resolve("another user").toString());

            assertThat(run(installed, "demo").output()).contains("-XX:AOTCache=");
            assertThat(stalled.isAlive()).isTrue();
        }
        assertThat(finish(stalled).output()).contains("-XX:AOTCache=");
    }

    @Test
    void aWarmCommandTakesNoLockAndOthersCannotOpenIt() throws Exception {
        run(launcher, "demo");
        script(bin.resolve("flock"), "echo lock >>\"${0%/*}/calls\"");

        run(launcher, "demo");

        assertThat(calls()).containsExactly("build", "train");
        assertThat(Files.getPosixFilePermissions(checkout.resolve("rxe-tools/target/jrxe.lock")))
                .doesNotContain(PosixFilePermission.GROUP_READ, PosixFilePermission.OTHERS_READ);
    }

    @Test
    void doesNotTrustTheJarOfABuildThatWasKilled() throws Exception {
        run(launcher, "demo");
        write(checkout.resolve("rxe-tools/target/building"), "");

        assertThat(run(launcher, "demo").output()).contains("building");
        assertThat(run(launcher, "demo").output()).doesNotContain("building");
    }

    @Test
    void shrinksTheJvmOnlyUnderALimitOnAddressSpace() throws Exception {
        Path limited = script(home.resolve("limited"), "ulimit -v 4194304 && exec sh \"$@\"");

        assertThat(run(limited, launcher.toString(), "demo").output()).contains("-XX:CompressedClassSpaceSize=");
        assertThat(calls()).containsExactly("build");
        assertThat(run(launcher, "demo").output()).contains("-XX:AOTCache=").doesNotContain("Size=", "-Xmx");
    }

    @Test
    void buildsAgainOnlyAfterASourceChanges() throws Exception {
        run(launcher, "demo");
        assertThat(run(launcher, "demo").output()).doesNotContain("building");

        Files.setLastModifiedTime(source, FileTime.from(Instant.now().plusSeconds(1)));
        assertThat(run(launcher, "demo").output()).contains("building");
        assertThat(calls()).containsExactly("build", "train", "build", "train");
    }

    @Test
    void showsTheErrorsOfAFailedBuild() throws Exception {
        write(checkout.resolve("broken"), "");

        LauncherRun run = run(launcher, "demo");

        assertThat(run.output()).contains("Cannot compile", "The build failed").doesNotContain("<demo>");
        assertThat(run.status()).isEqualTo(1);
    }

    @Test
    void runsWithoutACacheThatCannotBeMadeAndDoesNotTryAgain() throws Exception {
        write(bin.resolve("broken"), "");
        run(launcher, "demo");

        assertThat(run(launcher, "demo").output())
                .startsWith("pid")
                .contains("<demo>")
                .doesNotContain("AOTCache");
        assertThat(calls()).containsExactly("build", "train");
    }

    @Test
    void runsFromAnArchiveThroughALinkWithNowhereToCache() throws Exception {
        Path installed = script(home.resolve("opt/bin/jrxe"), Files.readString(launcher));
        Path jar = write(home.resolve("opt/lib/tools.jar"), "");
        environment.put("XDG_CACHE_HOME", jar.toString());

        LauncherRun run = run(Files.createSymbolicLink(home.resolve("link"), installed), "demo");

        assertThat(run.output())
                .startsWith("pid")
                .contains("<" + jar.toRealPath() + ">")
                .doesNotContain("AOTCache");
    }

    @Test
    void passesOverAJavaHomeThatIsTooOld() throws Exception {
        script(home.resolve("old/bin/java"), "echo too old");
        write(home.resolve("old/release"), "JAVA_VERSION=\"17.0.15\"\n");
        environment.put("JAVA_HOME", home.resolve("old").toString());

        assertThat(run(launcher, "demo").output()).contains("<demo>").doesNotContain("too old");
    }

    @Test
    void itsOwnJavaHomeComesFirstAndMustBeRight() throws Exception {
        environment.put("JAVA_HOME", home.resolve("jdk").toString());
        environment.put("JRXE_JAVA_HOME", home.resolve("own").toString());

        assertThat(run(launcher, "demo").output()).contains("JRXE_JAVA_HOME", "no Java 25");

        script(home.resolve("own/bin/java"), "echo its own");
        script(home.resolve("own/bin/javac"), "");
        write(home.resolve("own/release"), "JAVA_VERSION=\"25\"\n");

        assertThat(run(launcher, "demo").output()).contains("its own");
    }

    @Test
    void leavesTheCollectorToAUserWhoChoseOne() throws Exception {
        environment.put("JRXE_JAVA_OPTS", "-XX:+UseZGC -Xmx1g");

        assertThat(run(launcher, "demo").output())
                .contains("<-XX:+UseZGC>\n<-Xmx1g>")
                .doesNotContain("Serial");
    }

    @ParameterizedTest
    @CsvSource({
        "run, run --env",
        "run --, run --env",
        "run --in-process, run --in-process --env",
        "run -i eth0 --, run --interface=eth0 --env",
        "run -ieth0 --in-process, run --interface=eth0 --in-process --env",
        "run -i=eth0, run --interface=eth0 --env",
        "run --in-process --interface=eth0, run --interface=eth0 --in-process --env",
        "run -i lo --interface eth0, run --interface=eth0 --env"
    })
    void becomesTheProgramOfRun(String options, String asked) throws Exception {
        var words = new ArrayList<>(List.of(options.split(" ", -1)));
        words.addAll(List.of("sh", "-c", "echo $$ $ASKED \"$0\"; exit 3", "-i"));

        LauncherRun run = run(launcher, words.toArray(String[]::new));

        assertThat(run.output()).endsWith(run.pid() + " " + asked + " -i\n");
        assertThat(run.status()).isEqualTo(3);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "run",
                "run --",
                "run -i",
                "run -i lo",
                "run -i lo --help",
                "run -i -- true",
                "run -x true",
                "daemon --foreground -h"
            })
    void leavesHelpAndMistakesToTheJvm(String line) throws Exception {
        assertThat(run(launcher, line.split(" ", -1)).output()).endsWith("<" + line.replace(" ", ">\n<") + ">\n");
    }

    @Test
    void becomesTheForegroundDaemon() throws Exception {
        script(bin.resolve("jrxe-control"), "echo $$ \"$@\"");

        LauncherRun run = run(launcher, "daemon", "--foreground");

        assertThat(run.output()).endsWith(run.pid() + " foreground\n");
    }

    private List<String> calls() throws IOException {
        return Files.readAllLines(bin.resolve("calls"));
    }

    private LauncherRun run(Path command, String... args) throws Exception {
        return finish(start(command, args));
    }

    private Process start(Path command, String... args) throws IOException {
        // Naming the shell avoids "text file busy", which a script that was only just written can give.
        var builder = new ProcessBuilder("sh", command.toString())
                .directory(home.toFile())
                .redirectErrorStream(true);
        builder.command().addAll(List.of(args));
        builder.environment().clear();
        builder.environment().putAll(environment);
        return builder.start();
    }

    private static LauncherRun finish(Process process) throws Exception {
        assertThat(process.waitFor(Duration.ofMinutes(1))).isTrue();
        String output = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
        return new LauncherRun(process.pid(), process.exitValue(), output);
    }

    private static Path script(Path file, String lines) throws IOException {
        assertThat(write(file, "#!/bin/sh\n" + lines).toFile().setExecutable(true))
                .isTrue();
        return file;
    }

    private static Path write(Path file, String text) throws IOException {
        Files.createDirectories(file.getParent());
        return Files.writeString(file, text);
    }
}
