package io.jrxe.daemon.stack;

import io.jrxe.verbs.Gid;
import java.io.IOException;
import java.lang.ref.WeakReference;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.HashMap;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;

/** The files of one device under one name, as libibverbs, librdmacm and UCX read them. */
final class SysfsTree {
    /** Content that starts with this is the target of a symbolic link. */
    private static final String LINK = "->";

    /** Reading this gives EINVAL, as reading the attributes of an empty GID does on Linux. */
    private static final String UNREADABLE = LINK + "/proc/self/ns/uts";

    /** The numbers of /dev/null, which stands for the device nodes. */
    private static final String DEVICE_NUMBERS = "1:3";

    private final Path root;
    private final String name;
    private final Map<String, String> written = new HashMap<>();
    private WeakReference<Device> writtenFor = new WeakReference<>(null);
    private int writtenVersion;

    SysfsTree(Path root, String name) {
        this.root = root;
        this.name = name;
    }

    Path root() {
        return root;
    }

    void update(Device device) throws IOException {
        if (device.equals(writtenFor.get()) && device.version() == writtenVersion) {
            return;
        }
        Set<Path> directories = new HashSet<>();
        for (Map.Entry<String, String> file : filesOf(device).entrySet()) {
            if (!file.getValue().equals(written.get(file.getKey()))) {
                Path path = root.resolve(file.getKey());
                if (directories.add(path.getParent())) {
                    Files.createDirectories(path.getParent());
                }
                write(path, file.getValue(), /* replaces= */ written.containsKey(file.getKey()));
                written.put(file.getKey(), file.getValue());
            }
        }
        writtenFor = new WeakReference<>(device);
        writtenVersion = device.version();
    }

    /** A file that a program may be reading is replaced in one step. */
    private void write(Path path, String content, boolean replaces) throws IOException {
        Path target = replaces ? root.resolve("draft") : path;
        if (content.startsWith(LINK)) {
            Files.createSymbolicLink(target, Path.of(content.substring(LINK.length())));
        } else {
            Files.writeString(target, content.concat("\n"));
        }
        if (replaces) {
            Files.move(target, path, StandardCopyOption.ATOMIC_MOVE);
        }
    }

    private Map<String, String> filesOf(Device device) {
        Map<String, String> files = new LinkedHashMap<>();
        files.put("dev/infiniband/uverbs0", LINK + "/dev/null");
        files.put("dev/infiniband/rdma_cm", LINK + "/dev/null");
        files.put("sys/class/misc/rdma_cm/abi_version", "4");
        files.put("sys/class/misc/rdma_cm/dev", DEVICE_NUMBERS);
        files.put("sys/class/infiniband_verbs/abi_version", "6");
        files.put("sys/class/infiniband_verbs/uverbs0/abi_version", "2");
        files.put("sys/class/infiniband_verbs/uverbs0/dev", DEVICE_NUMBERS);
        files.put("sys/class/infiniband_verbs/uverbs0/ibdev", name);
        deviceFiles(device)
                .forEach((path, content) -> files.put(String.join("/", "sys/class/infiniband", name, path), content));
        return files;
    }

    private static Map<String, String> deviceFiles(Device device) {
        Map<String, String> files = new LinkedHashMap<>();
        String guid =
                inGroups(ByteBuffer.allocate(Long.BYTES).putLong(device.guid()).array());
        files.put("node_type", "1: CA");
        files.put("node_desc", "jrxe");
        files.put("node_guid", guid);
        files.put("sys_image_guid", guid);
        files.put("fw_ver", "");
        files.put("subsystem", LINK + "../../infiniband");
        files.put("parent", device.interfaceName());
        // With this, the rxe provider takes a device of any name.
        files.put("device/modalias", "rdma_device:Nrxe");
        files.put("device/numa_node", "-1");
        files.put(
                "device/net/".concat(device.interfaceName()),
                LINK.concat("/sys/class/net/").concat(device.interfaceName()));
        files.put("ports/1/state", device.isActive() ? "4: ACTIVE" : "1: DOWN");
        files.put("ports/1/phys_state", device.isActive() ? "5: LinkUp" : "3: Disabled");
        files.put("ports/1/link_layer", "Ethernet");
        files.put("ports/1/rate", "10 Gb/sec (1X QDR)");
        files.put("ports/1/cap_mask", "0x04010000");
        files.put("ports/1/lid", "0x0");
        files.put("ports/1/lid_mask_count", "0");
        files.put("ports/1/sm_lid", "0x0");
        files.put("ports/1/sm_sl", "0");
        files.put("ports/1/pkeys/0", "0xffff");
        for (int index = 0; index < GidSlots.LENGTH; index++) {
            GidSlots.Entry entry = device.gids().get(index);
            String file = Integer.toString(index);
            files.put(
                    "ports/1/gids/".concat(file),
                    inGroups(entry == null ? new byte[Gid.BYTES] : entry.gid().toBytes()));
            files.put("ports/1/gid_attrs/types/".concat(file), entry == null ? UNREADABLE : "RoCE v2");
            files.put("ports/1/gid_attrs/ndevs/".concat(file), entry == null ? UNREADABLE : entry.interfaceName());
        }
        return files;
    }

    private static String inGroups(byte[] bytes) {
        StringJoiner groups = new StringJoiner(":");
        for (int at = 0; at < bytes.length; at += 2) {
            groups.add(HexFormat.of().formatHex(bytes, at, at + 2));
        }
        return groups.toString();
    }
}
