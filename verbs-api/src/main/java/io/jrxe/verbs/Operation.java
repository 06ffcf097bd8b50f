package io.jrxe.verbs;

/** The opcode of a work request or a work completion. */
public enum Operation {
    /** Delivers a message to the peer's next receive. */
    SEND,
    /** RDMA WRITE: writes to the peer's memory. */
    WRITE,
    /** RDMA READ: reads from the peer's memory. */
    READ,
    /** Replaces a remote 64-bit number if it has the expected value. */
    COMPARE_AND_SWAP,
    /** Adds to a remote 64-bit number. */
    FETCH_AND_ADD,
    /** Writes eight bytes to the peer's memory atomically. */
    ATOMIC_WRITE,
    /** Makes earlier WRITEs visible or persistent. */
    FLUSH,
    /** Binds a memory window. */
    BIND_WINDOW,
    /** Invalidates a local type 2 window. */
    LOCAL_INVALIDATE,
    /** A SEND consumed a receive. It occurs only in completions. */
    RECEIVE,
    /** A WRITE with immediate data consumed a receive, whose buffers are untouched. It occurs only in completions. */
    RECEIVE_WRITE_IMMEDIATE
}
