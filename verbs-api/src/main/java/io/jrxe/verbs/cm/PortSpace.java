package io.jrxe.verbs.cm;

/** A namespace of CM ports ({@code enum rdma_port_space}). These are unrelated to the host's TCP and UDP ports. */
public enum PortSpace {
    /** Connections, for RC queue pairs. */
    TCP,
    /** Service look-ups (SIDR) and multicast, for UD queue pairs. */
    UDP
}
