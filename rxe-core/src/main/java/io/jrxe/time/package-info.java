/** Deadlines on a clock that is handed in. Times are nanoseconds since the device opened. */
@NullMarked
package io.jrxe.time;

import org.jspecify.annotations.NullMarked;
