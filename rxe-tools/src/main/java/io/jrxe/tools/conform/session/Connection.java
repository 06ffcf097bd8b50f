package io.jrxe.tools.conform.session;

import io.jrxe.sim.TracePacket;
import io.jrxe.tools.twin.QpAddress;
import io.jrxe.verbs.Access;
import io.jrxe.verbs.Mtu;
import io.jrxe.verbs.RemoteRegion;
import io.jrxe.wire.Opcode.Kind;
import java.util.OptionalInt;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A QP of the device that is connected to the scripted peer, and what is known of it.
 *
 * @param responder null if its responder cannot be tested
 * @param requester null if it sends no requests that can be tested
 */
public record Connection(
        QpAddress own,
        QpAddress device,
        Mtu mtu,
        @Nullable Responder responder,
        @Nullable Requester requester) {
    /** Where we choose our first PSN, it lies this close to the wrap, so that even a single connection crosses that. */
    public static final int PSN_BEFORE_WRAP = 0xFF_FFC0;

    /**
     * What the device's responder takes.
     *
     * @param rights what the QP and its memory allow
     * @param denied what they are known not to allow
     * @param memory null if no key is known, so that only empty requests can succeed
     * @param hasExactBounds whether the key reaches no further than {@code memory}
     * @param receiveBytes the size of the receives that are kept posted, 0 if none is, or empty if no SEND may be sent
     */
    public record Responder(
            Set<Access> rights,
            Set<Access> denied,
            @Nullable RemoteRegion memory,
            boolean hasExactBounds,
            OptionalInt receiveBytes,
            int readDepth) {}

    /** The device's requester, which sends {@code kinds} again and again while they are answered. */
    public record Requester(Set<Kind> kinds, Retries retries, int readDepth, Prompter prompter) {}

    /** The attributes of the device's requester. */
    public record Retries(int ackTimeout, int retryCount, int rnrRetryCount) {
        public static final int UNLIMITED_RNR_RETRIES = 7;
    }

    /** Plays the other side of a program that sends only in its turn. */
    public interface Prompter {
        Prompter NONE = _ -> null;

        /**
         * Returns the request of one packet that the program now waits for, or null if it goes on by itself.
         *
         * @param answered the program's last request, or null at the start
         */
        @Nullable
        TracePacket after(@Nullable Kind answered);
    }
}
