package io.jrxe.daemon.linux;

import io.jrxe.verbs.VerbsException;
import java.util.List;

/** A failure that a program gets as an {@code errno}. The message gives the cause in words. */
public final class Errno extends RuntimeException {
    private static final long serialVersionUID = 1L;

    public static final int ENOENT = 2;
    public static final int EINTR = 4;
    public static final int EIO = 5;
    public static final int ENXIO = 6;
    public static final int EBADF = 9;
    public static final int EAGAIN = 11;
    public static final int ENOMEM = 12;
    public static final int EACCES = 13;
    public static final int EFAULT = 14;
    public static final int EEXIST = 17;
    public static final int ENODEV = 19;
    public static final int EINVAL = 22;
    public static final int ENFILE = 23;
    public static final int EMFILE = 24;
    public static final int ENOTTY = 25;
    public static final int ENOSPC = 28;
    public static final int ENOSYS = 38;
    public static final int ENODATA = 61;
    public static final int EOPNOTSUPP = 95;
    public static final int EAFNOSUPPORT = 97;
    public static final int EADDRINUSE = 98;
    public static final int EADDRNOTAVAIL = 99;
    public static final int ECONNABORTED = 103;
    public static final int EISCONN = 106;
    public static final int ETIMEDOUT = 110;
    public static final int ENOTRECOVERABLE = 131;

    private final int number;

    public Errno(int number, String cause) {
        super(cause, null, false, false);
        this.number = number;
    }

    public static Errno invalid(String cause) {
        return new Errno(EINVAL, cause);
    }

    /** Refuses a size outside {@code min} to {@code max}, and returns it otherwise. */
    public static int checkRange(String what, long value, int min, int max) {
        if (value < min || value > max) {
            throw invalid("%s must be from %d to %d, but is %d.".formatted(what, min, max, value));
        }
        return (int) value;
    }

    /** What a program is told of a refusal by the daemon or the engine. Any other exception is a bug, and is thrown. */
    public static Errno of(RuntimeException refusal) {
        String cause = String.valueOf(refusal.getMessage());
        return switch (refusal) {
            case Errno errno -> errno;
            case VerbsException verbs -> new Errno(verbs.reason().errno(), cause);
            case IllegalArgumentException _, IllegalStateException _ -> invalid(cause);
            default -> throw refusal;
        };
    }

    /** As {@link #of}, but a bug fails only its own command, and is written to the daemon's log. */
    public static Errno ofAny(RuntimeException failure) {
        try {
            return of(failure);
        } catch (RuntimeException bug) {
            System.err.println("Internal error: " + bug + " " + List.of(bug.getStackTrace()));
            return new Errno(
                    ENOTRECOVERABLE,
                    "The daemon had an internal error, which is in its log: " + bug + ". Please report this.");
        }
    }

    public int number() {
        return number;
    }
}
