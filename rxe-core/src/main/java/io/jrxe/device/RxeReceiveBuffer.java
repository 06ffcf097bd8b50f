package io.jrxe.device;

import io.jrxe.memory.AccessFlags;
import io.jrxe.memory.MessageBacking;
import io.jrxe.memory.Mr;
import io.jrxe.memory.Pd;
import io.jrxe.verbs.ReceiveRequest;
import io.jrxe.verbs.internal.ReceiveBuffer;

/** An MR that has memory only while it holds a message. */
final class RxeReceiveBuffer extends VerbsHandle implements ReceiveBuffer {
    private final MessageBacking backing;
    private final Mr region;

    RxeReceiveBuffer(DeviceContext context, Pd pd, int maxBytes) {
        super(context);
        this.backing = new MessageBacking(maxBytes);
        this.region = context.pools().keys.register(pd, backing, 0, AccessFlags.LOCAL_WRITE);
    }

    @Override
    Mr object() {
        return region;
    }

    @Override
    public ReceiveRequest newRequest() {
        return new ReceiveRequest().add(0, backing.length(), region.key());
    }

    @Override
    public byte[] take(int bytes) {
        return backing.take(bytes);
    }
}
