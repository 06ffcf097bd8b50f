/** The twins of {@code rdma_server} and {@code rdma_client}, which exchange one message of 16 zeros. */
@NullMarked
package io.jrxe.tools.hello;

import org.jspecify.annotations.NullMarked;
