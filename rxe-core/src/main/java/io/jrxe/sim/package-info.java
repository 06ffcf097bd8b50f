/** Devices on a virtual clock and network. */
@NullMarked
package io.jrxe.sim;

import org.jspecify.annotations.NullMarked;
