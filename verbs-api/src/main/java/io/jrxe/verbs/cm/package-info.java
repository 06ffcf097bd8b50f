/**
 * The connection manager (CM), modelled on {@code rdma_cm}: it connects queue pairs by IP address and port. No call
 * here waits for the peer. Results arrive as events. The rules of {@link io.jrxe.verbs} on failures, threads and
 * compatibility apply.
 */
@NullMarked
package io.jrxe.verbs.cm;

import org.jspecify.annotations.NullMarked;
