/** What a scripted peer needs of a network, so that it serves in a simulation and on a real device alike. */
@NullMarked
package io.jrxe.sim.script;

import org.jspecify.annotations.NullMarked;
