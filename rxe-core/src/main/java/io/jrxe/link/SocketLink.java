package io.jrxe.link;

import io.jrxe.host.SocketOpener;

/** A link over UDP sockets. */
public interface SocketLink extends Link, SocketOpener {
    /** Whether a run of packets leaves in one GSO send. */
    boolean usesGso();
}
