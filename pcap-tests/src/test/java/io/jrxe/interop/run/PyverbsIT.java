package io.jrxe.interop.run;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.interop.lab.HostNamespace;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * rdma-core's own test suite as Debian ships it, but for the files that need one vendor's hardware. Its CM tests take
 * their address from the device's interface, so the daemon runs it with {@code -i}.
 */
@ParameterizedClass(name = "{0}")
@CsvSource({"DAEMON, INTERFACE", "SECCOMP_DAEMON, INTERFACE", "IN_PROCESS, ADDRESS"})
class PyverbsIT extends RunTestBase {
    /**
     * These tests reset a failed queue pair, and expect its unpolled completions to be removed, as on Mellanox NICs.
     * jrxe keeps them, like rxe. On rxe both tests are skipped, because it lacks re-registration.
     */
    private static final List<String> KNOWN_FAILURES =
            List.of("tests.test_mr.MRTest.test_mr_rereg_addr", "tests.test_mr.MRTest.test_mr_rereg_pd");

    PyverbsIT(Backend backend, Addressing addressing) {
        super(backend, addressing);
    }

    @BeforeAll
    static void unpack() {
        HostNamespace.run("sh", "-ec", """
                cp -r /usr/share/doc/rdma-core/tests src/test/python/pyverbs_outcomes.py "$0"
                gunzip "$0"/tests/*.gz
                """, ReleaseLayout.HOME.toString());
    }

    @Test
    void everyListedTestPasses() throws IOException {
        String output =
                start(Placement.JRXE, "/usr/bin/python3 pyverbs_outcomes.py").succeeds();

        List<String> passed = withOutcome("pass", output);
        List<String> failed = withOutcome("fail", output);
        System.out.printf(
                "pyverbs on %s: %d passed, %d skipped, %d failed %s%n",
                backend, passed.size(), withOutcome("skip", output).size(), failed.size(), failed);
        assertThat(failed).isSubsetOf(KNOWN_FAILURES);
        assertThat(passed).containsAll(listed("pyverbs-passes-on-rxe.txt"));
        if (backend != Backend.IN_PROCESS) {
            assertThat(passed).containsAll(listed("pyverbs-also-passes-on-daemon.txt"));
        }
    }

    private static List<String> listed(String file) throws IOException {
        return Files.readAllLines(Path.of("src/test/resources", file));
    }

    private static List<String> withOutcome(String outcome, String output) {
        return output.lines()
                .filter(line -> line.startsWith(outcome + " tests."))
                .map(line -> line.substring(outcome.length() + 1))
                .toList();
    }
}
