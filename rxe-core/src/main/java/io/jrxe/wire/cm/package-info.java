/** The connection manager's messages. */
@NullMarked
package io.jrxe.wire.cm;

import org.jspecify.annotations.NullMarked;
