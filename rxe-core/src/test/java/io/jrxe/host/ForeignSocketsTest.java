package io.jrxe.host;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.transport.path.PeerSockets;
import io.jrxe.verbs.Gid;
import java.io.IOException;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

@EnabledOnOs(OS.LINUX)
class ForeignSocketsTest {
    private static final Gid LOOPBACK = Gid.of(InetAddress.getLoopbackAddress());

    @Test
    void aSocketOfAProcessWithoutAJvmIsForeign() throws IOException {
        Process shell =
                new ProcessBuilder("bash", "-c", "exec 3<>/dev/udp/127.0.0.1/9; readlink /proc/$$/fd/3; read").start();
        try {
            long inode = Long.parseLong(shell.inputReader().readLine().replaceAll("\\D", ""));

            assertThat(new ForeignSockets(_ -> false).isForeign(LOOPBACK, new PeerSockets.Socket(inode, 1, 0)))
                    .isTrue();
        } finally {
            shell.destroyForcibly();
        }
    }

    @Test
    void aSocketOfThisProcessIsForeignUnlessADeviceHasItsAddress() throws IOException {
        try (var plain = new DatagramSocket(0, LOOPBACK.address())) {
            PeerSockets.Socket socket = UdpPortOwner.socketsOf(List.of(LOOPBACK), plain.getLocalPort())
                    .get(LOOPBACK);

            assertThat(new ForeignSockets(_ -> false).isForeign(LOOPBACK, socket))
                    .isTrue();
            assertThat(new ForeignSockets(LOOPBACK::equals).isForeign(LOOPBACK, socket))
                    .isFalse();
        }
    }

    @Test
    void aSocketWhoseProcessCannotBeSeenMayBeADevices() {
        assertThat(new ForeignSockets(_ -> false).isForeign(LOOPBACK, new PeerSockets.Socket(-1, 1, 0)))
                .isFalse();
    }
}
