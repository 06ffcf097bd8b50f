package io.jrxe.interop;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.interop.lab.Guest;
import io.jrxe.interop.lab.HostNamespace;
import io.jrxe.interop.lab.HostProcess;
import io.jrxe.interop.lab.KernelLab;
import io.jrxe.interop.lab.TestProgram;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** A guest of its own, which has no tap device, and whose only way to us is the frame link. */
class FrameLinkIT {
    @RegisterExtension
    final KernelLab lab = new KernelLab();

    @TempDir
    Path directory;

    /** One test, since the guest takes longer to boot than all of this to run. */
    @Test
    void rpingPassesInBothRolesAndTheKernelsIcrcsAreExact() {
        Path socket = directory.resolve("frames");
        HostProcess shell = lab.host("kernel/kernel-peer", "--frames", socket.toString(), "--", "bash");
        shell.input("echo interfaces: $(ip -brief link | cut -d' ' -f1).\n");
        shell.awaitOutput("interfaces: ");
        assertThat(shell.output()).contains("interfaces: lo.");
        lab.set("frames", socket);
        lab.set("address", HostNamespace.IP);

        TestProgram server = lab.jrxe("rping -s -d -S 20000");
        server.awaitOutput("rdma_listen");
        shell.input("on-peer 'until grep -q ACTIVE /sys/class/infiniband/rxe0/ports/1/state; do sleep 0.1; done'\n");
        shell.input("on-peer \"rping -c -a $LOCAL_IP -C 20 -S 20000 -vV\" | grep -c 'ping data' | sed 's/$/ pings/'\n");
        shell.awaitOutput(" pings");
        assertThat(shell.output()).contains("20 pings");
        server.succeeds();

        shell.input("on-peer 'rping -s -P -S 20000 >/dev/null 2>&1 &"
                + " until rdma resource show cm_id | grep -q LISTEN; do sleep 0.1; done; echo listening'\n");
        shell.awaitOutput("listening");
        assertThat(lab.jrxe("rping -c -a %s -C 20 -S 20000 -vV".formatted(Guest.IP))
                        .succeeds())
                .contains("rdma-ping-19:");
        assertThat(lab.jrxe("conform --rping %s --only icrc --out %s".formatted(Guest.IP, directory))
                        .succeeds())
                .contains("pass  responder.icrc.covers-ip-id");

        shell.input("exit\n");
        shell.succeeds();
    }
}
