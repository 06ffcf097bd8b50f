package io.jrxe.abi;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jrxe.abi.launch.Installation;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class InstallationTest {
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

    private Map<String, String> install(Map<String, String> more) throws IOException {
        var environment = new HashMap<>(Map.of("XDG_CACHE_HOME", cache.toString(), "TMPDIR", temporary.toString()));
        environment.putAll(more);
        return Installation.variablesFor(environment);
    }

    @Test
    void keepsTheUsersLibrariesAndAddsOursOnlyOnce() throws IOException {
        var variables = install(Map.of("LD_LIBRARY_PATH", "/opt/lib", "LD_PRELOAD", "/opt/a.so"));

        String ours = variables.get("JRXE_LIBRARIES");
        assertThat(variables)
                .containsEntry("LD_LIBRARY_PATH", ours + ":/opt/lib")
                .containsEntry("LD_PRELOAD", ours + "/libjrxe-preload.so:/opt/a.so");
        assertThat(install(variables)).isEqualTo(variables);
    }

    @Test
    void restoresAFileThatWasCleanedAway() throws IOException {
        Path options = Path.of(install(Map.of()).get("JRXE_LIBRARIES"), "jvm.options");
        Files.delete(options);

        install(Map.of());

        assertThat(options).content().contains("-Djava.class.path=");
    }

    @Test
    void avoidsADirectoryThatOthersCanWrite() throws IOException {
        Path open = Files.createDirectory(cache.resolve("jrxe-run"));
        Files.setPosixFilePermissions(open, PosixFilePermissions.fromString("rwxrwxrwx"));

        assertThat(install(Map.of()).get("JRXE_LIBRARIES")).startsWith(temporary.toString());
        assertThat(open).isEmptyDirectory();
    }

    @Test
    void saysWhatToDoWhenNoDirectoryIsUsable() {
        assertThatThrownBy(() -> install(Map.of("XDG_CACHE_HOME", cache + "/a b", "TMPDIR", "/dev/null")))
                .hasMessageContainingAll("Set XDG_CACHE_HOME", "LD_PRELOAD cannot hold such a name");
    }
}
