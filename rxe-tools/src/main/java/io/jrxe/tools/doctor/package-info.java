/** {@code jrxe doctor}: what on this host, or on the way to a peer, keeps RoCE from working. */
@NullMarked
package io.jrxe.tools.doctor;

import org.jspecify.annotations.NullMarked;
