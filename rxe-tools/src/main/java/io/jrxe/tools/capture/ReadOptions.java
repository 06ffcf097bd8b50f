package io.jrxe.tools.capture;

import io.jrxe.wire.Packet;

/**
 * How to read a capture.
 *
 * @param ignoreIcrc takes a packet with a wrong ICRC for one whose ICRC is unknown, as is right for a file whose
 *     addresses were changed afterwards
 */
public record ReadOptions(int rocePort, boolean ignoreIcrc) {
    public static final ReadOptions DEFAULT = new ReadOptions(Packet.UDP_PORT, false);
}
