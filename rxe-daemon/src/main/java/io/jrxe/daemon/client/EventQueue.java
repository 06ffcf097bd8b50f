package io.jrxe.daemon.client;

import io.jrxe.daemon.abi.Shim;
import io.jrxe.daemon.linux.Errno;
import io.jrxe.daemon.linux.EventLoop;
import io.jrxe.daemon.linux.Libc;
import io.jrxe.daemon.linux.SocketPair;
import io.jrxe.link.linux.NativeStruct;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;

/**
 * The events of one descriptor. Its socket carries a token for each, which gives an edge and keeps it readable. The
 * events themselves stay here until the program reads them, so that those of a destroyed object can be withdrawn.
 */
public final class EventQueue<E> {
    private static final NativeStruct TOKEN = NativeStruct.allocate(1);

    private final ArrayDeque<E> events = new ArrayDeque<>();
    private final EventLoop loop;
    private final Quota quota;
    private final long number;
    private final int socket;
    private int tokens;
    private boolean owesToken;
    private boolean closed;

    /** Opens {@code file}, and has the reply pass its descriptor. The file must close this queue when it is released. */
    public EventQueue(OpenFiles files, OpenFile file, Shim.Kind kind, Quota quota, Call call) {
        SocketPair pair = files.openSocket(Libc.SOCK_STREAM);
        this.loop = files.loop();
        this.quota = quota;
        this.number = files.add(file);
        this.socket = pair.own();
        call.passFile(kind, number, pair.passed());
        loop.watch(socket, 0, hungUp -> {
            if (hungUp) {
                files.release(number);
            } else {
                sendToken();
            }
        });
    }

    /** The caller decides whether an event beyond {@link Limit#UNREAD_EVENTS} is dropped. */
    public void add(E event) {
        if (!closed) {
            events.addLast(event);
            quota.add(Limit.UNREAD_EVENTS, 1);
            sendToken();
        }
    }

    /** A full socket is readable already. The token follows when there is room, in case all the others are taken. */
    private void sendToken() {
        boolean isFull = !events.isEmpty()
                && Libc.SEND.call(socket, TOKEN.address(), 1, Libc.MSG_DONTWAIT | Libc.MSG_NOSIGNAL) < 0;
        tokens += isFull || events.isEmpty() ? 0 : 1;
        if (isFull != owesToken) {
            owesToken = isFull;
            loop.changeInterest(socket, isFull ? EventLoop.WRITABLE : 0);
        }
    }

    /** The oldest event. It throws EAGAIN if there is none, on which the shim waits. */
    public E peek() {
        if (events.isEmpty()) {
            throw new Errno(Errno.EAGAIN, "There is no event yet.");
        }
        return events.getFirst();
    }

    public void removeOldest(Call call) {
        events.removeFirst();
        onRemoved(1, call);
    }

    /** Removes and returns the events that pass a test. */
    public List<E> withdraw(Predicate<E> test, Call call) {
        List<E> withdrawn = new ArrayList<>();
        events.removeIf(event -> test.test(event) && withdrawn.add(event));
        onRemoved(withdrawn.size(), call);
        return withdrawn;
    }

    private void onRemoved(int count, Call call) {
        quota.add(Limit.UNREAD_EVENTS, -count);
        if (tokens > events.size()) {
            call.takeTokens(number, tokens - events.size());
            tokens = events.size();
        }
    }

    public void close() {
        closed = true;
        quota.add(Limit.UNREAD_EVENTS, -events.size());
        events.clear();
        tokens = 0;
        loop.close(socket);
    }
}
