/** What a device knows of each peer: the round trip, the send window and the last drop. */
@NullMarked
package io.jrxe.transport.path;

import org.jspecify.annotations.NullMarked;
