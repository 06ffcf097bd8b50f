package io.jrxe.daemon.stack;

import io.jrxe.daemon.linux.Errno;
import io.jrxe.host.BlockingThreads;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.SequencedMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The directories that the shim shows as {@code /sys} and {@code /dev}: one for each device and name. One outlasts its
 * device, because a shell may be in it, and is brought up to date whenever a program uses it.
 */
public final class SysfsTrees {
    private static final int MAX_TREES = 256;
    private static final String PREFIX = "sysfs-";

    private record Key(DeviceSettings device, String name) {}

    private final Path cacheRoot;
    private final SequencedMap<Key, SysfsTree> trees = new LinkedHashMap<>(16, 0.75f, /* accessOrder= */ true);
    private final Path directory;
    private @Nullable FileChannel lock;
    private int made;

    public SysfsTrees(Path cacheRoot, long uniqueNumber) {
        this.cacheRoot = cacheRoot;
        this.directory = cacheRoot.resolve(PREFIX + Long.toHexString(uniqueNumber));
    }

    public Path rootFor(Device device, String name) {
        try {
            if (!Files.exists(directory.resolve("lock"))) {
                start();
            }
            SysfsTree tree = trees.computeIfAbsent(
                    new Key(device.settings(), name),
                    _ -> new SysfsTree(directory.resolve(Integer.toString(made++)), name));
            if (trees.size() > MAX_TREES) {
                delete(trees.pollFirstEntry().getValue().root());
            }
            tree.update(device);
            return tree.root();
        } catch (IOException e) {
            throw new Errno(
                    Errno.ENOENT,
                    "The daemon cannot write the device's files in %s (%s). Make room there, or set XDG_CACHE_HOME and run `jrxe daemon stop`."
                            .formatted(directory, e));
        }
    }

    /** Runs again if somebody has emptied the cache. */
    private void start() throws IOException {
        trees.clear();
        if (lock != null) {
            lock.close();
        }
        Files.createDirectories(
                directory, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
        Path draft = directory.resolve("draft");
        lock = FileChannel.open(draft, StandardOpenOption.CREATE, StandardOpenOption.WRITE);
        lock.lock();
        Files.move(draft, directory.resolve("lock"));
        BlockingThreads.execute(this::deleteAbandoned);
    }

    /** A daemon that was killed has left its directory, and released its lock. */
    private void deleteAbandoned() {
        try (DirectoryStream<Path> others = Files.newDirectoryStream(cacheRoot, PREFIX + "*")) {
            for (Path other : others) {
                if (!other.equals(directory) && isAbandoned(other)) {
                    delete(other);
                }
            }
        } catch (IOException _) {
            // The next daemon tries again.
        }
    }

    private static boolean isAbandoned(Path other) {
        try (FileChannel file = FileChannel.open(other.resolve("lock"), StandardOpenOption.WRITE)) {
            return file.tryLock() != null;
        } catch (IOException _) {
            return false;
        }
    }

    private static void delete(Path tree) {
        try (Stream<Path> paths = Files.walk(tree)) {
            paths.sorted(Comparator.reverseOrder())
                    .forEach(path -> path.toFile().delete());
        } catch (IOException | UncheckedIOException _) {
            // Another daemon has been quicker.
        }
    }

    public void close() {
        delete(directory);
    }
}
