package io.jrxe.memory;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The memory of a receive, which is allocated as a message arrives and then handed to the program. Its MR has no remote
 * access and is in no send, so it only ever stores.
 */
public final class MessageBacking implements Backing {
    private static final byte[] NONE = {};

    /** The path MTUs are the powers of two from this. A packet with any other length is the last of its message. */
    private static final int MIN_MTU_BYTES = 256;

    private final int maxBytes;
    private byte[] message = NONE;
    private int lastMessageBytes;

    public MessageBacking(int maxBytes) {
        this.maxBytes = maxBytes;
    }

    /** Called between a completion and the next post. */
    public byte[] take(int bytes) {
        byte[] taken = message;
        message = NONE;
        lastMessageBytes = bytes;
        return taken.length == bytes ? taken : Arrays.copyOf(taken, bytes);
    }

    @Override
    public long length() {
        return maxBytes;
    }

    @Override
    public @Nullable String obstacleTo(int access) {
        return access == AccessFlags.LOCAL_WRITE ? null : "it only takes received messages";
    }

    @Override
    public void store(long offset, MemorySegment source, long sourceOffset, int bytes) throws GoneException {
        int end = (int) offset + bytes;
        if (end > message.length) {
            grow(end, /* mayContinue= */ bytes >= MIN_MTU_BYTES && Integer.bitCount(bytes) == 1);
        }
        MemorySegment.copy(source, ValueLayout.JAVA_BYTE, sourceOffset, message, (int) offset, bytes);
    }

    /** A message that is as long as the last one is allocated once, and never copied. */
    private void grow(int neededBytes, boolean mayContinue) throws GoneException {
        int expectedBytes =
                lastMessageBytes >= neededBytes ? lastMessageBytes : (int) Math.min(maxBytes, 2L * neededBytes);
        try {
            message = Arrays.copyOf(message, mayContinue ? expectedBytes : neededBytes);
        } catch (OutOfMemoryError _) {
            message = NONE;
            throw new GoneException("the Java heap has no room for the message");
        }
    }

    @Override
    public void storeLastByteLast(long offset, MemorySegment source, long sourceOffset, int bytes) {
        throw onlyStores();
    }

    @Override
    public void load(long offset, MemorySegment target, long targetOffset, int bytes, long following)
            throws GoneException {
        throw new GoneException("it is the receive buffer of an endpoint, which cannot be sent");
    }

    @Override
    public boolean isAligned(long offset) {
        return false;
    }

    @Override
    public long compareAndSwap(long offset, long expected, long replacement) {
        throw onlyStores();
    }

    @Override
    public long fetchAndAdd(long offset, long addend) {
        throw onlyStores();
    }

    @Override
    public void atomicWrite(long offset, long value) {
        throw onlyStores();
    }

    @Override
    public void sync(long offset, long bytes) {
        throw onlyStores();
    }

    private static AssertionError onlyStores() {
        return new AssertionError("The MR of a receive buffer has no remote access");
    }
}
