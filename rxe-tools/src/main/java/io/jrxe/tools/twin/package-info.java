/** What the twins of perftest and the pingpong programs share: meeting a peer, connecting to it, and waiting for it. */
@NullMarked
package io.jrxe.tools.twin;

import org.jspecify.annotations.NullMarked;
