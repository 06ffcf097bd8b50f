package io.jrxe.interop.run;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.interop.lab.HostNamespace;
import io.jrxe.interop.lab.TestProgram;
import org.junit.jupiter.api.Test;

/** The SCSI target daemon, which listens on one port at both the IPv4 and the IPv6 wildcard. */
class TgtIT extends ApplicationTestBase {
    private static final int PORT = 3260;

    @Test
    void startsItsIserDriver() {
        String env = "env TGT_IPC_SOCKET=" + ReleaseLayout.HOME.resolve("tgt-socket");
        TestProgram tgtd = start(near, env + " tgtd --foreground");
        awaitCmListener(near, tgtd, PORT);

        assertThat(HostNamespace.run(near.command(env + " tgtadm --mode system --op show")))
                .contains("iser: ready");
        HostNamespace.run(near.command(env + " tgtadm --mode system --op delete"));
        assertThat(tgtd.succeeds()).doesNotContain("rdma_", "iser_");
    }
}
