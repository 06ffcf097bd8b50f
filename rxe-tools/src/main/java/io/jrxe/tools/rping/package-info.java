/** The twin of librdmacm's {@code rping}. */
@NullMarked
package io.jrxe.tools.rping;

import org.jspecify.annotations.NullMarked;
