package io.jrxe.daemon.uverbs;

import io.jrxe.daemon.abi.Uverbs;
import io.jrxe.daemon.linux.Errno;
import java.util.HashMap;
import java.util.Map;

/** The commands that the rxe provider sends. The names are those of {@code ib_user_verbs.h}. */
enum UverbsCommand {
    GET_CONTEXT(0, "ibv_open_device", Uverbs.GetContext.BYTES, Uverbs.GetContextResponse.BYTES),
    QUERY_DEVICE(1, "ibv_query_device", Uverbs.QueryDevice.BYTES, Uverbs.QueryDeviceResponse.BYTES),
    QUERY_PORT(2, "ibv_query_port", Uverbs.QueryPort.BYTES, Uverbs.QueryPortResponse.BYTES),
    ALLOC_PD(3, "ibv_alloc_pd", Uverbs.AllocPd.BYTES, Uverbs.AllocPdResponse.BYTES),
    DEALLOC_PD(4, "ibv_dealloc_pd", Uverbs.DeallocPd.BYTES, 0),
    CREATE_AH(5, "ibv_create_ah", Uverbs.CreateAh.BYTES, Uverbs.CreateAhResponse.BYTES),
    DESTROY_AH(8, "ibv_destroy_ah", Uverbs.DestroyAh.BYTES, 0),
    REG_MR(9, "ibv_reg_mr", Uverbs.RegMr.BYTES, Uverbs.RegMrResponse.BYTES),
    REREG_MR(11, "ibv_rereg_mr", Uverbs.ReregMr.BYTES, Uverbs.ReregMrResponse.BYTES),
    DEREG_MR(13, "ibv_dereg_mr", Uverbs.DeregMr.BYTES, 0),
    ALLOC_MW(14, "ibv_alloc_mw", Uverbs.AllocMw.BYTES, Uverbs.AllocMwResponse.BYTES),
    DEALLOC_MW(16, "ibv_dealloc_mw", Uverbs.DeallocMw.BYTES, 0),
    CREATE_COMP_CHANNEL(
            17, "ibv_create_comp_channel", Uverbs.CreateCompChannel.BYTES, Uverbs.CreateCompChannelResponse.BYTES),
    CREATE_CQ(18, "ibv_create_cq", Uverbs.CreateCq.BYTES, Uverbs.CreateCqResponse.BYTES),
    RESIZE_CQ(19, "ibv_resize_cq", Uverbs.ResizeCq.BYTES, Uverbs.ResizeCqResponse.BYTES),
    DESTROY_CQ(20, "ibv_destroy_cq", Uverbs.DestroyCq.BYTES, Uverbs.DestroyCqResponse.BYTES),
    REQ_NOTIFY_CQ(23, "ibv_req_notify_cq", Uverbs.ReqNotifyCq.BYTES, 0),
    CREATE_QP(24, "ibv_create_qp", Uverbs.CreateQp.BYTES, Uverbs.CreateQpResponse.BYTES),
    QUERY_QP(25, "ibv_query_qp", Uverbs.QueryQp.BYTES, Uverbs.QueryQpResponse.BYTES),
    MODIFY_QP(26, "ibv_modify_qp", Uverbs.ModifyQp.BYTES, 0),
    DESTROY_QP(27, "ibv_destroy_qp", Uverbs.DestroyQp.BYTES, Uverbs.DestroyQpResponse.BYTES),
    POST_SEND(28, "ibv_post_send", Uverbs.PostSend.BYTES, Uverbs.PostSendResponse.BYTES),
    ATTACH_MCAST(30, "ibv_attach_mcast", Uverbs.AttachMcast.BYTES, 0),
    DETACH_MCAST(31, "ibv_detach_mcast", Uverbs.AttachMcast.BYTES, 0),
    CREATE_SRQ(32, "ibv_create_srq", Uverbs.CreateSrq.BYTES, Uverbs.CreateSrqResponse.BYTES),
    MODIFY_SRQ(33, "ibv_modify_srq", Uverbs.ModifySrq.BYTES, 0),
    QUERY_SRQ(34, "ibv_query_srq", Uverbs.QuerySrq.BYTES, Uverbs.QuerySrqResponse.BYTES),
    DESTROY_SRQ(35, "ibv_destroy_srq", Uverbs.DestroySrq.BYTES, Uverbs.DestroySrqResponse.BYTES),
    EX_QUERY_DEVICE(
            1, "ibv_query_device_ex", Uverbs.ExQueryDevice.BYTES, Uverbs.ExQueryDeviceResponse.ODP_CAPS.offset()),
    EX_CREATE_CQ(18, "ibv_create_cq_ex", Uverbs.ExCreateCq.FLAGS.offset(), Uverbs.ExCreateCqResponse.BYTES),
    EX_CREATE_QP(24, "ibv_create_qp_ex", Uverbs.ExCreateQp.CREATE_FLAGS.offset(), Uverbs.ExCreateQpResponse.BYTES);

    static final int EXTENDED = 0x8000_0000;

    private static final Map<Integer, UverbsCommand> BY_CODE = new HashMap<>();

    static {
        for (UverbsCommand command : values()) {
            BY_CODE.put(command.isExtended() ? command.code | EXTENDED : command.code, command);
        }
    }

    final int code;
    final String function;

    /** The least that a request has, and that a response must have room for, without the provider's parts. */
    final int requestBytes;

    final int responseBytes;

    UverbsCommand(int code, String function, int requestBytes, int responseBytes) {
        this.code = code;
        this.function = function;
        this.requestBytes = requestBytes;
        this.responseBytes = responseBytes;
    }

    boolean isExtended() {
        return name().startsWith("EX_");
    }

    /** Whether it is still served after the device has failed, so that a program can clean up. */
    boolean outlastsDevice() {
        return name().startsWith("DE") || this == POST_SEND || this == REQ_NOTIFY_CQ;
    }

    static UverbsCommand of(int code) {
        UverbsCommand command = BY_CODE.get(code);
        if (command == null) {
            throw new Errno(
                    Errno.EOPNOTSUPP, "The device has no uverbs command 0x%x, and neither has rxe.".formatted(code));
        }
        return command;
    }
}
