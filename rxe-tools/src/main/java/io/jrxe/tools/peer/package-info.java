/** {@code jrxe peer}: one QP that is connected by hand. Its flags also serve {@code jrxe conform}. */
@NullMarked
package io.jrxe.tools.peer;

import org.jspecify.annotations.NullMarked;
