package io.jrxe.abi.c;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.util.Arrays;
import java.util.Locale;

/**
 * The functions of the C library that Java calls. None waits for a peer.
 *
 * <p>All share one signature, because linking each new signature costs milliseconds at start-up. Surplus arguments are
 * harmless, and the caller narrows an {@code int} result.
 */
@SuppressWarnings("restricted")
public enum LibcFunction {
    CALLOC,
    FREE,
    SOCKETPAIR,
    SEND,
    RECV,
    CLOSE,
    MADVISE,
    GETADDRINFO,
    FREEADDRINFO;

    private static final MethodHandle ANY = Linker.nativeLinker()
            .downcallHandle(FunctionDescriptor.of(JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG));

    private final long address = Linker.nativeLinker()
            .defaultLookup()
            .findOrThrow(name().toLowerCase(Locale.ROOT))
            .address();

    public long call(long... arguments) {
        long[] words = Arrays.copyOf(arguments, 4);
        try {
            return (long) ANY.invokeExact(MemorySegment.ofAddress(address), words[0], words[1], words[2], words[3]);
        } catch (Throwable e) {
            throw new LinkageError("A downcall threw", e);
        }
    }
}
