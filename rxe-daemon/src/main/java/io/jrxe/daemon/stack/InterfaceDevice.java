package io.jrxe.daemon.stack;

import io.jrxe.daemon.abi.Ibv;
import io.jrxe.daemon.linux.Errno;
import io.jrxe.daemon.linux.NetInterface;
import io.jrxe.host.HostAddresses;
import io.jrxe.verbs.Gid;
import io.jrxe.verbs.Mtu;
import io.jrxe.verbs.VerbsException;
import java.net.Inet4Address;
import java.net.InetAddress;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The device that {@code rdma link add} makes on an interface: rxe's GID table, GUID, MTU and port state, kept current. */
final class InterfaceDevice extends Device {

    private final long guid;
    private NetInterface state;

    /** Unless {@code needsAddress} is set, it opens even if another device has the interface's address. */
    InterfaceDevice(Stack stack, DeviceSettings settings, NetInterface state, long seed, boolean needsAddress) {
        super(
                stack,
                settings,
                state.addresses().stream()
                        .filter(address -> needsAddress && address instanceof Inet4Address)
                        .findFirst()
                        .orElse(null),
                seed);
        this.guid = state.eui64();
        this.state = state;
        updateTable(List.of());
    }

    @Override
    public long guid() {
        return guid;
    }

    @Override
    public Mtu activeMtu() {
        return HostAddresses.mtuForLink(state.mtu(), settings().stack().mtu());
    }

    @Override
    public boolean isActive() {
        return state.isRunning();
    }

    @Override
    public String interfaceName() {
        return state.name();
    }

    /** The interface's own addresses are open already, and a wildcard means no others. */
    @Override
    public void prepareListener(InetAddress local) {
        if (!local.isAnyLocalAddress()) {
            network.prepareListener(local);
        }
    }

    @Override
    @Nullable
    InetAddress sourceToward(InetAddress peer) {
        if (HostAddresses.isLocal(peer)) {
            return null;
        }
        InetAddress routed =
                peer.isMulticastAddress() || peer.isLinkLocalAddress() ? null : HostAddresses.sourceToward(peer);
        if (routed != null && state.addresses().contains(routed)) {
            return routed;
        }
        return state.addresses().stream()
                .filter(own -> own.getClass().equals(peer.getClass()))
                .min(Comparator.comparing(own -> own.isLinkLocalAddress() != peer.isLinkLocalAddress()))
                .orElseThrow(() -> new Errno(
                        Errno.ENODEV,
                        "%s has no address from which to reach %s.".formatted(state.name(), peer.getHostAddress())));
    }

    @Override
    void onInterfacesChanged() {
        NetInterface before = state;
        state = Objects.requireNonNullElse(
                NetInterface.named(before.name()),
                new NetInterface(before.name(), before.index(), false, before.mtu(), before.macAddress(), List.of()));
        if (updateTable(before.gids())) {
            raise(Ibv.IBV_EVENT_GID_CHANGE);
        }
        if (before.isRunning() && !state.isRunning()) {
            countLinkDown();
        }
        if (state.isRunning() != before.isRunning()) {
            raise(state.isRunning() ? Ibv.IBV_EVENT_PORT_ACTIVE : Ibv.IBV_EVENT_PORT_ERR);
        }
    }

    /** Returns whether the table has changed. */
    private boolean updateTable(List<Gid> before) {
        List<Gid> now = state.gids();
        boolean changed = table.removeIf(entry -> before.contains(entry.gid()) && !now.contains(entry.gid()));
        for (Gid gid : now) {
            changed |= table.indexOf(gid) < 0 && table.add(new GidSlots.Entry(gid, state.name()));
        }
        state.addresses().forEach(this::tryOpen);
        sockets.hold(now.getFirst());
        return changed;
    }

    /** An IPv6 address cannot be opened while it is tentative. The end of that is one more change of the interface. */
    private void tryOpen(InetAddress address) {
        try {
            network.open(address);
        } catch (VerbsException e) {
            if (e.reason() == VerbsException.Reason.ADDRESS_IN_USE) {
                stack().warn(() -> String.valueOf(e.getMessage()));
            } else {
                sockets.hold(Gid.of(address));
            }
        }
    }
}
