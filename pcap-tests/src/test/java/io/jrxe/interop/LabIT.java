package io.jrxe.interop;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.interop.lab.Guest;
import io.jrxe.interop.lab.Host;
import io.jrxe.interop.lab.Lab;
import io.jrxe.interop.lab.Program;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The ground that the other live tests stand on. */
@Tag(Guest.EVERY_KERNEL)
class LabIT {
    @RegisterExtension
    final Lab lab = new Lab();

    @Test
    void theGuestRunsTheKernelAskedForWithAnActiveRxe() {
        assertThat(Guest.run("uname -r")).startsWith(Guest.KERNEL + ".");
        assertThat(Guest.run("cat /sys/class/infiniband/rxe0/ports/1/state")).contains("ACTIVE");
    }

    @Test
    void closingAGuestProgramEndsIt() {
        int port = Lab.nextPort();
        Program server = lab.guest("rping -s -p " + port);
        Guest.awaitCmListener(server, port);

        server.close();

        assertThat(server.awaitExit()).isNotZero();
        assertThat(Guest.run("rdma resource show cm_id")).doesNotContain(":" + port);
    }

    @Test
    void theImpairedWireDropsRocePacketsBothWaysAndSparesOthers() {
        lab.impairWire(100);

        Host.run("bash", "-c", "echo > /dev/udp/%s/4791".formatted(Guest.IP));
        long inbound = lab.packetsLost();
        Guest.run("echo > /dev/udp/%s/4791".formatted(Host.IP));

        assertThat(inbound).isPositive();
        assertThat(lab.packetsLost()).isGreaterThan(inbound);
    }

    @Test
    void anOrdinaryUserHasNoCapabilitiesAndCanRunJrxe() {
        assertThat(lab.host(Map.of(), Host.asOrdinaryUser(List.of("cat", "/proc/self/status")))
                        .succeeds())
                .contains("CapEff:\t0000000000000000", "CapBnd:\t0000000000000000");
        assertThat(lab.host(Map.of(), Host.asOrdinaryUser(Host.jrxe("--version")))
                        .succeeds())
                .startsWith("jrxe ");
    }
}
