package io.jrxe.verbs.cm;

/** A set of CM ports. They have nothing to do with the host's TCP and UDP ports. */
public enum PortSpace {
    /** Connections, for RC queue pairs. */
    TCP,
    /** Look-ups and multicast, for UD queue pairs. */
    UDP
}
