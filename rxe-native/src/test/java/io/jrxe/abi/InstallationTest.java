package io.jrxe.abi;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jrxe.abi.launch.DaemonInstallation;
import io.jrxe.abi.launch.InProcessInstallation;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class InstallationTest {
    private static final Map<String, String> USERS =
            Map.of("LD_LIBRARY_PATH", "/opt/lib", "LD_PRELOAD", "/opt/a.so", "ASAN_OPTIONS", "detect_leaks=0");

    @TempDir
    Path cache;

    @TempDir
    Path temporary;

    @BeforeEach
    void needsTheLibraries() {
        Toolchain.library();
    }

    /** JUnit warns of every link that it has to delete. */
    @AfterEach
    void deleteLinks() throws IOException {
        try (Stream<Path> cached = Files.walk(cache);
                Stream<Path> others = Files.walk(temporary)) {
            for (Path link :
                    Stream.concat(cached, others).filter(Files::isSymbolicLink).toList()) {
                Files.delete(link);
            }
        }
    }

    private Map<String, String> environment(Map<String, String> more) {
        var environment = new HashMap<>(Map.of("XDG_CACHE_HOME", cache.toString(), "TMPDIR", temporary.toString()));
        environment.putAll(more);
        return environment;
    }

    private Map<String, String> inProcess(Map<String, String> more) throws IOException {
        return InProcessInstallation.variablesFor(environment(more));
    }

    private Map<String, String> onDaemon(Map<String, String> more) throws IOException {
        return DaemonInstallation.variablesFor(environment(more));
    }

    private Path daemonDirectory(Map<String, String> more) throws IOException {
        return DaemonInstallation.install(environment(more));
    }

    @Test
    void inProcessKeepsTheUsersEntriesAndAddsOursOnlyOnce() throws IOException {
        var variables = inProcess(USERS);

        String ours = variables.get("JRXE_LIBRARIES");
        assertThat(variables)
                .containsEntry("LD_LIBRARY_PATH", ours + ":/opt/lib")
                .containsEntry(
                        "LD_PRELOAD",
                        ours + "/libjrxe-preload.so:" + daemonDirectory(Map.of()) + "/libjrxe-shim.so:/opt/a.so")
                .containsEntry("ASAN_OPTIONS", "detect_leaks=0");
        assertThat(inProcess(variables)).isEqualTo(variables);
    }

    @Test
    void theDaemonKeepsTheUsersEntriesAndAddsOursOnlyOnce() throws IOException {
        var variables = onDaemon(USERS);

        assertThat(variables)
                .containsEntry("LD_LIBRARY_PATH", "/opt/lib")
                .containsEntry("LD_PRELOAD", variables.get("JRXE_LIBRARIES") + "/libjrxe-shim.so:/opt/a.so")
                .containsEntry("ASAN_OPTIONS", "verify_asan_link_order=0:detect_leaks=0");
        assertThat(onDaemon(variables)).isEqualTo(variables);
        assertThat(onDaemon(Map.of())).containsOnlyKeys("JRXE_LIBRARIES", "LD_PRELOAD", "ASAN_OPTIONS");
    }

    @Test
    void aNestedRunDropsWhatTheOtherKindAdded() throws IOException {
        assertThat(onDaemon(inProcess(USERS))).isEqualTo(onDaemon(USERS));
        assertThat(inProcess(onDaemon(USERS))).isEqualTo(inProcess(USERS));
        assertThat(onDaemon(inProcess(Map.of()))).containsEntry("LD_LIBRARY_PATH", "");
    }

    @Test
    void aNestedRunKeepsTheUsersOwnWordsBesideOurs() throws IOException {
        var outer = new HashMap<>(inProcess(Map.of()));
        outer.put("LD_PRELOAD", outer.get("LD_PRELOAD") + " /opt/a.so");
        outer.put("ASAN_OPTIONS", "verify_asan_link_order=0");

        var inner = inProcess(outer);

        assertThat(inner.get("LD_PRELOAD")).endsWith("/libjrxe-shim.so:/opt/a.so");
        assertThat(inner).containsEntry("ASAN_OPTIONS", "verify_asan_link_order=0");
    }

    @Test
    void theDaemonsDirectoryIgnoresSettingsAndItsNameIgnoresTheCache() throws IOException {
        Path directory = daemonDirectory(Map.of());
        Path elsewhere = daemonDirectory(Map.of("XDG_CACHE_HOME", temporary.toString()));

        assertThat(daemonDirectory(Map.of("JRXE_NAME", "rxe7", "JRXE_JAVA_OPTS", "-Xmx1g")))
                .isEqualTo(directory);
        assertThat(directory.resolve("jrxe-control")).isExecutable();
        assertThat(elsewhere).startsWith(temporary);
        assertThat(directory.resolve("daemon.id"))
                .hasSameBinaryContentAs(elsewhere.resolve("daemon.id"))
                .content()
                .matches("[0-9a-f]{16}");
    }

    @Test
    void aNewBuildGetsANewDaemon() throws IOException {
        Path jar = Files.createFile(temporary.resolve("a.jar"));
        Path loose = Files.createFile(
                Files.createDirectories(temporary.resolve("io/jrxe")).resolve("A.class"));
        System.setProperty("jdk.module.path", jar + ":" + temporary);
        try {
            for (Path rebuilt : List.of(jar, loose)) {
                String before = Files.readString(daemonDirectory(Map.of()).resolve("daemon.id"));
                Files.setLastModifiedTime(rebuilt, FileTime.fromMillis(0));

                assertThat(daemonDirectory(Map.of()).resolve("daemon.id"))
                        .content()
                        .isNotEqualTo(before);
            }
        } finally {
            System.clearProperty("jdk.module.path");
        }
    }

    @Test
    void preloadingLibibverbsFromTheDaemonsDirectoryIsHarmless() throws Exception {
        var variables = new HashMap<>(onDaemon(Map.of()));
        variables.merge(
                "LD_PRELOAD",
                variables.get("JRXE_LIBRARIES") + "/libibverbs.so.1",
                (given, added) -> added + ":" + given);

        var outcome = Toolchain.run(variables, List.of("cat", "/proc/self/maps"));

        assertThat(outcome.err()).isEmpty();
        assertThat(outcome.succeeds().lines())
                .filteredOn(line -> line.matches(".* r-xp .*jrxe-run.*"))
                .hasSize(1);
    }

    @Test
    void restoresAFileThatWasCleanedAway() throws IOException {
        Path options = Path.of(inProcess(Map.of()).get("JRXE_LIBRARIES"), "jvm.options");
        Files.delete(options);

        inProcess(Map.of());

        assertThat(options).content().contains("-Djava.class.path=");
    }

    @Test
    void avoidsADirectoryThatOthersCanWrite() throws IOException {
        Path open = Files.createDirectory(cache.resolve("jrxe-run"));
        Files.setPosixFilePermissions(open, PosixFilePermissions.fromString("rwxrwxrwx"));

        assertThat(inProcess(Map.of()).get("JRXE_LIBRARIES")).startsWith(temporary.toString());
        assertThat(open).isEmptyDirectory();
    }

    @Test
    void saysWhatToDoWhenNoDirectoryIsUsable() {
        assertThatThrownBy(() -> inProcess(Map.of("XDG_CACHE_HOME", cache + "/a b", "TMPDIR", "/dev/null")))
                .hasMessageContainingAll("Set XDG_CACHE_HOME", "LD_PRELOAD cannot hold such a name");
    }
}
