/** {@code jrxe run} and {@code jrxe daemon}: unmodified C and Python programs on the Java device. */
@NullMarked
package io.jrxe.tools.run;

import org.jspecify.annotations.NullMarked;
