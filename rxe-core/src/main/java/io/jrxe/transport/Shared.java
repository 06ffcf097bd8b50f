package io.jrxe.transport;

import io.jrxe.memory.Keys;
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
public record Shared(
        Context context,
        Keys keys,
        Peers peers,
        ReorderStore reorderStore,
        boolean strict,
        Predicate<Gid> vacant,
        PacketBuffer grh,
        MemorySegment scratch) {
    public static Shared of(Context context, Keys keys, boolean strict, int receiveBufferBytes, Predicate<Gid> vacant) {
        return new Shared(
                context,
                keys,
                new Peers(strict, receiveBufferBytes),
                new ReorderStore(context.timers()),
                strict,
                vacant,
                PacketBuffer.wrap(new byte[Grh.BYTES]),
                MemorySegment.ofArray(new byte[Long.BYTES]));
    }
}
