package io.jrxe.interop.run;

import io.jrxe.interop.lab.Guest;
import io.jrxe.interop.lab.HostNamespace;
import io.jrxe.interop.lab.TestProgram;
import io.jrxe.verbs.cm.PortSpace;
import java.nio.file.Path;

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

    /** Returns a directory in which a test can put files for this side's programs. */
    Path directory() {
        return this == KERNEL ? Guest.SHARE : ReleaseLayout.HOME;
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
