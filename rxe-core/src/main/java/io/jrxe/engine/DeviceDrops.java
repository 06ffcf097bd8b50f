package io.jrxe.engine;

import io.jrxe.observe.Drop;
import io.jrxe.observe.DropReporter;
import io.jrxe.time.Timers;
import io.jrxe.transport.path.PathTable;
import io.jrxe.wire.Datagram;
import io.jrxe.wire.Icrc;
import io.jrxe.wire.IcrcDiagnosis;
import io.jrxe.wire.Packet;
import java.util.HexFormat;

/** Counts and explains the datagrams that the engine drops before they reach a QP or the CM. */
final class DeviceDrops {
    private final DropReporter reporter;
    private final PathTable paths;
    private final Timers timers;
    private final Icrc icrcWithoutDontFragment = new Icrc(/* acceptClearDontFragment= */ true);

    DeviceDrops(DropReporter reporter, PathTable paths, Timers timers) {
        this.reporter = reporter;
        this.paths = paths;
        this.timers = timers;
    }

    void onMalformed(Packet.Shape shape, Datagram datagram) {
        Drop drop = switch (shape) {
            case TRUNCATED -> Drop.TRUNCATED;
            case UNKNOWN_OPCODE -> Drop.UNKNOWN_OPCODE;
            case UNKNOWN_VERSION -> Drop.UNKNOWN_VERSION;
            case BAD_LENGTH -> Drop.BAD_LENGTH;
            case VALID -> throw new AssertionError("The packet is not malformed.");
        };
        if (count(drop, datagram)) {
            byte[] start =
                    datagram.buffer().copyOfRange(datagram.start(), Math.min(datagram.length(), Packet.BTH_BYTES));
            reporter.report(
                    drop,
                    "%d bytes from %s, which start [%s]"
                            .formatted(
                                    datagram.length(),
                                    datagram.source(),
                                    HexFormat.ofDelimiter(" ").formatHex(start)),
                    start.length == 0 ? 0 : start[0] & 0xFF);
        }
    }

    void onWrongIcrc(Packet packet, Datagram datagram) {
        if (icrcWithoutDontFragment.verify(datagram) != Icrc.MISMATCH) {
            drop(Drop.CLEAR_DF, packet, datagram, 0);
        } else if (count(Drop.BAD_ICRC, datagram)) {
            reporter.report(
                    Drop.BAD_ICRC,
                    describe(packet, datagram),
                    IcrcDiagnosis.of(datagram).describe());
        }
    }

    void drop(Drop drop, Packet packet, Datagram datagram, int detail) {
        if (count(drop, datagram)) {
            reporter.report(drop, describe(packet, datagram), detail);
        }
    }

    private boolean count(Drop drop, Datagram datagram) {
        paths.onDrop(datagram.source(), drop.counter(), timers.now());
        return reporter.count(drop);
    }

    private static String describe(Packet packet, Datagram datagram) {
        return packet + ", from " + datagram.source();
    }
}
