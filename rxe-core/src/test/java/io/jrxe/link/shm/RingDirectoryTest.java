package io.jrxe.link.shm;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Instant;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RingDirectoryTest {
    @TempDir
    Path parent;

    @Test
    void theDirectoryIsPrivateAndLosesTheFilesOfKilledProcesses() throws IOException {
        Path directory = new RingDirectory(parent).prepare();
        Path stale = Files.createFile(directory.resolve("stale"));
        Path fresh = Files.createFile(directory.resolve("fresh"));
        Files.setLastModifiedTime(stale, FileTime.from(Instant.now().minus(RingDirectory.STALE_AGE.multipliedBy(2))));

        assertThat(new RingDirectory(parent).obstacle()).isEmpty();

        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(directory)))
                .isEqualTo("rwx------");
        assertThat(stale).doesNotExist();
        assertThat(fresh).exists();
    }

    @Test
    void aDirectoryThatOthersCanEnterIsNotUsed() throws IOException {
        Path directory = new RingDirectory(parent).prepare();
        Files.setPosixFilePermissions(directory, PosixFilePermissions.fromString("rwxr-xr-x"));

        assertThat(new RingDirectory(parent).obstacle()).get().asString().contains(directory.toString(), "0700");
    }

    @Test
    void aLinkInPlaceOfTheDirectoryIsNotFollowed() throws IOException {
        Path directory = new RingDirectory(parent).prepare();
        Files.createSymbolicLink(directory, Files.move(directory, parent.resolve("elsewhere")));

        assertThat(new RingDirectory(parent).obstacle()).isPresent();
    }

    @Test
    void aHostWithoutTheFileSystemHasAnObstacle() {
        assertThat(new RingDirectory(parent.resolve("absent")).obstacle())
                .get()
                .asString()
                .contains("absent");
    }
}
