package io.jrxe.tools.doctor;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RoceNicsTest {
    @TempDir
    Path sysfs;

    private void addDevice(String name, String driver, String linkLayer, boolean hasGids) throws IOException {
        Path pci = Files.createDirectories(sysfs.resolve("devices/0000:3b:00." + name));
        Files.createDirectories(pci.resolve("net/eth" + name));
        Files.createSymbolicLink(pci.resolve("driver"), Files.createDirectories(sysfs.resolve("drivers/" + driver)));
        Path port = Files.createDirectories(sysfs.resolve("class/infiniband/dev" + name + "/ports/1"));
        Files.createSymbolicLink(sysfs.resolve("class/infiniband/dev" + name + "/device"), pci);
        Files.writeString(port.resolve("link_layer"), linkLayer + "\n");
        if (hasGids) {
            Files.createFile(Files.createDirectory(port.resolve("gids")).resolve("0"));
        }
    }

    @Test
    void onlyAConnectXOnEthernetWithRoceOnIsNamed() throws IOException {
        assertThat(RoceNics.in(sysfs)).isEmpty();
        addDevice("0", "mlx5_core", "Ethernet", true);
        addDevice("1", "mlx5_core", "InfiniBand", true);
        addDevice("2", "mlx5_core", "Ethernet", false);
        addDevice("3", "hfi1", "Ethernet", true);
        Files.createDirectories(sysfs.resolve("class/infiniband/rxe0"));

        assertThat(RoceNics.in(sysfs)).containsExactly(new RoceNics.Nic("eth0", "0000:3b:00.0"));
        assertThat(RoceNics.in(sysfs).getFirst().remedy()).contains("pci/0000:3b:00.0 name enable_roce value false");
    }
}
