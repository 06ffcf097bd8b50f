package io.jrxe.tools.explain.analysis;

import io.jrxe.wire.Opcode;
import io.jrxe.wire.Packet;

/** What one request stream shows of the packet lengths that the path carries, in either direction. */
final class PathMtuEvidence {
    final PacketLengths requests = new PacketLengths();
    /** Known from the READs that ask for them, since the responses themselves may never reach the capture. */
    final PacketLengths responses = new PacketLengths();

    private int gapsInsideMessages;
    private boolean sawFullPacket;

    /** {@code readBytes} is 0 for a request that is no READ, or whose length is unknown. */
    void onRequest(Packet packet, long position, long readBytes, int responseMtu, boolean resent) {
        sawFullPacket |= !packet.opcode().endsMessage();
        if (!resent) {
            requests.onNew(position, packet.length());
            responses.onNew(position, responseBytes(readBytes, responseMtu));
            return;
        }
        requests.onResent(position, packet.length());
        if (readBytes > 0) {
            responses.onResent(position, responseBytes(readBytes, responseMtu));
        }
    }

    /** The first request, or one that follows skipped PSNs. */
    void onRequestAfterGap(Opcode opcode) {
        gapsInsideMessages = opcode.startsMessage() ? 0 : gapsInsideMessages + 1;
    }

    void onProgress() {
        requests.onProgress();
        responses.onProgress();
    }

    /** How many of the latest gaps, the start of the capture included, ended inside a message. */
    int gapsInsideMessages() {
        return gapsInsideMessages;
    }

    /** Whether the capture has a request packet of the full MTU. */
    boolean sawFullPacket() {
        return sawFullPacket;
    }

    /** The size class of the longest response that has arrived, which is one that was not asked for again. */
    int deliveredResponseClass(long acknowledged, int responseMtu) {
        // The MTU may have been unknown when the READ was seen.
        return Math.min(
                responses.sizeClassBefore(Math.min(acknowledged, responses.lowestResent())),
                PacketLengths.sizeClass(responseBytes(Long.MAX_VALUE, responseMtu)));
    }

    /** The longest packet that answers a READ, or an upper bound if the MTU is unknown. */
    private static int responseBytes(long readBytes, int mtu) {
        int payload = (int) Math.min(readBytes, mtu == ConnectionSide.UNKNOWN ? Packet.MAX_PAYLOAD_BYTES : mtu);
        return Opcode.RC_READ_RESPONSE_FIRST.headerBytes() + payload + Packet.ICRC_BYTES;
    }
}
