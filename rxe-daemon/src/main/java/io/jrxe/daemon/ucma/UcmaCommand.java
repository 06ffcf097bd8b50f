package io.jrxe.daemon.ucma;

import io.jrxe.daemon.abi.Ucma;
import io.jrxe.daemon.linux.Errno;
import java.util.List;

/**
 * The commands that librdmacm sends. The names are those of {@code rdma_user_cm.h}. It sends none of those for
 * InfiniBand addresses, because the daemon refuses {@code RDMA_PS_IB}.
 */
enum UcmaCommand {
    CREATE_ID(0, "rdma_create_id", Ucma.CreateId.BYTES),
    DESTROY_ID(1, "rdma_destroy_id", Ucma.DestroyId.BYTES),
    BIND_IP(2, "rdma_bind_addr", Ucma.BindIp.BYTES),
    RESOLVE_IP(3, "rdma_resolve_addr", Ucma.ResolveIp.BYTES),
    RESOLVE_ROUTE(4, "rdma_resolve_route", Ucma.ResolveRoute.BYTES),
    QUERY_ROUTE(5, "rdma_query_route", Ucma.Query.BYTES),
    CONNECT(6, "rdma_connect", Ucma.Connect.ECE.offset()),
    LISTEN(7, "rdma_listen", Ucma.Listen.BYTES),
    ACCEPT(8, "rdma_accept", Ucma.Accept.ECE.offset()),
    REJECT(9, "rdma_reject", Ucma.Reject.BYTES),
    DISCONNECT(10, "rdma_disconnect", Ucma.Disconnect.BYTES),
    INIT_QP_ATTR(11, "rdma_init_qp_attr", Ucma.InitQpAttr.BYTES),
    GET_EVENT(12, "rdma_get_cm_event", Ucma.GetEvent.BYTES),
    SET_OPTION(14, "rdma_set_option", Ucma.SetOption.BYTES),
    NOTIFY(15, "rdma_notify", Ucma.Notify.BYTES),
    JOIN_IP_MCAST(16, "rdma_join_multicast", Ucma.JoinIpMcast.BYTES),
    LEAVE_MCAST(17, "rdma_leave_multicast", Ucma.DestroyId.BYTES),
    MIGRATE_ID(18, "rdma_migrate_id", Ucma.MigrateId.BYTES),
    WRITE_CM_EVENT(24, "rdma_write_cm_event", Ucma.Since60.WRITE_EVENT_ARG.offset() + Long.BYTES);

    private static final List<UcmaCommand> ALL = List.of(values());

    final int code;
    final String function;
    final int requestBytes;

    UcmaCommand(int code, String function, int requestBytes) {
        this.code = code;
        this.function = function;
        this.requestBytes = requestBytes;
    }

    static UcmaCommand of(int code) {
        for (UcmaCommand command : ALL) {
            if (command.code == code) {
                return command;
            }
        }
        throw new Errno(Errno.ENOSYS, "The device has no ucma command " + code + ".");
    }
}
