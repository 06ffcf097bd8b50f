package io.jrxe.interop.run;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.interop.lab.HostProcess;
import io.jrxe.interop.lab.KernelLab;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Random;
import org.junit.jupiter.api.Test;

/** QEMU's live migration, which makes its verbs calls from coroutines. */
class QemuMigrationIT extends ApplicationTestBase {
    private static final String QEMU = "qemu-system-x86_64 -accel tcg -m 64 -nodefaults -display none -monitor stdio";

    /** The firmware leaves this part of the memory alone. */
    private static final int GUEST_ADDRESS = 16 << 20;

    private static final int BYTES = 16 << 20;

    @Test
    void aRunningGuestArrivesWithItsMemory() throws IOException {
        byte[] contents = new byte[BYTES];
        new Random(1).nextBytes(contents);
        Path loaded = Files.write(ReleaseLayout.HOME.resolve("guest-memory"), contents);
        Path arrived = ReleaseLayout.HOME.resolve("migrated-memory");
        int port = KernelLab.nextPort();
        String uri = "rdma:" + far.address + ":" + port;
        HostProcess destination = start(far, QEMU + " -incoming " + uri);
        awaitCmListener(far, destination, port);
        HostProcess source =
                start(near, QEMU + " -device loader,force-raw=on,addr=%d,file=%s".formatted(GUEST_ADDRESS, loaded));

        source.input("migrate " + uri + "\n");
        awaitAnswer(source, "info migrate", "Migration status: completed");
        awaitAnswer(destination, "info status", "VM status: running");

        destination.input("pmemsave %d %d \"%s\"\nquit\n".formatted(GUEST_ADDRESS, BYTES, arrived));
        source.input("quit\n");
        destination.succeeds();
        source.succeeds();
        assertThat(Files.mismatch(loaded, arrived)).isEqualTo(-1);
        assertCarried(near, far, BYTES);
    }

    private static void awaitAnswer(HostProcess qemu, String question, String answer) {
        qemu.awaitThat("it said '" + answer + "'", () -> {
            qemu.input(question + "\n");
            return qemu.output().contains(answer);
        });
    }
}
