/** The socket through which {@code jrxe show} and {@code jrxe faults} reach a process that holds devices. */
@NullMarked
package io.jrxe.control;

import org.jspecify.annotations.NullMarked;
