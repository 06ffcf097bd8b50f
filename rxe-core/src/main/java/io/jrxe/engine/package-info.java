/** The device with no I/O, thread or clock: packets and the time go in; packets and the next deadline come out. */
@NullMarked
package io.jrxe.engine;

import org.jspecify.annotations.NullMarked;
