/** The ports that a device sends through, and the order in which QPs get to send on each. */
@NullMarked
package io.jrxe.port;

import org.jspecify.annotations.NullMarked;
