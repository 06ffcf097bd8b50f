package io.jrxe.host;

import io.jrxe.observe.Cause;
import io.jrxe.verbs.DeviceEvent;
import io.jrxe.verbs.Gid;
import io.jrxe.verbs.VerbsException;
import java.net.InetAddress;
import java.net.NetworkInterface;
import java.net.SocketException;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** Compares the host's interfaces with what a device last knew of them. Safe for any thread. */
final class HostChanges {
    private final GidTable table;
    private final @Nullable Gid named;
    private final Set<Gid> unusable = ConcurrentHashMap.newKeySet();

    /** {@code named} is the address that the settings ask for, whose state is the port's. */
    HostChanges(GidTable table, @Nullable InetAddress named) {
        this.table = table;
        this.named = named == null ? null : Gid.of(named);
    }

    boolean isPortUp() {
        return named == null || !unusable.contains(named);
    }

    synchronized void follow(boolean opensNewAddresses, BiConsumer<DeviceEvent.Type, Cause> events) {
        for (Gid gid : table.gids()) {
            boolean isUsable = isUp(HostAddresses.interfaceOf(gid.address()))
                    || gid.address().isLoopbackAddress();
            if (isUsable ? unusable.remove(gid) : unusable.add(gid)) {
                DeviceEvent.Type ofPort = isUsable ? DeviceEvent.Type.PORT_ACTIVE : DeviceEvent.Type.PORT_ERR;
                events.accept(
                        gid.equals(named) ? ofPort : DeviceEvent.Type.GID_CHANGE,
                        Cause.of(isUsable ? "%s is back." : "%s has gone, or its interface is down.", gid));
            }
            if (isUsable && table.updateMtu(gid)) {
                events.accept(
                        DeviceEvent.Type.MTU_CHANGE,
                        Cause.of("The MTU of %s is now %d.", gid, table.mtu(gid).bytes()));
            }
        }
        if (opensNewAddresses) {
            for (InetAddress address : HostAddresses.external()) {
                if (!table.gids().contains(Gid.of(address)) && tryOpen(address)) {
                    events.accept(
                            DeviceEvent.Type.GID_CHANGE,
                            Cause.of("%s has been opened for a wildcard listener.", Gid.of(address)));
                }
            }
        }
    }

    private static boolean isUp(@Nullable NetworkInterface where) {
        try {
            return where != null && where.isUp();
        } catch (SocketException _) {
            return false;
        }
    }

    /** An address that is taken, or an IPv6 one that is still tentative, is tried again the next time. */
    private boolean tryOpen(InetAddress address) {
        try {
            return table.tryOpen(address) != null;
        } catch (VerbsException _) {
            return false;
        }
    }
}
