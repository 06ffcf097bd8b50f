package io.jrxe.link.linux;

import io.jrxe.link.Waiter;
import io.jrxe.time.Timers;
import java.io.IOException;

/** Blocks the progress thread in {@code ppoll}, on the link's sockets and an eventfd. */
final class PpollWaiter implements Waiter {
    /** Linux's default of 50 µs is several round trips. */
    private static final long TIMER_SLACK_NANOS = 5_000;

    // An instance of Libc is for one thread at a time.
    private final Libc threadCalls = new Libc();
    private final Libc wakerCalls = new Libc();

    private final SocketSet sockets;
    private final int eventFd;
    private final PollFds pollFds;

    PpollWaiter(SocketSet sockets) throws IOException {
        this.sockets = sockets;
        this.eventFd = wakerCalls.check(wakerCalls.eventFd());
        this.pollFds = new PollFds(threadCalls, eventFd, sockets);
    }

    @Override
    public void onThreadStart() {
        threadCalls.timerSlack(TIMER_SLACK_NANOS);
    }

    @Override
    public boolean await(long nanos, boolean watchSockets) {
        long timeout = nanos == Timers.NEVER ? PollFds.FOR_EVER : nanos;
        boolean ready = watchSockets ? pollFds.awaitAny(sockets.addresses(), timeout) : pollFds.awaitEvent(timeout);
        if (ready && pollFds.isEventReady()) {
            threadCalls.clearEvent(eventFd);
        }
        return ready;
    }

    @Override
    public void wake() {
        wakerCalls.signalEvent(eventFd);
    }

    @Override
    public void close() {
        threadCalls.close(eventFd);
    }
}
