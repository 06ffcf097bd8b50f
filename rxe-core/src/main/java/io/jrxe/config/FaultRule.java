package io.jrxe.config;

import io.jrxe.verbs.Gid;
import java.time.Duration;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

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
        DELAY,
        /** The packet is held back until others have overtaken it. */
        REORDER,
        /** The packet gets ECN's "congestion experienced" mark. */
        ECN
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
        SIDR_REP,
        /** Congestion notifications. */
        CNP
    }

    private final Effect effect;
    private final Selection packets;
    private final long first;
    private final long last;

    private record Effect(Action action, Duration delay, int overtakers) {}

    private record Selection(
            Traffic traffic, @Nullable Gid source, @Nullable Gid destination, int qpNumber, int psn) {}

    private FaultRule(Effect effect, Selection packets, long first, long last) {
        this.effect = effect;
        this.packets = packets;
        this.first = first;
        this.last = last;
    }

    private static FaultRule every(Traffic traffic, Action action, Duration delay, int overtakers) {
        return new FaultRule(
                new Effect(action, FaultPlan.checkedTime("A delay", delay), overtakers),
                new Selection(Objects.requireNonNull(traffic, "traffic"), null, null, ANY, ANY),
                1,
                Long.MAX_VALUE);
    }

    /** Drops every such packet. */
    public static FaultRule drop(Traffic traffic) {
        return every(traffic, Action.DROP, Duration.ZERO, 0);
    }

    /** Sends every such packet twice. */
    public static FaultRule duplicate(Traffic traffic) {
        return duplicate(traffic, Duration.ZERO);
    }

    /** Sends every such packet again after a time, of at most a day. */
    public static FaultRule duplicate(Traffic traffic, Duration after) {
        return every(traffic, Action.DUPLICATE, after, 0);
    }

    /** Flips a bit in every such packet. */
    public static FaultRule corrupt(Traffic traffic) {
        return every(traffic, Action.CORRUPT, Duration.ZERO, 0);
    }

    /** Gives every such packet ECN's "congestion experienced" mark. */
    public static FaultRule ecn(Traffic traffic) {
        return every(traffic, Action.ECN, Duration.ZERO, 0);
    }

    /** Holds every such packet back, for at most a day. */
    public static FaultRule delay(Traffic traffic, Duration by) {
        return every(traffic, Action.DELAY, by, 0);
    }

    /** Holds every such packet back until so many others have left, or for 1 ms at most. */
    public static FaultRule reorder(Traffic traffic, int overtakers) {
        if (overtakers < 1) {
            throw new IllegalArgumentException("At least 1 packet must overtake, not " + overtakers + ".");
        }
        return every(traffic, Action.REORDER, Duration.ZERO, overtakers);
    }

    /** Limits the rule to packets from one address. */
    public FaultRule from(Gid source) {
        Objects.requireNonNull(source, "source");
        return select(source, packets.destination, packets.qpNumber, packets.psn);
    }

    /** Limits the rule to packets for one address. */
    public FaultRule to(Gid destination) {
        Objects.requireNonNull(destination, "destination");
        return select(packets.source, destination, packets.qpNumber, packets.psn);
    }

    /** Limits the rule to packets addressed to one queue pair. */
    public FaultRule toQp(int number) {
        return select(packets.source, packets.destination, checked24Bits("A QP number", number), packets.psn);
    }

    /** Limits the rule to packets with one sequence number. */
    public FaultRule psn(int value) {
        return select(packets.source, packets.destination, packets.qpNumber, checked24Bits("A PSN", value));
    }

    private FaultRule select(@Nullable Gid source, @Nullable Gid destination, int qpNumber, int psn) {
        return new FaultRule(effect, new Selection(packets.traffic, source, destination, qpNumber, psn), first, last);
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
        return new FaultRule(effect, packets, from, to);
    }

    /** Returns what the rule does. */
    public Action action() {
        return effect.action;
    }

    /** Returns how long the rule holds back a packet, or its duplicate. */
    public Duration delay() {
        return effect.delay;
    }

    /** Returns how many packets overtake one that the rule reorders. */
    public int overtakers() {
        return effect.overtakers;
    }

    /** Tells whether a packet of these classes, with this destination and sequence number, matches the rule. */
    public boolean matches(Set<Traffic> classes, int destinationQp, int packetPsn) {
        return classes.contains(packets.traffic)
                && (packets.qpNumber == ANY || packets.qpNumber == destinationQp)
                && (packets.psn == ANY || packets.psn == packetPsn);
    }

    /** Tells whether the addresses of a packet match the rule. */
    public boolean matches(Gid source, Gid destination) {
        return (packets.source == null || packets.source.equals(source))
                && (packets.destination == null || packets.destination.equals(destination));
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
        StringBuilder text = new StringBuilder(FaultText.name(action()) + "=" + FaultText.name(packets.traffic));
        if (packets.source != null) {
            text.append(":from=").append(FaultText.format(packets.source));
        }
        if (packets.destination != null) {
            text.append(":to=").append(FaultText.format(packets.destination));
        }
        if (packets.qpNumber != ANY) {
            text.append(":qp=0x").append(Integer.toHexString(packets.qpNumber));
        }
        if (packets.psn != ANY) {
            text.append(":psn=").append(packets.psn);
        }
        if (first > 1 || last < Long.MAX_VALUE) {
            text.append(":nth=").append(first);
            if (last != first) {
                text.append("..").append(last == Long.MAX_VALUE ? "" : String.valueOf(last));
            }
        }
        if (action() == Action.DELAY || delay().isPositive()) {
            text.append(":by=").append(FaultText.format(delay()));
        } else if (overtakers() > 1) {
            text.append(":by=").append(overtakers());
        }
        return text.toString();
    }
}
