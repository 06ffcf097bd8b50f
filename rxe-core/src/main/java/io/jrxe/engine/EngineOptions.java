package io.jrxe.engine;

import java.time.Duration;

/**
 * What an engine is built with.
 *
 * @param seed decides QP numbers, keys, communication IDs and starting PSNs
 * @param strict plain go-back-N on the specification's timers, in place of adaptive recovery
 * @param acceptClearDontFragment whether an ICRC made for an IPv4 header without DF is accepted
 * @param receiveBufferBytes the size of a socket's receive buffer, as the kernel counts it; peers are assumed to have
 *     the same
 * @param slowPeerLimit how long a peer on this host may leave packets unread before that spends retries
 */
public record EngineOptions(
        long guid,
        long seed,
        boolean strict,
        boolean acceptClearDontFragment,
        int receiveBufferBytes,
        Duration slowPeerLimit) {}
