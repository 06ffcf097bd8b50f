/*
 * A library to preload ahead of librspreload. In rdma-core 44, librspreload's select marks the wrong descriptor when a
 * socket was accepted, so an iperf3 server hangs, on Linux too. Its poll is sound, and this select calls that.
 */
#include <poll.h>
#include <sys/select.h>

static short event_if_set(int descriptor, const fd_set *set, short event)
{
    return set && FD_ISSET(descriptor, set) ? event : 0;
}

/* Leaves the descriptor in the set if it has the event, or has failed. Returns 1 if it stays. */
static int keep_if_ready(const struct pollfd *entry, fd_set *set, short event)
{
    if (!(entry->events & event))
        return 0;
    if (entry->revents & (event | POLLHUP | POLLERR))
        return 1;
    FD_CLR(entry->fd, set);
    return 0;
}

int select(int end, fd_set *readable, fd_set *writable, fd_set *urgent, struct timeval *timeout)
{
    struct pollfd entries[FD_SETSIZE];
    int count = 0;
    for (int descriptor = 0; descriptor < end; descriptor++) {
        short events = event_if_set(descriptor, readable, POLLIN) | event_if_set(descriptor, writable, POLLOUT)
            | event_if_set(descriptor, urgent, POLLPRI);
        if (events)
            entries[count++] = (struct pollfd) {.fd = descriptor, .events = events};
    }
    if (poll(entries, count, timeout ? (int) (timeout->tv_sec * 1000 + timeout->tv_usec / 1000) : -1) < 0)
        return -1;
    int ready = 0;
    for (const struct pollfd *entry = entries; entry < entries + count; entry++)
        ready += keep_if_ready(entry, readable, POLLIN) + keep_if_ready(entry, writable, POLLOUT)
            + keep_if_ready(entry, urgent, POLLPRI);
    return ready;
}
