/**
 * RDMA verbs: protection domains, memory regions, queue pairs and completion queues. Start from a {@link
 * io.jrxe.verbs.Device}.
 *
 * <p><b>Failures.</b> A caller's mistake throws {@link java.lang.IllegalArgumentException} or {@link
 * java.lang.IllegalStateException}, and changes nothing. A failure of the surroundings throws {@link
 * io.jrxe.verbs.VerbsException}. A full queue is a return value. What a peer does wrong arrives as an error completion
 * or an event.
 *
 * <p><b>Threads.</b> The interfaces are safe for any number of threads. Requests, attributes and completion batches
 * are plain reusable holders for one thread at a time; the device copies what it needs during the call.
 *
 * <p><b>Compatibility.</b> Only the device implements these interfaces: later releases add methods to them, and
 * constants to the enums. Closing anything twice is harmless.
 */
@NullMarked
package io.jrxe.verbs;

import org.jspecify.annotations.NullMarked;
