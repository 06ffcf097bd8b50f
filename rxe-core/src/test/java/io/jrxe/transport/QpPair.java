package io.jrxe.transport;

import io.jrxe.sim.DeviceSpec;
import io.jrxe.sim.ScriptedPeer;
import io.jrxe.sim.Simulation;
import io.jrxe.sim.TracePacket;
import io.jrxe.verbs.QpAttributes;
import io.jrxe.verbs.QpType;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;

/** Two connected ends on one virtual clock. Each packet waits until the test delivers or loses it. */
final class QpPair {
    final QpEnd a;
    final QpEnd b;
    private final ScriptedPeer hearsA;
    private final ScriptedPeer hearsB;

    QpPair(boolean strict, Consumer<QpAttributes> choices) {
        Simulation simulation = new Simulation(1);
        a = new QpEnd(simulation, new DeviceSpec().strict(strict), QpType.RC, _ -> {});
        b = new QpEnd(simulation, new DeviceSpec().strict(strict), QpType.RC, _ -> {});
        hearsA = a.script(choices);
        hearsB = b.script(choices);
    }

    /** A packet on its way. */
    record InFlight(TracePacket packet, ScriptedPeer carrier, QpEnd receiver) {
        void deliver() {
            carrier.inject(packet.with(TracePacket.Field.DESTINATION_QP, receiver.qp.number()));
        }

        void lose() {}
    }

    InFlight aEmits(TracePacket expected) {
        return new InFlight(hearsA.expect(expected), hearsB, b);
    }

    InFlight aEmits(TracePacket expected, Duration within) {
        return new InFlight(hearsA.expect(expected, within), hearsB, b);
    }

    InFlight bEmits(TracePacket expected) {
        return new InFlight(hearsB.expect(expected), hearsA, a);
    }

    void staysQuietFor(Duration time) {
        hearsA.expectNothing(time);
        hearsB.expectNothing(Duration.ZERO);
    }

    /** Delivers everything, both ways, until both ends are silent. */
    void deliverAll() {
        boolean moved = true;
        while (moved) {
            moved = forward(hearsA, hearsB, b) + forward(hearsB, hearsA, a) > 0;
        }
    }

    private static int forward(ScriptedPeer from, ScriptedPeer to, QpEnd receiver) {
        List<TracePacket> packets = QpEnd.heard(from);
        packets.forEach(packet -> new InFlight(packet, to, receiver).deliver());
        return packets.size();
    }
}
