/** {@code jrxe doctor}: finds problems that keep RoCE from working, on this host or on the path to a peer. */
@NullMarked
package io.jrxe.tools.doctor;

import org.jspecify.annotations.NullMarked;
