/** The addresses of this host that a device opens: its GID table, its CM ports and its multicast groups. */
@NullMarked
package io.jrxe.host;

import org.jspecify.annotations.NullMarked;
