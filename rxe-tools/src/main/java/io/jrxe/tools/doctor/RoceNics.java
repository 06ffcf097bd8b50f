package io.jrxe.tools.doctor;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Finds the ConnectX ports that have RoCE on. Such a NIC keeps UDP 4791 to itself, though a socket can bind it. */
final class RoceNics {
    /** A port, by its interface and its PCI address. */
    record Nic(String interfaceName, String pciAddress) {
        String remedy() {
            return ("Use the NIC's own device, or turn RoCE off: `sudo devlink dev param set pci/%1$s name enable_roce "
                            + "value false cmode driverinit`, then `sudo devlink dev reload pci/%1$s`.")
                    .formatted(pciAddress);
        }
    }

    private RoceNics() {}

    /** With RoCE off, the RDMA device is still there, but its port has no GID table. */
    static List<Nic> in(Path sysfs) {
        List<Nic> nics = new ArrayList<>();
        for (Path device : children(sysfs.resolve("class/infiniband"))) {
            try {
                if (device.resolve("device/driver").toRealPath().endsWith("mlx5_core")
                        && Files.readString(device.resolve("ports/1/link_layer"))
                                .startsWith("Ethernet")
                        && Files.exists(device.resolve("ports/1/gids/0"))) {
                    String pciAddress =
                            String.valueOf(device.resolve("device").toRealPath().getFileName());
                    children(device.resolve("device/net"))
                            .forEach(netdev -> nics.add(new Nic(String.valueOf(netdev.getFileName()), pciAddress)));
                }
            } catch (IOException _) {
                // It is not a NIC, as rxe's device is not.
            }
        }
        return nics;
    }

    private static List<Path> children(Path directory) {
        try (Stream<Path> entries = Files.list(directory)) {
            return entries.sorted().toList();
        } catch (IOException _) {
            return List.of();
        }
    }
}
