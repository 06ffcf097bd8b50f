package io.jrxe.interop.lab;

import io.jrxe.Rxe;
import io.jrxe.verbs.Device;
import java.net.InetAddress;
import java.util.Map;
import java.util.TreeMap;

/** The stack at one end: the stock programs on the guest's rxe, or their Java versions on one of jrxe's links. */
public enum RdmaStack {
    KERNEL,
    NETTY_LINK,
    LINUX_LINK;

    public String ip() {
        return this == KERNEL ? Guest.IP : HostNamespace.IP;
    }

    public String ip6() {
        return this == KERNEL ? Guest.IP6 : HostNamespace.IP6;
    }

    /** Returns the value of jrxe's {@code link} setting. */
    public String link() {
        return switch (this) {
            case NETTY_LINK -> "netty";
            case LINUX_LINK -> "linux";
            case KERNEL -> throw new IllegalStateException("The kernel has no jrxe link");
        };
    }

    public TestProgram start(KernelLab lab, String command) {
        if (this == KERNEL) {
            return lab.guest(command);
        }
        lab.set("link", link());
        return lab.jrxe(command);
    }

    /** Opens a jrxe device on the address that the guest can reach. */
    public Device openDevice(KernelLab lab, String address) {
        lab.set("link", link());
        Device device = lab.closeAfterTest(Rxe.open(InetAddress.ofLiteral(address)));
        lab.reportOnFailure(() -> "---- jrxe's counters\n" + withoutZeros(device.counters()));
        return device;
    }

    private static Map<String, Long> withoutZeros(Map<String, Long> counters) {
        var rest = new TreeMap<>(counters);
        rest.values().removeIf(count -> count == 0);
        return rest;
    }

    public void awaitTcpListener(TestProgram server, int port) {
        if (this == KERNEL) {
            Guest.awaitTcpListener(server, port);
        } else {
            HostNamespace.awaitTcpListener(server, port);
        }
    }

    public void awaitCmListener(TestProgram server, int port) {
        if (this == KERNEL) {
            Guest.awaitCmListener(server, port);
        } else {
            HostNamespace.awaitCmListener(server, port);
        }
    }
}
