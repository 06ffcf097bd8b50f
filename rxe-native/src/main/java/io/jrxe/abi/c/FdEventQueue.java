package io.jrxe.abi.c;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;

/**
 * An event queue with a file descriptor that is readable exactly while the queue is not empty.
 *
 * <p>The descriptor is one end of a socket pair. C can therefore wait on it with {@code MSG_PEEK}, which consumes
 * nothing. Java can drain it with {@code MSG_DONTWAIT}, whether or not the program made it non-blocking.
 *
 * <p>The device's callbacks take this object's monitor, so nothing may block while holding it.
 */
public final class FdEventQueue<E> {
    private static final long ONE_BYTE = Memory.allocate(1);

    private final ArrayDeque<E> events = new ArrayDeque<>();
    private final int reader;
    private final int writer;
    private boolean readable;
    private boolean closed;

    public FdEventQueue() {
        long pair = Memory.allocate(2 * Integer.BYTES);
        int status = (int) LibcFunction.SOCKETPAIR.call(C.AF_UNIX, C.SOCK_STREAM | C.SOCK_CLOEXEC, 0, pair);
        reader = Field.INT.get(pair);
        writer = Field.INT.get(pair + Integer.BYTES);
        Memory.free(pair);
        if (status != 0) {
            throw new ErrnoException(C.EMFILE, "An event channel needs two descriptors. Raise `ulimit -n`.");
        }
    }

    public int descriptor() {
        return reader;
    }

    public synchronized int size() {
        return events.size();
    }

    public synchronized void add(E event) {
        events.add(event);
        updateDescriptor();
    }

    /** Takes the oldest event. Throws {@link WouldBlockException} if there is none. */
    public synchronized E take() {
        E event = events.poll();
        if (event == null) {
            throw new WouldBlockException(reader);
        }
        updateDescriptor();
        return event;
    }

    /** Removes the events that match, and returns them in order. */
    public synchronized List<E> removeAll(Predicate<E> condition) {
        List<E> removed = new ArrayList<>();
        events.removeIf(event -> condition.test(event) && removed.add(event));
        updateDescriptor();
        return removed;
    }

    public synchronized void close() {
        if (!closed) {
            closed = true;
            LibcFunction.CLOSE.call(reader);
            LibcFunction.CLOSE.call(writer);
        }
    }

    private void updateDescriptor() {
        if (closed || readable != events.isEmpty()) {
            return;
        }
        readable = !readable;
        if (readable) {
            LibcFunction.SEND.call(writer, ONE_BYTE, 1, C.MSG_DONTWAIT | C.MSG_NOSIGNAL);
        } else {
            LibcFunction.RECV.call(reader, ONE_BYTE, 1, C.MSG_DONTWAIT);
        }
    }
}
