/**
 * The eight programs of perftest, {@code ib_send_bw} to {@code ib_atomic_lat}, with the protocol of its release 4.5.
 */
@NullMarked
package io.jrxe.tools.perftest;

import org.jspecify.annotations.NullMarked;
