package io.jrxe.sim.virtual;

import io.jrxe.sim.script.PeerWire;
import io.jrxe.sim.virtual.VirtualWire.Arrival;
import io.jrxe.verbs.Gid;
import io.jrxe.wire.Datagram;
import io.jrxe.wire.Ecn;
import io.jrxe.wire.Flow;
import io.jrxe.wire.Icrc;
import io.jrxe.wire.Packet;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/** A scripted peer's node on the virtual network. Sending lets time pass until the packets have reached the device. */
public final class VirtualPeerWire implements PeerWire, VirtualWire.Node {
    private static final int MAX_UNREAD_PACKETS = 65_536;

    private final VirtualClock clock;
    private final Scheduler scheduler;
    private final VirtualWire wire;
    private final Flow flow;
    private final Icrc icrc = new Icrc();
    private final Queue<Arrival> unread = new ArrayDeque<>();

    public VirtualPeerWire(VirtualClock clock, Scheduler scheduler, VirtualWire wire, Flow flow) {
        this.clock = clock;
        this.scheduler = scheduler;
        this.wire = wire;
        this.flow = flow;
    }

    @Override
    public Gid address() {
        return flow.source();
    }

    @Override
    public void send(List<Payload> datagrams, boolean seal) {
        for (Payload payload : datagrams) {
            if (seal && payload.length() >= Packet.BTH_BYTES + Packet.ICRC_BYTES) {
                icrc.write(VirtualWire.view(new Datagram(), flow, payload.buffer()), 0);
            }
            wire.transmit(payload.isMarked() ? flow.marked() : flow, payload.buffer());
        }
        scheduler.sleep(Duration.ofNanos(VirtualWire.LATENCY_NANOS));
    }

    @Override
    public @Nullable Payload receive(Duration within) {
        if (!scheduler.runUntil(() -> !unread.isEmpty() && unread.element().atNanos() <= clock.now(), within)) {
            return null;
        }
        Arrival arrival = unread.remove();
        return new Payload(arrival.buffer(), Ecn.isMarked(arrival.flow().trafficClass()));
    }

    @Override
    public long nanoTime() {
        return clock.now();
    }

    @Override
    public boolean hasJoined(Gid group) {
        return false;
    }

    @Override
    public void deliver(Arrival arrival) {
        if (unread.size() < MAX_UNREAD_PACKETS && icrc.verify(arrival.viewIn(new Datagram())) != Icrc.MISMATCH) {
            unread.add(arrival);
            // An empty timer makes the clock stop at the arrival time.
            clock.newTimer(() -> {}).armAfter(arrival.atNanos() - clock.now());
        }
    }
}
