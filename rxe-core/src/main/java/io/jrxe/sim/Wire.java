package io.jrxe.sim;

import io.jrxe.link.capture.PcapWriter;
import io.jrxe.verbs.Gid;
import io.jrxe.verbs.VerbsException;
import io.jrxe.wire.Datagram;
import io.jrxe.wire.Flow;
import io.jrxe.wire.Packet;
import io.jrxe.wire.PacketBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The virtual network: it knows who has which address, and carries each datagram in the same time. */
final class Wire {
    static final long LATENCY_NANOS = 5_000;

    private final VirtualClock clock;
    private final Map<Gid, Station> owners = new HashMap<>();
    private final List<Station> stations = new ArrayList<>();
    private final Set<List<Station>> cuts = new HashSet<>();
    private @Nullable PcapWriter capture;
    private long partitionedPackets;

    /** Something plugged into the wire. */
    interface Station {
        boolean hasJoined(Gid group);

        /** Takes a datagram that has just left its sender. They come in the order of their arrival times. */
        void deliver(Arrival arrival);
    }

    /** A sealed datagram on its way. Its receivers share the buffer, and only read it. */
    record Arrival(long atNanos, Flow flow, PacketBuffer buffer) {
        int length() {
            return buffer.bytes().capacity();
        }

        Datagram viewIn(Datagram datagram) {
            return view(datagram, flow, buffer);
        }
    }

    Wire(VirtualClock clock) {
        this.clock = clock;
    }

    static Datagram view(Datagram datagram, Flow flow, PacketBuffer buffer) {
        return datagram.payload(buffer, 0, buffer.bytes().capacity())
                .from(flow.source(), Packet.UDP_PORT)
                .to(flow.destination(), Packet.UDP_PORT)
                .trafficClass(flow.trafficClass());
    }

    boolean isTaken(Gid address) {
        return owners.containsKey(address);
    }

    void plugIn(Station station, List<Gid> addresses) {
        for (Gid address : addresses) {
            if (isTaken(address)) {
                throw new VerbsException(
                        VerbsException.Reason.ADDRESS_IN_USE,
                        "Another simulated device has the address " + address + ". Close it, or choose another.");
            }
        }
        addresses.forEach(address -> owners.put(address, station));
        stations.add(station);
    }

    void unplug(Station station) {
        owners.values().removeIf(station::equals);
        stations.remove(station);
    }

    void cut(Station a, Station b) {
        cuts.add(List.of(a, b));
        cuts.add(List.of(b, a));
    }

    void mend() {
        cuts.clear();
    }

    long partitionedPackets() {
        return partitionedPackets;
    }

    /** Ends the capture in progress, and starts the next unless that is null. */
    void capture(@Nullable PcapWriter next) {
        if (capture != null) {
            capture.close();
        }
        capture = next;
    }

    void carry(Station sender, Flow flow, PacketBuffer sealed) {
        Arrival arrival = new Arrival(clock.now() + LATENCY_NANOS, flow, sealed);
        if (capture != null) {
            capture.sent(clock.now(), arrival.viewIn(new Datagram()));
        }
        Station owner = owners.get(flow.destination());
        if (owner != null) {
            deliver(sender, owner, arrival);
        } else if (flow.destination().isMulticast()) {
            for (Station station : stations) {
                if (station.hasJoined(flow.destination())) {
                    deliver(sender, station, arrival);
                }
            }
        }
    }

    private void deliver(Station sender, Station receiver, Arrival arrival) {
        if (!cuts.isEmpty() && cuts.contains(List.of(sender, receiver))) {
            partitionedPackets++;
        } else {
            receiver.deliver(arrival);
        }
    }
}
