package io.jrxe.tools.explain.analysis;

import io.jrxe.tools.capture.CapturedPacket;
import io.jrxe.wire.Opcode;

/** The oldest of one side's damaged packets that no intact copy has replaced. */
final class DamagedPackets {
    private int psn;
    private boolean response;
    private int copies;

    void onDamaged(CapturedPacket captured, ConnectionSide sender) {
        if (copies(sender) == 0) {
            psn = captured.psn();
            response = isResponse(captured);
            copies = 1;
        } else if (isCopy(captured)) {
            copies++;
        }
    }

    void onIntact(CapturedPacket captured) {
        copies = copies > 0 && isCopy(captured) ? 0 : copies;
    }

    /** How often the packet was sent, or 0 if the connection does not wait for a damaged packet. */
    int copies(ConnectionSide sender) {
        return (response ? sender.peer() : sender).stream.awaits(psn) ? copies : 0;
    }

    int psn() {
        return psn;
    }

    private boolean isCopy(CapturedPacket captured) {
        return captured.psn() == psn && isResponse(captured) == response;
    }

    private static boolean isResponse(CapturedPacket captured) {
        Opcode opcode = Opcode.of(captured.code());
        return opcode != null && opcode.isResponse();
    }
}
