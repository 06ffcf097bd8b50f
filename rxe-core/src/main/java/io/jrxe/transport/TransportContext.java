package io.jrxe.transport;

import io.jrxe.memory.KeyTable;
import io.jrxe.verbs.Gid;
import io.jrxe.verbs.Grh;
import io.jrxe.wire.PacketBuffer;
import java.lang.foreign.MemorySegment;
import java.util.function.Predicate;

/**
 * What all the QPs of a device work with.
 *
 * @param vacant whether it is certain that no device has an address; asked only when a cause is put into words
 * @param grh room to build the route header of a UD receive
 * @param scratch room for the result of an atomic
 */
public record TransportContext(
        EngineServices services,
        KeyTable keys,
        PathTable paths,
        ReorderStore reorderStore,
        boolean strict,
        Predicate<Gid> vacant,
        PacketBuffer grh,
        MemorySegment scratch) {
    public static TransportContext of(
            EngineServices services, KeyTable keys, boolean strict, int receiveBufferBytes, Predicate<Gid> vacant) {
        return new TransportContext(
                services,
                keys,
                new PathTable(strict, receiveBufferBytes),
                new ReorderStore(services.timers()),
                strict,
                vacant,
                PacketBuffer.wrap(new byte[Grh.BYTES]),
                MemorySegment.ofArray(new byte[Long.BYTES]));
    }
}
