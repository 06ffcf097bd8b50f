package io.jrxe.interop.run;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.interop.lab.HostNamespace;
import io.jrxe.interop.lab.KernelLab;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** rdma-core's own test suite as Debian ships it, but for the files that need one vendor's hardware. */
class PyverbsIT {
    /**
     * These tests reset a failed queue pair, and expect its unpolled completions to be removed, as on Mellanox NICs.
     * jrxe keeps them, like rxe. On rxe both tests are skipped, because it lacks re-registration.
     */
    private static final List<String> KNOWN_FAILURES =
            List.of("tests.test_mr.MRTest.test_mr_rereg_addr", "tests.test_mr.MRTest.test_mr_rereg_pd");

    @RegisterExtension
    final KernelLab lab = new KernelLab();

    @Test
    void everyTestThatPassesOnKernelRxePasses() throws IOException {
        HostNamespace.run("sh", "-ec", """
                cp -r /usr/share/doc/rdma-core/tests src/test/python/pyverbs_outcomes.py "$0"
                gunzip "$0"/tests/*.gz
                """, ReleaseLayout.HOME.toString());

        String output = lab.host(Map.of(), ReleaseLayout.run("/usr/bin/python3", "pyverbs_outcomes.py"))
                .succeeds();

        List<String> passed = withOutcome("pass", output);
        List<String> failed = withOutcome("fail", output);
        System.out.printf(
                "pyverbs: %d passed, %d skipped, %d failed%n",
                passed.size(), withOutcome("skip", output).size(), failed.size());
        assertThat(passed).containsAll(Files.readAllLines(Path.of("src/test/resources/pyverbs-passes-on-rxe.txt")));
        assertThat(failed).isSubsetOf(KNOWN_FAILURES);
    }

    private static List<String> withOutcome(String outcome, String output) {
        return output.lines()
                .filter(line -> line.startsWith(outcome + " tests."))
                .map(line -> line.substring(outcome.length() + 1))
                .toList();
    }
}
