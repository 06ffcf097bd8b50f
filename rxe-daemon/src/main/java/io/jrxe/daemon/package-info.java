/** The daemon's life, and the socket on which it serves the shim. */
@NullMarked
package io.jrxe.daemon;

import org.jspecify.annotations.NullMarked;
