package io.jrxe.daemon.sysfs;

import io.jrxe.daemon.abi.DeviceFacts;
import io.jrxe.daemon.stack.Device;
import io.jrxe.daemon.stack.GidSlots;
import io.jrxe.daemon.stack.VisibleDevice;
import io.jrxe.verbs.Gid;
import java.nio.ByteBuffer;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;

/** The paths and contents of the files of some devices, as Linux has them for rxe. */
final class SysfsFiles {
    /** Content that starts with this is the target of a symbolic link. */
    static final String LINK = "->";

    /** Reading this gives EINVAL, as reading the attributes of an empty GID does on Linux. */
    private static final String UNREADABLE = LINK + "/proc/self/ns/uts";

    private static final String DEVICES = "sys/devices/virtual";

    private final Map<String, String> files = new LinkedHashMap<>();
    private String directory = "";

    private SysfsFiles() {}

    static Map<String, String> of(List<VisibleDevice> devices, boolean isPortTakenDown) {
        var tree = new SysfsFiles();
        tree.put("sys/class/net", LINK + "/sys/class/net");
        tree.put("sys/class/infiniband_verbs/abi_version", DeviceFacts.UVERBS_ABI);
        tree.addNode("misc", "rdma_cm", DeviceFacts.UCMA_ABI);
        for (VisibleDevice device : devices) {
            tree.addNode("infiniband_verbs", device.nodeName(), DeviceFacts.RXE_ABI);
            tree.put("ibdev", device.name());
            tree.addDevice(device.name(), device.device());
            tree.addPort(device.device(), device.device().isActive() && !isPortTakenDown);
        }
        return tree.files;
    }

    static Map<String, String> countersOf(List<VisibleDevice> devices) {
        var tree = new SysfsFiles();
        for (VisibleDevice device : devices) {
            tree.directory = String.join("/", DEVICES, "infiniband", device.name(), "ports/1/");
            device.device().portCounters().byPath().forEach(tree::put);
        }
        return tree.files;
    }

    private void put(String name, Object content) {
        files.put(directory.concat(name), content.toString());
    }

    /** Makes the directory of a member of a class, and goes there. */
    private void enter(String className, String name) {
        String member = String.join("/", className, name);
        files.put("sys/class/".concat(member), (LINK + "../../devices/virtual/").concat(member));
        directory = String.join("/", DEVICES, member, "");
        put("subsystem", (LINK + "../../../../class/").concat(className));
    }

    private void addNode(String className, String name, int abiVersion) {
        files.put("dev/infiniband/".concat(name), LINK + "/dev/null");
        enter(className, name);
        put("abi_version", abiVersion);
        put("dev", DeviceFacts.NODE_MAJOR + ":" + DeviceFacts.NODE_MINOR);
        put(
                "uevent",
                ("MAJOR=" + DeviceFacts.NODE_MAJOR + "\nMINOR=" + DeviceFacts.NODE_MINOR + "\nDEVNAME=infiniband/")
                        .concat(name)
                        .concat("\nDEVMODE=0666"));
    }

    private void addDevice(String name, Device device) {
        String guid =
                inGroups(ByteBuffer.allocate(Long.BYTES).putLong(device.guid()).array());
        enter("infiniband", name);
        put("uevent", "NAME=".concat(name));
        put("node_type", "1: CA");
        put("node_desc", "jrxe");
        put("node_guid", guid);
        put("sys_image_guid", guid);
        put("fw_ver", "");
        put("parent", device.interfaceName());
        // rxe has no such directory. With this file, a libibverbs that was built without netlink takes any name.
        put("device/modalias", "rdma_device:Nrxe");
        put("device/numa_node", "-1");
        put("device/net/".concat(device.interfaceName()), (LINK + "/sys/class/net/").concat(device.interfaceName()));
    }

    private void addPort(Device device, boolean isActive) {
        directory = directory.concat("ports/1/");
        put("state", isActive ? "4: ACTIVE" : "1: DOWN");
        put("phys_state", isActive ? "5: LinkUp" : "3: Disabled");
        put("link_layer", "Ethernet");
        put("rate", "10 Gb/sec (1X QDR)");
        put("cap_mask", "0x".concat(HexFormat.of().toHexDigits(DeviceFacts.PORT_CAPABILITIES)));
        put("lid", "0x0");
        put("lid_mask_count", "0");
        put("sm_lid", "0x0");
        put("sm_sl", "0");
        put("pkeys/0", "0xffff");
        put("hw_counters/lifespan", "0");
        for (int index = 0; index < GidSlots.LENGTH; index++) {
            GidSlots.Entry entry = device.gids().get(index);
            String file = Integer.toString(index);
            put(
                    "gids/".concat(file),
                    inGroups(entry == null ? new byte[Gid.BYTES] : entry.gid().toBytes()));
            put("gid_attrs/types/".concat(file), entry == null ? UNREADABLE : "RoCE v2");
            put("gid_attrs/ndevs/".concat(file), entry == null ? UNREADABLE : entry.interfaceName());
        }
    }

    private static String inGroups(byte[] bytes) {
        StringJoiner groups = new StringJoiner(":");
        for (int at = 0; at < bytes.length; at += 2) {
            groups.add(HexFormat.of().formatHex(bytes, at, at + 2));
        }
        return groups.toString();
    }
}
