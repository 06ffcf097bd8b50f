package io.jrxe.interop.run;

import io.jrxe.interop.lab.Guest;
import io.jrxe.interop.lab.Host;
import io.jrxe.interop.lab.HostProcess;
import io.jrxe.interop.lab.Lab;
import io.jrxe.interop.lab.Program;
import io.jrxe.verbs.cm.PortSpace;
import java.util.Map;

/** Where one end of a pair runs. */
enum Side {
    /** Under {@code jrxe run}, with a peer on the same host. */
    LOOPBACK,
    /** Under {@code jrxe run}, with the kernel as its peer. */
    JRXE,
    KERNEL;

    /** Returns where the client of a server on this side runs. */
    Side peer() {
        return switch (this) {
            case LOOPBACK -> LOOPBACK;
            case JRXE -> KERNEL;
            case KERNEL -> JRXE;
        };
    }

    String address() {
        return switch (this) {
            case LOOPBACK -> "127.0.0.1";
            case JRXE -> Host.IP;
            case KERNEL -> Guest.IP;
        };
    }

    int gidIndex() {
        return this == KERNEL ? Guest.GID : 0;
    }

    /** Starts a program that uses the connection manager, and so needs no setting. */
    HostProcess start(Lab lab, String command) {
        return this == KERNEL ? lab.guest(command) : lab.host(Map.of(), Release.runQuickly(command));
    }

    /** Starts a program that tells its peer its GID, which that peer must be able to reach. */
    HostProcess startWithGid(Lab lab, String command) {
        return this == JRXE
                ? lab.host(Map.of("JRXE_ADDRESS", Host.IP), Release.runQuickly(command))
                : start(lab, command);
    }

    void awaitTcpListener(Program server, int port) {
        if (this == KERNEL) {
            Guest.awaitTcpListener(server, port);
        } else {
            Host.awaitTcpListener(server, port);
        }
    }

    void awaitCmListener(Program server, PortSpace space, int port) {
        if (this == KERNEL) {
            Guest.awaitCmListener(server, port);
        } else {
            Host.awaitCmListener(server, space, port);
        }
    }
}
