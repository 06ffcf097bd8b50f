package io.jrxe.verbs.endpoint;

import io.jrxe.verbs.ProtectionDomain;
import java.time.Duration;
import java.util.OptionalInt;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/** The options of an {@link Endpoint}. They are copied by the call that takes them. */
public final class EndpointOptions {
    private static final int MAX_MESSAGE_BYTES = 1 << 30;
    private static final int MAX_DEPTH = 4096;
    private static final int MAX_RETRY_COUNT = 7;
    private static final Duration ACK_TIMEOUT_UNIT = Duration.ofNanos(4096);
    private static final Duration MAX_ACK_TIMEOUT = Duration.ofHours(2);
    private static final Duration MIN_KEEP_ALIVE = Duration.ofMillis(1);

    private byte[] privateData = new byte[0];
    private int maxMessageBytes = 64 * 1024;
    private int depth = 16;
    private Duration sendTimeout = Duration.ofSeconds(30);
    private @Nullable ProtectionDomain protectionDomain;
    private OptionalInt ackTimeoutCode = OptionalInt.empty();
    private OptionalInt retryCount = OptionalInt.empty();
    private Duration keepAlive = Duration.ZERO;

    /** Creates the default options. */
    public EndpointOptions() {}

    EndpointOptions copy() {
        var copy = new EndpointOptions();
        copy.ackTimeoutCode = ackTimeoutCode;
        copy.retryCount = retryCount;
        return copy.keepAlive(keepAlive)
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
     * outstanding, and this many messages may wait to be received. A message takes memory only from its arrival.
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

    /**
     * Sets how long this side waits for an acknowledgement before it sends again, up to two hours. It is rounded up to
     * 4.096 µs times a power of two. By default a client waits 537 ms, and a server as long as its client asks.
     */
    public EndpointOptions ackTimeout(Duration value) {
        if (!value.isPositive() || value.compareTo(MAX_ACK_TIMEOUT) > 0) {
            throw new IllegalArgumentException(
                    "The ACK timeout must be above zero and at most two hours, but is " + value + ".");
        }
        // Code 0 would mean no timeout.
        int code = 1;
        while (ackTimeoutOf(code).compareTo(value) < 0) {
            code++;
        }
        ackTimeoutCode = OptionalInt.of(code);
        return this;
    }

    OptionalInt ackTimeoutCode() {
        return ackTimeoutCode;
    }

    private static Duration ackTimeoutOf(int code) {
        return ACK_TIMEOUT_UNIT.multipliedBy(1L << code);
    }

    /**
     * Sets how many ACK timeouts in a row this side answers by sending again, from 0 to 7. The next one breaks the
     * connection. By default a client has 7, and a server as many as its client.
     */
    public EndpointOptions retryCount(int value) {
        if (value < 0 || value > MAX_RETRY_COUNT) {
            throw new IllegalArgumentException("The retry count must be from 0 to 7, but is " + value + ".");
        }
        retryCount = OptionalInt.of(value);
        return this;
    }

    OptionalInt retryCount() {
        return retryCount;
    }

    /**
     * Makes an endpoint with no transfer under way send a keep-alive at this interval, so that the connection breaks if
     * the peer has died. That is a WRITE of no bytes, which the peer's program does not see. The interval is at least
     * 1 ms, or zero for none, which is the default.
     */
    public EndpointOptions keepAlive(Duration interval) {
        if (!interval.isZero() && interval.compareTo(MIN_KEEP_ALIVE) < 0) {
            throw new IllegalArgumentException(
                    "The keep-alive interval must be zero or at least 1 ms, but is " + interval + ".");
        }
        keepAlive = interval;
        return this;
    }

    Duration keepAlive() {
        return keepAlive;
    }

    @Override
    public String toString() {
        var text = new StringJoiner(", ", "EndpointOptions[", "]")
                .add("maxMessageBytes=" + maxMessageBytes)
                .add("depth=" + depth)
                .add("sendTimeout=" + sendTimeout);
        ackTimeoutCode.ifPresent(code -> text.add("ackTimeout=" + ackTimeoutOf(code)));
        retryCount.ifPresent(count -> text.add("retryCount=" + count));
        if (keepAlive.isPositive()) {
            text.add("keepAlive=" + keepAlive);
        }
        if (privateData.length > 0) {
            text.add("privateData=" + privateData.length + " bytes");
        }
        if (protectionDomain != null) {
            text.add("protectionDomain=" + protectionDomain);
        }
        return text.toString();
    }

    private static int fromOneTo(String what, int value, int max) {
        if (value < 1 || value > max) {
            throw new IllegalArgumentException(what + " must be from 1 to " + max + ", but is " + value + ".");
        }
        return value;
    }
}
