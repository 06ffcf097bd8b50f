/** Event channels, and the waits and callbacks that they share with CQs. */
@NullMarked
package io.jrxe.device.channel;

import org.jspecify.annotations.NullMarked;
