package io.jrxe.link.shm;

import io.jrxe.host.HostAddresses;
import io.jrxe.verbs.Gid;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFileAttributes;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.Optional;
import java.util.Set;

/** The directory in which the devices of one user find each other's ring files. A file has its name only briefly. */
public final class RingDirectory {
    /** No device waits this long for its peer, so an older file is that of a process which was killed. */
    static final Duration STALE_AGE = Duration.ofSeconds(10);

    /** This much of the file system, or half if it is small, is left to other programs. */
    private static final long RESERVE_BYTES = 32 << 20;

    private static final Set<PosixFilePermission> PRIVATE = PosixFilePermissions.fromString("rwx------");
    private static final Path THIS_PROCESS = Path.of("/proc/self");

    private final Path parent;

    RingDirectory(Path parent) {
        this.parent = parent;
    }

    public static RingDirectory ofThisHost() {
        return new RingDirectory(Path.of("/dev/shm"));
    }

    /** Why a device would get no ring just now, or nothing if it would. */
    public Optional<String> obstacle() {
        try {
            checkRoom(prepare(), RingFile.BYTES);
            return Optional.empty();
        } catch (IOException e) {
            return Optional.of(e instanceof FileSystemException ? e.toString() : String.valueOf(e.getMessage()));
        }
    }

    /** Creates the directory if need be, checks that nobody else can use it, and deletes its stale files. */
    Path prepare() throws IOException {
        Object user = Files.getAttribute(THIS_PROCESS, "unix:uid");
        Path directory = parent.resolve("jrxe-".concat(user.toString()));
        try {
            Files.createDirectory(directory, PosixFilePermissions.asFileAttribute(PRIVATE));
        } catch (FileAlreadyExistsException _) {
            // It is checked like a new one.
        }
        PosixFileAttributes found =
                Files.readAttributes(directory, PosixFileAttributes.class, LinkOption.NOFOLLOW_LINKS);
        if (!found.isDirectory()
                || !found.permissions().equals(PRIVATE)
                || !Files.getAttribute(directory, "unix:uid", LinkOption.NOFOLLOW_LINKS)
                        .equals(user)) {
            throw new IOException(directory + " is not a directory of this user with mode 0700");
        }
        deleteStaleFiles(directory);
        return directory;
    }

    /** It must not open them, because closing a file drops every lock that this process has on it. */
    private static void deleteStaleFiles(Path directory) throws IOException {
        long limit = System.currentTimeMillis() - STALE_AGE.toMillis();
        try (DirectoryStream<Path> files = Files.newDirectoryStream(directory)) {
            for (Path file : files) {
                long modified = file.toFile().lastModified();
                if (modified != 0 && modified < limit) {
                    var _ = file.toFile().delete();
                }
            }
        }
    }

    /** The same for both ends. An address means something only with its network namespace and UDP port. */
    static String nameFor(Gid one, Gid other, int udpPort) {
        boolean inOrder = isFirst(one, other);
        return String.join(
                "-",
                Integer.toString(RingLayout.VERSION),
                HostAddresses.networkNamespace(),
                Integer.toString(udpPort),
                (inOrder ? one : other).toString(),
                (inOrder ? other : one).toString());
    }

    static boolean isFirst(Gid one, Gid other) {
        return one.high() == other.high() ? one.low() < other.low() : one.high() < other.high();
    }

    static void checkRoom(Path directory, long bytes) throws IOException {
        long total = directory.toFile().getTotalSpace();
        // A tmpfs with no limit reports a size of 0.
        if (total > 0 && directory.toFile().getUsableSpace() - bytes < Math.min(RESERVE_BYTES, total / 2)) {
            throw new IOException(directory.getParent() + " is nearly full");
        }
    }
}
