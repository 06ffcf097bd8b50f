package io.jrxe.wire.cm;

import io.jrxe.verbs.Gid;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** The 256 bytes of a management datagram. Offsets count from the end of its common header, as the layouts do. */
final class Mad {
    static final int BODY_BYTES = 232;
    private static final int HEADER_BYTES = CmMessage.BYTES - BODY_BYTES;
    /** Base version 1, the CM class, class version 2, and the Send method, which replies use too. */
    private static final int CM_SEND = 0x01_07_02_03;

    private static final int TRANSACTION_ID = 8;
    private static final int ATTRIBUTE_ID = 16;

    private final ByteBuffer bytes;

    Mad(byte[] bytes) {
        this.bytes = ByteBuffer.wrap(bytes);
    }

    /** Starts a message with what all have in common: the header, the first ID, and the private data at the end. */
    static Mad of(CmMessage message, int firstId) {
        Mad mad = new Mad(new byte[CmMessage.BYTES]);
        mad.bytes.putInt(0, CM_SEND).putLong(TRANSACTION_ID, message.transactionId());
        mad.bytes.putShort(ATTRIBUTE_ID, (short) message.kind().attributeId());
        int room = message.kind().privateDataBytes();
        return mad.int32(0, firstId)
                .bytes(BODY_BYTES - room, message.privateData().paddedTo(room));
    }

    CmMessage.@Nullable Kind kind() {
        return bytes.getInt(0) == CM_SEND ? CmMessage.Kind.of(bytes.getChar(ATTRIBUTE_ID)) : null;
    }

    long transactionId() {
        return bytes.getLong(TRANSACTION_ID);
    }

    Bytes privateData(CmMessage.Kind kind) {
        return bytes(BODY_BYTES - kind.privateDataBytes(), kind.privateDataBytes());
    }

    /** Bits {@code high} down to {@code low} of one byte, where 7 is the top. */
    int bits(int offset, int high, int low) {
        return (int8(offset) >>> low) & mask(high, low);
    }

    Mad bits(int offset, int high, int low, int value) {
        return int8(offset, int8(offset) | ((value & mask(high, low)) << low));
    }

    boolean flag(int offset, int bit) {
        return bits(offset, bit, bit) == 1;
    }

    Mad flag(int offset, int bit, boolean value) {
        return bits(offset, bit, bit, value ? 1 : 0);
    }

    int int8(int offset) {
        return bytes.get(HEADER_BYTES + offset) & 0xFF;
    }

    Mad int8(int offset, int value) {
        bytes.put(HEADER_BYTES + offset, (byte) value);
        return this;
    }

    int int16(int offset) {
        return bytes.getChar(HEADER_BYTES + offset);
    }

    Mad int16(int offset, int value) {
        bytes.putChar(HEADER_BYTES + offset, (char) value);
        return this;
    }

    int int24(int offset) {
        return int32(offset) >>> 8;
    }

    Mad int24(int offset, int value) {
        return int8(offset, value >>> 16).int16(offset + 1, value);
    }

    int int32(int offset) {
        return bytes.getInt(HEADER_BYTES + offset);
    }

    Mad int32(int offset, int value) {
        bytes.putInt(HEADER_BYTES + offset, value);
        return this;
    }

    long int64(int offset) {
        return bytes.getLong(HEADER_BYTES + offset);
    }

    Mad int64(int offset, long value) {
        bytes.putLong(HEADER_BYTES + offset, value);
        return this;
    }

    Gid gid(int offset) {
        return Gid.of(int64(offset), int64(offset + 8));
    }

    Mad gid(int offset, Gid value) {
        return int64(offset, value.high()).int64(offset + 8, value.low());
    }

    Bytes bytes(int offset, int length) {
        return Bytes.of(Arrays.copyOfRange(bytes.array(), HEADER_BYTES + offset, HEADER_BYTES + offset + length));
    }

    Mad bytes(int offset, Bytes value) {
        bytes.put(HEADER_BYTES + offset, value.toArray());
        return this;
    }

    byte[] toArray() {
        return bytes.array();
    }

    private static int mask(int high, int low) {
        return (1 << (high - low + 1)) - 1;
    }
}
