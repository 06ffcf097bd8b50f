package io.jrxe.tools;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import org.junit.jupiter.api.Test;

/** jrxe on hosts of several kinds, always without capabilities. */
class EnvironmentTest {
    private static final Map<String, String> NETTY = Map.of("JRXE_LINK", "netty");
    private static final String PINGS = " -C 3 -S 20000 -V";

    private static void assertAllPassQuietly(Invocation... runs) {
        for (Invocation run : runs) {
            assertThat(run.status()).as(run.toString()).isZero();
            assertThat(run.err()).doesNotContain("WARN", "SEVERE");
        }
    }

    @Test
    void twoHostsTalkOverIpv4AndIpv6WhateverTheirInterfacesAreCalled() throws Exception {
        try (var here = Namespace.create();
                var there = here.neighbour(1500, 1500);
                var ipv4Server = there.jrxe(NETTY, "rping -s -a 198.51.100.2 -p 4" + PINGS);
                var ipv6Server = there.jrxe("rping -s -a fd47::2 -p 6" + PINGS)) {
            there.awaitDeviceOn("198.51.100.2");
            there.awaitDeviceOn("[fd47::2]");

            try (var ipv4Client = here.jrxe("rping -c -a 198.51.100.2 -p 4" + PINGS);
                    var ipv6Client = here.jrxe(NETTY, "rping -c -a fd47::2 -p 6" + PINGS)) {
                assertAllPassQuietly(ipv4Client, ipv6Client, ipv4Server, ipv6Server);
            }
        }
    }

    @Test
    void aHostWithOnlyLoopbackAndNoIpv6ServesTwoPairsAtOnce() throws Exception {
        try (var host = Namespace.create()) {
            host.sh("echo 1 >/proc/sys/net/ipv6/conf/all/disable_ipv6");
            try (var onLoopback = host.jrxe("rping -s -a 127.0.0.1 -p 1" + PINGS);
                    var onWildcard = host.jrxe(NETTY, "rping -s -p 2" + PINGS)) {
                host.awaitDeviceOn("127.201.0.1");
                host.awaitDeviceOn("127.201.0.2");

                try (var first = host.jrxe(NETTY, "rping -c -a 127.0.0.1 -p 1" + PINGS);
                        var second = host.jrxe("rping -c -a 127.0.0.1 -p 2" + PINGS)) {
                    assertAllPassQuietly(first, second, onLoopback, onWildcard);
                }
            }
        }
    }

    @Test
    void aSecondWildcardListenerWarnsAndServesThisHost() throws Exception {
        try (var here = Namespace.create();
                var _ = here.neighbour(1500, 1500);
                var first = here.jrxe("rping -s -p 1")) {
            here.awaitDeviceOn("198.51.100.1");
            try (var second = here.jrxe("rping -s -p 2" + PINGS);
                    var onSameAddress = here.jrxe("rping -s -a 198.51.100.1 -p 3")) {
                second.awaitOutput("Other hosts cannot reach this listener through 198.51.100.1");

                assertAllPassQuietly(here.jrxe("rping -c -a 198.51.100.1 -p 2" + PINGS));
                assertThat(onSameAddress.status()).isNotZero();
                assertThat(onSameAddress.err())
                        .contains("already owned by process " + first.process().pid());
            }
        }
    }
}
