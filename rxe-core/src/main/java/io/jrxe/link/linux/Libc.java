package io.jrxe.link.linux;

import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.MethodHandle;
import java.net.BindException;
import java.net.SocketException;
import java.util.Collections;

/**
 * The calls that the link makes. A failure is returned as a negative {@code errno}. An instance holds the memory that
 * this needs, so it is for one thread at a time.
 */
final class Libc {
    static final int EINTR = 4;
    static final int EIO = 5;
    static final int EAGAIN = 11;
    static final int EACCES = 13;
    static final int EINVAL = 22;
    static final int EADDRINUSE = 98;
    static final int EADDRNOTAVAIL = 99;

    /** The same bits make a socket, an eventfd or an epoll descriptor non-blocking and closed on exec. */
    private static final int NONBLOCK = 0x800;

    private static final int CLOEXEC = 0x8_0000;

    private static final Linker LINKER = Linker.nativeLinker();

    /**
     * Every function is called as if it took six 64-bit integers, which the supported ABIs allow since they pass
     * those in registers. Linking a shape is what costs time at start-up, and so there is only one.
     */
    private static final MethodHandle CALL = LINKER.downcallHandle(
            FunctionDescriptor.of(
                    ValueLayout.JAVA_LONG,
                    Collections.nCopies(6, ValueLayout.JAVA_LONG).toArray(new MemoryLayout[0])),
            Linker.Option.captureCallState("errno"));

    private static final MemorySegment SOCKET = find("socket");
    private static final MemorySegment BIND = find("bind");
    private static final MemorySegment GETSOCKNAME = find("getsockname");
    private static final MemorySegment SETSOCKOPT = find("setsockopt");
    private static final MemorySegment GETSOCKOPT = find("getsockopt");
    private static final MemorySegment SENDTO = find("sendto");
    private static final MemorySegment SENDMMSG = find("sendmmsg");
    private static final MemorySegment RECVMMSG = find("recvmmsg");
    private static final MemorySegment EPOLL_CREATE1 = find("epoll_create1");
    private static final MemorySegment EPOLL_CTL = find("epoll_ctl");
    private static final MemorySegment EPOLL_WAIT = find("epoll_wait");
    private static final MemorySegment EVENTFD = find("eventfd");
    private static final MemorySegment PPOLL = find("ppoll");
    private static final MemorySegment PRCTL = find("prctl");
    private static final MemorySegment READ = find("read");
    private static final MemorySegment WRITE = find("write");
    private static final MemorySegment CLOSE = find("close");
    private static final MemorySegment STRERROR = find("strerror");

    private static final int SOCK_DGRAM = 2;
    private static final int PR_SET_TIMERSLACK = 29;

    private final NativeStruct errno =
            NativeStruct.allocate((int) Linker.Option.captureStateLayout().byteSize());
    private final MemorySegment callState = MemorySegment.ofBuffer(errno.bytes());
    private final NativeStruct scratch = NativeStruct.allocate(16);

    private static MemorySegment find(String name) {
        return LINKER.defaultLookup().findOrThrow(name);
    }

    int udpSocket(int family) {
        return call(SOCKET, family, SOCK_DGRAM | NONBLOCK | CLOEXEC, 0, 0, 0);
    }

    int bind(int fd, long address, int length) {
        return call(BIND, fd, address, length, 0, 0);
    }

    /** The port that a socket is bound to. It lies at the same place in the addresses of both families. */
    int localPort(int fd) {
        scratch.bytes().putInt(12, 2 * Short.BYTES);
        int result = call(GETSOCKNAME, fd, scratch.address(), scratch.address() + 12, 0, 0);
        return result < 0 ? result : SockaddrCodec.port(scratch.bytes(), 0);
    }

    int setOption(int fd, int level, int name, long value, int length) {
        return call(SETSOCKOPT, fd, level, name, value, length);
    }

