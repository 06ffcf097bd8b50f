package io.jrxe.daemon.sysfs;

import io.jrxe.daemon.stack.Device;
import io.jrxe.daemon.stack.VisibleDevice;
import java.io.IOException;
import java.nio.channels.SeekableByteChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.ToLongFunction;

/** One directory that stands for the root of {@code /sys} and {@code /dev}, with the files of some devices. */
final class SysfsTree {
    private static final FileAttribute<Set<PosixFilePermission>> READ_ONLY =
            PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("r--r--r--"));
    private static final Set<PosixFilePermission> WRITABLE = PosixFilePermissions.fromString("rw-r--r--");

    /** What some files were last written from. */
    private record Source(Device device, long version) {}

    private final Path root;
    private final boolean isPortTakenDown;
    private final Map<String, String> written = new HashMap<>();
    private List<VisibleDevice> devices = List.of();
    private List<Source> ofAttributes = List.of();
    private List<Source> ofCounters = List.of();

    SysfsTree(Path root, boolean isPortTakenDown) {
        this.root = root;
        this.isPortTakenDown = isPortTakenDown;
    }

    Path root() {
        return root;
    }

    /** The devices have the numbers, names and settings that they had at any earlier call. */
    void update(List<VisibleDevice> current) throws IOException {
        devices = current;
        refresh();
    }

    /** Brings the files up to date, unless their devices have closed, and returns whether any has changed. */
    boolean refresh() throws IOException {
        if (devices.stream().anyMatch(each -> each.device().isClosed())) {
            devices = List.of();
        }
        List<Source> attributes = sources(Device::version);
        List<Source> counters = sources(Device::countersVersion);
        boolean changed = !attributes.equals(ofAttributes) || !counters.equals(ofCounters);
        if (!attributes.equals(ofAttributes)) {
            writeAll(SysfsFiles.of(devices, isPortTakenDown), /* inPlace= */ false);
            ofAttributes = attributes;
        }
        if (!counters.equals(ofCounters)) {
            writeAll(SysfsFiles.countersOf(devices), /* inPlace= */ true);
            ofCounters = counters;
        }
        return changed;
    }

    private List<Source> sources(ToLongFunction<Device> version) {
        return devices.stream()
                .map(each -> new Source(each.device(), version.applyAsLong(each.device())))
                .toList();
    }

    private void writeAll(Map<String, String> files, boolean inPlace) throws IOException {
        Set<Path> directories = new HashSet<>();
        for (Map.Entry<String, String> file : files.entrySet()) {
            String old = written.get(file.getKey());
            if (!file.getValue().equals(old)) {
                Path path = root.resolve(file.getKey());
                if (directories.add(path.getParent())) {
                    Files.createDirectories(path.getParent());
                }
                if (old == null) {
                    create(path, file.getValue());
                } else if (inPlace && old.length() <= file.getValue().length()) {
                    overwrite(path, file.getValue());
                } else {
                    // A file that a program may be reading is replaced in one step.
                    create(root.resolve("draft"), file.getValue());
                    Files.move(root.resolve("draft"), path, StandardCopyOption.ATOMIC_MOVE);
                }
                written.put(file.getKey(), file.getValue());
            }
        }
    }

    private static void create(Path path, String content) throws IOException {
        if (content.startsWith(SysfsFiles.LINK)) {
            Files.createSymbolicLink(path, Path.of(content.substring(SysfsFiles.LINK.length())));
            return;
        }
        try (SeekableByteChannel file = Files.newByteChannel(
                path, Set.of(StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE), READ_ONLY)) {
            file.write(StandardCharsets.UTF_8.encode(content.concat("\n")));
        }
    }

    /** A monitor may keep a counter's file open, and read it again and again. */
    private static void overwrite(Path path, String content) throws IOException {
        Files.setPosixFilePermissions(path, WRITABLE);
        Files.writeString(path, content.concat("\n"), StandardOpenOption.WRITE);
        Files.setPosixFilePermissions(path, READ_ONLY.value());
    }
}
