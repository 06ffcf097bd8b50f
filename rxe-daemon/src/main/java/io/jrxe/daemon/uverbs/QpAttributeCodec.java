package io.jrxe.daemon.uverbs;

import io.jrxe.daemon.abi.AccessBits;
import io.jrxe.daemon.abi.AddressVectors;
import io.jrxe.daemon.abi.Field;
import io.jrxe.daemon.abi.Ibv;
import io.jrxe.daemon.abi.Uverbs.ModifyQp;
import io.jrxe.daemon.abi.Uverbs.QueryQpResponse;
import io.jrxe.daemon.linux.Errno;
import io.jrxe.daemon.stack.Stack;
import io.jrxe.verbs.AddressVector;
import io.jrxe.verbs.Mtu;
import io.jrxe.verbs.QpAttributes;
import io.jrxe.verbs.QpState;
import io.jrxe.verbs.QpType;
import io.jrxe.wire.IpHeader;
import io.jrxe.wire.Packet;
import java.nio.ByteBuffer;

/** Converts a QP's attributes from a MODIFY_QP command, and to the response of a QUERY_QP. */
final class QpAttributeCodec {
    /** The ordinals are the values of {@code enum ibv_qp_state}. */
    private static final QpState[] STATES = QpState.values();

    private static final int MAX_RETRIES = 7;
    private static final int RNR_TIMER_MASK = 0x1F;
    private static final int LAST_KNOWN_BIT = Ibv.IBV_QP_DEST_QPN;

    /** The attributes that are checked here, and have no effect. */
    private static final int IGNORED_BITS =
            Ibv.IBV_QP_CUR_STATE | Ibv.IBV_QP_PKEY_INDEX | Ibv.IBV_QP_PORT | Ibv.IBV_QP_PATH_MIG_STATE;

    private QpAttributeCodec() {}

    static QpAttributes read(ByteBuffer in, QpType type, QpState current) {
        int mask = ModifyQp.ATTR_MASK.getInt(in);
        var change = new QpAttributes();
        for (int rest = mask; rest != 0; rest &= rest - 1) {
            read(Integer.lowestOneBit(rest), in, current, change);
        }
        int neededForInit = Ibv.IBV_QP_PKEY_INDEX | Ibv.IBV_QP_PORT;
        if (current == QpState.RESET && change.state() == QpState.INIT && (mask & neededForInit) != neededForInit) {
            throw Errno.invalid("The move from RESET to INIT needs IBV_QP_PKEY_INDEX and IBV_QP_PORT.");
        }
        QpState target = (mask & Ibv.IBV_QP_STATE) == 0 ? current : change.state();
        int surplus = mask & IGNORED_BITS & ~ignoredBitsAllowed(type, current, target);
        require(
                surplus == 0,
                "The move from %s to %s cannot carry the attributes 0x%x.".formatted(current, target, surplus));
        return change;
    }

    /** The engine knows which transitions take the other attributes (Linux: ib_modify_qp_is_ok). */
    private static int ignoredBitsAllowed(QpType type, QpState from, QpState to) {
        int migration = type == QpType.UD ? 0 : Ibv.IBV_QP_PATH_MIG_STATE;
        return switch (to) {
            case INIT -> Ibv.IBV_QP_PKEY_INDEX | Ibv.IBV_QP_PORT;
            case RTR -> Ibv.IBV_QP_PKEY_INDEX;
            case RTS -> Ibv.IBV_QP_CUR_STATE | (from == QpState.SQE ? 0 : migration);
            case SQD ->
                from == QpState.SQD ? Ibv.IBV_QP_PKEY_INDEX | migration | (type == QpType.RC ? Ibv.IBV_QP_PORT : 0) : 0;
            case RESET, SQE, ERR -> 0;
        };
    }

