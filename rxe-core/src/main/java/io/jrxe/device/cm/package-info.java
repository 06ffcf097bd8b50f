/** The CM handles that users hold: IDs, their channels and their events. */
@NullMarked
package io.jrxe.device.cm;

import org.jspecify.annotations.NullMarked;
