package io.jrxe.interop.run;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.interop.lab.Await;
import io.jrxe.interop.lab.HostProcess;
import io.jrxe.interop.lab.KernelLab;
import io.jrxe.interop.lab.TestProgram;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Runs an application on two hosts, and asks their daemons whether RDMA carried its data. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class ApplicationTestBase {
    @RegisterExtension
    final KernelLab lab = new KernelLab();

    final ApplicationHost near = new ApplicationHost("near", "192.0.2.1");
    final ApplicationHost far = new ApplicationHost("far", "192.0.2.2");
    private final Map<ApplicationHost, DaemonStatus> statusBeforeTest = new HashMap<>();

    @BeforeAll
    void linkHosts() {
        near.linkTo(far);
    }

    @BeforeEach
    void noteCounters() {
        for (ApplicationHost host : List.of(near, far)) {
            Await.until(
                    "the programs of the last test to end", () -> host.status().isIdle());
            statusBeforeTest.put(host, host.status());
            lab.reportOnFailure(
                    () -> "---- " + host.address + "\n" + host.status().text());
        }
    }

    @AfterAll
    void removeHosts() {
        try (near) {
            far.close();
        }
    }

    HostProcess start(ApplicationHost host, String program) {
        return lab.host(Map.of(), host.jrxeRun(program));
    }

    static void awaitCmListener(ApplicationHost host, TestProgram server, int port) {
        server.awaitThat("it listened on CM port " + port, () -> host.hasCmListener(port));
    }

    /** Returns how much a counter of a host's daemon has grown during this test. */
    long counted(ApplicationHost host, String counter) {
        return host.status().numberAfter(counter)
                - Objects.requireNonNull(statusBeforeTest.get(host)).numberAfter(counter);
    }

    void assertCarried(ApplicationHost from, ApplicationHost to, long bytes) {
        assertThat(counted(from, "sent_payload_bytes")).isGreaterThanOrEqualTo(bytes);
        assertThat(counted(to, "rcvd_payload_bytes")).isGreaterThanOrEqualTo(bytes);
    }
}