    private static void read(int bit, ByteBuffer in, QpState current, QpAttributes change) {
        switch (bit) {
            case Ibv.IBV_QP_STATE -> change.state(stateOf(ModifyQp.QP_STATE.getInt(in)));
            case Ibv.IBV_QP_CUR_STATE ->
                require(
                        stateOf(ModifyQp.CUR_QP_STATE.getInt(in)) == current,
                        "The QP is in " + current + ", which is not its cur_qp_state.");
            case Ibv.IBV_QP_EN_SQD_ASYNC_NOTIFY -> change.notifyDrained(ModifyQp.EN_SQD_ASYNC_NOTIFY.get(in) != 0);
            case Ibv.IBV_QP_ACCESS_FLAGS ->
                change.access(AccessBits.toSet(AccessBits.checkKnown(ModifyQp.QP_ACCESS_FLAGS.getInt(in))));
            case Ibv.IBV_QP_PKEY_INDEX ->
                require(ModifyQp.PKEY_INDEX.get(in) == 0, "The P_Key table has only entry 0.");
            case Ibv.IBV_QP_PORT -> AddressVectors.checkPort(ModifyQp.PORT_NUM.getInt(in));
            case Ibv.IBV_QP_QKEY -> change.qKey(ModifyQp.QKEY.getInt(in));
            // Linux puts the route's hop limit in place of the program's (Linux: ib_resolve_unicast_gid_dmac).
            case Ibv.IBV_QP_AV ->
                change.addressVector(
                        AddressVectors.QP_DEST.read(ModifyQp.DEST.in(in)).hopLimit(IpHeader.HOP_LIMIT));
            case Ibv.IBV_QP_PATH_MTU -> change.pathMtu(Mtu.ofCode(ModifyQp.PATH_MTU.getInt(in)));
            case Ibv.IBV_QP_TIMEOUT -> change.ackTimeout(ModifyQp.TIMEOUT.getInt(in));
            case Ibv.IBV_QP_RETRY_CNT -> change.retryCount(Math.min(ModifyQp.RETRY_CNT.getInt(in), MAX_RETRIES));
            case Ibv.IBV_QP_RNR_RETRY -> change.rnrRetryCount(Math.min(ModifyQp.RNR_RETRY.getInt(in), MAX_RETRIES));
            case Ibv.IBV_QP_RQ_PSN -> change.receivePsn(ModifyQp.RQ_PSN.getInt(in));
            case Ibv.IBV_QP_SQ_PSN -> change.sendPsn(ModifyQp.SQ_PSN.getInt(in));
            case Ibv.IBV_QP_MAX_QP_RD_ATOMIC ->
                change.initiatorDepth(checkDepth("The initiator depth", ModifyQp.MAX_RD_ATOMIC.get(in)));
            case Ibv.IBV_QP_MAX_DEST_RD_ATOMIC ->
                change.responderResources(checkDepth("The responder resources", ModifyQp.MAX_DEST_RD_ATOMIC.get(in)));
            case Ibv.IBV_QP_MIN_RNR_TIMER -> change.minRnrTimer(ModifyQp.MIN_RNR_TIMER.getInt(in) & RNR_TIMER_MASK);
            case Ibv.IBV_QP_DEST_QPN -> change.destinationQp(ModifyQp.DEST_QP_NUM.getInt(in) & Packet.MULTICAST_QP);
            case Ibv.IBV_QP_ALT_PATH -> throw Errno.invalid("As on Linux, RoCE has no alternate path.");
            case Ibv.IBV_QP_CAP -> throw Errno.invalid("A QP's queues cannot be resized.");
            default ->
                require(
                        Integer.compareUnsigned(bit, LAST_KNOWN_BIT) < 0,
                        "The attribute mask has the unknown bit 0x%x.".formatted(bit));
        }
    }

    private static void require(boolean holds, String otherwise) {
        if (!holds) {
            throw Errno.invalid(otherwise);
        }
    }

    private static QpState stateOf(int code) {
        return STATES[Errno.checkRange("A QP state", code, 0, STATES.length - 1)];
    }

    private static int checkDepth(String what, long depth) {
        return Errno.checkRange(what, depth, 0, Stack.MAX_READ_DEPTH);
    }

    static ByteBuffer queryResponse(QpAttributes attributes) {
        ByteBuffer out = Field.struct(QueryQpResponse.BYTES);
        QueryQpResponse.QP_STATE.put(out, attributes.state().ordinal());
        QueryQpResponse.CUR_QP_STATE.put(out, attributes.state().ordinal());
        QueryQpResponse.PORT_NUM.put(out, AddressVectors.PORT);
        QueryQpResponse.QKEY.put(out, attributes.qKey());
        QueryQpResponse.RQ_PSN.put(out, attributes.receivePsn());
        QueryQpResponse.SQ_PSN.put(out, attributes.sendPsn());
        QueryQpResponse.DEST_QP_NUM.put(out, attributes.destinationQp());
        QueryQpResponse.QP_ACCESS_FLAGS.put(out, AccessBits.of(attributes.access()));
        QueryQpResponse.PATH_MTU.put(out, attributes.pathMtu().code());
        QueryQpResponse.MAX_RD_ATOMIC.put(out, attributes.initiatorDepth());
        QueryQpResponse.MAX_DEST_RD_ATOMIC.put(out, attributes.responderResources());
        QueryQpResponse.MIN_RNR_TIMER.put(out, attributes.minRnrTimer());
        QueryQpResponse.TIMEOUT.put(out, attributes.ackTimeout());
        QueryQpResponse.RETRY_CNT.put(out, attributes.retryCount());
        QueryQpResponse.RNR_RETRY.put(out, attributes.rnrRetryCount());
        AddressVector vector = attributes.addressVector();
        if (vector != null) {
            AddressVectors.QP_DEST.write(QueryQpResponse.DEST.in(out), vector);
        }
        return out;
    }
}
