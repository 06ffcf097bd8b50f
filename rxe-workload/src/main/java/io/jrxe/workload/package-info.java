/**
 * A seeded random program for the simulator, with a model that says what it must observe. It uses only the public API
 * and shares no logic with the device, so that a mistake in one is not repeated in the other.
 */
@NullMarked
package io.jrxe.workload;

import org.jspecify.annotations.NullMarked;
