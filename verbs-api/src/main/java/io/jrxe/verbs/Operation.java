package io.jrxe.verbs;

/** What a work request does, and so what a completion reports. */
public enum Operation {
    /** Delivers a message to the peer's next receive. */
    SEND,
    /** Stores into the peer's memory. */
    WRITE,
    /** Fetches from the peer's memory. */
    READ,
    /** Replaces a remote 64-bit number if it has the expected value. */
    COMPARE_AND_SWAP,
    /** Adds to a remote 64-bit number. */
    FETCH_AND_ADD,
    /** Stores eight bytes remotely, all at once. */
    ATOMIC_WRITE,
    /** Makes earlier WRITEs visible or persistent. */
    FLUSH,
    /** Binds a memory window. */
    BIND_WINDOW,
    /** Invalidates a local type 2 window. */
    LOCAL_INVALIDATE,
    /** A receive took a SEND. Completions only. */
    RECEIVE,
    /** A receive took the immediate of a WRITE, and its buffer is untouched. Completions only. */
    RECEIVE_WRITE_IMMEDIATE
}
