package io.jrxe.verbs;

/** The state of a queue pair. The usual way is RESET, INIT, RTR, RTS. */
public enum QpState {
    /** New, or emptied without completions. */
    RESET,
    /** Receives may be posted. */
    INIT,
    /** Ready to receive. */
    RTR,
    /** Ready to send. */
    RTS,
    /** Send queue draining: started requests finish and the others wait. */
    SQD,
    /** Send queue error, on UC and UD: sends are flushed and receiving goes on. */
    SQE,
    /** Error: all requests are flushed. */
    ERR
}
