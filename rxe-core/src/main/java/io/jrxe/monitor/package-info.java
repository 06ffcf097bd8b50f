/** Shows what a real device does: in the log, a capture, the flight recorder and JMX. */
@NullMarked
package io.jrxe.monitor;

import org.jspecify.annotations.NullMarked;
