package io.jrxe.tools;

import io.jrxe.Rxe;
import io.jrxe.verbs.Device;
import io.jrxe.verbs.endpoint.Endpoint;
import java.net.InetAddress;
import java.net.InetSocketAddress;

/** Finds CM ports for tests, which share them with every other process on the host. */
public final class FreePort {
    private FreePort() {}

    public static String ofCm() {
        try (Device device = Rxe.open();
                var listener = Endpoint.listen(device, new InetSocketAddress(InetAddress.ofLiteral("127.0.0.1"), 0))) {
            return Integer.toString(listener.localAddress().getPort());
        }
    }
}
