package io.jrxe.abi.verbs;

import io.jrxe.abi.c.C;
import io.jrxe.abi.c.ErrnoException;
import io.jrxe.abi.c.Ibv;
import io.jrxe.abi.c.Memory;
import io.jrxe.verbs.AddressVector;
import io.jrxe.verbs.Mtu;
import io.jrxe.verbs.QpAttributes;
import io.jrxe.verbs.QpState;

/** {@code struct ibv_qp_attr} and its mask. */
public final class IbvQpAttr {
    private static final int QP_NUMBER_MASK = 0xFF_FFFF;

    /** Attributes that have only one valid value here, and that the Java API therefore lacks. */
    private static final int FIXED = C.IBV_QP_CUR_STATE | C.IBV_QP_PKEY_INDEX | C.IBV_QP_PORT;

    private static final int UNSUPPORTED = C.IBV_QP_ALT_PATH | C.IBV_QP_PATH_MIG_STATE | C.IBV_QP_RATE_LIMIT;

    private IbvQpAttr() {}

    /** Returns the change that {@code ibv_modify_qp} asks of a queue pair that is in {@code current}. */
    static QpAttributes read(long in, int mask, QpState current) {
        ErrnoException.requireOnly(mask, ~UNSUPPORTED, "a QP's attribute mask (alternate paths and rate limits)");
        QpAttributes change = new QpAttributes();
        for (QpAttributes.Field field : QpAttributes.Field.values()) {
            if ((mask & bit(field)) != 0) {
                read(in, field, change);
            }
        }
        if ((mask & ~(mask(change) | FIXED)) != 0) {
            throw ErrnoException.invalid("0x%x has bits for attributes that cannot be changed.".formatted(mask));
        }
        if ((mask & C.IBV_QP_CUR_STATE) != 0 && state(Ibv.QpAttr.CUR_QP_STATE.get(in)) != current) {
            throw ErrnoException.invalid("cur_qp_state is wrong: the queue pair is in " + current + ".");
        }
        checkPortAndPKey(in, mask, current == QpState.RESET && change.state() == QpState.INIT);
        return change;
    }

    private static void checkPortAndPKey(long in, int mask, boolean required) {
        int both = C.IBV_QP_PKEY_INDEX | C.IBV_QP_PORT;
        if (required && (mask & both) != both) {
            throw ErrnoException.invalid("The move from RESET to INIT needs IBV_QP_PKEY_INDEX and IBV_QP_PORT.");
        }
        if ((mask & C.IBV_QP_PKEY_INDEX) != 0) {
            DeviceQueries.requirePKeyIndex(Ibv.QpAttr.PKEY_INDEX.get(in));
        }
        if ((mask & C.IBV_QP_PORT) != 0) {
            DeviceQueries.requirePort(Ibv.QpAttr.PORT_NUM.get(in));
        }
    }

    private static void read(long in, QpAttributes.Field field, QpAttributes change) {
        switch (field) {
            case STATE -> change.state(state(Ibv.QpAttr.QP_STATE.get(in)));
            case ACCESS -> change.access(IbvAccessFlags.of(Ibv.QpAttr.QP_ACCESS_FLAGS.get(in)));
            case Q_KEY -> change.qKey(Ibv.QpAttr.QKEY.get(in));
            case ADDRESS_VECTOR -> change.addressVector(IbvAh.read(Ibv.QpAttr.AH_ATTR.in(in)));
            case PATH_MTU -> change.pathMtu(Mtu.ofCode(Ibv.QpAttr.PATH_MTU.get(in)));
            case DESTINATION_QP -> change.destinationQp(Ibv.QpAttr.DEST_QP_NUM.get(in) & QP_NUMBER_MASK);
            case RECEIVE_PSN -> change.receivePsn(Ibv.QpAttr.RQ_PSN.get(in));
            case SEND_PSN -> change.sendPsn(Ibv.QpAttr.SQ_PSN.get(in));
            case RESPONDER_RESOURCES -> change.responderResources(Ibv.QpAttr.MAX_DEST_RD_ATOMIC.get(in));
            case INITIATOR_DEPTH -> change.initiatorDepth(Ibv.QpAttr.MAX_RD_ATOMIC.get(in));
            case MIN_RNR_TIMER -> change.minRnrTimer(Ibv.QpAttr.MIN_RNR_TIMER.get(in));
            case ACK_TIMEOUT -> change.ackTimeout(Ibv.QpAttr.TIMEOUT.get(in));
            case RETRY_COUNT -> change.retryCount(Ibv.QpAttr.RETRY_CNT.get(in));
            case RNR_RETRY_COUNT -> change.rnrRetryCount(Ibv.QpAttr.RNR_RETRY.get(in));
            case NOTIFY_DRAINED -> change.notifyDrained(Ibv.QpAttr.EN_SQD_ASYNC_NOTIFY.get(in) != 0);
        }
    }

