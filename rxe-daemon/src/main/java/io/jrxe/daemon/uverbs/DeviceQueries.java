package io.jrxe.daemon.uverbs;

import io.jrxe.daemon.abi.AddressVectors;
import io.jrxe.daemon.abi.DeviceFacts;
import io.jrxe.daemon.abi.Field;
import io.jrxe.daemon.abi.Ibv;
import io.jrxe.daemon.abi.Uverbs;
import io.jrxe.daemon.abi.Uverbs.ExQueryDeviceResponse;
import io.jrxe.daemon.abi.Uverbs.QueryDeviceResponse;
import io.jrxe.daemon.abi.Uverbs.QueryPortResponse;
import io.jrxe.daemon.client.Limit;
import io.jrxe.daemon.stack.Device;
import io.jrxe.daemon.stack.GidSlots;
import io.jrxe.daemon.stack.Stack;
import io.jrxe.engine.MulticastTable;
import io.jrxe.transport.context.QpContext;
import io.jrxe.verbs.Mtu;
import java.nio.ByteBuffer;

/** The attributes of the device and its one port. */
final class DeviceQueries {
    static final int MAX_QUEUE_DEPTH = 1 << 20;
    static final int MAX_CQ_CAPACITY = 1 << 22;
    static final int MAX_ENTRIES = 32;
    static final int MAX_INLINE_BYTES = 1024;

    /** rxe's vendor ID. Programs such as perftest choose their settings by it. */
    private static final int VENDOR = 0xFF_FFFF;

    private static final int ODP_ON_UD =
            Ibv.IBV_ODP_SUPPORT_SEND | Ibv.IBV_ODP_SUPPORT_RECV | Ibv.IBV_ODP_SUPPORT_SRQ_RECV;
    private static final int ODP_ON_UC = ODP_ON_UD | Ibv.IBV_ODP_SUPPORT_WRITE;
    private static final int ODP_ON_RC = ODP_ON_UC
            | Ibv.IBV_ODP_SUPPORT_READ
            | Ibv.IBV_ODP_SUPPORT_ATOMIC
            | Ibv.Since45.ODP_SUPPORT_FLUSH
            | Ibv.Since45.ODP_SUPPORT_ATOMIC_WRITE;

    private static final int ACK_DELAY_CODE = 15;
    private static final long PAGE_SIZES = 0xFFFF_F000L;
    private static final int WIDTH_1X = 1;
    private static final int SPEED_10_GBPS = 4;

    private DeviceQueries() {}

    /** The extended response begins with the plain one. */
    static void queryDevice(Request request, Device device) {
        ByteBuffer out = Field.struct(Uverbs.ExQueryDeviceResponse.BYTES);
        QueryDeviceResponse.NODE_GUID.put(out, Long.reverseBytes(device.guid()));
        QueryDeviceResponse.SYS_IMAGE_GUID.put(out, Long.reverseBytes(device.guid()));
        QueryDeviceResponse.MAX_MR_SIZE.put(out, -1);
        QueryDeviceResponse.PAGE_SIZE_CAP.put(out, PAGE_SIZES);
        QueryDeviceResponse.VENDOR_ID.put(out, VENDOR);
        QueryDeviceResponse.DEVICE_CAP_FLAGS.put(out, DeviceFacts.CAPABILITIES);
        QueryDeviceResponse.ATOMIC_CAP.put(out, Ibv.IBV_ATOMIC_HCA);
        QueryDeviceResponse.MAX_PKEYS.put(out, 1);
        QueryDeviceResponse.LOCAL_CA_ACK_DELAY.put(out, ACK_DELAY_CODE);
        QueryDeviceResponse.PHYS_PORT_CNT.put(out, 1);
        putLimits(out);
        ExQueryDeviceResponse.RESPONSE_LENGTH.put(out, Math.min(out.capacity(), request.coreResponseBytes()));
        ExQueryDeviceResponse.DEVICE_CAP_FLAGS_EX.put(out, DeviceFacts.CAPABILITIES);
        ExQueryDeviceResponse.ODP_CAPS.put(out, Ibv.IBV_ODP_SUPPORT | Ibv.IBV_ODP_SUPPORT_IMPLICIT);
        ExQueryDeviceResponse.RC_ODP_CAPS.put(out, ODP_ON_RC);
        ExQueryDeviceResponse.UC_ODP_CAPS.put(out, ODP_ON_UC);
        ExQueryDeviceResponse.UD_ODP_CAPS.put(out, ODP_ON_UD);
        request.respond(out);
    }

