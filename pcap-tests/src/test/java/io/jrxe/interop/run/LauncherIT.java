package io.jrxe.interop.run;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.interop.lab.HostNamespace;
import io.jrxe.interop.lab.HostProcess;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** {@code jrxe run} itself, as an ordinary user. */
@ParameterizedClass(name = "{0}")
@EnumSource(names = {"DAEMON", "IN_PROCESS"})
class LauncherIT extends RunTestBase {
    LauncherIT(Backend backend) {
        super(backend, Addressing.ADDRESS);
    }

    private HostProcess run(Map<String, String> settings, String... arguments) {
        return lab.host(settings, JRXE_RUN.command(arguments));
    }

    @Test
    void theProgramsChildrenSeeTheDeviceUnderItsChosenName() {
        String output = run(Map.of("JRXE_NAME", "rxe7"), "--", "sh", "-c", "ibv_devices && ibv_devinfo -v")
                .succeeds();

        assertThat(output)
                .containsPattern("rxe7\\s+\\p{XDigit}{16}")
                .contains("hca_id:\trxe7", "PORT_ACTIVE")
                .containsPattern("GID\\[  0]:\\s+::ffff:127\\..*, RoCE v2");
    }

    @Test
    void argumentsInputProcessAndStatusAreThePrograms() {
        String script = "read line; printf '[%s]' $$ \"$line\" \"$@\"; exit 42";
        HostProcess program = run(Map.of(), "sh", "-c", script, "sh", "a 'b'", "", "--help", "@file", "*");

        program.input("typed\n");

        assertThat(program.awaitExit()).isEqualTo(42);
        assertThat(program.output()).isEqualTo("[%d][typed][a 'b'][][--help][@file][*]", program.pid());
    }

    @Test
    void aSignalEndsAProgramThatWaitsForAnEvent() {
        HostProcess server = run(Map.of(), "rping", "-s", "-p", "" + port);
        HostNamespace.awaitCmListener(server, port);

        server.signal("TERM");

        assertThat(server.awaitExit()).isEqualTo(128 + 15);
        assertThat(server.output()).isEmpty();
    }

    @Test
    void aBadSettingIsRefusedBeforeTheProgramStarts() {
        HostProcess program = run(Map.of("JRXE_FAULTS", "lose=1%"), "echo", "started");

        assertThat(program.awaitExit()).isNotZero();
        assertThat(program.output()).contains("JRXE_FAULTS", "lose").doesNotContain("started", "\tat ");
    }

    @Test
    void aMissingProgramGivesTheShellsStatus() {
        HostProcess program = run(Map.of(), "./no-such-program");

        assertThat(program.awaitExit()).isEqualTo(127);
        assertThat(program.output()).contains("no-such-program", "not found");
    }
}
