package io.jrxe.verbs;

/** The state of a queue pair. The usual sequence is RESET, INIT, RTR, RTS. */
public enum QpState {
    /** The initial state. A move to RESET discards all requests without completions. */
    RESET,
    /** Receives may be posted. */
    INIT,
    /** Ready to receive. */
    RTR,
    /** Ready to send. */
    RTS,
    /** Send queue drain: requests that have started finish, and the others wait. */
    SQD,
    /** Send queue error, on UC and UD: send requests are flushed, but receiving continues. */
    SQE,
    /** Error: all requests are flushed. */
    ERR
}
