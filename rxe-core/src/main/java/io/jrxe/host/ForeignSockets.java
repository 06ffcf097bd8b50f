package io.jrxe.host;

import io.jrxe.transport.path.PeerSockets;
import io.jrxe.verbs.Gid;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Predicate;

/**
 * Recognises a socket on the RoCE port that is not a jrxe device's, such as one that a test leaves unread to stand for a
 * silent peer. It is used under the device's lock.
 */
public final class ForeignSockets {
    private static final int MAX_REMEMBERED = 1024;

    private final Predicate<Gid> isDeviceOfThisProcess;

    /** Finding a socket's process means reading every descriptor of the host. */
    private final Map<Long, Boolean> byIdentity = new HashMap<>();

    public ForeignSockets(Predicate<Gid> isDeviceOfThisProcess) {
        this.isDeviceOfThisProcess = isDeviceOfThisProcess;
    }

    /** Every device is in a JVM. A process that this user cannot see may be one. */
    public boolean isForeign(Gid address, PeerSockets.Socket socket) {
        if (Rendezvous.port(address.address()).isPresent() || isDeviceOfThisProcess.test(address)) {
            return false;
        }
        if (byIdentity.size() == MAX_REMEMBERED) {
            byIdentity.clear();
        }
        return byIdentity.computeIfAbsent(
                socket.identity(),
                inode -> UdpPortOwner.processHolding(inode)
                        .filter(process -> UdpPortOwner.isThisProcess(process) || !UdpPortOwner.hasJvm(process))
                        .isPresent());
    }
}
