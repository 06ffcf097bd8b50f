package io.jrxe.transport;

import io.jrxe.transport.context.QpContext;
import io.jrxe.verbs.AddressVector;
import io.jrxe.verbs.QpAttributes;
import io.jrxe.verbs.QpAttributes.Field;
import io.jrxe.verbs.QpState;
import io.jrxe.verbs.QpType;
import java.util.Collections;
import java.util.EnumSet;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The state transitions of a QP, and the attributes that each must and may carry (Linux: ib_modify_qp_is_ok). */
final class QpTransitions {
    private record Rule(Set<Field> required, Set<Field> optional) {}

    private QpTransitions() {}

    /** Throws unless the change is allowed. The message lists the attributes that the transition takes. */
    static void check(QpContext qp, boolean draining, QpState to, QpAttributes change) {
        QpState from = qp.state();
        Rule rule = ruleFor(qp.type(), from, to);
        if (rule == null) {
            throw new IllegalStateException(
                    "Cannot move %s from %s to %s. The way up is RESET, INIT, RTR, RTS; the way out of ERR is RESET."
                            .formatted(qp, from, to));
        }
        if (draining && to != QpState.ERR && to != QpState.RESET) {
            throw new IllegalStateException(
                    "Cannot change %s: it is still draining. Wait for SQ_DRAINED, or move it to ERR.".formatted(qp));
        }
        Set<Field> missing = EnumSet.copyOf(rule.required);
        missing.removeAll(change.fields());
        Set<Field> surplus = fields();
        surplus.addAll(change.fields());
        surplus.remove(Field.STATE);
        surplus.removeAll(rule.required);
        surplus.removeAll(rule.optional);
        if (!missing.isEmpty() || !surplus.isEmpty()) {
            String problem = missing.isEmpty() ? surplus + " cannot be set now" : missing + " must be set";
            throw new IllegalArgumentException(
                    "Cannot move %s from %s to %s: %s. On %s this move needs %s and may carry %s."
                            .formatted(qp, from, to, problem, qp.type(), rule.required, rule.optional));
        }
    }

    private static @Nullable Rule ruleFor(QpType type, QpState from, QpState to) {
        Set<Field> none = fields();
        Set<Field> basic = type == QpType.UD ? fields(Field.Q_KEY) : fields(Field.ACCESS);
        Set<Field> running = type == QpType.RC ? fields(Field.ACCESS, Field.MIN_RNR_TIMER) : basic;
        return switch (to) {
            case RESET -> new Rule(none, none);
            case ERR -> from == QpState.RESET ? null : new Rule(none, none);
            case INIT ->
                switch (from) {
                    case RESET -> new Rule(basic, none);
                    case INIT -> new Rule(none, basic);
                    default -> null;
                };
            case RTR -> from == QpState.INIT ? new Rule(neededToReceive(type), basic) : null;
            case RTS ->
                switch (from) {
                    case RTR -> new Rule(neededToSend(type), running);
                    case RTS, SQD, SQE -> new Rule(none, running);
                    default -> null;
                };
            case SQD ->
                switch (from) {
                    case RTS -> new Rule(none, fields(Field.NOTIFY_DRAINED));
                    case SQD -> new Rule(none, changeableWhenDrained(type));
                    default -> null;
                };
            case SQE -> null;
        };
    }

    private static Set<Field> neededToReceive(QpType type) {
        return switch (type) {
            case UD -> fields();
            case UC -> fields(Field.ADDRESS_VECTOR, Field.PATH_MTU, Field.DESTINATION_QP, Field.RECEIVE_PSN);
            case RC ->
                fields(
                        Field.ADDRESS_VECTOR,
                        Field.PATH_MTU,
                        Field.DESTINATION_QP,
                        Field.RECEIVE_PSN,
                        Field.RESPONDER_RESOURCES,
                        Field.MIN_RNR_TIMER);
        };
    }

    private static Set<Field> neededToSend(QpType type) {
        return type == QpType.RC
                ? fields(
                        Field.SEND_PSN,
                        Field.ACK_TIMEOUT,
                        Field.RETRY_COUNT,
                        Field.RNR_RETRY_COUNT,
                        Field.INITIATOR_DEPTH)
                : fields(Field.SEND_PSN);
    }

    private static Set<Field> changeableWhenDrained(QpType type) {
        return switch (type) {
            case UD -> fields(Field.Q_KEY);
            case UC -> fields(Field.ADDRESS_VECTOR, Field.ACCESS);
            case RC ->
                fields(
                        Field.ADDRESS_VECTOR,
                        Field.ACCESS,
                        Field.ACK_TIMEOUT,
                        Field.RETRY_COUNT,
                        Field.RNR_RETRY_COUNT,
                        Field.INITIATOR_DEPTH,
                        Field.RESPONDER_RESOURCES,
                        Field.MIN_RNR_TIMER);
        };
    }

    private static Set<Field> fields(Field... fields) {
        Set<Field> set = EnumSet.noneOf(Field.class);
        Collections.addAll(set, fields);
        return set;
    }

    /** Copies the attributes that are set in {@code change}. */
    static QpAttributes apply(QpAttributes change, QpAttributes target) {
        for (Field field : change.fields()) {
            var _ = switch (field) {
                case STATE -> target.state(change.state());
                case ACCESS -> target.access(change.access());
                case Q_KEY -> target.qKey(change.qKey());
                case ADDRESS_VECTOR -> target.addressVector(copyOf(Objects.requireNonNull(change.addressVector())));
                case PATH_MTU -> target.pathMtu(change.pathMtu());
                case DESTINATION_QP -> target.destinationQp(change.destinationQp());
                case RECEIVE_PSN -> target.receivePsn(change.receivePsn());
                case SEND_PSN -> target.sendPsn(change.sendPsn());
                case RESPONDER_RESOURCES -> target.responderResources(change.responderResources());
                case INITIATOR_DEPTH -> target.initiatorDepth(change.initiatorDepth());
                case MIN_RNR_TIMER -> target.minRnrTimer(change.minRnrTimer());
                case ACK_TIMEOUT -> target.ackTimeout(change.ackTimeout());
                case RETRY_COUNT -> target.retryCount(change.retryCount());
                case RNR_RETRY_COUNT -> target.rnrRetryCount(change.rnrRetryCount());
                case NOTIFY_DRAINED -> target.notifyDrained(change.notifyDrained());
            };
        }
        return target;
    }

    private static AddressVector copyOf(AddressVector vector) {
        AddressVector copy = new AddressVector(vector.destination())
                .trafficClass(vector.trafficClass())
                .hopLimit(vector.hopLimit())
                .flowLabel(vector.flowLabel());
        vector.sourceGidIndex().ifPresent(copy::sourceGidIndex);
        return copy;
    }
}
