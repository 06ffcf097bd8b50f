package io.jrxe.verbs;

import org.jspecify.annotations.Nullable;

/** A failure that is not a programming mistake. The message names the object, the cause and the remedy. */
public final class VerbsException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    /** The kind of failure, for programs that react to it. */
    public enum Reason {
        /** The thread was interrupted while waiting; its interrupt flag stays set. */
        INTERRUPTED(4),
        /** A socket or file failed, or a work request completed in error. */
        IO(5),
        /** A stated limit was reached. */
        NO_RESOURCES(12),
        /** The object is still used by other objects. */
        BUSY(16),
        /** The device or its link cannot do this. */
        UNSUPPORTED(95),
        /** The address or port is already in use. */
        ADDRESS_IN_USE(98),
        /** The address is not one of this host's. */
        ADDRESS_NOT_AVAILABLE(99),
        /** The connection has ended. */
        DISCONNECTED(104),
        /** The timeout expired. */
        TIMED_OUT(110),
        /** The peer refused the connection. */
        REFUSED(111),
        /** There is no route to the peer. */
        UNREACHABLE(113);

        private final int errno;

        Reason(int errno) {
            this.errno = errno;
        }

        /** Returns the Linux {@code errno} that a C program would see. */
        public int errno() {
            return errno;
        }
    }

    private final Reason reason;

    /** Creates an exception without a cause. */
    public VerbsException(Reason reason, String message) {
        this(reason, message, null);
    }

    /** Creates an exception that wraps another. */
    public VerbsException(Reason reason, String message, @Nullable Throwable cause) {
        super(message, cause);
        this.reason = reason;
    }

    /** Returns the kind of failure. */
    public Reason reason() {
        return reason;
    }
}
