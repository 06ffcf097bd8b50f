package io.jrxe.config;

import java.time.Duration;
import java.util.Objects;
import java.util.Set;

/**
 * A scripted fault: what happens to which packets. Immutable.
 *
 * {@snippet :
 * FaultRule.drop(Traffic.READ_RESPONSE).toQp(qp.number()).nth(3);
 * FaultRule.drop(Traffic.RTU);
 * }
 */
public final class FaultRule {
    private static final int ANY = -1;
    private static final int MAX_24_BITS = 0xFF_FFFF;

    /** What a rule does to a packet. */
    public enum Action {
        /** The packet is not sent. */
        DROP,
        /** The packet is sent twice. */
        DUPLICATE,
        /** One bit of the packet is flipped after its ICRC is computed. */
        CORRUPT,
        /** The packet is sent late, and other packets are sent on time. */
        DELAY
    }

    /** A class of packets. Each packet of a message counts separately. */
    public enum Traffic {
        /** Every packet. */
        ANY,
        /** Packets of a SEND on any transport, apart from connection management. */
        SEND,
        /** Packets of a WRITE. */
        WRITE,
        /** READ requests. */
        READ,
        /** READ responses, which also answer ATOMIC_WRITE and FLUSH. */
        READ_RESPONSE,
        /** Compare-and-swap, fetch-and-add and ATOMIC_WRITE requests. */
        ATOMIC,
        /** Responses to compare-and-swap and fetch-and-add. */
        ATOMIC_ACK,
        /** FLUSH requests. */
        FLUSH,
        /** Positive acknowledgements. */
        ACK,
        /** NAKs for a sequence error or a fatal error. */
        NAK,
        /** "Receiver not ready" NAKs, which say that no receive is posted. */
        RNR_NAK,
        /** Every connection management message. */
        CM,
        /** Connection requests. */
        REQ,
        /** Message receipt acknowledgements, which ask for more time. */
        MRA,
        /** Rejections. */
        REJ,
        /** Replies that accept a connection. */
        REP,
        /** The "ready to use" that ends the handshake. */
        RTU,
        /** Requests to disconnect. */
        DREQ,
        /** Replies to those. */
        DREP,
        /** Service ID resolution requests, which ask for the QP of a UD service. */
        SIDR_REQ,
        /** Replies to those. */
        SIDR_REP
    }

    private final Action action;
    private final Traffic traffic;
    private final Duration delay;
    private final int qpNumber;
    private final int psn;
    private final long first;
    private final long last;

    private FaultRule(Action action, Traffic traffic, Duration delay, int qpNumber, int psn, long first, long last) {
        this.action = action;
        this.traffic = Objects.requireNonNull(traffic, "traffic");
        this.delay = delay;
        this.qpNumber = qpNumber;
        this.psn = psn;
        this.first = first;
        this.last = last;
    }

    static FaultRule every(Action action, Traffic traffic, Duration delay) {
        return new FaultRule(action, traffic, delay, ANY, ANY, 1, Long.MAX_VALUE);
    }

    /** Drops every such packet. */
    public static FaultRule drop(Traffic traffic) {
        return every(Action.DROP, traffic, Duration.ZERO);
    }

    /** Sends every such packet twice. */
    public static FaultRule duplicate(Traffic traffic) {
        return every(Action.DUPLICATE, traffic, Duration.ZERO);
    }

    /** Flips a bit in every such packet. */
    public static FaultRule corrupt(Traffic traffic) {
        return every(Action.CORRUPT, traffic, Duration.ZERO);
    }

    /** Holds every such packet back, for at most a day. */
    public static FaultRule delay(Traffic traffic, Duration by) {
        return every(Action.DELAY, traffic, FaultPlan.checkedTime("A delay", by));
    }

    /** Limits the rule to packets addressed to one queue pair. */
    public FaultRule toQp(int number) {
        return new FaultRule(action, traffic, delay, checked24Bits("A QP number", number), psn, first, last);
    }

    /** Limits the rule to packets with one sequence number. */
    public FaultRule psn(int value) {
        return new FaultRule(action, traffic, delay, qpNumber, checked24Bits("A PSN", value), first, last);
    }

    /** Limits the rule to the nth packet that matches it, counting from 1. Resent packets count too. */
    public FaultRule nth(long n) {
        return nth(n, n);
    }

    /** Limits the rule to a range of the packets that match it, both ends included. */
    public FaultRule nth(long from, long to) {
        if (from < 1 || to < from) {
            throw new IllegalArgumentException("Packets are counted upward from 1, so %s selects none."
                    .formatted(from == to ? from : from + ".." + to));
        }
        return new FaultRule(action, traffic, delay, qpNumber, psn, from, to);
    }

    /** Returns what the rule does. */
    public Action action() {
        return action;
    }

    /** Returns how long the rule holds a packet back. */
    public Duration delay() {
        return delay;
    }

    /** Tells whether a packet of these classes, with this destination and sequence number, matches the rule. */
    public boolean matches(Set<Traffic> classes, int destinationQp, int packetPsn) {
        return classes.contains(traffic)
                && (qpNumber == ANY || qpNumber == destinationQp)
                && (psn == ANY || psn == packetPsn);
    }

    /** Tells whether the rule acts on its nth match. */
    public boolean actsOn(long n) {
        return first <= n && n <= last;
    }

    static int checked24Bits(String what, int value) {
        if (value < 0 || value > MAX_24_BITS) {
            throw new IllegalArgumentException(what + " must be from 0 to 0xffffff, but is " + value + ".");
        }
        return value;
    }

    /** Returns the rule as {@link FaultPlan#parse} reads it. */
    @Override
    public String toString() {
        StringBuilder text = new StringBuilder(FaultText.name(action) + "=" + FaultText.name(traffic));
        if (qpNumber != ANY) {
            text.append(":qp=0x").append(Integer.toHexString(qpNumber));
        }
        if (psn != ANY) {
            text.append(":psn=").append(psn);
        }
        if (first > 1 || last < Long.MAX_VALUE) {
            text.append(":nth=").append(first);
            if (last != first) {
                text.append("..").append(last == Long.MAX_VALUE ? "" : String.valueOf(last));
            }
        }
        if (action == Action.DELAY) {
            text.append(":by=").append(FaultText.format(delay));
        }
        return text.toString();
    }
}
