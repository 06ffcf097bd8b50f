package io.jrxe.sim;

import io.jrxe.verbs.RemoteRegion;
import io.jrxe.wire.Opcode.Kind;
import io.jrxe.wire.Opcode.Part;
import io.jrxe.wire.Packet;
import io.jrxe.wire.Psn;
import io.jrxe.wire.Syndrome;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/**
 * A packet that a {@link ScriptedPeer} injects or expects. Immutable. An expected packet is compared only in the fields
 * that are set. In an injected packet the other fields have defaults, mostly 0. A packet is the only one of its
 * message, unless {@link #first}, {@link #middle} or {@link #last} says otherwise.
 */
public final class TracePacket {
    /** A header field. A flag is 0 or 1, and numbers under 64 bits are unsigned. */
    public enum Field {
        PSN,
        DESTINATION_QP,
        ACK_REQUESTED,
        SOLICITED,
        Q_KEY,
        SOURCE_QP,
        FLUSH_PLACEMENT,
        REMOTE_ADDRESS,
        REMOTE_KEY,
        DMA_LENGTH,
        SWAP_OR_ADD,
        COMPARE,
        SYNDROME,
        MSN,
        ORIGINAL_VALUE,
        IMMEDIATE,
        INVALIDATE_KEY,
        PAYLOAD_BYTES,
        /** ECN's "congestion experienced" mark, in the IP header. A received packet that is not marked lacks it. */
        ECN_MARKED
    }

    final Kind kind;
    final Part part;
    final Map<Field, Long> fields;
    final byte @Nullable [] payload;

    TracePacket(Kind kind, Part part, Map<Field, Long> fields, byte @Nullable [] payload) {
        this.kind = kind;
        this.part = part;
        this.fields = fields;
        this.payload = payload;
    }

    private static TracePacket of(Kind kind) {
        return new TracePacket(kind, Part.ONLY, new EnumMap<>(Field.class), null);
    }

    /** Starts a SEND. With a {@link Field#Q_KEY} it is a UD packet. */
    public static TracePacket send() {
        return of(Kind.SEND);
    }

    /** Starts a WRITE. */
    public static TracePacket write() {
        return of(Kind.WRITE);
    }

    /** Starts a READ request. */
    public static TracePacket read() {
        return of(Kind.READ);
    }

    /** Starts a READ response. An empty one also answers ATOMIC_WRITE and FLUSH. */
    public static TracePacket readResponse() {
        return of(Kind.READ_RESPONSE);
    }

    /** Starts a compare-and-swap request. */
    public static TracePacket compareAndSwap(long expected, long replacement) {
        return of(Kind.COMPARE_AND_SWAP).with(Field.COMPARE, expected).with(Field.SWAP_OR_ADD, replacement);
    }

    /** Starts a fetch-and-add request. */
    public static TracePacket fetchAndAdd(long addend) {
        return of(Kind.FETCH_AND_ADD).with(Field.SWAP_OR_ADD, addend);
    }

    /** Starts an ATOMIC_WRITE request, whose value is its payload. */
    public static TracePacket atomicWrite() {
        return of(Kind.ATOMIC_WRITE);
    }

    /** Starts a FLUSH request for a range. */
    public static TracePacket flush() {
        return of(Kind.FLUSH);
    }

    /** Starts the response to a compare-and-swap or fetch-and-add. */
    public static TracePacket atomicAck(long originalValue) {
        return of(Kind.ATOMIC_ACK).with(Field.ORIGINAL_VALUE, originalValue);
    }

    /** Starts the response to an atomic without its value, so that any value matches. */
    public static TracePacket atomicAck() {
        return of(Kind.ATOMIC_ACK);
    }

    /** Starts a positive acknowledgement. */
    public static TracePacket ack() {
        return of(Kind.ACK).with(Field.SYNDROME, Syndrome.ACK);
    }

    /** Starts a NAK with a code: 0 for a sequence error, 1 invalid request, 2 access error, 3 operational error. */
    public static TracePacket nak(int code) {
        return of(Kind.ACK).with(Field.SYNDROME, Syndrome.NAK_SEQUENCE | fiveBits(code));
    }

    /** Starts a NAK for a sequence error. Its PSN is the one that the responder expects. */
    public static TracePacket sequenceNak() {
        return nak(0);
    }

    /**
     * Starts an RNR NAK that asks for the wait with this {@linkplain io.jrxe.verbs.QpAttributes#minRnrTimer(int) code}.
     */
    public static TracePacket rnrNak(int timerCode) {
        return of(Kind.ACK).with(Field.SYNDROME, Syndrome.rnrNak(fiveBits(timerCode)));
    }

    /** Starts a congestion notification. */
    public static TracePacket cnp() {
        return of(Kind.CNP).payload(new byte[Packet.CNP_PAYLOAD_BYTES]);
    }

