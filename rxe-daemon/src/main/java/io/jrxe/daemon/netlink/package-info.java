/** RDMA netlink, through which the {@code rdma} command and libibverbs ask about devices (Linux: nldev.c). */
@NullMarked
package io.jrxe.daemon.netlink;

import org.jspecify.annotations.NullMarked;
