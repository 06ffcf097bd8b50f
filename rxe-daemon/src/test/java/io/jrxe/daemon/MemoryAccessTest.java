package io.jrxe.daemon;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

/** Runs scenarios again where the daemon cannot simply reach a program by its process ID. */
class MemoryAccessTest {
    /** The shell keeps the program from being process 1, which ignores signals. */
    private static final List<String> NEW_PID_NAMESPACE =
            List.of("unshare", "--pid", "--fork", "sh", "-c", "\"$@\"; exit", "sh");

    @AutoClose
    private Host host;

    @BeforeEach
    void createHost() throws Exception {
        host = Host.create();
    }

    @TestFactory
    List<DynamicTest> whereProcessVmCallsAreDenied() throws Exception {
        host.run(Toolchain.build("deny"), host.control(), "start").succeedsQuietly();
        assertReachedThrough("/proc", host.actor());
        return Scenarios.of(List.of("operations", "memory", "daemon-only", "fork-and-exec"), host, host::start);
    }

    @TestFactory
    List<DynamicTest> whereTheDaemonCannotSeeTheProgram() throws Exception {
        Program daemon = host.startBehind(NEW_PID_NAMESPACE, host.control(), "foreground");
        Await.until(host::status);
        assertReachedThrough("/proc", host.actor());
        List<DynamicTest> tests = Scenarios.of(List.of("daemon-only"), host, host::start);
        tests.add(dynamicTest("the daemon has printed nothing", () -> {
            host.stopDaemon();
            assertThat(daemon.finish().succeedsQuietly()).isEmpty();
        }));
        return tests;
    }

    @TestFactory
    List<DynamicTest> whereTheProgramHasAnotherIdThanTheDaemonSees() throws Exception {
        host.run(host.control(), "start").succeedsQuietly();
        assertReachedThrough("process_vm_writev", host.startBehind(NEW_PID_NAMESPACE, Toolchain.build("actor")));
        return Scenarios.of(
                List.of("daemon-only"),
                host,
                (executable, scenario) -> host.startBehind(NEW_PID_NAMESPACE, executable, scenario));
    }

    private void assertReachedThrough(String way, Program actor) throws Exception {
        assertThat(actor.ask("exchange 1")).isEqualTo("ok");
        assertThat(host.status()).endsWith("reached through " + way + "\n");
        actor.finish().succeedsQuietly();
    }
}
