/** The layouts and constants of Linux's RDMA interface, and of the shim's messages. */
@NullMarked
package io.jrxe.daemon.abi;

import org.jspecify.annotations.NullMarked;
