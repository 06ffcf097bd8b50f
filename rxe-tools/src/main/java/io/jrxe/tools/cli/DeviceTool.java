package io.jrxe.tools.cli;

import io.jrxe.Rxe;
import io.jrxe.verbs.Device;
import io.jrxe.verbs.VerbsException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.time.Duration;

/** A twin of one of rdma-core's small programs, which open the default device and exit with 255 when they fail. */
public abstract class DeviceTool extends Tool {
    /** How long a server waits for a client. */
    public static final Duration FOREVER = Duration.ofDays(36_500);

    @Override
    public int failureStatus() {
        return 255;
    }

    @Override
    public int usageStatus() {
        return 1;
    }

    /** Rethrows the failure unless it is a disconnect. */
    public static void requireDisconnect(VerbsException failure) {
        if (failure.reason() != VerbsException.Reason.DISCONNECTED) {
            throw failure;
        }
    }

    /** Opens a device that lasts until the run ends. */
    protected final Device openDevice() {
        return own(Rxe.open());
    }

    /** Resolves a host and port from the command line. */
    protected final InetSocketAddress socketAddress(String host, int port) throws UnknownHostException {
        if (port < 0 || port > 0xFFFF) {
            throw usageError("There is no port %d. Give one from 1 to 65535.".formatted(port));
        }
        return new InetSocketAddress(InetAddress.getByName(host), port);
    }
}
