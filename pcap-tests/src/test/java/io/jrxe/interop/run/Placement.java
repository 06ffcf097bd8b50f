package io.jrxe.interop.run;

import io.jrxe.interop.lab.Guest;
import io.jrxe.interop.lab.HostNamespace;
import io.jrxe.interop.lab.HostProcess;
import io.jrxe.interop.lab.KernelLab;
import io.jrxe.interop.lab.TestProgram;
import io.jrxe.verbs.cm.PortSpace;
import java.util.Map;

/** Where one end of a pair runs. */
enum Placement {
    /** Under {@code jrxe run}, with a peer on the same host. */
    LOOPBACK,
    /** Under {@code jrxe run}, with the kernel as its peer. */
    JRXE,
    KERNEL;

    /** Returns where the client of a server on this side runs. */
    Placement peer() {
        return switch (this) {
            case LOOPBACK -> LOOPBACK;
            case JRXE -> KERNEL;
            case KERNEL -> JRXE;
        };
    }

    String address() {
        return switch (this) {
            case LOOPBACK -> "127.0.0.1";
            case JRXE -> HostNamespace.IP;
            case KERNEL -> Guest.IP;
        };
    }

    int gidIndex() {
        return this == KERNEL ? Guest.GID : 0;
    }

    /** Starts a program that uses the connection manager, and so needs no setting. */
    HostProcess start(KernelLab lab, String command) {
        return this == KERNEL ? lab.guest(command) : lab.host(Map.of(), ReleaseLayout.runQuickly(command));
    }

    /** Starts a program that tells its peer its GID, which that peer must be able to reach. */
    HostProcess startWithGid(KernelLab lab, String command) {
        return this == JRXE
                ? lab.host(Map.of("JRXE_ADDRESS", HostNamespace.IP), ReleaseLayout.runQuickly(command))
                : start(lab, command);
    }

    void awaitTcpListener(TestProgram server, int port) {
        if (this == KERNEL) {
            Guest.awaitTcpListener(server, port);
        } else {
            HostNamespace.awaitTcpListener(server, port);
        }
    }

    void awaitCmListener(TestProgram server, PortSpace space, int port) {
        if (this == KERNEL) {
            Guest.awaitCmListener(server, port);
        } else {
            HostNamespace.awaitCmListener(server, space, port);
        }
    }
}
