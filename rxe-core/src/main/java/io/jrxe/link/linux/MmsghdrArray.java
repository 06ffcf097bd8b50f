package io.jrxe.link.linux;

import io.jrxe.verbs.Gid;
import java.nio.ByteBuffer;

/** An array of {@code mmsghdr}, each with its own {@code iovec}, socket address and control messages. */
final class MmsghdrArray {
    private static final int HEADER_BYTES = 64;
    private static final int NAME = 0;
    private static final int NAME_LENGTH = 8;
    private static final int IOV = 16;
    private static final int IOV_COUNT = 24;
    private static final int CONTROL = 32;
    private static final int CONTROL_LENGTH = 40;
    private static final int MESSAGE_LENGTH = 56;

    // What a header points to lies in a block of its own, after all the headers.
    private static final int BLOCK_BYTES = 128;
    private static final int BLOCK_NAME = 16;
    private static final int BLOCK_CONTROL = 48;
    private static final int CONTROL_CAPACITY = BLOCK_BYTES - BLOCK_CONTROL;

    private static final int CMSG_LEVEL = 8;
    private static final int CMSG_TYPE = 12;
    private static final int CMSG_DATA = 16;

    private final int capacity;
    private final long address;
    private final ByteBuffer bytes;

    MmsghdrArray(int capacity) {
        NativeStruct memory = NativeStruct.allocate(capacity * (HEADER_BYTES + BLOCK_BYTES));
        this.capacity = capacity;
        this.address = memory.address();
        this.bytes = memory.bytes();
        for (int i = 0; i < capacity; i++) {
            long block = address + block(i);
            bytes.putLong(header(i) + NAME, block + BLOCK_NAME);
            bytes.putLong(header(i) + IOV, block).putLong(header(i) + IOV_COUNT, 1);
            bytes.putLong(header(i) + CONTROL, block + BLOCK_CONTROL);
        }
    }

    /** Returns how many were sent. A lone, plain message takes the cheaper {@code sendto}. */
    int send(Libc libc, int fd, int first, int count) {
        if (count > 1 || controlLength(first) > 0) {
            return libc.sendMessages(fd, address + header(first), count);
        }
        int block = block(first);
        int nameLength = bytes.getInt(header(first) + NAME_LENGTH);
        int result = libc.sendTo(
                fd, bytes.getLong(block), bytes.getLong(block + 8), address + block + BLOCK_NAME, nameLength);
        return Math.min(result, 1);
    }

    /** Returns how many were received, from the first on. */
    int receive(Libc libc, int fd, int count) {
        return libc.receiveMessages(fd, address, count);
    }

    void payload(int index, long start, int length) {
        bytes.putLong(block(index), start).putLong(block(index) + 8, length);
    }

    /** Addresses a message, and empties its controls. */
    void destination(int index, Gid gid, int port) {
        int length = SockaddrCodec.write(bytes, block(index) + BLOCK_NAME, gid, port, 0);
        bytes.putInt(header(index) + NAME_LENGTH, length).putLong(header(index) + CONTROL_LENGTH, 0);
    }

    /** Adds a control message whose value has two or four bytes. */
    void addControl(int index, int level, int type, int value, int valueBytes) {
        int used = controlLength(index);
        int at = block(index) + BLOCK_CONTROL + used;
        bytes.putLong(at, CMSG_DATA + valueBytes).putInt(at + CMSG_LEVEL, level);
        bytes.putInt(at + CMSG_TYPE, type).putInt(at + CMSG_DATA, value);
        bytes.putLong(header(index) + CONTROL_LENGTH, used + aligned(CMSG_DATA + valueBytes));
    }

    /** Restores the capacities that receiving replaces with lengths. */
    void prepareToReceive(int index) {
        bytes.putInt(header(index) + NAME_LENGTH, SockaddrCodec.MAX_BYTES);
        bytes.putLong(header(index) + CONTROL_LENGTH, CONTROL_CAPACITY);
    }

    int length(int index) {
        return bytes.getInt(header(index) + MESSAGE_LENGTH);
    }

    Gid source(int index, SockaddrCodec addresses) {
        return addresses.gid(bytes, block(index) + BLOCK_NAME);
    }

    int sourcePort(int index) {
        return SockaddrCodec.port(bytes, block(index) + BLOCK_NAME);
    }

    /** The value, of one byte or four, of a received control message, or 0 if there is none. */
    int control(int index, int level, int type) {
        int at = block(index) + BLOCK_CONTROL;
        int end = at + controlLength(index);
        while (at + CMSG_DATA < end) {
            int length = (int) bytes.getLong(at);
            if (bytes.getInt(at + CMSG_LEVEL) == level && bytes.getInt(at + CMSG_TYPE) == type) {
                return length == CMSG_DATA + 1 ? bytes.get(at + CMSG_DATA) & 0xFF : bytes.getInt(at + CMSG_DATA);
            }
            at += aligned(length);
        }
        return 0;
    }

    private int controlLength(int index) {
        return (int) bytes.getLong(header(index) + CONTROL_LENGTH);
    }

    private static int aligned(int length) {
        return (length + 7) & ~7;
    }

    private static int header(int index) {
        return index * HEADER_BYTES;
    }

    private int block(int index) {
        return capacity * HEADER_BYTES + index * BLOCK_BYTES;
    }
}
