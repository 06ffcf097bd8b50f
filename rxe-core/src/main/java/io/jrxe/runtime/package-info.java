/** The device's lock, and who receives, fires timers and sends under it, and when. */
@NullMarked
package io.jrxe.runtime;

import org.jspecify.annotations.NullMarked;
