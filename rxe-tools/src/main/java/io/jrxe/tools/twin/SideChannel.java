package io.jrxe.tools.twin;

import io.jrxe.tools.cli.ToolException;
import java.net.InetAddress;
import java.time.Duration;

/**
 * The out-of-band connection on which two programs exchange QP addresses and synchronise. They take turns to write an
 * item.
 */
public interface SideChannel extends AutoCloseable {
    /** How long a client keeps trying, so that both programs can be started at the same moment. */
    Duration CONNECT_RETRY_TIMEOUT = Duration.ofSeconds(2);

    /** The pause between those tries. */
    Duration CONNECT_RETRY_INTERVAL = Duration.ofMillis(50);

    String PEER_LEFT = "The peer ended before the test did. See its output for the reason, and check that both"
            + " sides run the same program with the same options.";

    InetAddress peer();

    /** Writes an item in one piece, because the stock programs take it with one read. */
    void write(byte[] item);

    /** Fills {@code item}, or returns false if nothing arrives within about a second. */
    boolean read(byte[] item);

    /** Tells whether the peer has ended or died. */
    boolean peerLeft();

    /** Tells whether the peer has written an item that was not read yet. */
    boolean hasUnreadItem();

    /** Returns how many of the device's received packets were this channel's. */
    long packetsReceived();

    @Override
    void close();

    default ToolException peerLeftEarly() {
        return new ToolException(PEER_LEFT);
    }

    static ToolException protocolMismatch(String expected) {
        return new ToolException(
                "Expected %s from the peer, but it sent something else. Run the same program with the same options on both sides."
                        .formatted(expected));
    }
}
