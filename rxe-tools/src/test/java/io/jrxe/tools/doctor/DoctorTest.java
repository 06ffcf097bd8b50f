package io.jrxe.tools.doctor;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.tools.Invocation;
import io.jrxe.tools.Namespace;
import java.util.Map;
import org.junit.jupiter.api.Test;

class DoctorTest {
    private static final String PROBE = "doctor 198.51.100.2";
    private static final String BRIEF_PROBE = PROBE + " --timeout 0.5";
    private static final String SERVER = "rping -s -a 198.51.100.2";

    private static void assertFinds(Invocation doctor, int status, String... words) {
        assertThat(doctor.status()).as(doctor.toString()).isEqualTo(status);
        assertThat(doctor.out()).contains(words);
        assertThat(doctor.err()).isEmpty();
    }

    @Test
    void aHealthyPeerAnswersAndItsOwnHostNamesTheOwner() throws Exception {
        try (var here = Namespace.create();
                var there = here.neighbour(1500, 1500);
                var server = there.jrxe(SERVER)) {
            there.awaitDeviceOn("198.51.100.2");

            assertFinds(
                    here.jrxe(PROBE),
                    0,
                    "::ffff:198.51.100.1 on any-name: RoCE MTU 1024",
                    "Shared memory",
                    "answers RoCE",
                    "MTU 1024 arrive");
            assertFinds(
                    there.jrxe(Map.of("JRXE_RECEIVE_BUFFER", "208KiB"), "doctor"),
                    0,
                    "process " + server.process().pid(),
                    "CM port 7174",
                    "about 50 packets",
                    "Unset JRXE_RECEIVE_BUFFER");
        }
    }

    @Test
    void aPeerWithoutADeviceIsDistinguishedFromOneBehindAFirewall() throws Exception {
        try (var here = Namespace.create();
                var there = here.neighbour(1500, 1500)) {
            assertFinds(here.jrxe(BRIEF_PROBE), 1, "no RoCE device", "rdma link add");

            there.drop("input", "udp dport 4791");
            var fromThere = there.jrxe("doctor");
            assertFinds(here.jrxe(BRIEF_PROBE), 1, "silent on UDP port 4791 alone: a firewall", "Allow UDP port 4791");
            assertFinds(fromThere, 1, "A firewall on this host drops UDP port 4791");
        }
    }

    @Test
    void aSmallPathMtuIsFoundWithTheMtuThatFits() throws Exception {
        try (var here = Namespace.create();
                var there = here.neighbour(9000, 2200);
                var _ = there.jrxe(SERVER)) {
            there.awaitDeviceOn("198.51.100.2");
            assertFinds(here.jrxe(PROBE + " --timeout 2"), 1, "MTU 4096 do not reach", "JRXE_MTU=2048");
        }
    }

    @Test
    void aBadSettingAndAMissingRouteAreFindings() throws Exception {
        try (var here = Namespace.create()) {
            var badSetting = here.jrxe(Map.of("JRXE_MTU", "1500"), "doctor");
            assertFinds(here.jrxe(PROBE), 1, "no route to 198.51.100.2", "Remedy: Check the address");
            assertFinds(badSetting, 1, "JRXE_MTU=\"1500\"", "Remedy: An MTU must be");
        }
    }
}
