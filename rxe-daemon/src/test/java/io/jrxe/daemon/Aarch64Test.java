package io.jrxe.daemon;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.fail;

import io.jrxe.abi.launch.Libraries;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

/** Runs the cross-compiled shim and {@code jrxe-control} under qemu-user, against this machine's daemon. */
@EnabledOnOs(value = OS.LINUX, architectures = "amd64")
class Aarch64Test {
    private static final String COMPILER = "aarch64-linux-gnu-gcc";

    /** The emulator must not preload this machine's shim, which would do the work of the one under test. */
    private static final String EMULATE = "LD_PRELOAD= qemu-aarch64 -L /usr/aarch64-linux-gnu ";

    @Test
    void aProgramRegistersMemoryAndControlSeesTheDaemon() throws Exception {
        Prerequisites.requireTool(COMPILER);
        Prerequisites.requireTool("qemu-aarch64");
        try (Host host = Host.create()) {
            for (String name : List.of(Libraries.SHIM, Libraries.CONTROL)) {
                String resource = "/" + Libraries.resourceDirectory("linux-aarch64") + "/" + name;
                try (InputStream in = Libraries.class.getResourceAsStream(resource)) {
                    Files.copy(
                            in != null ? in : fail("The build has left out " + resource),
                            host.directory().resolve(name));
                }
            }
            Files.copy(
                    Path.of(host.control()).resolveSibling("daemon.id"),
                    host.directory().resolve("daemon.id"));
            String source = Toolchain.SOURCES.resolve("without-libibverbs.c").toString();
            host.run(COMPILER, "-o", "program", source).succeedsQuietly();
            host.run(host.control(), "start").succeedsQuietly();

            assertThat(host.shell(EMULATE + "-E LD_PRELOAD=./libjrxe-shim.so ./program"))
                    .isEqualTo("/sys/devices/virtual/infiniband/jrxe0\n");
            assertThat(host.shell("chmod +x jrxe-control; " + EMULATE + "./jrxe-control status"))
                    .startsWith("daemon: process");
        }
    }
}
