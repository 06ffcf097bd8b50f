/** {@code jrxe explain}: reads a capture, follows its connections, and reports. */
@NullMarked
package io.jrxe.tools.explain;

import org.jspecify.annotations.NullMarked;
