package io.jrxe.tools.capture;

import io.jrxe.verbs.Gid;
import io.jrxe.wire.PacketBuffer;
import java.io.IOException;
import java.io.StreamCorruptedException;
import java.util.Arrays;

/** One record of a capture file. It is reused for the next. */
final class CapturedFrame {
    /** The largest snap length of libpcap. No datagram is longer, so the rest of a longer frame is skipped. */
    private static final int MAX_BYTES = 262_144;
    /** No capture tool writes a record this long: it means that the file is damaged. */
    static final int MAX_RECORD_BYTES = 16 << 20;
    /** Zeros follow the captured bytes, so that the headers of a packet cut short can be read without checks. */
    private static final int PADDING_BYTES = 512;

    private final byte[] array = new byte[MAX_BYTES + PADDING_BYTES];
    final PacketBuffer buffer = PacketBuffer.wrap(array);

    /** Counted from 1, as Wireshark does. */
    long number;

    long epochNanos;
    int linkType;
    int interfaceId;
    /** A hash of the sources of the tunnels that the packet is in, or 0. */
    int tunnelId;

    int capturedBytes;
    int wireBytes;

    void fill(CaptureInput input, int captured, int onWire) throws IOException {
        if (captured < 0 || captured > MAX_RECORD_BYTES) {
            throw new StreamCorruptedException(
                    "a frame claims to have " + Integer.toUnsignedString(captured) + " bytes");
        }
        capturedBytes = Math.min(captured, MAX_BYTES);
        wireBytes = Math.max(onWire, captured);
        input.readFully(array, capturedBytes);
        input.skip(captured - capturedBytes);
        pad();
        tunnelId = 0;
        number++;
    }

    /**
     * Ends the frame where a tunnel's packet ends. A mirror session may have truncated the inner frame, and the outer
     * frame's FCS must not be taken for the rest of it.
     */
    void enterTunnel(IpPacket outer) {
        tunnelId = 31 * tunnelId + outer.source().hashCode();
        wireBytes = Math.min(wireBytes, outer.end());
        capturedBytes = Math.min(capturedBytes, outer.end());
        pad();
    }

    private void pad() {
        Arrays.fill(array, capturedBytes, capturedBytes + PADDING_BYTES, (byte) 0);
    }

    int u8(int offset) {
        return array[offset] & 0xFF;
    }

    int u16(int offset) {
        return buffer.bytes().getChar(offset);
    }

    int int32(int offset) {
        return buffer.bytes().getInt(offset);
    }

    Gid ipv4(int offset) {
        return Gid.of(0, 0xFFFFL << 32 | Integer.toUnsignedLong(int32(offset)));
    }

    Gid ipv6(int offset) {
        return Gid.of(buffer.bytes().getLong(offset), buffer.bytes().getLong(offset + 8));
    }
}
