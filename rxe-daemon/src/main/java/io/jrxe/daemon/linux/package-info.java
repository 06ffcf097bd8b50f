/** The system calls that the daemon makes, and its event loop. */
@NullMarked
package io.jrxe.daemon.linux;

import org.jspecify.annotations.NullMarked;
