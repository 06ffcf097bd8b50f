package io.jrxe.transport;

import io.jrxe.memory.Keys;
import io.jrxe.verbs.Grh;
import io.jrxe.wire.PacketBuffer;
import java.lang.foreign.MemorySegment;

/**
 * What all the QPs of a device work with.
 *
 * @param grh room to build the route header of a UD receive
 * @param scratch room for the result of an atomic
 */
public record Shared(
        Context context,
        Keys keys,
        Peers peers,
        ReorderStore reorderStore,
        boolean strict,
        PacketBuffer grh,
        MemorySegment scratch) {
    public static Shared of(Context context, Keys keys, boolean strict, int receiveBufferBytes) {
        return new Shared(
                context,
                keys,
                new Peers(strict, receiveBufferBytes),
                new ReorderStore(context.timers()),
                strict,
                PacketBuffer.wrap(new byte[Grh.BYTES]),
                MemorySegment.ofArray(new byte[Long.BYTES]));
    }
}
