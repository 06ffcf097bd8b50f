package io.jrxe.tools.capture;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** Reads the classic pcap format, in either byte order. */
final class PcapReader implements FrameReader {
    private static final int MICROSECONDS = 0xA1B2_C3D4;
    private static final int NANOSECONDS = 0xA1B2_3C4D;
    /** Written by patched builds of tcpdump, still found on routers. Each record's header has eight more bytes. */
    private static final int MODIFIED = 0xA1B2_CD34;

    private final CaptureInput input;
    private final int nanosPerTick;
    private final int recordHeaderBytes;
    private final int linkType;

    PcapReader(CaptureInput input, int magic) throws IOException {
        this.input = input;
        input.order(isMagic(magic) ? ByteOrder.BIG_ENDIAN : ByteOrder.LITTLE_ENDIAN);
        ByteBuffer header = input.read(24);
        nanosPerTick = header.getInt(0) == NANOSECONDS ? 1 : 1000;
        recordHeaderBytes = header.getInt(0) == MODIFIED ? 24 : 16;
        // The upper half says whether frames end in a checksum, which the IP length leaves out anyway.
        linkType = header.getInt(20) & 0xFFFF;
        if (LinkType.of(linkType) == null) {
            throw LinkType.unsupported(linkType);
        }
    }

    static boolean startsWith(int magic) {
        return isMagic(magic) || isMagic(Integer.reverseBytes(magic));
    }

    private static boolean isMagic(int magic) {
        return magic == MICROSECONDS || magic == NANOSECONDS || magic == MODIFIED;
    }

    @Override
    public String name() {
        return "pcap";
    }

    @Override
    public boolean isDeviceCapture() {
        return nanosPerTick == 1 && LinkType.of(linkType) == LinkType.RAW;
    }

    @Override
    public boolean next(CapturedFrame frame) throws IOException {
        if (input.atEnd()) {
            return false;
        }
        ByteBuffer header = input.read(recordHeaderBytes);
        frame.fill(input, header.getInt(8), header.getInt(12));
        frame.epochNanos = Integer.toUnsignedLong(header.getInt(0)) * 1_000_000_000
                + Integer.toUnsignedLong(header.getInt(4)) * nanosPerTick;
        frame.linkType = linkType;
        return true;
    }
}
