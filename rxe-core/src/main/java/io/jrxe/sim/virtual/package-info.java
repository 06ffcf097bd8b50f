/** The clock, the tasks, the network and the link of a simulation. */
@NullMarked
package io.jrxe.sim.virtual;

import org.jspecify.annotations.NullMarked;
