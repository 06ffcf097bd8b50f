package io.jrxe.tools.capture;

import io.jrxe.wire.Packet;

/**
 * How to read a capture.
 *
 * @param ignoreIcrc treats a wrong ICRC as unchecked, for a file whose addresses were rewritten after it was captured
 */
public record ReadOptions(int rocePort, boolean ignoreIcrc) {
    public static final ReadOptions DEFAULT = new ReadOptions(Packet.UDP_PORT, false);
}
