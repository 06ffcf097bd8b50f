package io.jrxe.interop;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.interop.lab.Guest;
import io.jrxe.interop.lab.HostNamespace;
import io.jrxe.interop.lab.KernelLab;
import io.jrxe.interop.lab.TestProgram;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** {@code jrxe conform} against rxe, which must fail exactly the scenarios that the manual lists for it. */
class ConformIT {
    private static final Path MANUAL = Path.of("../docs/conform.md");

    /** The emulated guest must answer a NAK within three quarters of this ACK timeout, of 134 ms. */
    private static final String ACK_TIMEOUT = "15";

    @RegisterExtension
    final KernelLab lab = new KernelLab();

    @TempDir
    Path failures;

    private final String port = Integer.toString(KernelLab.nextPort());
    private final String pidFile = "/tmp/conform-" + port;

    @ParameterizedTest
    @CsvSource({"ib_write_bw,58", "ib_read_bw,34", "ib_atomic_bw,27"})
    void theResponderBehindAOneSidedServer(String program, int scenarios) throws IOException {
        TestProgram server = lab.guest("%s -F -x %d -p %s -m 1024 -q 32".formatted(program, Guest.GID, port));
        Guest.awaitTcpListener(server, Integer.parseInt(port));

        assertFailsAsListed(scenarios, "--perftest", Guest.IP, "--program", program, "--qps", "32");
    }

    @Test
    void theResponderBehindASendServer() throws IOException {
        assertFailsAsListed(
                45,
                "--perftest",
                Guest.IP,
                "--program",
                "ib_send_bw",
                "--size",
                "4096",
                "--reset",
                restarting("ib_send_bw -s 4096"));
    }

    @ParameterizedTest
    @CsvSource({
        "ib_write_bw -s 4096,requester.,27",
        "ib_read_bw -s 4096,requester.read.,10",
        "ib_atomic_bw,requester.atomic.,4"
    })
    void theRequesterOfAClient(String command, String selection, int scenarios) throws IOException {
        String client = "%s -t 8 -n 100000 -u %s %s".formatted(command, ACK_TIMEOUT, HostNamespace.IP);

        assertFailsAsListed(
                scenarios,
                "--perftest-client",
                "--program",
                command.split(" ", -1)[0],
                "--ack-timeout",
                ACK_TIMEOUT,
                "--only",
                selection,
                "--reset",
                restarting(client));
    }

    /** Below 7, rxe keeps both retry counts. */
    @Test
    void bothRolesOfAnRpingServer() throws IOException {
        Guest.awaitCmListener(lab.guest("rping -s -P -S 4096 -p " + port), Integer.parseInt(port));

        TestProgram conform = conform(
                "--rping",
                Guest.IP,
                "--size",
                "4096",
                "--ack-timeout",
                ACK_TIMEOUT,
                "--retry-count",
                "3",
                "--rnr-retry",
                "2",
                "--only",
                "responder.,.limit,first-lost");

        assertThat(conform.succeeds())
                .contains("pass  requester.retry.limit", "pass  requester.rnr.limit", "31 passed");
    }

    /** A reset command that ends the last instance of a perftest program in the guest, and starts another. */
    private String restarting(String command) {
        String stop = "[ ! -e %s ] || kill -9 $(cat %1$s) 2>/dev/null || true".formatted(pidFile);
        lab.closeAfterTest(() -> Guest.run(stop));
        return "on-peer '%s; %s -F -x %d -p %s >/dev/null 2>&1 & echo $! >%s'"
                .formatted(stop, command, Guest.GID, port, pidFile);
    }

    private TestProgram conform(String... flags) {
        List<String> arguments = new ArrayList<>(List.of("conform", "--port", port, "--out", failures.toString()));
        arguments.addAll(List.of(flags));
        return lab.jrxe(arguments);
    }

    private void assertFailsAsListed(int scenarios, String... flags) throws IOException {
        TestProgram conform = conform(flags);
        int status = conform.awaitExit();

        List<String> failed = namesIn(conform.output(), "(?m)^FAIL  (\\S+)");
        List<String> ran = namesIn(conform.output(), "(?m)^(?:FAIL|pass)  (\\S+)");
        String manual = Files.readString(MANUAL);
        List<String> listed =
                namesIn(manual.substring(manual.indexOf("## What rxe fails")), "`(re(?:sponder|quester)\\.\\S+)`");
        assertThat(failed)
                .containsExactlyInAnyOrderElementsOf(
                        ran.stream().filter(listed::contains).toList());
        assertThat(ran).hasSize(scenarios);
        assertThat(status).isEqualTo(failed.isEmpty() ? 0 : 1);
    }

    private static List<String> namesIn(String text, String pattern) {
        return Pattern.compile(pattern)
                .matcher(text)
                .results()
                .map(match -> match.group(1))
                .toList();
    }
}
