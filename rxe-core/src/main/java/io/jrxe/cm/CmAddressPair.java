package io.jrxe.cm;

import io.jrxe.verbs.AddressVector;
import io.jrxe.verbs.Gid;
import io.jrxe.wire.cm.AddressHeader;
import io.jrxe.wire.cm.ServiceId;
import java.util.List;

/**
 * The two ends of an exchange: the IP addresses that the connecting program named, and the GIDs that packets use.
 *
 * @param active whether this side sent the request
 * @param rendezvous whether {@code peer} is a rendezvous address, which stands for a CM port of this host until the
 *     server responds from its own GID
 */
public record CmAddressPair(
        ServiceId service, AddressHeader ipHeader, boolean active, Gid local, Gid peer, boolean rendezvous) {
    /** Whether a packet from this address can be the peer's. */
    boolean admits(Gid source) {
        return rendezvous ? source.isIpv4() == local.isIpv4() : source.equals(peer);
    }

    CmAddressPair answeredFrom(Gid source) {
        return new CmAddressPair(service, ipHeader, active, local, source, false);
    }

    /** The address vector of a QP between these addresses, given the device's GID table. */
    public AddressVector addressVector(List<Gid> gids, int trafficClass) {
        return new AddressVector(peer).sourceGidIndex(gids.indexOf(local)).trafficClass(trafficClass);
    }

    /** The peer's IP address and port, for messages. */
    @Override
    public String toString() {
        return active ? ipHeader.destination() + " " + service : ipHeader.source() + " port " + ipHeader.sourcePort();
    }
}
