/** What a device uses of its host: addresses, CM ports, multicast groups, and threads that wait for a disk. */
@NullMarked
package io.jrxe.host;

import org.jspecify.annotations.NullMarked;
