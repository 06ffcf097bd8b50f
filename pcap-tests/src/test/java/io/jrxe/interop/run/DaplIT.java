package io.jrxe.interop.run;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.interop.lab.HostNamespace;
import io.jrxe.interop.lab.TestProgram;
import org.junit.jupiter.api.Test;

/** uDAPL, through its provider for librdmacm. */
class DaplIT extends ApplicationTestBase {
    private static final int TCP_PORT = 15_828;
    private static final int CM_PORT = 45_248;
    private static final int BURST = 10;
    private static final long BUFFER_BYTES = 4 << 20;

    /** The default burst of 1,000 would move 9 GB. */
    @Test
    void dtestWritesReadsAndSends() {
        String dtest = "dtest -P ofa-v2-cma-roe-%s -B %d".formatted(ApplicationHost.INTERFACE, BURST);
        TestProgram server = start(near, dtest);
        HostNamespace.awaitTcpListener(server, TCP_PORT);

        // The server sends its address over TCP before it listens, and the client does not retry a rejected request.
        near.blockRoce();
        TestProgram client = start(far, dtest + " -h " + near.address);
        awaitCmListener(near, server, CM_PORT);
        near.unblockRoce();

        assertThat(client.succeeds()).contains("DAPL Test Complete. PASSED");
        assertThat(server.succeeds()).contains("DAPL Test Complete. PASSED");
        assertCarried(near, far, BURST * BUFFER_BYTES);
        assertCarried(far, near, BURST * BUFFER_BYTES);
    }
}
