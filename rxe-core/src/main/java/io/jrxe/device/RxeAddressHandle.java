package io.jrxe.device;

import io.jrxe.engine.Ah;
import io.jrxe.memory.Pd;
import io.jrxe.transport.path.Route;
import io.jrxe.verbs.AddressHandle;
import io.jrxe.verbs.Gid;

final class RxeAddressHandle extends VerbsHandle implements AddressHandle {
    private final Ah destination;

    RxeAddressHandle(RxeDevice device, Pd pd, Route route) {
        super(device);
        this.destination = device.pools().ahs.add(new Ah(route));
        destination.retain(pd);
    }

    @Override
    Ah object() {
        return destination;
    }

    @Override
    public Gid destination() {
        return destination.route().flow().destination();
    }
}
