package io.jrxe.tools.capture;

import java.io.IOException;
import java.io.StreamCorruptedException;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;

/** Reads pcapng. Each section has its own byte order, and each interface its own link type and timestamp resolution. */
final class PcapngReader implements FrameReader {
    static final int SECTION = 0x0A0D_0D0A;

    private static final int INTERFACE = 1;
    private static final int OBSOLETE_PACKET = 2;
    private static final int SIMPLE_PACKET = 3;
    private static final int STATISTICS = 5;
    private static final int ENHANCED_PACKET = 6;

    private static final int BYTE_ORDER_MAGIC = 0x1A2B_3C4D;
    /** A block's type and, twice, its length. */
    private static final int FRAMING_BYTES = 12;

    private static final int OPTION_RESOLUTION = 9;
    private static final int OPTION_OFFSET_SECONDS = 14;
    private static final int OPTION_PACKET_DROP_COUNT = 4;
    private static final int OPTION_INTERFACE_DROPS = 5;
    private static final int OPTION_OS_DROPS = 7;
    /** A larger count is a placeholder for "unknown", or damage. */
    private static final long MAX_DROPS = 1L << 40;

    private static final int MAX_INTERFACES = 65_536;
    private static final long BILLION = 1_000_000_000;

    private final CaptureInput input;
    private final List<Interface> interfaces = new ArrayList<>();
    private long droppedInEarlierSections;

    private static final class Interface {
        int linkType;
        int snapBytes;
        BigInteger ticksPerSecond = BigInteger.valueOf(1_000_000);
        long offsetSeconds;
        long interfaceDrops;
        long osDrops;
        long dropsBetweenPackets;

        /** The packets' counts and the statistics report the same drops. */
        long dropped() {
            return Math.max(interfaceDrops + osDrops, dropsBetweenPackets);
        }

        long epochNanos(long ticks) {
            long rate = ticksPerSecond.longValue();
            long nanos = ticksPerSecond.bitLength() < Integer.SIZE && BILLION % rate == 0
                    ? ticks * (BILLION / rate)
                    : BigInteger.valueOf(ticks)
                            .multiply(BigInteger.valueOf(BILLION))
                            .divide(ticksPerSecond)
                            .longValue();
            return offsetSeconds * BILLION + nanos;
        }
    }

    PcapngReader(CaptureInput input) {
        this.input = input;
    }

    @Override
    public String name() {
        return "pcapng";
    }

    @Override
    public long droppedFrames() {
        return droppedInEarlierSections
                + interfaces.stream().mapToLong(Interface::dropped).sum();
    }

    @Override
    public boolean next(CapturedFrame frame) throws IOException {
        while (!input.atEnd()) {
            if (readBlock(frame)) {
                return true;
            }
        }
        return false;
    }

    /** Returns whether the block held a frame. */
    private boolean readBlock(CapturedFrame frame) throws IOException {
        int type = input.read(4).getInt();
        if (type == SECTION) {
            startSection();
        }
        int length = input.read(4).getInt();
        if (length < FRAMING_BYTES || length > CapturedFrame.MAX_RECORD_BYTES || length % 4 != 0) {
            throw new StreamCorruptedException("a block claims to have " + Integer.toUnsignedString(length) + " bytes");
        }
        int body = length - FRAMING_BYTES;
        switch (type) {
            case INTERFACE -> describeInterface(input.read(atLeast(8, body)));
            case STATISTICS -> countDrops(input.read(atLeast(12, body)));
            case ENHANCED_PACKET, OBSOLETE_PACKET -> readPacket(frame, type, atLeast(20, body));
            case SIMPLE_PACKET -> readSimplePacket(frame, atLeast(4, body));
            default -> input.skip(body);
        }
        if (input.read(4).getInt() != length) {
            throw new StreamCorruptedException("a block's two lengths differ");
        }
        return type == ENHANCED_PACKET || type == OBSOLETE_PACKET || type == SIMPLE_PACKET;
    }

