/** {@code jrxe simulate}. */
@NullMarked
package io.jrxe.tools.simulate;

import org.jspecify.annotations.NullMarked;
