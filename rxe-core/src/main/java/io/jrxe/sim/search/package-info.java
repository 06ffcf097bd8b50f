/** Records the random faults of a failing run, and reduces them to the few that the failure needs. */
@NullMarked
package io.jrxe.sim.search;

import org.jspecify.annotations.NullMarked;
