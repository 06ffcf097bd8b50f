package io.jrxe.transport;

import io.jrxe.memory.KeyTable;
import io.jrxe.memory.StorageSync;
import io.jrxe.transport.path.PathTable;
import io.jrxe.transport.recovery.RecoveryMode;
import io.jrxe.transport.responder.ReorderStore;
import io.jrxe.verbs.Gid;
import java.util.function.Predicate;

/**
 * What all the QPs of a device share.
 *
 * @param vacant whether it is certain that no device has an address; called only when a cause builds its text
 */
public record TransportContext(
        EngineServices services,
        KeyTable keys,
        RecoveryMode recovery,
        PathTable paths,
        ReorderStore reorderStore,
        StorageSync.Runner syncRunner,
        Predicate<Gid> vacant) {
    public static TransportContext of(
            EngineServices services,
            KeyTable keys,
            RecoveryMode recovery,
            int receiveBufferBytes,
            StorageSync.Runner syncRunner,
            Predicate<Gid> vacant) {
        return new TransportContext(
                services,
                keys,
                recovery,
                new PathTable(services.ports(), () -> recovery.newWindow(receiveBufferBytes)),
                new ReorderStore(services.timers()),
                syncRunner,
                vacant);
    }
}
