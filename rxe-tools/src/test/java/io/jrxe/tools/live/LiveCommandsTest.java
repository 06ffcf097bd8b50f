package io.jrxe.tools.live;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.tools.Invocation;
import io.jrxe.tools.Namespace;
import java.io.IOException;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The commands on Java programs. Each test has a network namespace, so they reach no other test's. */
class LiveCommandsTest {
    @AutoClose
    private Namespace host;

    @BeforeEach
    void createHost() throws IOException {
        host = Namespace.create();
    }

    private Invocation finished(String commandLine) throws IOException {
        Invocation run = host.jrxe(commandLine);
        run.status();
        return run;
    }

    @Test
    void withNoProgramTheyExplainThemselves() throws IOException {
        assertThat(finished("show").out()).startsWith("No device is open");
        assertThat(finished("show --json").out()).isEqualToIgnoringNewLines("{\"devices\":[],\"unanswered\":[]}");
        assertThat(finished("faults none").status()).isZero();

        Invocation refused = finished("faults loss=1%");
        assertThat(refused.status()).isOne();
        assertThat(refused.err()).contains("No program has a device open", "JRXE_FAULTS");
    }

    @Test
    void aWrongPlanIsAUsageError() {
        Invocation refused = Invocation.run("faults", "port=sideways");

        assertThat(refused.status()).isEqualTo(2);
        assertThat(refused.err()).contains("down or up", "The valid forms");
    }

    @Test
    void aWatchSeesARunningTransferAndThePlanThatEndsIt() throws IOException {
        try (Invocation server = host.jrxe("rping -s -p 7174");
                Invocation watch = host.jrxe("show --watch").awaitOutput("listening on 0.0.0.0, TCP port 7174");
                Invocation client = host.jrxe("rping -c -a 127.0.0.1 -p 7174")) {
            long pid = client.process().pid();
            watch.awaitOutput(" RC    RTS ");

            assertThat(finished("faults delay=1ms --pid " + pid).out())
                    .isEqualToIgnoringNewLines("process " + pid + " (java): delay=1ms");
            assertThat(finished("show --json").out())
                    .contains("{\"pid\":" + pid + ",\"faults\":\"delay=1ms\",\"command\":\"java\"}")
                    .contains("{\"pid\":" + server.process().pid() + ",\"faults\":\"none\"");
            assertThat(finished("faults none --pid 1").err()).contains("Process 1 has no device open");

            assertThat(finished("faults fail=qp --pid " + pid).status()).isZero();
            client.status();
            assertThat(client.err()).contains("fail=qp");
        }
    }
}
