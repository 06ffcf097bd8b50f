package io.jrxe.transport.context;

import io.jrxe.observe.Cause;
import io.jrxe.transport.path.DroppedPacket;
import io.jrxe.wire.Opcode;
import io.jrxe.wire.Packet;
import io.jrxe.wire.Syndrome;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The last packet that a QP received from its peer, and the last that it dropped. Recording a packet allocates nothing.
 */
final class LastPeerActivity {
    private @Nullable Opcode opcode;
    private int psn;
    private int syndrome;
    private long atNanos;
    private boolean hadHandshake;
    private @Nullable DroppedPacket lastDrop;

    boolean hasHeard() {
        return opcode != null;
    }

    void onPacket(Packet packet, long now) {
        opcode = packet.opcode();
        psn = packet.psn();
        syndrome = opcode == Opcode.RC_ACK ? packet.syndrome() : Syndrome.ACK;
        atNanos = now;
    }

    void onHandshake(long now) {
        hadHandshake = true;
        atNanos = now;
    }

    void onDrop(DroppedPacket drop) {
        lastDrop = drop;
    }

    /** Says what is known about a peer that has stopped responding, and what to check. */
    Cause describe(long now, @Nullable DroppedPacket droppedByDevice, BooleanSupplier isVacant) {
        Cause last = isUnknown()
                ? Cause.of("Nothing was ever heard from it.")
                : Cause.of("It was last heard %.1f ms ago: %s.", (now - atNanos) / 1e6, lastPacket());
        String ifVacant = "No RoCE device has that address: "
                + (isUnknown() ? "the destination GID is wrong, or the peer has died." : "the peer has died.");
        String otherwise = advice();
        Cause heard = last.then(Cause.memoized(() -> isVacant.getAsBoolean() ? ifVacant : otherwise));
        DroppedPacket drop =
                lastDrop == null || (droppedByDevice != null && droppedByDevice.atNanos() > lastDrop.atNanos())
                        ? droppedByDevice
                        : lastDrop;
        return drop == null ? heard : heard.then(drop.describe(now));
    }

    private boolean isUnknown() {
        return opcode == null && !hadHandshake;
    }

    private String lastPacket() {
        if (opcode == null) {
            return "the CM handshake";
        }
        return (opcode == Opcode.RC_ACK ? Syndrome.describe(syndrome) : opcode) + ", PSN " + psn;
    }

    private String advice() {
        if (isUnknown()) {
            return "Check that the destination GID and QPN are right, that its QP has reached RTR, and that no firewall drops UDP 4791.";
        }
        return syndrome == Syndrome.NAK_SEQUENCE
                ? "It expects that PSN: either the path loses packets, or the starting PSNs of the two sides differ."
                : "Since then the peer has died or closed its QP, or the path is losing packets.";
    }
}