    /** Writes every attribute, whether it is set or not. */
    public static void write(QpAttributes attributes, long out) {
        Memory.clear(out, Ibv.QpAttr.RNR_RETRY.offset());
        Ibv.QpAttr.QP_STATE.set(out, code(attributes.state()));
        Ibv.QpAttr.CUR_QP_STATE.set(out, code(attributes.state()));
        Ibv.QpAttr.PORT_NUM.set(out, DeviceQueries.PORT);
        Ibv.QpAttr.QP_ACCESS_FLAGS.set(out, IbvAccessFlags.flags(attributes.access()));
        Ibv.QpAttr.QKEY.set(out, attributes.qKey());
        Ibv.QpAttr.PATH_MTU.set(out, attributes.pathMtu().code());
        Ibv.QpAttr.DEST_QP_NUM.set(out, attributes.destinationQp());
        Ibv.QpAttr.RQ_PSN.set(out, attributes.receivePsn());
        Ibv.QpAttr.SQ_PSN.set(out, attributes.sendPsn());
        Ibv.QpAttr.MAX_DEST_RD_ATOMIC.set(out, attributes.responderResources());
        Ibv.QpAttr.MAX_RD_ATOMIC.set(out, attributes.initiatorDepth());
        Ibv.QpAttr.MIN_RNR_TIMER.set(out, attributes.minRnrTimer());
        Ibv.QpAttr.TIMEOUT.set(out, attributes.ackTimeout());
        Ibv.QpAttr.RETRY_CNT.set(out, attributes.retryCount());
        Ibv.QpAttr.RNR_RETRY.set(out, attributes.rnrRetryCount());
        Ibv.QpAttr.EN_SQD_ASYNC_NOTIFY.set(out, attributes.notifyDrained() ? 1 : 0);
        AddressVector vector = attributes.addressVector();
        if (vector != null) {
            IbvAh.write(vector, Ibv.QpAttr.AH_ATTR.in(out));
        }
    }

    /** Returns the mask of the attributes that are set. */
    public static int mask(QpAttributes attributes) {
        int mask = 0;
        for (QpAttributes.Field field : attributes.fields()) {
            mask |= bit(field);
        }
        return mask;
    }

    private static int bit(QpAttributes.Field field) {
        return switch (field) {
            case STATE -> C.IBV_QP_STATE;
            case ACCESS -> C.IBV_QP_ACCESS_FLAGS;
            case Q_KEY -> C.IBV_QP_QKEY;
            case ADDRESS_VECTOR -> C.IBV_QP_AV;
            case PATH_MTU -> C.IBV_QP_PATH_MTU;
            case DESTINATION_QP -> C.IBV_QP_DEST_QPN;
            case RECEIVE_PSN -> C.IBV_QP_RQ_PSN;
            case SEND_PSN -> C.IBV_QP_SQ_PSN;
            case RESPONDER_RESOURCES -> C.IBV_QP_MAX_DEST_RD_ATOMIC;
            case INITIATOR_DEPTH -> C.IBV_QP_MAX_QP_RD_ATOMIC;
            case MIN_RNR_TIMER -> C.IBV_QP_MIN_RNR_TIMER;
            case ACK_TIMEOUT -> C.IBV_QP_TIMEOUT;
            case RETRY_COUNT -> C.IBV_QP_RETRY_CNT;
            case RNR_RETRY_COUNT -> C.IBV_QP_RNR_RETRY;
            case NOTIFY_DRAINED -> C.IBV_QP_EN_SQD_ASYNC_NOTIFY;
        };
    }

    public static QpState state(int code) {
        for (QpState state : QpState.values()) {
            if (code(state) == code) {
                return state;
            }
        }
        throw ErrnoException.invalid(code + " is no state of a queue pair.");
    }

    static int code(QpState state) {
        return switch (state) {
            case RESET -> C.IBV_QPS_RESET;
            case INIT -> C.IBV_QPS_INIT;
            case RTR -> C.IBV_QPS_RTR;
            case RTS -> C.IBV_QPS_RTS;
            case SQD -> C.IBV_QPS_SQD;
            case SQE -> C.IBV_QPS_SQE;
            case ERR -> C.IBV_QPS_ERR;
        };
    }
}
