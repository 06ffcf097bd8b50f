/**
 * The connection manager, as {@code rdma_cm} has it: connect by IP address and port. No call here waits for the peer;
 * outcomes arrive as events. The rules of {@link io.jrxe.verbs} on failures, threads and compatibility apply.
 */
@NullMarked
package io.jrxe.verbs.cm;

import org.jspecify.annotations.NullMarked;
