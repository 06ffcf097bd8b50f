package io.jrxe.daemon.stack;

import io.jrxe.daemon.abi.Ibv;
import io.jrxe.verbs.DeviceEvent;
import io.jrxe.verbs.Gid;
import io.jrxe.verbs.Mtu;
import java.net.InetAddress;
import java.util.SplittableRandom;
import org.jspecify.annotations.Nullable;

/**
 * A device on one address: a loopback one by default. That is GID 0 and also GID 1, where guides for rxe expect its
 * IPv4 address. As a Java program's device does, it opens other addresses when a CM ID needs them.
 */
final class AddressDevice extends Device {
    private final long guid;
    private final GidSlots.Entry own;

    AddressDevice(Stack stack, DeviceSettings settings, long seed) {
        super(stack, settings, settings.address(), seed);
        this.guid = Stack.newGuid(new SplittableRandom(~seed));
        this.own = entryFor(network.gids().getFirst());
        table.add(own);
        table.add(own);
    }

    @Override
    public long guid() {
        return guid;
    }

    @Override
    public Mtu activeMtu() {
        return mtu(own.gid());
    }

    @Override
    public boolean isActive() {
        return network.isPortUp();
    }

    @Override
    void onInterfacesChanged() {
        network.followHost(stack().ports()::hasWildcardListener, (type, _) -> {
            if (type == DeviceEvent.Type.PORT_ERR) {
                countLinkDown();
                raise(Ibv.IBV_EVENT_PORT_ERR);
            } else if (type == DeviceEvent.Type.PORT_ACTIVE) {
                raise(Ibv.IBV_EVENT_PORT_ACTIVE);
            }
        });
        showOpenedAddresses();
    }

    @Override
    public String interfaceName() {
        return own.interfaceName();
    }

    @Override
    public void prepareListener(InetAddress local) {
        network.prepareListener(local);
        showOpenedAddresses();
    }

    @Override
    public void showOpenedAddresses() {
        for (Gid gid : network.gids()) {
            if (table.gids().size() < GidSlots.LENGTH) {
                indexOf(gid);
            }
        }
    }

    @Override
    @Nullable
    InetAddress sourceToward(InetAddress peer) {
        return null;
    }
}
