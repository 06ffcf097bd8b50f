package io.jrxe.verbs.endpoint;

import io.jrxe.verbs.ProtectionDomain;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** The options of an {@link Endpoint}. They are copied by the call that takes them. */
public final class EndpointOptions {
    private static final int MAX_MESSAGE_BYTES = 1 << 30;
    private static final int MAX_DEPTH = 4096;

    private byte[] privateData = new byte[0];
    private int maxMessageBytes = 64 * 1024;
    private int depth = 16;
    private Duration sendTimeout = Duration.ofSeconds(30);
    private @Nullable ProtectionDomain protectionDomain;

    /** Creates the default options. */
    public EndpointOptions() {}

    EndpointOptions copy() {
        return new EndpointOptions()
                .privateData(privateData)
                .maxMessageBytes(maxMessageBytes)
                .depth(depth)
                .sendTimeout(sendTimeout)
                .protectionDomain(protectionDomain);
    }

    /** Sets the private data that the peer reads: at most 56 bytes to connect, and 196 to accept. */
    public EndpointOptions privateData(byte[] value) {
        privateData = value.clone();
        return this;
    }

    /** Returns a copy of the private data. */
    public byte[] privateData() {
        return privateData.clone();
    }

    /**
     * Sets the maximum length of a message, up to 1 GiB. The default is 64 KiB. Use the same value on both sides,
     * because a message that is too long for its receiver ends the connection. READs and WRITEs are not limited by it.
     */
    public EndpointOptions maxMessageBytes(int value) {
        maxMessageBytes = fromOneTo("The longest message", value, MAX_MESSAGE_BYTES);
        return this;
    }

    /** Returns the maximum length of a message. */
    public int maxMessageBytes() {
        return maxMessageBytes;
    }

    /**
     * Sets the depth of the send and receive queues, up to 4,096. The default is 16. This many transfers may be
     * outstanding, and this many messages may wait to be received. An endpoint keeps this many buffers of
     * {@link #maxMessageBytes()} on the heap.
     */
    public EndpointOptions depth(int value) {
        depth = fromOneTo("The depth", value, MAX_DEPTH);
        return this;
    }

    /** Returns the depth. */
    public int depth() {
        return depth;
    }

    /**
     * Sets how long a new transfer waits for the connection to be established and for a free slot in the send queue. It
     * is also how long {@link Endpoint#close()} waits for outstanding transfers. The default is 30 seconds.
     */
    public EndpointOptions sendTimeout(Duration value) {
        if (value.isNegative()) {
            throw new IllegalArgumentException("The send timeout must not be negative, but is " + value + ".");
        }
        sendTimeout = value;
        return this;
    }

    /** Returns the send timeout. */
    public Duration sendTimeout() {
        return sendTimeout;
    }

    /**
     * Sets a protection domain of the caller's, so that several connections can share memory regions. By default each
     * endpoint has its own, so that no peer can access memory that was registered for another.
     */
    public EndpointOptions protectionDomain(@Nullable ProtectionDomain value) {
        protectionDomain = value;
        return this;
    }

    /** Returns the shared domain, if any. */
    public @Nullable ProtectionDomain protectionDomain() {
        return protectionDomain;
    }

    private static int fromOneTo(String what, int value, int max) {
        if (value < 1 || value > max) {
            throw new IllegalArgumentException(what + " must be from 1 to " + max + ", but is " + value + ".");
        }
        return value;
    }
}
