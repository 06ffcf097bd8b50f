package io.jrxe.daemon.ucma;

import io.jrxe.cm.CmConnection;
import io.jrxe.cm.ConnectionManager;
import io.jrxe.daemon.abi.AccessBits;
import io.jrxe.daemon.abi.AddressVectors;
import io.jrxe.daemon.abi.Field;
import io.jrxe.daemon.abi.Ibv;
import io.jrxe.daemon.abi.Sockaddrs;
import io.jrxe.daemon.abi.Ucma.PathRecord;
import io.jrxe.daemon.abi.Ucma.QueryRouteResponse;
import io.jrxe.daemon.abi.Uverbs.QpAttr;
import io.jrxe.daemon.linux.Errno;
import io.jrxe.verbs.Access;
import io.jrxe.verbs.AddressVector;
import io.jrxe.verbs.Gid;
import io.jrxe.verbs.Mtu;
import io.jrxe.verbs.QpAttributes;
import io.jrxe.verbs.QpState;
import io.jrxe.verbs.cm.PortSpace;
import io.jrxe.wire.IpHeader;
import io.jrxe.wire.Packet;
import java.nio.ByteBuffer;
import java.util.Set;

/** The answers with which librdmacm fills in an ID's route, and moves its QP. */
final class CmQueries {
    private static final int EXACTLY = 2;

    /** One less than the default ACK timeout (Linux: CMA_IBOE_PACKET_LIFETIME). */
    private static final int PACKET_LIFETIME = 16;

    private CmQueries() {}

    static ByteBuffer route(UserCmId id) {
        ByteBuffer out = Field.struct(QueryRouteResponse.BYTES);
        CmAddresses addresses = id.addresses;
        Sockaddrs.write(QueryRouteResponse.SRC_ADDR.in(out), addresses.local);
        Sockaddrs.write(QueryRouteResponse.DST_ADDR.in(out), addresses.remoteOrWildcard());
        Gid source = addresses.source;
        if (source == null) {
            return out;
        }
        QueryRouteResponse.NODE_GUID.put(out, Long.reverseBytes(addresses.device.guid()));
        QueryRouteResponse.IBDEV_INDEX.put(out, id.file.client.devices().numberOf(addresses.device));
        QueryRouteResponse.PORT_NUM.put(out, AddressVectors.PORT);
        ByteBuffer path = QueryRouteResponse.PATH.in(out);
        PathRecord.SGID.put(path, source.toBytes());
        PathRecord.PKEY.put(path, Packet.DEFAULT_PKEY);
        if (addresses.destination != null) {
            PathRecord.DGID.put(path, addresses.expectedPeer().toBytes());
        } else if (id.exchange != null) {
            PathRecord.DGID.put(path, id.exchange.addresses().peer().toBytes());
        }
        if (id.state == UserCmId.State.ROUTE_RESOLVED || id.state == UserCmId.State.IN_EXCHANGE) {
            QueryRouteResponse.NUM_PATHS.put(out, 1);
            writePath(path, id, source);
        }
        return out;
    }

    private static void writePath(ByteBuffer path, UserCmId id, Gid source) {
        Mtu mtu = id.exchange instanceof CmConnection connection
                        && !connection.addresses().active()
                ? connection.qpAttributes(QpState.RTR).pathMtu()
                : id.addresses.device.mtu(source);
        PathRecord.MTU.put(path, mtu.code());
        PathRecord.MTU_SELECTOR.put(path, EXACTLY);
        PathRecord.RATE.put(path, Ibv.IBV_RATE_10_GBPS);
        PathRecord.RATE_SELECTOR.put(path, EXACTLY);
        PathRecord.PACKET_LIFE_TIME.put(path, PACKET_LIFETIME);
        PathRecord.PACKET_LIFE_TIME_SELECTOR.put(path, EXACTLY);
        PathRecord.REVERSIBLE.put(path, true);
        PathRecord.NUMB_PATH.put(path, 1);
        PathRecord.HOP_LIMIT.put(path, IpHeader.HOP_LIMIT);
        PathRecord.TRAFFIC_CLASS.put(
                path,
                id.exchange == null
                        ? id.options.trafficClass().orElse(0)
                        : id.exchange.route().trafficClass());
    }

