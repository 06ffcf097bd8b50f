/** The verbs handles that users hold. */
@NullMarked
package io.jrxe.device;

import org.jspecify.annotations.NullMarked;
