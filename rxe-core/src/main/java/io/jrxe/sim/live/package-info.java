/** The simulator's scripted peer, on other networks. */
@NullMarked
package io.jrxe.sim.live;

import org.jspecify.annotations.NullMarked;