    private static void putLimits(ByteBuffer out) {
        QueryDeviceResponse.MAX_QP.put(out, Limit.QPS.perFile());
        QueryDeviceResponse.MAX_QP_WR.put(out, MAX_QUEUE_DEPTH);
        QueryDeviceResponse.MAX_SGE.put(out, MAX_ENTRIES);
        QueryDeviceResponse.MAX_SGE_RD.put(out, MAX_ENTRIES);
        QueryDeviceResponse.MAX_CQ.put(out, Limit.CQS.perFile());
        QueryDeviceResponse.MAX_CQE.put(out, MAX_CQ_CAPACITY);
        QueryDeviceResponse.MAX_MR.put(out, Limit.MRS.perFile());
        QueryDeviceResponse.MAX_PD.put(out, Limit.PDS.perFile());
        QueryDeviceResponse.MAX_QP_RD_ATOM.put(out, Stack.MAX_READ_DEPTH);
        QueryDeviceResponse.MAX_QP_INIT_RD_ATOM.put(out, Stack.MAX_READ_DEPTH);
        QueryDeviceResponse.MAX_RES_RD_ATOM.put(out, (long) Stack.MAX_READ_DEPTH * Limit.QPS.perFile());
        QueryDeviceResponse.MAX_MW.put(out, Limit.MWS.perFile());
        QueryDeviceResponse.MAX_MCAST_GRP.put(out, Limit.GROUPS.perFile());
        QueryDeviceResponse.MAX_MCAST_QP_ATTACH.put(out, MulticastTable.MAX_QPS_PER_GROUP);
        QueryDeviceResponse.MAX_TOTAL_MCAST_QP_ATTACH.put(out, Limit.GROUPS.perFile());
        QueryDeviceResponse.MAX_AH.put(out, Limit.AHS.perFile());
        QueryDeviceResponse.MAX_SRQ.put(out, Limit.SRQS.perFile());
        QueryDeviceResponse.MAX_SRQ_WR.put(out, MAX_QUEUE_DEPTH);
        QueryDeviceResponse.MAX_SRQ_SGE.put(out, MAX_ENTRIES);
    }

    static void queryPort(Request request, Device device, boolean isActive) {
        AddressVectors.checkPort(Uverbs.QueryPort.PORT_NUM.getInt(request.body));
        ByteBuffer out = Field.struct(QueryPortResponse.BYTES);
        QueryPortResponse.STATE.put(out, DeviceFacts.portState(isActive));
        QueryPortResponse.PHYS_STATE.put(out, DeviceFacts.physicalState(isActive));
        QueryPortResponse.MAX_MTU.put(out, Mtu.MTU_4096.code());
        QueryPortResponse.ACTIVE_MTU.put(out, device.activeMtu().code());
        QueryPortResponse.GID_TBL_LEN.put(out, GidSlots.LENGTH);
        QueryPortResponse.PORT_CAP_FLAGS.put(out, DeviceFacts.PORT_CAPABILITIES);
        QueryPortResponse.MAX_MSG_SZ.put(out, QpContext.MAX_MESSAGE_BYTES);
        QueryPortResponse.PKEY_TBL_LEN.put(out, 1);
        QueryPortResponse.MAX_VL_NUM.put(out, 1);
        QueryPortResponse.ACTIVE_WIDTH.put(out, WIDTH_1X);
        QueryPortResponse.ACTIVE_SPEED.put(out, SPEED_10_GBPS);
        QueryPortResponse.LINK_LAYER.put(out, Ibv.IBV_LINK_LAYER_ETHERNET);
        QueryPortResponse.FLAGS.put(out, Ibv.IBV_QPF_GRH_REQUIRED);
        request.respond(out);
    }
}
