/** Access to the memory of other processes. */
@NullMarked
package io.jrxe.daemon.memory;

import org.jspecify.annotations.NullMarked;
