/** The commands of {@code /dev/infiniband/rdma_cm}. */
@NullMarked
package io.jrxe.daemon.ucma;

import org.jspecify.annotations.NullMarked;
