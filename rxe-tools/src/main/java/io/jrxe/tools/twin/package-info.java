/**
 * What the twins of perftest and the pingpong programs share: the side channel, QP set-up, polling and stall detection.
 */
@NullMarked
package io.jrxe.tools.twin;

import org.jspecify.annotations.NullMarked;
