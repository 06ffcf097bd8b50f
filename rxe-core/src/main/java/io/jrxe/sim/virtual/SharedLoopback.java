package io.jrxe.sim.virtual;

import io.jrxe.host.FixedNetwork;
import io.jrxe.host.Rendezvous;
import io.jrxe.verbs.Gid;
import io.jrxe.verbs.cm.PortSpace;
import io.jrxe.wire.Flow;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The CM ports on the loopback address of the devices that tasks have opened. Those are like the processes of one host,
 * and find each other through {@link Rendezvous} addresses as real ones do.
 */
public final class SharedLoopback implements FixedNetwork.SharedPorts {
    /** Devices that listen on the wildcard have an address each, so several can hold one port. The first is reached. */
    private final Map<Gid, List<Gid>> holdersByRendezvous = new HashMap<>();

    private static Gid rendezvous(PortSpace space, int port) {
        return Gid.of(Rendezvous.address(space, port));
    }

    @Override
    public boolean isHeld(PortSpace space, int port) {
        return holdersByRendezvous.containsKey(rendezvous(space, port));
    }

    @Override
    public void claim(PortSpace space, int port, Gid device) {
        holdersByRendezvous
                .computeIfAbsent(rendezvous(space, port), _ -> new ArrayList<>())
                .add(device);
    }

    @Override
    public void release(PortSpace space, int port, Gid device) {
        holdersByRendezvous.computeIfPresent(rendezvous(space, port), (_, holders) -> {
            holders.remove(device);
            return holders.isEmpty() ? null : holders;
        });
    }

    boolean carries(Flow flow) {
        return Rendezvous.port(flow.destination().address()).isPresent();
    }

    /** If nobody holds the port, the sender's own CM gets the request, and rejects it. */
    Gid receiverOf(Flow flow) {
        List<Gid> holders = holdersByRendezvous.get(flow.destination());
        return holders == null ? flow.source() : holders.getFirst();
    }
}