    private static int fiveBits(int code) {
        if (code < 0 || code > 31) {
            throw new IllegalArgumentException("A NAK's code must be from 0 to 31, but is " + code + ".");
        }
        return code;
    }

    /** Makes this the first packet of several. */
    public TracePacket first() {
        return new TracePacket(kind, Part.FIRST, fields, payload);
    }

    /** Makes this a packet between the first and the last. */
    public TracePacket middle() {
        return new TracePacket(kind, Part.MIDDLE, fields, payload);
    }

    /** Makes this the last packet of several. */
    public TracePacket last() {
        return new TracePacket(kind, Part.LAST, fields, payload);
    }

    /** Sets the sequence number. Only the low 24 bits count. */
    public TracePacket psn(int value) {
        return with(Field.PSN, value & Psn.MASK);
    }

    /** Sets whether the packet asks for an acknowledgement. */
    public TracePacket ackRequested(boolean value) {
        return with(Field.ACK_REQUESTED, value ? 1 : 0);
    }

    /** Gives the packet ECN's "congestion experienced" mark. */
    public TracePacket marked() {
        return with(Field.ECN_MARKED, 1);
    }

    /** Sets the remote address and key. */
    public TracePacket at(RemoteRegion target) {
        return with(Field.REMOTE_ADDRESS, target.address()).with(Field.REMOTE_KEY, target.key());
    }

    /** Sets the length of the whole READ, WRITE or FLUSH. An injected packet's default is its payload length. */
    public TracePacket dmaLength(long bytes) {
        return with(Field.DMA_LENGTH, bytes);
    }

    /** Sets any field. Setting an immediate or a key to invalidate changes the opcode too. */
    public TracePacket with(Field field, long value) {
        Map<Field, Long> changed = new EnumMap<>(fields);
        changed.put(field, TraceCodec.normalized(field, value));
        return new TracePacket(kind, part, changed, payload);
    }

    /** Sets the payload. */
    public TracePacket payload(byte[] bytes) {
        return new TracePacket(kind, part, fields, bytes.clone()).with(Field.PAYLOAD_BYTES, bytes.length);
    }

    /** Sets the payload to a text in UTF-8. */
    public TracePacket payload(String text) {
        return payload(text.getBytes(StandardCharsets.UTF_8));
    }

    /** Returns a copy of the payload. */
    public byte[] payload() {
        return payload == null
                ? new byte[Math.toIntExact(fields.getOrDefault(Field.PAYLOAD_BYTES, 0L))]
                : payload.clone();
    }

    /**
     * Returns a field. A packet that was received has all those of its opcode.
     *
     * @throws NoSuchElementException if it is not set
     */
    public long get(Field field) {
        Long value = fields.get(field);
        if (value == null) {
            throw new NoSuchElementException(this + " has no " + field + ".");
        }
        return value;
    }

    /** Tells whether this packet is what {@code expected} describes. */
    public boolean matches(TracePacket expected) {
        return differenceFrom(expected) == null;
    }

    boolean isMarked() {
        return fields.getOrDefault(Field.ECN_MARKED, 0L) == 1;
    }

    /** Names the first field in which this is not what {@code expected} describes, or returns null if it matches. */
    public @Nullable String differenceFrom(TracePacket expected) {
        if (!opcodeName().equals(expected.opcodeName())) {
            return "The opcode is %s, not %s".formatted(opcodeName(), expected.opcodeName());
        }
        for (Map.Entry<Field, Long> wanted : expected.fields.entrySet()) {
            Field field = wanted.getKey();
            Long actual = field == Field.ECN_MARKED ? fields.getOrDefault(field, 0L) : fields.get(field);
            if (!wanted.getValue().equals(actual)) {
                return "%s is %s, not %s"
                        .formatted(
                                field,
                                actual == null ? "absent" : format(field, actual),
                                format(field, wanted.getValue()));
            }
        }
        int at = expected.payload == null ? -1 : Arrays.mismatch(payload(), expected.payload);
        return at < 0 ? null : "The payload differs at byte " + at;
    }

    private String opcodeName() {
        return kind
                + (part == Part.ONLY ? "" : "_" + part)
                + (fields.containsKey(Field.IMMEDIATE) ? " with immediate" : "")
                + (fields.containsKey(Field.INVALIDATE_KEY) ? " with invalidate" : "");
    }

    private static String format(Field field, long value) {
        return switch (field) {
            case SYNDROME -> Syndrome.describe((int) value);
            case DESTINATION_QP, SOURCE_QP, Q_KEY, REMOTE_ADDRESS, REMOTE_KEY, INVALIDATE_KEY ->
                "0x" + Long.toHexString(value);
            default -> Long.toString(value);
        };
    }

    @Override
    public String toString() {
        StringJoiner text = new StringJoiner(", ", opcodeName() + " [", "]");
        fields.forEach((field, value) -> text.add(field + " " + format(field, value)));
        return text.toString();
    }
}
