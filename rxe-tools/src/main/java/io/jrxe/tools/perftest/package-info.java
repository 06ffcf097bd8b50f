/** The eight programs of perftest, {@code ib_send_bw} to {@code ib_atomic_lat}, as its release 4.5 speaks them. */
@NullMarked
package io.jrxe.tools.perftest;

import org.jspecify.annotations.NullMarked;
