package io.jrxe.host;

import io.jrxe.transport.path.PeerSockets;
import io.jrxe.verbs.Gid;
import io.jrxe.verbs.Mtu;
import java.util.List;

/** What the engine knows of the addresses on which it sends and receives. It asks under the device's lock. */
public interface LocalAddresses extends PeerSockets {
    /** The GID table, immutable and cheap to get. */
    List<Gid> gids();

    /** The largest MTU that fits the interface of an entry of the GID table, and the device's setting. */
    Mtu mtu(Gid local);
}
