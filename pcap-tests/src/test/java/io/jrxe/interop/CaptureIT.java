package io.jrxe.interop;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.interop.WireCapture.IpPacket;
import io.jrxe.interop.lab.HostNamespace;
import io.jrxe.interop.lab.KernelLab;
import io.jrxe.interop.lab.RdmaStack;
import io.jrxe.interop.lab.Roles;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Checks jrxe's packets on the wire, and its capture files, with independent readers. */
class CaptureIT {
    /** SEND Only, WRITE First to Last, READ, its responses First to Last, ACK, and the CM's UD SEND. */
    private static final List<String> RPING_OPCODES = List.of("4", "6", "7", "8", "12", "13", "14", "15", "17", "100");

    @RegisterExtension
    final KernelLab lab = new KernelLab();

    @ParameterizedTest(name = "{0}, gso={1}, ipv6={2}")
    @CsvSource({
        "NETTY_LINK, false, false",
        "LINUX_LINK, false, false",
        "LINUX_LINK, true, false",
        "LINUX_LINK, true, true"
    })
    void theIcrcIsRightForTheIpHeaderOnTheWireAndTsharkReadsOurCapture(
            RdmaStack jrxe, boolean gso, boolean ipv6, @TempDir Path directory) {
        lab.set("gso", gso);
        List<IpPacket> recordedByJrxe = new ArrayList<>();
        for (Roles roles : Roles.bothWays(jrxe)) {
            Path file = directory.resolve(roles.client() + ".pcap");
            lab.set("capture", file);
            Rping.start(lab, roles, ipv6 ? roles.server().ip6() : roles.server().ip(), 40_001, 2)
                    .passes();
            tsharkDecodesAsRping(file);
            recordedByJrxe.addAll(WireCapture.read(file));
        }

        List<IpPacket> wire = WireCapture.read(lab.wireCapture());
        List<IpPacket> sent = wire.stream()
                .filter(frame -> frame.isFrom(ipv6 ? HostNamespace.IP6 : HostNamespace.IP))
                .toList();
        // The kernel's packets are checked too, which validates the check itself.
        assertThat(wire).hasSizeGreaterThan(sent.size()).allMatch(IpPacket::hasRightIcrc);
        assertThat(sent).hasSizeGreaterThan(40);
        if (!ipv6) {
            assertThat(sent).allMatch(IpPacket::forbidsFragments);
            assertThat(sent.stream().anyMatch(frame -> frame.identification() > 0))
                    .as("some packets were numbered as the segments of a GSO send")
                    .isEqualTo(gso);
        }
        assertThat(recordedByJrxe).allMatch(IpPacket::hasRightIcrc);
        assertThat(recordedByJrxe)
                .extracting(IpPacket::icrc)
                .as("jrxe's capture has every packet that it sent")
                .containsAll(sent.stream().map(IpPacket::icrc).toList());
    }

    private void tsharkDecodesAsRping(Path file) {
        String fields = "-T fields -e frame.number -e infiniband.bth.opcode -e _ws.malformed -e _ws.expert.message";
        List<String> command =
                HostNamespace.prefixed("tshark -o ip.check_checksum:TRUE " + fields, List.of("-r", file.toString()));
        List<String[]> packets = lab.host(Map.of(), command)
                .succeeds()
                .lines()
                .filter(line -> line.matches("\\d+\t.*"))
                .map(line -> line.split("\t", 3))
                .toList();

        assertThat(packets).extracting(columns -> columns[1]).hasSameElementsAs(RPING_OPCODES);
        assertThat(packets)
                .extracting(columns -> columns[2].strip())
                .as("tshark's complaints")
                .containsOnly("");
    }
}
