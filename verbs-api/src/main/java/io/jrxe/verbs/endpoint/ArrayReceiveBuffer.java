package io.jrxe.verbs.endpoint;

import io.jrxe.verbs.Access;
import io.jrxe.verbs.MemoryRegion;
import io.jrxe.verbs.ProtectionDomain;
import io.jrxe.verbs.ReceiveRequest;
import io.jrxe.verbs.internal.ReceiveBuffer;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;

/** A receive buffer for a device that is not jrxe's. It always has its full size. */
final class ArrayReceiveBuffer implements ReceiveBuffer {
    private final byte[] memory;
    private final MemoryRegion region;

    ArrayReceiveBuffer(ProtectionDomain pd, int bytes) {
        memory = new byte[bytes];
        region = pd.register(MemorySegment.ofArray(memory), Access.LOCAL_WRITE);
    }

    @Override
    public ReceiveRequest newRequest() {
        return new ReceiveRequest().add(region.slice());
    }

    @Override
    public byte[] take(int bytes) {
        return Arrays.copyOf(memory, bytes);
    }

    @Override
    public void close() {
        region.close();
    }
}
