package io.jrxe.transport;

import io.jrxe.memory.KeyTable;
import io.jrxe.memory.StorageSync;
import io.jrxe.transport.path.PathTable;
import io.jrxe.transport.path.PeerSendWindow;
import io.jrxe.transport.path.PeerSockets;
import io.jrxe.transport.path.SlowPeer;
import io.jrxe.transport.recovery.RecoveryMode;
import io.jrxe.transport.recovery.ReorderStore;
import io.jrxe.verbs.Gid;
import java.util.function.Function;

/**
 * What all the QPs of a device share.
 *
 * @param readWindow limits the READ responses on their way to this device's own socket, from all its peers
 */
public record TransportContext(
        EngineServices services,
        KeyTable keys,
        RecoveryMode recovery,
        PathTable paths,
        PeerSendWindow readWindow,
        ReorderStore requestStore,
        ReorderStore responseStore,
        StorageSync.Runner syncRunner,
        PeerSockets peers) {
    public static TransportContext of(
            EngineServices services,
            KeyTable keys,
            RecoveryMode recovery,
            int receiveBufferBytes,
            StorageSync.Runner syncRunner,
            PeerSockets peers,
            Function<Gid, SlowPeer> newSlowPeer) {
        return new TransportContext(
                services,
                keys,
                recovery,
                new PathTable(services.ports(), () -> recovery.newWindow(receiveBufferBytes), newSlowPeer),
                recovery.newWindow(receiveBufferBytes).openFully(),
                ReorderStore.forRequests(services.timers()),
                ReorderStore.forResponses(),
                syncRunner,
                peers);
    }
}