    /** As on Linux, an ID that has no connection has the attributes of INIT, whatever the state (Linux: rdma_init_qp_attr). */
    static ByteBuffer qpAttributes(UserCmId id, int stateCode) {
        QpState state = QpState.values()[Errno.checkRange("A QP state", stateCode, 0, QpState.ERR.ordinal())];
        if (id.addresses.source == null) {
            throw Errno.invalid("The CM ID has no device yet. Bind it to an address of the device, or resolve it.");
        }
        ByteBuffer out = Field.struct(QpAttr.BYTES);
        QpAttr.QP_STATE.put(out, stateCode);
        if (state == QpState.INIT || !(id.exchange instanceof CmConnection connection)) {
            QpAttributes init = ConnectionManager.initialAttributes(id.space);
            QpAttr.QP_ATTR_MASK.put(
                    out,
                    Ibv.IBV_QP_STATE
                            | Ibv.IBV_QP_PKEY_INDEX
                            | Ibv.IBV_QP_PORT
                            | (id.space == PortSpace.TCP ? Ibv.IBV_QP_ACCESS_FLAGS : Ibv.IBV_QP_QKEY));
            QpAttr.PORT_NUM.put(out, AddressVectors.PORT);
            QpAttr.QP_ACCESS_FLAGS.put(out, AccessBits.of(accessOf(id)));
            QpAttr.QKEY.put(out, init.qKey());
        } else if (state == QpState.RTR) {
            writeRtr(out, connection.qpAttributes(state), id.route());
        } else if (state == QpState.RTS) {
            writeRts(out, connection.qpAttributes(state));
        } else {
            throw Errno.invalid("A CM ID has attributes for INIT, RTR and RTS, but not for " + state + ".");
        }
        return out;
    }

    /** Linux: cm_init_qp_init_attr. */
    private static Set<Access> accessOf(UserCmId id) {
        return id.exchange instanceof CmConnection connection && connection.hasNoResponderResources()
                ? Set.of(Access.REMOTE_WRITE)
                : ConnectionManager.initialAttributes(id.space).access();
    }

    private static void writeRtr(ByteBuffer out, QpAttributes attributes, AddressVector route) {
        QpAttr.QP_ATTR_MASK.put(
                out,
                Ibv.IBV_QP_STATE
                        | Ibv.IBV_QP_AV
                        | Ibv.IBV_QP_PATH_MTU
                        | Ibv.IBV_QP_DEST_QPN
                        | Ibv.IBV_QP_RQ_PSN
                        | Ibv.IBV_QP_MAX_DEST_RD_ATOMIC
                        | Ibv.IBV_QP_MIN_RNR_TIMER);
        AddressVectors.AH_ATTR.write(QpAttr.AH_ATTR.in(out), route);
        QpAttr.PATH_MTU.put(out, attributes.pathMtu().code());
        QpAttr.DEST_QP_NUM.put(out, attributes.destinationQp());
        QpAttr.RQ_PSN.put(out, attributes.receivePsn());
        QpAttr.MAX_DEST_RD_ATOMIC.put(out, attributes.responderResources());
        QpAttr.MIN_RNR_TIMER.put(out, attributes.minRnrTimer());
    }

    private static void writeRts(ByteBuffer out, QpAttributes attributes) {
        QpAttr.QP_ATTR_MASK.put(
                out,
                Ibv.IBV_QP_STATE
                        | Ibv.IBV_QP_SQ_PSN
                        | Ibv.IBV_QP_RETRY_CNT
                        | Ibv.IBV_QP_RNR_RETRY
                        | Ibv.IBV_QP_MAX_QP_RD_ATOMIC
                        | Ibv.IBV_QP_TIMEOUT);
        QpAttr.SQ_PSN.put(out, attributes.sendPsn());
        QpAttr.RETRY_CNT.put(out, attributes.retryCount());
        QpAttr.RNR_RETRY.put(out, attributes.rnrRetryCount());
        QpAttr.MAX_RD_ATOMIC.put(out, attributes.initiatorDepth());
        QpAttr.TIMEOUT.put(out, attributes.ackTimeout());
    }
}