    int setOption(int fd, int level, int name, int value) {
        scratch.bytes().putInt(0, value);
        return setOption(fd, level, name, scratch.address(), Integer.BYTES);
    }

    /** Reads an option whose value is never negative. */
    int getOption(int fd, int level, int name) {
        scratch.bytes().putInt(4, Integer.BYTES);
        int result = call(GETSOCKOPT, fd, level, name, scratch.address(), scratch.address() + 4);
        return result < 0 ? result : scratch.bytes().getInt(0);
    }

    int sendTo(int fd, long payload, long length, long address, int addressLength) {
        return withErrno(invoke(SENDTO, fd, payload, length, 0, address, addressLength));
    }

    int sendMessages(int fd, long messages, int count) {
        return call(SENDMMSG, fd, messages, count, 0, 0);
    }

    int receiveMessages(int fd, long messages, int count) {
        return call(RECVMMSG, fd, messages, count, 0, 0);
    }

    int epollCreate() {
        return call(EPOLL_CREATE1, CLOEXEC, 0, 0, 0, 0);
    }

    /** The event's data is the descriptor. */
    int epollControl(int epoll, int operation, int fd, int events) {
        scratch.bytes().putInt(0, events).putInt(SocketSet.EVENT_DATA, fd);
        return call(EPOLL_CTL, epoll, operation, fd, scratch.address(), 0);
    }

    /** Does not block. */
    int epollReady(int epoll, long events, int capacity) {
        return call(EPOLL_WAIT, epoll, events, capacity, 0, 0);
    }

    int eventFd() {
        return call(EVENTFD, 0, NONBLOCK | CLOEXEC, 0, 0, 0);
    }

    void signalEvent(int fd) {
        scratch.bytes().putLong(0, 1);
        call(WRITE, fd, scratch.address(), Long.BYTES, 0, 0);
    }

    void clearEvent(int fd) {
        call(READ, fd, scratch.address(), Long.BYTES, 0, 0);
    }

    /** Blocks until a descriptor is ready, a signal comes or the time is up. A negative time means for ever. */
    int poll(long descriptors, int count, long nanos) {
        scratch.bytes().putLong(0, nanos / 1_000_000_000).putLong(8, nanos % 1_000_000_000);
        return call(PPOLL, descriptors, count, nanos < 0 ? 0 : scratch.address(), 0, 0);
    }

    /** Sets how late the kernel may end this thread's waits. */
    void timerSlack(long nanos) {
        call(PRCTL, PR_SET_TIMERSLACK, nanos, 0, 0, 0);
    }

    void close(int fd) {
        call(CLOSE, fd, 0, 0, 0, 0);
    }

    /** Returns a result that is not a failure, and throws what the JDK would for one that is. */
    int check(int result) throws SocketException {
        if (result >= 0) {
            return result;
        }
        boolean aboutAddress = result == -EADDRINUSE || result == -EADDRNOTAVAIL || result == -EACCES;
        throw aboutAddress ? new BindException(describe(result)) : new SocketException(describe(result));
    }

    String describe(int failure) {
        long text = invoke(STRERROR, -failure, 0, 0, 0, 0, 0);
        return MemorySegment.ofAddress(text).reinterpret(Integer.MAX_VALUE).getString(0);
    }

    private int call(MemorySegment function, long a, long b, long c, long d, long e) {
        return withErrno(invoke(function, a, b, c, d, e, 0));
    }

    /** The upper half of the register is undefined after a function that returns an {@code int}. */
    private int withErrno(long register) {
        return (int) register < 0 ? -errno.bytes().getInt(0) : (int) register;
    }

    private long invoke(MemorySegment function, long a, long b, long c, long d, long e, long f) {
        try {
            return (long) CALL.invokeExact(function, callState, a, b, c, d, e, f);
        } catch (RuntimeException | Error unchecked) {
            throw unchecked;
        } catch (Throwable impossible) {
            throw new AssertionError("A downcall throws no checked exception", impossible);
        }
    }
}
