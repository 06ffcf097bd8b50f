package io.jrxe.control;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jrxe.config.FaultPlan;
import java.io.IOException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

@EnabledOnOs(OS.LINUX)
class ControlSocketTest {
    private static final long PID = ProcessHandle.current().pid();

    /** Names no real program, so that another test's device in this JVM is left alone. */
    private static final OptionalLong PROGRAM = OptionalLong.of(0);

    private final List<FaultPlan> plans = new CopyOnWriteArrayList<>();

    @AutoClose
    private final ControlServer server = new ControlServer("test", new ControlServer.Devices() {
        @Override
        public List<DeviceStatus> status() {
            return List.of(new DeviceStatus("d\u00e9v", 0xAB, List.of(), Map.of("sent_pkts", Long.MAX_VALUE)));
        }

        @Override
        public List<Long> setFaults(FaultPlan plan, OptionalLong pid) {
            if (plan.loss() == 1) {
                throw new IllegalStateException("Not that.");
            }
            plans.add(plan);
            return List.of(pid.orElseThrow());
        }
    });

    private ControlSocket socket;

    @BeforeEach
    @Timeout(60)
    void findTheServer() throws IOException {
        server.start();
        while (socket == null) {
            for (ControlSocket each : ControlSocket.list()) {
                try {
                    if (each.pid() == PID && each.show().text("kind").equals("test")) {
                        socket = each;
                    }
                } catch (IOException _) {
                    // It is not listening yet.
                }
            }
        }
    }

    @Test
    void requestsAndRepliesArriveWhole() throws IOException {
        Tree device = socket.show().trees("devices").getFirst();
        assertThat(device.text("name")).isEqualTo("d\u00e9v");
        assertThat(device.tree("counters").number("sent_pkts")).isEqualTo(Long.MAX_VALUE);

        FaultPlan plan = FaultPlan.parse("loss=1%,port=down:at=1s");
        assertThat(socket.setFaults(plan, PROGRAM).list("programs")).isEqualTo(List.of(0L));
        assertThat(plans).containsExactly(plan);
    }

    @Test
    void aRefusalAndGarbageLeaveItAnswering() throws IOException {
        assertThatThrownBy(() -> socket.setFaults(FaultPlan.parse("loss=100%"), PROGRAM))
                .hasMessage("Not that.");
        for (String garbage : List.of("", "GET / HTTP/1.1", "l\0\0\0\1".repeat(20_000), "m\177\0\0\0")) {
            try (var channel = SocketChannel.open(UnixDomainSocketAddress.of(socket.path()))) {
                channel.write(StandardCharsets.UTF_8.encode(garbage));
            } catch (IOException _) {
                // It has hung up already.
            }
        }
        assertThat(socket.show().list("devices")).hasSize(1);
    }

    @Test
    void theFileIsPrivateAndGoesWithTheServer() throws IOException {
        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(socket.path())))
                .isEqualTo("rw-------");
        server.close();
        assertThat(socket.path()).doesNotExist();
    }

    @Test
    void theFileOfAKilledProcessIsDeleted() throws IOException {
        Path left = socket.path().resolveSibling(".jrxe-1-999999999-" + Long.toHexString(PID));
        ServerSocketChannel.open(StandardProtocolFamily.UNIX)
                .bind(UnixDomainSocketAddress.of(left))
                .close();

        assertThat(ControlSocket.list()).contains(socket);
        assertThat(left).doesNotExist();
    }
}
