package io.jrxe.verbs;

/** The transport service of a queue pair. */
public enum QpType {
    /** Reliable connection: every operation, in order, exactly once. */
    RC,
    /** Unreliable connection: SEND and WRITE; a message that loses a packet is dropped. */
    UC,
    /** Unreliable datagram: SEND of one packet to any peer or multicast group. */
    UD
}
