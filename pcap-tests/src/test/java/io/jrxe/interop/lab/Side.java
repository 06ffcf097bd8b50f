package io.jrxe.interop.lab;

import io.jrxe.Rxe;
import io.jrxe.verbs.Device;
import java.net.InetAddress;
import java.util.Map;
import java.util.TreeMap;

/** Who plays one end: the stock programs on the guest's rxe, or their twins on one of jrxe's two links. */
public enum Side {
    KERNEL,
    NETTY_LINK,
    TUNED_LINK;

    public String ip() {
        return this == KERNEL ? Guest.IP : Host.IP;
    }

    public String ip6() {
        return this == KERNEL ? Guest.IP6 : Host.IP6;
    }

    /** Returns the value of jrxe's {@code link} setting. */
    public String link() {
        return switch (this) {
            case NETTY_LINK -> "netty";
            case TUNED_LINK -> "linux";
            case KERNEL -> throw new IllegalStateException("The kernel has no jrxe link");
        };
    }

    public Program start(Lab lab, String command) {
        if (this == KERNEL) {
            return lab.guest(command);
        }
        lab.set("link", link());
        return lab.jrxe(command);
    }

    /** Opens a jrxe device on the address that the guest can reach. */
    public Device openDevice(Lab lab, String address) {
        lab.set("link", link());
        Device device = lab.own(Rxe.open(InetAddress.ofLiteral(address)));
        lab.reportOnFailure(() -> "---- jrxe's counters\n" + withoutZeros(device.counters()));
        return device;
    }

    private static Map<String, Long> withoutZeros(Map<String, Long> counters) {
        var rest = new TreeMap<>(counters);
        rest.values().removeIf(count -> count == 0);
        return rest;
    }

    public void awaitTcpListener(Program server, int port) {
        if (this == KERNEL) {
            Guest.awaitTcpListener(server, port);
        } else {
            Host.awaitTcpListener(server, port);
        }
    }

    public void awaitCmListener(Program server, int port) {
        if (this == KERNEL) {
            Guest.awaitCmListener(server, port);
        } else {
            Host.awaitCmListener(server, port);
        }
    }
}
