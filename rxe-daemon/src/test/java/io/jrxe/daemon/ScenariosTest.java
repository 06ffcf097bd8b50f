package io.jrxe.daemon;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

/** Runs the C scenarios on the default device. They share one daemon, so each also meets what the others have left. */
class ScenariosTest {
    @AutoClose
    private Host host;

    @BeforeEach
    void startDaemon() throws Exception {
        host = Host.create();
        host.run(host.control(), "start").succeedsQuietly();
    }

    @TestFactory
    List<DynamicTest> throughLoopback() throws Exception {
        List<String> programs = Scenarios.programs();
        // Only Linux passes the first, and InterfaceTest runs the second.
        programs.removeAll(List.of("pinning", "interface"));
        assertThat(programs).contains("operations", "daemon-only");
        return Scenarios.of(programs, host, host::start);
    }
}
