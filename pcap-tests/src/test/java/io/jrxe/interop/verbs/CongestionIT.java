package io.jrxe.interop.verbs;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.interop.lab.HostNamespace;
import io.jrxe.interop.lab.RdmaStack;
import io.jrxe.verbs.QpType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.MethodSource;

/** rxe has no congestion control. It must take marked packets, and ignore our CNPs. */
@ParameterizedClass(name = "{0}")
@MethodSource("io.jrxe.interop.lab.Roles#onLinuxLink")
class CongestionIT extends VerbsTestBase {
    @Test
    void transfersSurviveMarksInBothDirectionsAndOurCnps() {
        lab.set("faults", "ecn=50%");
        HostNamespace.run(
                "nft",
                "add table ip marks; add chain ip marks in { type filter hook input priority 0; };"
                        + " add rule ip marks in udp dport 4791 ip ecn set ce");
        lab.closeAfterTest(() -> HostNamespace.run("nft", "delete table ip marks"));
        connect(QpType.RC);

        sendWriteAndRead(100_000);

        Adapter jrxe = roles.client() == RdmaStack.KERNEL ? responder.adapter() : requester.adapter();
        assertThat(jrxe.counter("sent_cnp")).isPositive();
        assertThat(HostNamespace.run(
                        "tshark",
                        "-r",
                        lab.wireCapture().toString(),
                        "-Y",
                        "ip.src == " + HostNamespace.IP,
                        "-T",
                        "fields",
                        "-e",
                        "infiniband.bth.opcode",
                        "-e",
                        "ip.dsfield.ecn"))
                .as("opcodes and ECN bits")
                .contains("129\t", "\t2", "\t3");
    }
}
