package io.jrxe.verbs;

import java.util.Collections;
import java.util.EnumSet;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The attributes of a queue pair ({@code struct ibv_qp_attr}), for {@link QueuePair#modify} and from
 * {@link QueuePair#query}. A modification applies only the attributes that were set, so there is no separate mask.
 *
 * <table>
 *   <caption>The attributes that each transition requires</caption>
 *   <tr><th>To<th>UD<th>UC<th>RC, in addition to UC
 *   <tr><td>INIT<td>qKey<td>access<td>
 *   <tr><td>RTR<td><td>addressVector, pathMtu, destinationQp, receivePsn<td>responderResources, minRnrTimer
 *   <tr><td>RTS<td>sendPsn<td>sendPsn<td>ackTimeout, retryCount, rnrRetryCount, initiatorDepth
 * </table>
 */
public final class QpAttributes {
    /** Identifies an attribute, as a bit of {@code enum ibv_qp_attr_mask} does. */
    public enum Field {
        STATE,
        ACCESS,
        Q_KEY,
        ADDRESS_VECTOR,
        PATH_MTU,
        DESTINATION_QP,
        RECEIVE_PSN,
        SEND_PSN,
        RESPONDER_RESOURCES,
        INITIATOR_DEPTH,
        MIN_RNR_TIMER,
        ACK_TIMEOUT,
        RETRY_COUNT,
        RNR_RETRY_COUNT,
        NOTIFY_DRAINED
    }

    private final Set<Field> fields = EnumSet.noneOf(Field.class);
    private @Nullable AddressVector addressVector;
    private QpState state = QpState.RESET;
    private Set<Access> access = Set.of();
    private int qKey;
    private Mtu pathMtu = Mtu.MTU_1024;
    private int destinationQp;
    private int receivePsn;
    private int sendPsn;
    private int responderResources;
    private int initiatorDepth;
    private int minRnrTimer;
    private int ackTimeout;
    private int retryCount;
    private int rnrRetryCount;
    private boolean notifyDrained;

    /** Creates an instance with no attribute set. */
    public QpAttributes() {}

    /** Returns the attributes that are set. */
    public Set<Field> fields() {
        return Collections.unmodifiableSet(fields);
    }

    /** Sets the peer's address, on RC and UC. */
    public QpAttributes addressVector(AddressVector value) {
        addressVector = Objects.requireNonNull(value, "addressVector");
        return with(Field.ADDRESS_VECTOR);
    }

    /** Returns the peer's address, or null if none is set. */
    public @Nullable AddressVector addressVector() {
        return addressVector;
    }

    /** Sets the state to move to. */
    public QpAttributes state(QpState value) {
        state = Objects.requireNonNull(value, "state");
        return with(Field.STATE);
    }

    /** Returns the state. */
    public QpState state() {
        return state;
    }

    /** Sets which remote operations the peer may use, on RC and UC. */
    public QpAttributes access(Set<Access> value) {
        access = Set.copyOf(value);
        return with(Field.ACCESS);
    }

    /** Returns the remote operations allowed. */
    public Set<Access> access() {
        return access;
    }

    /** Sets the Q_Key that incoming UD packets must carry. */
    public QpAttributes qKey(int value) {
        qKey = value;
        return with(Field.Q_KEY);
    }

    /** Returns the Q_Key. */
    public int qKey() {
        return qKey;
    }

    /** Sets the path MTU, which must equal the peer's. */
    public QpAttributes pathMtu(Mtu value) {
        pathMtu = Objects.requireNonNull(value, "pathMtu");
        return with(Field.PATH_MTU);
    }

    /** Returns the path MTU. */
    public Mtu pathMtu() {
        return pathMtu;
    }

    /** Sets the number of the peer's queue pair. */
    public QpAttributes destinationQp(int value) {
        destinationQp = Arguments.inRange("A QP number", value, 0, Arguments.MAX_24_BITS);
        return with(Field.DESTINATION_QP);
    }

    /** Returns the number of the peer's queue pair. */
    public int destinationQp() {
        return destinationQp;
    }

    /** Sets the first PSN expected ({@code rq_psn}). Only the low 24 bits are used. */
    public QpAttributes receivePsn(int value) {
        receivePsn = value & Arguments.MAX_24_BITS;
        return with(Field.RECEIVE_PSN);
    }

    /** Returns the PSN expected. */
    public int receivePsn() {
        return receivePsn;
    }

    /** Sets the first PSN to send ({@code sq_psn}). Only the low 24 bits are used. */
    public QpAttributes sendPsn(int value) {
        sendPsn = value & Arguments.MAX_24_BITS;
        return with(Field.SEND_PSN);
    }

    /** Returns the PSN to send. */
    public int sendPsn() {
        return sendPsn;
    }

    /** Sets how many READs and atomics the peer may have outstanding ({@code max_dest_rd_atomic}). */
    public QpAttributes responderResources(int value) {
        responderResources = Arguments.inRange("The responder resources", value, 0, 255);
        return with(Field.RESPONDER_RESOURCES);
    }

    /** Returns the responder resources. */
    public int responderResources() {
        return responderResources;
    }

    /** Sets how many READs and atomics this side may have outstanding ({@code max_rd_atomic}). */
    public QpAttributes initiatorDepth(int value) {
        initiatorDepth = Arguments.inRange("The initiator depth", value, 0, 255);
        return with(Field.INITIATOR_DEPTH);
    }

    /** Returns the initiator depth. */
    public int initiatorDepth() {
        return initiatorDepth;
    }

    /**
     * Sets the RNR timer code ({@code min_rnr_timer}): how long the peer must wait before it retries a message that
     * found no receive posted. Code 1 is 0.01 ms, 12 is 0.64 ms, 31 is 492 ms, and 0 is 655 ms.
     */
    public QpAttributes minRnrTimer(int value) {
        minRnrTimer = Arguments.inRange("The RNR timer code", value, 0, 31);
        return with(Field.MIN_RNR_TIMER);
    }

    /** Returns the RNR timer code. */
    public int minRnrTimer() {
        return minRnrTimer;
    }

    /**
     * Sets the ACK timeout code ({@code timeout}). The timeout is 4.096 µs × 2<sup>code</sup>, so 14 is 67 ms. Code 0
     * disables the timeout.
     */
    public QpAttributes ackTimeout(int value) {
        ackTimeout = Arguments.inRange("The ACK timeout code", value, 0, 31);
        return with(Field.ACK_TIMEOUT);
    }

    /** Returns the ACK timeout code. */
    public int ackTimeout() {
        return ackTimeout;
    }

    /**
     * Sets how many times to retransmit after an ACK timeout or a sequence error NAK ({@code retry_cnt}), 0 to 7.
     * Progress resets the count.
     */
    public QpAttributes retryCount(int value) {
        retryCount = Arguments.inRange("The retry count", value, 0, 7);
        return with(Field.RETRY_COUNT);
    }

    /** Returns the retry count. */
    public int retryCount() {
        return retryCount;
    }

    /** Sets how many times to retransmit after an RNR NAK ({@code rnr_retry}): 0 to 6, or 7 for no limit. */
    public QpAttributes rnrRetryCount(int value) {
        rnrRetryCount = Arguments.inRange("The RNR retry count", value, 0, 7);
        return with(Field.RNR_RETRY_COUNT);
    }

    /** Returns the RNR retry count. */
    public int rnrRetryCount() {
        return rnrRetryCount;
    }

    /** Sets whether a move to SQD is followed by an {@code SQ_DRAINED} event. */
    public QpAttributes notifyDrained(boolean value) {
        notifyDrained = value;
        return with(Field.NOTIFY_DRAINED);
    }

    /** Returns whether {@code SQ_DRAINED} was asked for. */
    public boolean notifyDrained() {
        return notifyDrained;
    }

    /** Lists the attributes that are set. */
    @Override
    public String toString() {
        return fields.stream()
                .map(field -> field + "=" + valueOf(field))
                .collect(Collectors.joining(", ", "QpAttributes[", "]"));
    }

    private @Nullable Object valueOf(Field field) {
        return switch (field) {
            case STATE -> state;
            case ACCESS -> new TreeSet<>(access);
            case Q_KEY -> "0x" + Integer.toHexString(qKey);
            case ADDRESS_VECTOR -> addressVector;
            case PATH_MTU -> pathMtu.bytes();
            case DESTINATION_QP -> "0x" + Integer.toHexString(destinationQp);
            case RECEIVE_PSN -> receivePsn;
            case SEND_PSN -> sendPsn;
            case RESPONDER_RESOURCES -> responderResources;
            case INITIATOR_DEPTH -> initiatorDepth;
            case MIN_RNR_TIMER -> minRnrTimer;
            case ACK_TIMEOUT -> ackTimeout;
            case RETRY_COUNT -> retryCount;
            case RNR_RETRY_COUNT -> rnrRetryCount;
            case NOTIFY_DRAINED -> notifyDrained;
        };
    }

    private QpAttributes with(Field field) {
        fields.add(field);
        return this;
    }
}
