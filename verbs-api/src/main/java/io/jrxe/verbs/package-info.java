/**
 * RDMA verbs: protection domains, memory regions, queue pairs and completion queues. Start from a {@link
 * io.jrxe.verbs.Device}.
 *
 * <p><b>Failures.</b> A caller's mistake throws {@link java.lang.IllegalArgumentException} or
 * {@link java.lang.IllegalStateException}, and changes nothing. Any other failure, such as a socket error or a timeout,
 * throws {@link io.jrxe.verbs.VerbsException}. A post to a full queue returns false. A peer's mistake is reported as an
 * error completion or an event.
 *
 * <p><b>Threads.</b> The interfaces are thread-safe. Requests, attributes and completion batches are not: they are
 * mutable, reusable objects for one thread at a time. The device copies what it needs from them during the call.
 *
 * <p><b>Compatibility.</b> Do not implement these interfaces, because later releases add methods to them. Later
 * releases also add constants to the enums. Closing an object twice is harmless.
 */
@NullMarked
package io.jrxe.verbs;

import org.jspecify.annotations.NullMarked;
