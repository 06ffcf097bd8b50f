/**
 * The connection manager, a client of QP 1, as Linux's {@code rdma_cm} speaks it. Packets, timers and calls go in;
 * packets and reports come out. Everything here runs under the device's lock.
 */
@NullMarked
package io.jrxe.cm;

import org.jspecify.annotations.NullMarked;
