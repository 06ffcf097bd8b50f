/** The four {@code ibv_*_pingpong} programs of rdma-core. */
@NullMarked
package io.jrxe.tools.pingpong;

import org.jspecify.annotations.NullMarked;
