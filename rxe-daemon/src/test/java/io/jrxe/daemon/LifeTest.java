package io.jrxe.daemon;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.abi.launch.Libraries;
import io.jrxe.daemon.linux.Errno;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;

/** How a daemon starts, idles and ends. Each test begins with none. */
class LifeTest {
    @AutoClose
    private Host host;

    @BeforeEach
    void createHost() throws Exception {
        host = Host.create();
    }

    @Test
    void sixteenFirstProgramsAtOnceStartOneDaemon() throws Exception {
        List<Program> programs = new ArrayList<>();
        for (int i = 0; i < 16; i++) {
            programs.add(host.actor());
            programs.getLast().ask("echo ready");
        }
        assertThat(host.daemons()).isEmpty();
        for (Program program : programs) {
            program.tell("exchange 1");
        }
        for (Program program : programs) {
            assertThat(program.hear()).isEqualTo("ok");
        }
        assertThat(host.daemons()).hasSize(1);
        assertThat(host.status()).contains("programs: 16\n");
        for (Program program : programs) {
            program.finish().succeedsQuietly();
        }
    }

    @Test
    void theShimStartsADaemonUnnoticedInFourGibibytes() throws Exception {
        String limited = "ulimit -v 4194304 && exec \"$0\" no_child_and_no_sigchld_appear";
        host.run("sh", "-c", limited, Toolchain.build("undisturbed")).succeedsQuietly();
        assertThat(Files.readString(host.daemon().proc("limits"))).containsPattern("address space +4294967296");
    }

    @Test
    void theDaemonKeepsNothingOfItsStarter() throws Exception {
        String starter = "trap '' TERM; exec \"$0\" <inherited 9<inherited >inherited.out 2>inherited.err";
        Path inherited = Files.writeString(host.directory().resolve("inherited"), "open\n");
        host.run("INHERITED=1", "sh", "-c", starter, Toolchain.build("actor")).succeeds();

        DaemonProcess daemon = host.daemon();
        assertThat(daemon.descriptors()).noneMatch(target -> target.startsWith(inherited.toString()));
        assertThat(Files.readSymbolicLink(daemon.proc("cwd"))).hasToString("/");
        assertThat(Files.readString(daemon.proc("environ"))).doesNotContain("INHERITED", "LD_PRELOAD");
        String[] stat = Files.readString(daemon.proc("stat")).split(" ", -1);
        assertThat(stat[5])
                .as("its session")
                .isEqualTo(Long.toString(daemon.handle().pid()));
        assertThat(stat[6]).as("its terminal").isEqualTo("0");
        daemon.handle().destroy();
        Await.until(() -> assertThat(host.daemons())
                .as("after SIGTERM, which its starter ignored")
                .isEmpty());
    }

    @Test
    void aProcessThatUsesNoRdmaStartsNoDaemonAndHasNothingExtra() throws Exception {
        try (Program program = host.actor()) {
            program.ask("echo ready");
            Path proc = Path.of("/proc/" + program.pid());
            assertThat(Files.readString(proc.resolve("maps"))).contains(Libraries.SHIM);
            assertThat(proc.resolve("fd").toFile().list()).containsExactlyInAnyOrder("0", "1", "2");
            assertThat(proc.resolve("task").toFile().list()).hasSize(1);
            program.finish().succeedsQuietly();
        }
        assertThat(host.run(host.control(), "status").out()).isEqualTo("No daemon is running.\n");
    }

    /** A loaded machine only delays the quiet second, whereas a daemon that polls never has one. */
    @Test
    void anIdleDaemonMakesNoContextSwitch() throws Exception {
        try (Program client = host.actor();
                Program server = host.actor()) {
            Actors.connect(client, server, "127.0.0.1");
            Actors.send(client, server, "hello");
            DaemonProcess daemon = host.daemon();
            Await.until(() -> {
                long before = daemon.contextSwitches();
                Thread.sleep(Duration.ofSeconds(1));
                assertThat(daemon.contextSwitches()).isPositive().isEqualTo(before);
            });
        }
    }

    @Test
    void aKilledDaemonIsFatalToItsDevicesAndANewOneServesTheNext() throws Exception {
        try (Program program = host.actor()) {
            program.ask("open");
            host.daemon().handle().destroyForcibly();

            assertThat(program.ask("async-event")).isEqualTo("local catastrophic error");
            assertThat(program.ask("pds 1")).isEqualTo("errno " + Errno.EIO);
            assertThat(program.ask("pds 1")).isEqualTo("errno " + Errno.EIO);
            assertThat(program.ask("exchange 1")).isEqualTo("ok");
            assertThat(program.finish().err())
                    .hasLineCount(1)
                    .contains("The daemon has ended", "Open the device again");
        }
    }

    @Test
    void aDaemonThatIsToldToEndDisconnectsPeersOnOtherHosts() throws Throwable {
        try (Host neighbour = host.neighbour()) {
            assertDisconnects(neighbour, host::stopDaemon);
            assertDisconnects(neighbour, () -> host.daemon().handle().destroy());
        }
    }

    private void assertDisconnects(Host neighbour, Executable endDaemon) throws Throwable {
        try (Program client = host.actor();
                Program server = neighbour.actor()) {
            Actors.connect(client, server, Host.NEIGHBOURS_ADDRESS);
            Actors.send(client, server, "hello");
            endDaemon.execute();
            assertThat(server.ask("cm-event")).isEqualTo("DISCONNECTED");
            Await.until(() -> assertThat(host.daemons()).isEmpty());
        }
    }
}
