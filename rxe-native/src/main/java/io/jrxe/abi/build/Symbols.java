package io.jrxe.abi.build;

import static io.jrxe.abi.c.Call.Fails.WITH_ERRNO;
import static io.jrxe.abi.c.Call.Fails.WITH_MINUS_ONE;
import static io.jrxe.abi.c.Call.Fails.WITH_ZERO;

import io.jrxe.abi.c.Call;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The exported symbols that never reach Java. With {@link Call} they are all that rdma-core 44 to 56 export. */
final class Symbols {
    /** Symbols of one version, and the C expression that each returns; null if {@code plain.c} defines them. */
    record Group(String version, @Nullable String result, List<String> names) {}

    private static final String PRIVATE = "IBVERBS_PRIVATE_34";

    /** The kernel commands of vendor libraries. Those libraries must link, but never get a device to use them on. */
    private static final String KERNEL_COMMANDS = """
            advise_mr alloc_dm alloc_mw alloc_pd attach_mcast close_xrcd create_ah create_counters create_cq
            create_cq_ex create_cq_ex2 create_flow create_flow_action_esp create_qp create_qp_ex create_qp_ex2
            create_rwq_ind_table create_srq create_srq_ex create_wq dealloc_mw dealloc_pd dereg_mr destroy_ah
            destroy_counters destroy_cq destroy_flow destroy_flow_action destroy_qp destroy_rwq_ind_table
            destroy_srq destroy_wq detach_mcast free_dm get_context modify_cq modify_flow_action_esp modify_qp
            modify_qp_ex modify_srq modify_wq open_qp open_xrcd poll_cq post_recv post_send post_srq_recv
            query_context query_device_any query_mr query_port query_qp query_srq read_counters reg_dm_mr
            reg_dmabuf_mr reg_mr req_notify_cq rereg_mr resize_cq
            """;

    static final List<Group> ALL = List.of(
            definedInC("IBVERBS_1.0", "ibv_get_sysfs_path ibv_read_sysfs_file ibv_rate_to_mult mult_to_ibv_rate"),
            definedInC("IBVERBS_1.1", "ibv_wc_status_str ibv_event_type_str ibv_node_type_str ibv_port_state_str"),
            definedInC("IBVERBS_1.1", "ibv_rate_to_mbps mbps_to_ibv_rate"),
            definedInC("IBVERBS_1.13", "ibv_is_fork_initialized"),
            definedInC(PRIVATE, "verbs_allow_disassociate_destroy ibv_wr_opcode_str"),
            definedInC("RDMACM_1.0", "rdma_event_str rpoll rselect"),
            noOp("IBVERBS_1.1", "ibv_fork_init ibv_dontfork_range ibv_dofork_range ibv_register_driver"),
            noOp(PRIVATE, "verbs_register_driver_34 __verbs_log"),
            unsupported("IBVERBS_1.0", WITH_ZERO, "ibv_copy_path_rec_from_kern ibv_copy_path_rec_to_kern"),
            unsupported("IBVERBS_1.0", WITH_ZERO, "ibv_copy_qp_attr_from_kern"),
            unsupported("IBVERBS_1.1", WITH_ZERO, "ibv_copy_ah_attr_from_kern"),
            unsupported("IBVERBS_1.1", WITH_ERRNO, "ibv_resolve_eth_l2_from_gid"),
            unsupported("IBVERBS_1.9", WITH_MINUS_ONE, "ibv_get_device_index"),
            unsupported("IBVERBS_1.10", WITH_ZERO, "ibv_import_device ibv_import_pd ibv_import_mr"),
            unsupported("IBVERBS_1.10", WITH_ZERO, "ibv_unimport_pd ibv_unimport_mr"),
            unsupported("IBVERBS_1.10", WITH_ERRNO, "ibv_query_ece ibv_set_ece"),
            unsupported("IBVERBS_1.12", WITH_ZERO, "ibv_reg_dmabuf_mr"),
            unsupported("IBVERBS_1.13", WITH_ZERO, "ibv_import_dm ibv_unimport_dm"),
            unsupported(PRIVATE, WITH_ZERO, "_verbs_init_and_alloc_context verbs_uninit_context verbs_open_device"),
            unsupported(PRIVATE, WITH_ZERO, "verbs_set_ops verbs_init_cq __ioctl_final_num_attrs"),
            unsupported(PRIVATE, WITH_MINUS_ONE, "ibv_read_ibdev_sysfs_file"),
            unsupported(PRIVATE, WITH_ERRNO, "execute_ioctl " + KERNEL_COMMANDS.replaceAll("\\w+", "ibv_cmd_$0")),
            unsupported("RDMACM_1.0", WITH_MINUS_ONE, """
                    rsocket rbind rlisten raccept rconnect rshutdown rclose rrecv rrecvfrom rrecvmsg rsend rsendto
                    rsendmsg rread rreadv rwrite rwritev rgetpeername rgetsockname rsetsockopt rgetsockopt rfcntl
                    riomap riounmap riowrite
                    """),
            unsupported("RDMACM_1.3", WITH_MINUS_ONE, "rdma_set_local_ece rdma_get_remote_ece"));

    private Symbols() {}

    private static Group definedInC(String version, String names) {
        return group(version, null, names);
    }

    /** Functions that succeed by doing nothing. */
    private static Group noOp(String version, String names) {
        return group(version, "0", names);
    }

    private static Group unsupported(String version, Call.Fails fails, String names) {
        return group(version, "jrxe_fail(FAILS_" + fails + ", EOPNOTSUPP)", names);
    }

    private static Group group(String version, @Nullable String result, String names) {
        return new Group(version, result, List.of(names.strip().split("\\s+")));
    }
}
