package io.jrxe.device.cm;

import io.jrxe.cm.UdTarget;
import io.jrxe.host.Network;
import io.jrxe.host.ResolvedDestination;
import io.jrxe.verbs.AddressVector;
import io.jrxe.verbs.Gid;
import io.jrxe.verbs.QueuePair;
import io.jrxe.verbs.VerbsException;
import io.jrxe.verbs.cm.DatagramTarget;
import io.jrxe.wire.Packet;
import io.jrxe.wire.cm.SidrRep;
import java.net.InetAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** The multicast groups that a CM ID has joined. Joining opens sockets, so nothing here is called under the lock. */
final class MulticastJoins {
    private final Network network;
    /** For each group, whether it is joined only to send. */
    private final Map<Gid, Boolean> sendOnlyByGroup = new ConcurrentHashMap<>();

    MulticastJoins(Network network) {
        this.network = network;
    }

    DatagramTarget join(
            Gid group, @Nullable InetAddress local, boolean sendOnly, int trafficClass, @Nullable QueuePair qp) {
        if (!group.isMulticast()) {
            throw new IllegalArgumentException("Cannot join " + group + ": groups are in 224.0.0.0/4 or ff00::/8.");
        }
        Gid source = ResolvedDestination.sourceForGroup(network, group, local);
        network.checkPair(source, group);
        if (sendOnlyByGroup.putIfAbsent(group, true) != null) {
            throw new IllegalStateException("The CM ID has already joined " + group + ".");
        }
        if (!sendOnly) {
            startReceiving(group, source, qp);
        }
        var route = new AddressVector(group)
                .sourceGidIndex(network.gids().indexOf(source))
                .trafficClass(trafficClass);
        return new UdTarget(route, Packet.MULTICAST_QP, SidrRep.UD_Q_KEY);
    }

    private void startReceiving(Gid group, Gid source, @Nullable QueuePair qp) {
        try {
            network.joinGroup(group, source);
            sendOnlyByGroup.put(group, false);
            if (qp != null) {
                qp.attachMulticast(group);
            }
        } catch (RuntimeException e) {
            leave(group, null);
            throw e;
        }
    }

    /** Attaches a new QP to every group that is not send-only. If that fails, it closes the QP and throws. */
    void attach(QueuePair qp) {
        List<Gid> attached = new ArrayList<>();
        try {
            sendOnlyByGroup.forEach((group, sendOnly) -> {
                if (!sendOnly) {
                    qp.attachMulticast(group);
                    attached.add(group);
                }
            });
        } catch (VerbsException e) {
            attached.forEach(qp::detachMulticast);
            qp.close();
            throw e;
        }
    }

    void leave(Gid group, @Nullable QueuePair qp) {
        Boolean sendOnly = sendOnlyByGroup.remove(group);
        if (sendOnly == null) {
            throw new IllegalArgumentException(
                    "Cannot leave %s: the CM ID has joined %s.".formatted(group, sendOnlyByGroup.keySet()));
        }
        if (sendOnly) {
            return;
        }
        network.leaveGroup(group);
        if (qp != null) {
            try {
                qp.detachMulticast(group);
            } catch (IllegalArgumentException | IllegalStateException _) {
                // The application has detached or closed the QP itself.
            }
        }
    }

    void leaveAll(@Nullable QueuePair qp) {
        sendOnlyByGroup.keySet().forEach(group -> leave(group, qp));
    }
}
