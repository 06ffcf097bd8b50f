package io.jrxe.abi.c;

import io.jrxe.verbs.VerbsException;

/** Makes a C call fail with an errno. The message is shown by {@code JRXE_LOG=calls}. */
public final class ErrnoException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private final int errno;

    public ErrnoException(int errno, String message) {
        super(message, null, false, false);
        this.errno = errno;
    }

    public static ErrnoException invalid(String message) {
        return new ErrnoException(C.EINVAL, message);
    }

    public static ErrnoException unsupported(String what) {
        return new ErrnoException(C.EOPNOTSUPP, "jrxe does not support " + what + ".");
    }

    /** Fails with EOPNOTSUPP if {@code flags} has bits outside {@code supported}. */
    public static void requireOnly(long flags, long supported, String what) {
        if ((flags & ~supported) != 0) {
            throw unsupported("0x" + Long.toHexString(flags & ~supported) + " in " + what);
        }
    }

    /** Returns the errno for anything thrown during a call. An unexpected exception, which is a bug in jrxe, is EIO. */
    public static int errnoOf(Throwable thrown) {
        return switch (thrown) {
            case ErrnoException failure -> failure.errno;
            case VerbsException failure -> failure.reason().errno();
            case IllegalArgumentException _, IllegalStateException _ -> C.EINVAL;
            case OutOfMemoryError _ -> C.ENOMEM;
            default -> C.EIO;
        };
    }
}
