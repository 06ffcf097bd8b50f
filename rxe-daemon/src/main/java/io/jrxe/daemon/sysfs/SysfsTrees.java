package io.jrxe.daemon.sysfs;

import io.jrxe.daemon.client.Client;
import io.jrxe.daemon.linux.Errno;
import io.jrxe.daemon.stack.DeviceSettings;
import io.jrxe.daemon.stack.VisibleDevice;
import io.jrxe.host.BlockingThreads;
import io.jrxe.time.Timers;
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
import java.util.List;
import java.util.SequencedMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The directories that the shim shows as {@code /sys} and {@code /dev}: one for each list of devices. One outlasts its
 * devices, because a shell may be in it, and is brought up to date whenever a program uses it.
 */
public final class SysfsTrees {
    private static final int MAX_TREES = 256;
    private static final String PREFIX = "sysfs-";

    /** JRXE_SYSFS_ROOT, by which the shim knows such a directory. */
    private static final String ROOT = "jrxe-sysroot";

    /** While counters change, this is how often their files are written for a program that keeps them open. */
    private static final long REFRESH_NANOS = 200_000_000;

    private record Entry(int number, String name, DeviceSettings settings) {}

    private record Key(List<Entry> devices, boolean isPortTakenDown) {}

    private final Path cacheRoot;
    private final SequencedMap<Key, SysfsTree> trees = new LinkedHashMap<>(16, 0.75f, /* accessOrder= */ true);
    private final Path directory;
    private @Nullable FileChannel lock;
    private int made;
    private long refreshAt = Timers.NEVER;

    public SysfsTrees(Path cacheRoot, long uniqueNumber) {
        this.cacheRoot = cacheRoot;
        this.directory = cacheRoot.resolve(PREFIX + Long.toHexString(uniqueNumber));
    }

    public Path rootFor(Client client) {
        List<VisibleDevice> devices = client.devices().all();
        var key = new Key(
                devices.stream()
                        .map(each -> new Entry(
                                each.number(), each.name(), each.device().settings()))
                        .toList(),
                client.stack().faults().isPortDown(client.owner().number()));
        try {
            if (!Files.exists(directory.resolve("lock"))) {
                start();
            }
            SysfsTree tree = trees.computeIfAbsent(
                    key, _ -> new SysfsTree(directory.resolve(Integer.toString(made++), ROOT), key.isPortTakenDown));
            if (trees.size() > MAX_TREES) {
                delete(trees.pollFirstEntry().getValue().root().resolveSibling(""));
            }
            tree.update(devices);
            return tree.root();
        } catch (IOException e) {
            throw new Errno(
                    Errno.ENOENT,
                    "The daemon cannot write the device's files in %s (%s). Make room there, or set XDG_CACHE_HOME and run `jrxe daemon stop`."
                            .formatted(directory, e));
        }
    }

    /** Is called whenever the daemon has done something, and returns when to call it again. */
    public long refresh(long now) {
        if (refreshAt == Timers.NEVER) {
            refreshAt = now + REFRESH_NANOS;
        } else if (now >= refreshAt) {
            refreshAt = refreshTrees() ? now + REFRESH_NANOS : Timers.NEVER;
        }
        return refreshAt;
    }

    private boolean refreshTrees() {
        boolean changed = false;
        for (SysfsTree tree : trees.values()) {
            try {
                changed |= tree.refresh();
            } catch (IOException _) {
                // The next program that uses the tree is told.
            }
        }
        return changed;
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
