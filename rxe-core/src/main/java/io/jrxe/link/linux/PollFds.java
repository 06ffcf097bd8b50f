package io.jrxe.link.linux;

import io.jrxe.host.Network;

/** An array of {@code pollfd} for an event descriptor and a link's sockets. For one thread at a time. */
final class PollFds {
    /** Linux skips a negative descriptor. */
    static final int NO_EVENT = -1;

    static final long FOR_EVER = -1;

    private static final int ENTRY_BYTES = 8;
    private static final int WANTED = 4;
    private static final int RESULT = 6;
    private static final short POLLIN = 1;
    private static final short POLLOUT = 4;

    private static final int EVENT = 0;
    private static final int EPOLL = 1;
    private static final int FIRST_ADDRESS = 2;

    private final Libc libc;

    private final NativeStruct entries = NativeStruct.allocate((FIRST_ADDRESS + Network.MAX_GIDS) * ENTRY_BYTES);

    PollFds(Libc libc, int event, SocketSet sockets) {
        this.libc = libc;

        set(EVENT, event, POLLIN);
        set(EPOLL, sockets.epoll(), POLLIN);
    }

    private void set(int entry, int fd, int wanted) {
        entries.bytes().putInt(entry * ENTRY_BYTES, fd).putShort(entry * ENTRY_BYTES + WANTED, (short) wanted);
    }

    /** Waits for the event alone, and returns whether it came. */
    boolean awaitEvent(long nanos) {
        return libc.poll(entries.address(), EVENT + 1, nanos) > 0;
    }

    /** Waits for the event, a datagram, or room in a socket that was full. Returns whether anything is ready. */
    boolean awaitAny(UdpSocket[] addresses, long nanos) {
        for (int i = 0; i < addresses.length; i++) {
            set(FIRST_ADDRESS + i, addresses[i].fd(), addresses[i].isFull() ? POLLIN | POLLOUT : POLLIN);
        }
        return libc.poll(entries.address(), FIRST_ADDRESS + addresses.length, nanos) > 0;
    }

    boolean isEventReady() {
        return isReady(EVENT);
    }

    boolean isEpollReady() {
        return isReady(EPOLL);
    }

    boolean isAddressReady(int index) {
        return isReady(FIRST_ADDRESS + index);
    }

    private boolean isReady(int entry) {
        return entries.bytes().getShort(entry * ENTRY_BYTES + RESULT) != 0;
    }
}
