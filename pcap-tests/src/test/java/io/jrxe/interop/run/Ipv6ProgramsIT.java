package io.jrxe.interop.run;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.interop.lab.Guest;
import io.jrxe.interop.lab.HostNamespace;
import io.jrxe.interop.lab.TestProgram;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The IPv6 GIDs of {@code jrxe run -i}, against the kernel. Both have the link-local one at 0 and the global at 2. */
class Ipv6ProgramsIT extends RunTestBase {
    Ipv6ProgramsIT() {
        super(Backend.DAEMON, Addressing.INTERFACE);
    }

    @ParameterizedTest
    @CsvSource({
        "rc, JRXE, 0, fe80::", "rc, KERNEL, 0, fe80::", "rc, JRXE, 2, fd47:", "rc, KERNEL, 2, fd47:",
        "ud, JRXE, 0, fe80::", "ud, KERNEL, 0, fe80::", "ud, JRXE, 2, fd47:", "ud, KERNEL, 2, fd47:"
    })
    void pingpong(String transport, Placement side, int gidIndex, String prefix) {
        String command = "ibv_%s_pingpong -c -n 32 -p %d -g %d".formatted(transport, port, gidIndex);
        TestProgram server = startWithGid(side, command);
        side.awaitTcpListener(server, port);
        TestProgram client = startWithGid(side.peer(), command + " " + side.address());

        assertThat(client.succeeds())
                .containsPattern("local address: .* GID " + prefix)
                .containsPattern("remote address: .* GID " + prefix)
                .contains("32 iters in");
        assertThat(server.succeeds()).contains("32 iters in").doesNotContain("invalid data");
    }

    @ParameterizedTest(name = "server on {0}, link-local: {1}")
    @CsvSource({"JRXE, false", "KERNEL, false", "JRXE, true", "KERNEL, true"})
    void rping(Placement side, boolean isLinkLocal) {
        TestProgram server = startCmServer(side, "rping -s -S 5000 -a ::");
        String address = isLinkLocal ? linkLocalAddress(side) : globalAddress(side);

        String output = start(side.peer(), "rping -c -v -V -C 3 -S 5000 -p " + port + " -a " + address)
                .succeeds();

        assertThat(output).contains("ping data: rdma-ping-2: CDEF").doesNotContain("mismatch");
        server.succeeds();
    }

    private static String globalAddress(Placement side) {
        return side == Placement.KERNEL ? Guest.IP6 : HostNamespace.IP6;
    }

    /** These come from the MAC addresses that {@code kernel-peer} sets. The scope is the peer's interface. */
    private static String linkLocalAddress(Placement side) {
        return side == Placement.KERNEL
                ? "fe80::5054:ff:fe47:9102%" + HostNamespace.INTERFACE
                : "fe80::5054:ff:fe47:9101%eth0";
    }
}
