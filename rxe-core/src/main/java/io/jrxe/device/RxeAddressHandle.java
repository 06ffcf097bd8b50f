package io.jrxe.device;

import io.jrxe.memory.Pd;
import io.jrxe.transport.path.Ah;
import io.jrxe.verbs.AddressHandle;
import io.jrxe.verbs.Gid;
import io.jrxe.wire.Flow;

final class RxeAddressHandle extends VerbsHandle implements AddressHandle {
    private final Ah ah;

    RxeAddressHandle(RxeDevice device, Pd pd, Flow flow) {
        super(device);
        this.ah = runtime.engine()
                .createAh(pd, flow, device.network().mtu(flow.source()).bytes());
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
