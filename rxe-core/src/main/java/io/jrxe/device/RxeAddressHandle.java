package io.jrxe.device;

import io.jrxe.memory.Pd;
import io.jrxe.transport.path.Ah;
import io.jrxe.verbs.AddressHandle;
import io.jrxe.verbs.Gid;
import io.jrxe.wire.Flow;

final class RxeAddressHandle extends VerbsHandle implements AddressHandle {
    private final Ah ah;

    RxeAddressHandle(DeviceContext context, Pd pd, Flow flow) {
        super(context);
        this.ah = runtime.engine()
                .createAh(pd, flow, context.network.mtu(flow.source()).bytes());
    }

    @Override
    Ah object() {
        return ah;
    }

    @Override
    public Gid destination() {
        return ah.flow().destination();
    }
}
