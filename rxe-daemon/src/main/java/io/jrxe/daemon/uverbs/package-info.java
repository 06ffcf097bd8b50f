/** The commands of {@code /dev/infiniband/uverbs0}, and rxe's shared rings. */
@NullMarked
package io.jrxe.daemon.uverbs;

import org.jspecify.annotations.NullMarked;
