/** {@code jrxe run}: unmodified C and Python programs on the Java device. */
@NullMarked
package io.jrxe.tools.run;

import org.jspecify.annotations.NullMarked;
