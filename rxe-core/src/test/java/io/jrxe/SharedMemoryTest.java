package io.jrxe;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.jrxe.config.LinkKind;
import io.jrxe.config.Settings;
import io.jrxe.link.Eventually;
import io.jrxe.link.LinkFixture;
import io.jrxe.link.shm.MappedRings;
import io.jrxe.link.shm.RingDirectory;
import io.jrxe.programs.Programs;
import io.jrxe.verbs.Device;
import io.jrxe.verbs.endpoint.Endpoint;
import io.jrxe.verbs.endpoint.Listener;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

/** Whole devices on shared memory, in processes that are killed or have no room for it. */
class SharedMemoryTest {
    private final int udpPort = LinkFixture.freeUdpPort();

    private boolean hasRing() {
        return !MappedRings.on(udpPort).isEmpty();
    }

    @Test
    void aJvmWithNoFlagSharesARingThatEndsWithItsProcess() throws Exception {
        try (var server = new ChildJvm(ChildJvm.flags(LinkKind.AUTO, udpPort), Programs.Echo.class);
                Device device = Rxe.open(Settings.builder().port(udpPort).log().build())) {
            server.nextLine();
            Endpoint connection = Endpoint.connect(device, Programs.SERVICE, Eventually.TIMEOUT);
            Eventually.until("there is a ring", () -> {
                echo(connection, 8);
                return hasRing();
            });
            echo(connection, 60_000);

            server.signal("KILL");

            Eventually.until("the ring is unmapped", () -> !hasRing());
        }
    }

    private static void echo(Endpoint connection, int bytes) {
        byte[] message = new byte[bytes];
        new Random(bytes).nextBytes(message);
        connection.send(message);
        assertThat(connection.receive(Eventually.TIMEOUT)).isEqualTo(message);
    }

    @Test
    void aFullFileSystemMeansUdp() throws Exception {
        List<String> small = List.of(
                "sh",
                "-c",
                "exec unshare --map-root-user --mount \"$@\"",
                "sh",
                "sh",
                "-ec",
                "mount -t tmpfs -o size=1m tmpfs /dev/shm; exec \"$@\"",
                "sh");
        assumeTrue(new ProcessBuilder(small).start().waitFor() == 0, "No file system can be mounted here");

        try (var child = new ChildJvm(small, ChildJvm.flags(LinkKind.AUTO, udpPort), TwoDevices.class)) {
            assertThat(child.awaitExit(0)).containsExactly("/dev/shm is nearly full", "32768000 bytes");
        }
    }

    static final class TwoDevices {
        private TwoDevices() {}

        static void main() {
            System.out.println(RingDirectory.ofThisHost().obstacle().orElse("no obstacle"));
            Duration timeout = Duration.ofMinutes(1);
            try (Device near = Rxe.open();
                    Device far = Rxe.open();
                    Listener listener = Endpoint.listen(far, Programs.SERVICE);
                    Endpoint client = Endpoint.beginConnect(near, Programs.SERVICE);
                    Endpoint server = listener.accept(timeout)) {
                long bytes = 0;
                for (int i = 0; i < 500; i++) {
                    client.send(new byte[65_536]);
                    bytes += server.receive(timeout).length;
                }
                System.out.println(bytes + " bytes");
            }
        }
    }
}
