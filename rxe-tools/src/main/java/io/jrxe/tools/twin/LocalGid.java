package io.jrxe.tools.twin;

import io.jrxe.host.HostAddresses;
import io.jrxe.tools.cli.ToolException;
import io.jrxe.verbs.AddressVector;
import io.jrxe.verbs.Device;
import io.jrxe.verbs.Gid;
import io.jrxe.verbs.Mtu;
import java.net.InetAddress;
import org.jspecify.annotations.Nullable;

/** The entry of the GID table that a test sends from. */
public record LocalGid(int index, Gid gid, Mtu activeMtu) {
    /** Picks a GID that reaches the peer, or checks that the one named by {@code flag} can. */
    public static LocalGid toward(Device device, InetAddress peer, String flag, @Nullable Integer named) {
        // Two processes on one host cannot both bind the side channel's address, but each has its own GID 0.
        LocalGid working = at(device, HostAddresses.isLocal(peer) ? 0 : device.gidIndexToward(peer));
        if (named == null) {
            return working;
        }
        String remedy = "Leave out %s, or use %1$s %d (%s).".formatted(flag, working.index, working.gid);
        if (named < 0 || named >= device.gids().size()) {
            throw new ToolException("%s has no GID %d. %s".formatted(device.name(), named, remedy));
        }
        LocalGid chosen = at(device, named);
        if (chosen.isLoopback() && !working.isLoopback()) {
            throw new ToolException("GID %d (%s) is a loopback address, which %s cannot reach. %s"
                    .formatted(named, chosen.gid, peer.getHostAddress(), remedy));
        }
        return chosen;
    }

    public static LocalGid at(Device device, int index) {
        return new LocalGid(index, device.gids().get(index), device.activeMtu(index));
    }

    private boolean isLoopback() {
        return gid.address().isLoopbackAddress();
    }

    /** Returns the address vector for the GID that a peer announced. */
    public AddressVector routeTo(Gid peer) {
        String remedy = "Choose the peer's GID with -g (pingpong) or -x (perftest); 'ibv_devinfo -v' there lists them.";
        if (peer.address().isAnyLocalAddress()) {
            throw new ToolException("The peer announced no GID, which RoCE needs. " + remedy);
        }
        if (peer.isIpv4() != gid.isIpv4()) {
            throw new ToolException(
                    "The peer's GID %s and ours, %s, are of different IP versions. %s".formatted(peer, gid, remedy));
        }
        return new AddressVector(peer).sourceGidIndex(index);
    }
}
