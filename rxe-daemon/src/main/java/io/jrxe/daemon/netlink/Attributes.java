package io.jrxe.daemon.netlink;

import io.jrxe.daemon.abi.Field;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;

/** Builds the netlink attributes of one message, or of one nest. */
final class Attributes {
    static final int HEADER_BYTES = 4;

    private final ByteArrayOutputStream bytes = new ByteArrayOutputStream();

    static int aligned(int length) {
        return (length + 3) & ~3;
    }

    Attributes put(NldevAttribute attribute, long value) {
        ByteBuffer number = ByteBuffer.allocate(attribute.bytes);
        number.order(ByteOrder.nativeOrder());
        new Field("value", 0, attribute.bytes).put(number, value);
        return put(attribute.code, number.array());
    }

    Attributes put(NldevAttribute attribute, String text) {
        return put(attribute.code, text);
    }

    Attributes put(NldevAttribute attribute, Attributes nested) {
        return put(attribute.code, nested.toBytes());
    }

    Attributes put(int code, String text) {
        return put(code, text.concat("\0").getBytes(StandardCharsets.UTF_8));
    }

    Attributes put(int code, byte[] value) {
        int length = HEADER_BYTES + value.length;
        bytes.writeBytes(Field.struct(aligned(length))
                .putShort((short) length)
                .putShort((short) code)
                .put(value)
                .array());
        return this;
    }

    Attributes putAll(Attributes others) {
        bytes.writeBytes(others.toBytes());
        return this;
    }

    int length() {
        return bytes.size();
    }

    byte[] toBytes() {
        return bytes.toByteArray();
    }
}
