/** Opens a device on real sockets. */
@NullMarked
package io.jrxe;

import org.jspecify.annotations.NullMarked;
