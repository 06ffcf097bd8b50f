package io.jrxe.link.faults;

import io.jrxe.config.FaultRule.Traffic;
import io.jrxe.wire.Packet;
import io.jrxe.wire.Syndrome;
import io.jrxe.wire.cm.CmMessage;
import java.util.Set;

/** Finds the traffic classes that a packet belongs to, for matching fault rules. */
public final class TrafficClasses {
    private TrafficClasses() {}

    /** Replaces the content of {@code classes}. */
    static void of(Packet packet, Set<Traffic> classes) {
        classes.clear();
        classes.add(Traffic.ANY);
        if (packet.destinationQp() == Packet.CM_QP) {
            classes.add(Traffic.CM);
        }
        classes.add(narrowest(packet));
    }

    public static Traffic narrowest(Packet packet) {
        if (packet.destinationQp() != Packet.CM_QP) {
            return transportClass(packet);
        }
        CmMessage message = CmMessage.parse(packet);
        return message == null ? Traffic.CM : Traffic.valueOf(message.kind().name());
    }

    private static Traffic transportClass(Packet packet) {
        return switch (packet.opcode().kind()) {
            case SEND -> Traffic.SEND;
            case WRITE -> Traffic.WRITE;
            case READ -> Traffic.READ;
            case COMPARE_AND_SWAP, FETCH_AND_ADD, ATOMIC_WRITE -> Traffic.ATOMIC;
            case FLUSH -> Traffic.FLUSH;
            case READ_RESPONSE -> Traffic.READ_RESPONSE;
            case ATOMIC_ACK -> Traffic.ATOMIC_ACK;
            case CNP -> Traffic.CNP;
            case ACK -> {
                if (Syndrome.isAck(packet.syndrome())) {
                    yield Traffic.ACK;
                }
                yield Syndrome.isRnrNak(packet.syndrome()) ? Traffic.RNR_NAK : Traffic.NAK;
            }
        };
    }
}
