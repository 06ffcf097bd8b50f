/** The engines, sockets and devices that processes share. */
@NullMarked
package io.jrxe.daemon.stack;

import org.jspecify.annotations.NullMarked;
