package io.jrxe.interop;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.interop.lab.Guest;
import io.jrxe.interop.lab.HostNamespace;
import io.jrxe.interop.lab.HostProcess;
import io.jrxe.interop.lab.KernelLab;
import io.jrxe.interop.lab.RdmaStack;
import io.jrxe.interop.lab.Roles;
import io.jrxe.interop.lab.TestProgram;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** {@code jrxe rping} against the stock one. */
class RpingIT {
    @RegisterExtension
    final KernelLab lab = new KernelLab();

    @Tag(Guest.EVERY_KERNEL)
    @ParameterizedTest(name = "link MTU {0}")
    @ValueSource(ints = {1500, 4200})
    void passesInBothRolesOnBothLinksAtThreeSizes(int linkMtu) {
        lab.setLinkMtu(linkMtu);
        for (Roles roles : Roles.all()) {
            for (int size : new int[] {64, 1025, 65_535}) {
                Rping.start(lab, roles, roles.server().ip(), size, 3).passes();
            }
        }
        assertThat(WireCapture.read(lab.wireCapture()))
                .filteredOn(packet -> packet.isFrom(HostNamespace.IP))
                .extracting(WireCapture.IpPacket::udpPayloadBytes)
                .as("the packets are as large as the link allows")
                .contains((linkMtu == 1500 ? 1024 : 4096) + WireCapture.BTH_AND_ICRC_BYTES);
    }

    @ParameterizedTest
    @MethodSource("io.jrxe.interop.lab.Roles#onLinuxLink")
    void passesOverIpv6(Roles roles) {
        Rping.start(lab, roles, roles.server().ip6(), 9000, 3).passes();
    }

    @Tag(Guest.EVERY_KERNEL)
    @ParameterizedTest
    @MethodSource("io.jrxe.interop.lab.Roles#all")
    void passesUnderLossReorderingAndDuplication(Roles roles) {
        lab.setLinkMtu(1500);
        lab.impairWire(KernelLab.LOSS_PERCENT);

        // An exiting client does not retransmit its DREQ, so the server may never see the disconnect.
        Rping.start(lab, roles, roles.server().ip(), 65_535, 5).clientPasses();

        assertThat(lab.packetsLost()).isPositive();
    }

    @ParameterizedTest
    @EnumSource(mode = EnumSource.Mode.EXCLUDE, names = "KERNEL")
    void aPersistentServerOnTheWildcardServesOneKernelClientAfterAnother(RdmaStack jrxe) {
        int port = KernelLab.nextPort();
        TestProgram server = jrxe.start(lab, "rping -s -P -p " + port);
        HostNamespace.awaitCmListener(server, port);

        for (int i = 0; i < 2; i++) {
            new Rping(lab.guest(Rping.clientCommand(HostNamespace.IP, port, 64, 2)), server, 64, 2).clientPasses();
        }
    }

    @Tag(Guest.EVERY_KERNEL)
    @ParameterizedTest
    @EnumSource(mode = EnumSource.Mode.EXCLUDE, names = "KERNEL")
    void aKernelPortWithNoListenerIsReportedAsRefused(RdmaStack jrxe) {
        int port = KernelLab.nextPort();
        TestProgram client = jrxe.start(lab, Rping.clientCommand(Guest.IP, port, 64, 1));

        assertThat(client.awaitExit()).isEqualTo(255);
        assertThat(client.output())
                .containsIgnoringCase("refused")
                .contains("" + port)
                .doesNotContain("\tat ");
    }

    @Tag(Guest.EVERY_KERNEL)
    @ParameterizedTest
    @EnumSource(mode = EnumSource.Mode.EXCLUDE, names = "KERNEL")
    void aKernelClientIsRefusedWhenNothingListens(RdmaStack jrxe) {
        jrxe.openDevice(lab, HostNamespace.IP);
        TestProgram client = lab.guest(Rping.clientCommand(HostNamespace.IP, KernelLab.nextPort(), 64, 1));

        assertThat(client.awaitExit()).isEqualTo(255);
        assertThat(client.output()).contains("RDMA_CM_EVENT_REJECTED, error 8");
    }

    @Test
    void ctrlCDisconnectsTheKernelServer() {
        int port = KernelLab.nextPort();
        TestProgram server = lab.guest("rping -s -p " + port);
        Guest.awaitCmListener(server, port);
        // A shell's background jobs, which this JVM may be one of, inherit an ignored SIGINT.
        List<String> command = HostNamespace.jrxe(
                Rping.clientCommand(Guest.IP, port, 64, 1_000_000).split(" ", -1));
        HostProcess client = lab.host(Map.of(), HostNamespace.prefixed("env --default-signal=INT", command));
        client.awaitOutput("rdma-ping-3");

        client.signal("INT");

        server.awaitOutput("DISCONNECT EVENT");
        assertThat(client.awaitExit()).isEqualTo(130);
    }
}
