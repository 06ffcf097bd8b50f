package io.jrxe.interop;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.interop.lab.Guest;
import io.jrxe.interop.lab.HostNamespace;
import io.jrxe.interop.lab.KernelLab;
import io.jrxe.interop.lab.TestProgram;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Tests the set-up that the other live tests depend on. */
@Tag(Guest.EVERY_KERNEL)
class LabIT {
    @RegisterExtension
    final KernelLab lab = new KernelLab();

    @Test
    void theGuestRunsTheKernelAskedForWithAnActiveRxe() {
        assertThat(Guest.run("uname -r")).startsWith(Guest.KERNEL + ".");
        assertThat(Guest.run("cat /sys/class/infiniband/rxe0/ports/1/state")).contains("ACTIVE");
    }

    @Test
    void closingAGuestProgramEndsIt() {
        int port = KernelLab.nextPort();
        TestProgram server = lab.guest("rping -s -p " + port);
        Guest.awaitCmListener(server, port);

        server.close();

        assertThat(server.awaitExit()).isNotZero();
        assertThat(Guest.run("rdma resource show cm_id")).doesNotContain(":" + port);
    }

    @Test
    void theImpairedWireDropsRocePacketsBothWaysAndSparesOthers() {
        lab.impairWire(100);

        HostNamespace.run("bash", "-c", "echo > /dev/udp/%s/4791".formatted(Guest.IP));
        long inbound = lab.packetsLost();
        Guest.run("echo > /dev/udp/%s/4791".formatted(HostNamespace.IP));

        assertThat(inbound).isPositive();
        assertThat(lab.packetsLost()).isGreaterThan(inbound);
    }

    @Test
    void anOrdinaryUserHasNoCapabilitiesAndCanRunJrxe() {
        assertThat(lab.host(Map.of(), HostNamespace.asOrdinaryUser(List.of("cat", "/proc/self/status")))
                        .succeeds())
                .contains("CapEff:\t0000000000000000", "CapBnd:\t0000000000000000");
        assertThat(lab.host(Map.of(), HostNamespace.asOrdinaryUser(HostNamespace.jrxe("--version")))
                        .succeeds())
                .startsWith("jrxe ");
    }
}
