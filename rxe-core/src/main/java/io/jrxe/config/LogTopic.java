package io.jrxe.config;

/** What a device reports. */
public enum LogTopic {
    /** Failures and warnings, to the {@link System.Logger} named {@code io.jrxe}. */
    ERRORS,
    /** State changes and retransmissions, to the same logger. */
    EVENTS,
    /** A line for each packet, to standard error. */
    PACKETS,
    /** A line for each call that a C program makes under {@code jrxe run}, to standard error. */
    CALLS
}
