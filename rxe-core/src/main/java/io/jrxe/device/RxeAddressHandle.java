package io.jrxe.device;

import io.jrxe.engine.Destination;
import io.jrxe.memory.Domain;
import io.jrxe.transport.Route;
import io.jrxe.verbs.AddressHandle;
import io.jrxe.verbs.Gid;

final class RxeAddressHandle extends Handle implements AddressHandle {
    private final Destination destination;

    RxeAddressHandle(RxeDevice device, Domain domain, Route route) {
        super(device);
        this.destination = device.elements().destinations.add(new Destination(route));
        destination.hold(domain);
    }

    @Override
    Destination element() {
        return destination;
    }

    @Override
    public Gid destination() {
        return destination.route().flow().destination();
    }
}
