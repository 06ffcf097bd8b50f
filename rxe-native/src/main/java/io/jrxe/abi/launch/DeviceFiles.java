package io.jrxe.abi.launch;

import io.jrxe.config.Settings;
import io.jrxe.verbs.VerbsException;
import java.net.InetAddress;
import java.net.NetworkInterface;
import java.net.SocketException;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** The device's files in {@code /sys} and {@code /dev}, which programs such as UCX read directly. */
public final class DeviceFiles {
    public static final String NODE = "uverbs0";
    public static final String NODE_DIRECTORY = "sys/class/infiniband_verbs/" + NODE;

    /** These must be character devices that the user may open. */
    static final List<String> NODES = List.of("dev/infiniband/" + NODE, "dev/infiniband/rdma_cm");

    private static final String DEFAULT_NAME = "jrxe0";
    private static final int GID_TABLE_LENGTH = 64;

    private DeviceFiles() {}

    public static String name(Settings settings) {
        return settings.name().orElse(DEFAULT_NAME);
    }

    public static String directory(String name) {
        return "sys/class/infiniband/".concat(name);
    }

    /** Returns the content of each file, by its path without the leading slash. */
    static Map<String, String> of(Settings settings) {
        String name = name(settings);
        String device = directory(name) + "/";
        String network = interfaceOf(settings.address().orElse(InetAddress.getLoopbackAddress()))
                .getName();
        Map<String, String> files = new TreeMap<>();
        files.put(NODE_DIRECTORY + "/ibdev", name + "\n");
        files.put(device + "node_type", "1: CA\n");
        files.put(device + "node_desc", "jrxe\n");
        files.put(device + "device/numa_node", "-1\n");
        files.put(device + "ports/1/link_layer", "Ethernet\n");
        files.put(device + "ports/1/state", "4: ACTIVE\n");
        files.put(device + "ports/1/phys_state", "5: LinkUp\n");
        for (int i = 0; i < GID_TABLE_LENGTH; i++) {
            files.put(device + "ports/1/gid_attrs/types/" + i, "RoCE v2\n");
            files.put(device + "ports/1/gid_attrs/ndevs/" + i, network + "\n");
        }
        return files;
    }

    /** Returns the interface that has an address. All of 127/8 belongs to the one that has 127.0.0.1. */
    public static NetworkInterface interfaceOf(InetAddress address) {
        try {
            NetworkInterface owner = NetworkInterface.getByInetAddress(
                    address.isLoopbackAddress() ? InetAddress.getLoopbackAddress() : address);
            if (owner == null) {
                throw new VerbsException(
                        VerbsException.Reason.ADDRESS_NOT_AVAILABLE,
                        "No interface of this host has the address " + address.getHostAddress()
                                + ". `ip address` lists those that there are.");
            }
            return owner;
        } catch (SocketException e) {
            throw new VerbsException(VerbsException.Reason.IO, "The interfaces cannot be listed: " + e.getMessage(), e);
        }
    }
}
