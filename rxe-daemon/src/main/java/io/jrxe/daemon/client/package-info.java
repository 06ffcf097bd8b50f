/** The processes that the daemon serves, their open files, and the limits on those. */
@NullMarked
package io.jrxe.daemon.client;

import org.jspecify.annotations.NullMarked;
