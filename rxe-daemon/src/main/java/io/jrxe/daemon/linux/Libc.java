package io.jrxe.daemon.linux;

import io.jrxe.link.linux.NativeStruct;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.MethodHandle;
import java.nio.ByteBuffer;
import java.util.Collections;
import java.util.Locale;

/** The functions of the C library that the daemon calls. A failure is returned as a negative {@code errno}. */
public enum Libc {
    ACCEPT4,
    BIND,
    CLOSE,
    DUP,
    EPOLL_CREATE1,
    EPOLL_CTL,
    EPOLL_WAIT,
    EVENTFD,
    FALLOCATE,
    FCNTL,
    FTRUNCATE,
    GETPAGESIZE,
    GETSOCKOPT,
    GETEUID,
    IOCTL,
    LISTEN,
    MMAP,
    MUNMAP,
    POLL,
    PREAD,
    PROCESS_VM_READV,
    PROCESS_VM_WRITEV,
    PWRITE,
    READ,
    RECV,
    RECVMSG,
    SEND,
    SENDMSG,
    SETSOCKOPT,
    SOCKET,
    SOCKETPAIR,
    STRERROR,
    SYSCALL,
    SYSCONF,
    TIMERFD_CREATE,
    TIMERFD_SETTIME,
    WRITE;

    /** The same bits serve sockets, eventfds, timerfds and epoll descriptors. */
    public static final int NONBLOCK = 0x800;

    public static final int CLOEXEC = 0x8_0000;
    public static final int AF_UNIX = 1;
    public static final int AF_INET = 2;
    public static final int AF_INET6 = 10;
    public static final int SOCK_STREAM = 1;
    public static final int SOCK_DGRAM = 2;
    public static final int SOCK_SEQPACKET = 5;
    public static final int SOL_SOCKET = 1;
    public static final int MSG_DONTWAIT = 0x40;
    public static final int MSG_NOSIGNAL = 0x4000;

    /** The supported ABIs pass six integers in registers, so one shape, linked once, serves every function. */
    private static final MethodHandle CALL = Linker.nativeLinker()
            .downcallHandle(
                    FunctionDescriptor.of(
                            ValueLayout.JAVA_LONG,
                            Collections.nCopies(6, ValueLayout.JAVA_LONG).toArray(new MemoryLayout[0])),
                    Linker.Option.captureCallState("errno"));

    private record CallState(ByteBuffer bytes, MemorySegment memory) {
        static CallState allocate() {
            ByteBuffer bytes = NativeStruct.allocate(
                            (int) Linker.Option.captureStateLayout().byteSize())
                    .bytes();
            return new CallState(bytes, MemorySegment.ofBuffer(bytes));
        }
    }

    private static final ThreadLocal<CallState> CALL_STATE = ThreadLocal.withInitial(CallState::allocate);

    @SuppressWarnings("ImmutableEnumChecker") // It is an address, with no bytes behind it.
    private final MemorySegment function =
            Linker.nativeLinker().defaultLookup().findOrThrow(name().toLowerCase(Locale.ROOT));

    public int call(long a) {
        return call(a, 0, 0, 0, 0, 0);
    }

    public int call(long a, long b) {
        return call(a, b, 0, 0, 0, 0);
    }

    public int call(long a, long b, long c) {
        return call(a, b, c, 0, 0, 0);
    }

    public int call(long a, long b, long c, long d) {
        return call(a, b, c, d, 0, 0);
    }

    /** For a function whose result fits an {@code int}. The upper half of the register may be undefined. */
    public int call(long a, long b, long c, long d, long e, long f) {
        CallState state = CALL_STATE.get();
        int result = (int) invoke(state, a, b, c, d, e, f);
        return result < 0 ? -state.bytes.getInt(0) : result;
    }

    /** For a function that returns a pointer or a {@code long}. */
    public long callWide(long a, long b, long c, long d, long e, long f) {
        CallState state = CALL_STATE.get();
        long result = invoke(state, a, b, c, d, e, f);
        return result < 0 ? -state.bytes.getInt(0) : result;
    }

    private long invoke(CallState state, long a, long b, long c, long d, long e, long f) {
        try {
            return (long) CALL.invokeExact(function, state.memory, a, b, c, d, e, f);
        } catch (RuntimeException | Error unchecked) {
            throw unchecked;
        } catch (Throwable impossible) {
            throw new AssertionError("A downcall throws no checked exception", impossible);
        }
    }

    /** Returns a result that is not a failure, and otherwise throws, saying that the daemon cannot do this. */
    public static int check(int result, String action) {
        return (int) check((long) result, action);
    }

    public static long check(long result, String action) {
        if (result >= 0) {
            return result;
        }
        String text = MemorySegment.ofAddress(STRERROR.callWide(-result, 0, 0, 0, 0, 0))
                .reinterpret(Integer.MAX_VALUE)
                .getString(0);
        throw new Errno(
                (int) -result,
                "The daemon cannot %s: %s. Check its limits in /proc/%d/limits."
                        .formatted(action, text, ProcessHandle.current().pid()));
    }

    /** Closes a descriptor, unless it is negative. */
    public static void close(int descriptor) {
        if (descriptor >= 0) {
            CLOSE.call(descriptor);
        }
    }
}