    private void startSection() throws IOException {
        byte[] lengthAndMagic = input.peek(8);
        int magic = lengthAndMagic.length == 8 ? ByteBuffer.wrap(lengthAndMagic).getInt(4) : BYTE_ORDER_MAGIC;
        if (magic != BYTE_ORDER_MAGIC && Integer.reverseBytes(magic) != BYTE_ORDER_MAGIC) {
            throw new StreamCorruptedException("a section names no byte order");
        }
        input.order(magic == BYTE_ORDER_MAGIC ? ByteOrder.BIG_ENDIAN : ByteOrder.LITTLE_ENDIAN);
        droppedInEarlierSections = droppedFrames();
        interfaces.clear();
    }

    private void describeInterface(ByteBuffer body) throws IOException {
        if (interfaces.size() == MAX_INTERFACES) {
            throw new StreamCorruptedException("a section has more than " + MAX_INTERFACES + " interfaces");
        }
        var described = new Interface();
        described.linkType = body.getChar(0);
        described.snapBytes = body.getInt(4);
        int resolution = findOption(body, 8, OPTION_RESOLUTION, 1);
        if (resolution >= 0) {
            byte code = body.get(resolution);
            described.ticksPerSecond = (code < 0 ? BigInteger.TWO : BigInteger.TEN).pow(code & 0x7F);
        }
        int offset = findOption(body, 8, OPTION_OFFSET_SECONDS, 8);
        described.offsetSeconds = offset >= 0 ? body.getLong(offset) : 0;
        interfaces.add(described);
    }

    private void countDrops(ByteBuffer body) throws IOException {
        // Each report counts from the start of the capture.
        Interface source = interfaceAt(body.getInt(0));
        source.interfaceDrops = Math.max(source.interfaceDrops, dropCount(body, 12, OPTION_INTERFACE_DROPS));
        source.osDrops = Math.max(source.osDrops, dropCount(body, 12, OPTION_OS_DROPS));
    }

    private static long dropCount(ByteBuffer body, int start, int code) {
        int option = findOption(body, start, code, Long.BYTES);
        long count = option < 0 ? 0 : body.getLong(option);
        return count < 0 || count > MAX_DROPS ? 0 : count;
    }

    private void readPacket(CapturedFrame frame, int type, int body) throws IOException {
        ByteBuffer header = input.read(20);
        frame.interfaceId = type == ENHANCED_PACKET ? header.getInt(0) : header.getChar(0);
        Interface source = interfaceAt(frame.interfaceId);
        int captured = header.getInt(12);
        if (captured > body - 20) {
            throw new StreamCorruptedException("a frame is longer than its block");
        }
        frame.fill(input, captured, header.getInt(16));
        frame.epochNanos = source.epochNanos((long) header.getInt(4) << 32 | Integer.toUnsignedLong(header.getInt(8)));
        frame.linkType = source.linkType;
        ByteBuffer paddingAndOptions = input.read(body - 20 - captured);
        if (type == ENHANCED_PACKET) {
            source.dropsBetweenPackets += dropCount(paddingAndOptions, -captured & 3, OPTION_PACKET_DROP_COUNT);
        } else if (header.getChar(2) != Character.MAX_VALUE) {
            source.dropsBetweenPackets += header.getChar(2);
        }
    }

    /** A Simple Packet Block has no timestamp, so the frame keeps that of the previous one. */
    private void readSimplePacket(CapturedFrame frame, int body) throws IOException {
        Interface source = interfaceAt(0);
        int onWire = input.read(4).getInt();
        int captured = Math.min(Math.min(onWire, body - 4), source.snapBytes > 0 ? source.snapBytes : body);
        frame.fill(input, captured, onWire);
        frame.interfaceId = 0;
        frame.linkType = source.linkType;
        input.skip(body - 4 - captured);
    }

    private Interface interfaceAt(int index) throws IOException {
        if (index < 0 || index >= interfaces.size()) {
            throw new StreamCorruptedException("a block names an interface that was not described");
        }
        return interfaces.get(index);
    }

    /** Where the value of the option with this code and length starts, or -1. */
    private static int findOption(ByteBuffer body, int start, int code, int length) {
        for (int at = start; at + 4 + length <= body.limit(); at += 4 + ((body.getChar(at + 2) + 3) & ~3)) {
            if (body.getChar(at) == code && body.getChar(at + 2) == length) {
                return at + 4;
            }
        }
        return -1;
    }

    private static int atLeast(int needed, int body) throws IOException {
        if (body < needed) {
            throw new StreamCorruptedException("a block is too short for its kind");
        }
        return body;
    }
}
