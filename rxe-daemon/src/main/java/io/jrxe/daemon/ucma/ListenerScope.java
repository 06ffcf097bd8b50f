package io.jrxe.daemon.ucma;

import io.jrxe.cm.CmListener;
import io.jrxe.daemon.client.VisibleDevices;
import io.jrxe.verbs.Gid;
import java.net.Inet4Address;
import java.net.InetAddress;
import java.util.function.BooleanSupplier;

/** The requests that one listener takes, of those for its port on a stack that devices and processes share. */
record ListenerScope(VisibleDevices devices, InetAddress address, boolean isFamilyOnly, BooleanSupplier hasRoom)
        implements CmListener.Scope {
    @Override
    public boolean serves(Gid named, Gid arrivedAt, boolean fromThisHost) {
        boolean matches = address.isAnyLocalAddress()
                ? (!isFamilyOnly || named.isIpv4() == address instanceof Inet4Address)
                        && (fromThisHost
                                || devices.holding(arrivedAt).network().gids().contains(arrivedAt))
                : CmListener.Scope.of(Gid.of(address)).serves(named, arrivedAt, fromThisHost);
        return matches && hasRoom.getAsBoolean();
    }

    @Override
    public Gid rendezvousSource(Gid named, Gid firstIpv4) {
        return devices.holding(named).sourceWithinHost(named);
    }
}
