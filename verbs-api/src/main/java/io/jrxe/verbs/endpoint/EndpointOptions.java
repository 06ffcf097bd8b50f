package io.jrxe.verbs.endpoint;

import io.jrxe.verbs.ProtectionDomain;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** How an {@link Endpoint} is set up. The call that takes these copies them. */
public final class EndpointOptions {
    private static final int MAX_MESSAGE_BYTES = 1 << 30;
    private static final int MAX_DEPTH = 4096;

    private byte[] privateData = new byte[0];
    private int maxMessageBytes = 64 * 1024;
    private int depth = 16;
    private Duration sendTimeout = Duration.ofSeconds(30);
    private @Nullable ProtectionDomain protectionDomain;

    /** Starts with the defaults. */
    public EndpointOptions() {}

    EndpointOptions copy() {
        return new EndpointOptions()
                .privateData(privateData)
                .maxMessageBytes(maxMessageBytes)
                .depth(depth)
                .sendTimeout(sendTimeout)
                .protectionDomain(protectionDomain);
    }

    /** Sets bytes for the peer's {@link Endpoint#privateData()}: at most 56 to connect, and 196 to accept. */
    public EndpointOptions privateData(byte[] value) {
        privateData = value.clone();
        return this;
    }

    /** Returns a copy of the private data. */
    public byte[] privateData() {
        return privateData.clone();
    }

    /**
     * Sets the longest message to send or receive, up to 1 GiB. The default is 64 KiB. Give both sides the same, since
     * a message that is too long for its receiver ends the connection. It does not limit reads and writes.
     */
    public EndpointOptions maxMessageBytes(int value) {
        maxMessageBytes = fromOneTo("The longest message", value, MAX_MESSAGE_BYTES);
        return this;
    }

    /** Returns the longest message. */
    public int maxMessageBytes() {
        return maxMessageBytes;
    }

    /**
     * Sets how many transfers may be under way, and how many messages may wait to be received, up to 4,096. The
     * default is 16. An endpoint keeps this many buffers of {@link #maxMessageBytes()} on the heap.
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
     * Sets how long a transfer waits to begin, while the connection is not up yet or {@link #depth()} others are under
     * way, and how long {@link Endpoint#close()} waits for those. The default is 30 seconds.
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
     * Puts the endpoint in the caller's domain, so that many connections can share regions. By default each has a
     * domain of its own, and no peer can reach what was registered for another.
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
