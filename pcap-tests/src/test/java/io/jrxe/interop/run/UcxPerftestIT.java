package io.jrxe.interop.run;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.interop.lab.HostNamespace;
import io.jrxe.interop.lab.KernelLab;
import io.jrxe.interop.lab.TestProgram;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** UCX's own benchmark, on its transports and on the protocols above them. */
class UcxPerftestIT extends ApplicationTestBase {
    private static final int ROUNDS = 100;

    @ParameterizedTest
    @ValueSource(
            strings = {
                "fadd -x rc_verbs -d jrxe0:1",
                "cswap -x rc_verbs -d jrxe0:1",
                "am_lat -x ud_verbs -d jrxe0:1",
                "ucp_fadd",
                "ucp_cswap"
            })
    void everyRoundCrossesTheLink(String test) {
        int port = KernelLab.nextPort();
        String perftest = "env UCX_TLS=rc ucx_perftest -p " + port;
        TestProgram server = start(near, perftest);
        HostNamespace.awaitTcpListener(server, port);

        TestProgram client = start(far, "%s %s -w 10 -n %d -t %s".formatted(perftest, near.address, ROUNDS, test));

        assertThat(client.succeeds()).containsPattern("Final: +" + ROUNDS + " ");
        server.succeeds();
        assertThat(counted(near, "rcvd_pkts")).isGreaterThanOrEqualTo(ROUNDS);
        assertThat(counted(far, "rcvd_pkts")).isGreaterThanOrEqualTo(ROUNDS);
    }
}
