package io.jrxe.daemon.netlink;

import io.jrxe.daemon.linux.Errno;
import java.util.Arrays;

/** The commands that the daemon serves. The names follow {@code RDMA_NLDEV_CMD_} in {@code rdma_netlink.h}. */
enum NldevCommand {
    GET(1),
    SET(2),
    NEWLINK(3),
    DELLINK(4),
    PORT_GET(5),
    SYS_GET(6),
    SYS_SET(7),
    RES_GET(9),
    RES_QP_GET(10),
    RES_CM_ID_GET(11),
    RES_CQ_GET(12),
    RES_MR_GET(13),
    RES_PD_GET(14),
    GET_CHARDEV(15),
    STAT_GET(17),
    RES_CTX_GET(22),
    RES_SRQ_GET(23),
    STAT_GET_STATUS(24);

    /** RDMA_NL_NLDEV, as it stands in the type of a message. */
    private static final int CLIENT = 5 << 10;

    final int code;

    NldevCommand(int code) {
        this.code = code;
    }

    static NldevCommand ofMessageType(int type) {
        return Arrays.stream(values())
                .filter(command -> (CLIENT | command.code) == type)
                .findFirst()
                .orElseThrow(() -> new Errno(
                        Errno.EOPNOTSUPP, "jrxe does not serve RDMA netlink messages of type 0x%x".formatted(type)));
    }
}
