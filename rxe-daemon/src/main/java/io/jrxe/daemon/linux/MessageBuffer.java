package io.jrxe.daemon.linux;

import io.jrxe.link.linux.NativeStruct;
import java.nio.ByteBuffer;

/** One message of a Unix socket, with the descriptors that it passes. Neither sending nor receiving blocks. */
public final class MessageBuffer {
    private static final int MAX_DESCRIPTORS = 4;
    private static final int SCM_RIGHTS = 1;
    private static final int MSG_CMSG_CLOEXEC = 0x4000_0000;
    private static final int MSG_TRUNC = 0x20;

    // A msghdr, followed by its iovec and its control message.
    private static final int IOV = 16;
    private static final int IOV_COUNT = 24;
    private static final int CONTROL = 32;
    private static final int CONTROL_LENGTH = 40;
    private static final int FLAGS = 48;
    private static final int VECTOR = 64;
    private static final int CMSG = 80;
    private static final int CMSG_HEADER_BYTES = 16;
    private static final int CMSG_BYTES = CMSG_HEADER_BYTES + MAX_DESCRIPTORS * Integer.BYTES;

    private final NativeStruct header = NativeStruct.allocate(CMSG + CMSG_BYTES);
    private final NativeStruct content;
    private final int[] descriptors = new int[MAX_DESCRIPTORS];
    private int descriptorCount;

    public MessageBuffer(int capacity) {
        content = NativeStruct.allocate(capacity);
        header.bytes().putLong(IOV, header.address() + VECTOR).putLong(IOV_COUNT, 1);
        header.bytes().putLong(CONTROL, header.address() + CMSG).putLong(VECTOR, content.address());
    }

    public ByteBuffer bytes() {
        return content.bytes();
    }

    /** Returns the length of the next message, 0 at the end of the stream, or a negative errno. */
    public int receive(int socket) {
        ByteBuffer fields = header.bytes();
        fields.putLong(VECTOR + Long.BYTES, content.bytes().capacity()).putLong(CONTROL_LENGTH, CMSG_BYTES);
        int length = Libc.RECVMSG.call(socket, header.address(), Libc.MSG_DONTWAIT | MSG_CMSG_CLOEXEC);
        boolean passes = length >= 0 && fields.getLong(CONTROL_LENGTH) > 0 && fields.getInt(CMSG + 12) == SCM_RIGHTS;
        descriptorCount = passes ? (int) (fields.getLong(CMSG) - CMSG_HEADER_BYTES) / Integer.BYTES : 0;
        for (int i = 0; i < descriptorCount; i++) {
            descriptors[i] = fields.getInt(CMSG + CMSG_HEADER_BYTES + i * Integer.BYTES);
        }
        return length;
    }

    /** Whether the message that was received did not fit. */
    public boolean isTruncated() {
        return (header.bytes().getInt(FLAGS) & MSG_TRUNC) != 0;
    }

    /** Takes over the oldest descriptor that came with the message, or returns -1 if none is left. */
    public int takeDescriptor() {
        if (descriptorCount == 0) {
            return -1;
        }
        int oldest = descriptors[0];
        System.arraycopy(descriptors, 1, descriptors, 0, --descriptorCount);
        return oldest;
    }

    /** Has the next message pass a descriptor, which this buffer takes over. */
    public void pass(int descriptor) {
        descriptors[descriptorCount++] = descriptor;
    }

    /** Closes the descriptors that were neither taken nor sent. */
    public void closeDescriptors() {
        while (descriptorCount > 0) {
            Libc.close(descriptors[--descriptorCount]);
        }
    }

    /** Sends the first {@code length} bytes, and returns whether the socket took them. */
    public boolean send(int socket, int length) {
        ByteBuffer fields = header.bytes();
        fields.putLong(VECTOR + Long.BYTES, length)
                .putLong(
                        CONTROL_LENGTH, descriptorCount == 0 ? 0 : CMSG_HEADER_BYTES + descriptorCount * Integer.BYTES);
        fields.putLong(CMSG, fields.getLong(CONTROL_LENGTH))
                .putInt(CMSG + 8, Libc.SOL_SOCKET)
                .putInt(CMSG + 12, SCM_RIGHTS);
        for (int i = 0; i < descriptorCount; i++) {
            fields.putInt(CMSG + CMSG_HEADER_BYTES + i * Integer.BYTES, descriptors[i]);
        }
        int sent = Libc.SENDMSG.call(socket, header.address(), Libc.MSG_DONTWAIT | Libc.MSG_NOSIGNAL);
        closeDescriptors();
        return sent == length;
    }
}
