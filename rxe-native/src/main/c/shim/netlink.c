/*
 * An RDMA netlink socket is a Unix socket to the daemon, which reads and answers its messages. Sending needs no help,
 * because a connected socket ignores the address. These calls make the rest look like netlink.
 */
#include <errno.h>
#include <fcntl.h>
#include <linux/netlink.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "shim.h"

INTERPOSE(int, socket, (int domain, int type, int protocol))
{
    if (domain != AF_NETLINK || protocol != NETLINK_RDMA)
        return next_socket()(domain, type, protocol);
    int descriptor = open_device(JRXE_NETLINK, 0, type & SOCK_NONBLOCK ? O_NONBLOCK : 0);
    if (descriptor >= 0)
        notice_search();
    else if (errno == ENODEV)
        errno = EPROTONOSUPPORT;
    return descriptor;
}

/* Stores the address of a port, as far as it fits. The kernel's is 0. */
static void store_address(void *address, socklen_t room, socklen_t *bytes, uint32_t port)
{
    struct sockaddr_nl whole = {.nl_family = AF_NETLINK, .nl_pid = port};
    memcpy(address, &whole, room < sizeof whole ? room : sizeof whole);
    *bytes = sizeof whole;
}

INTERPOSE(int, bind, (int descriptor, const void *address, socklen_t bytes))
{
    return is_file(descriptor, JRXE_NETLINK) ? 0 : next_bind()(descriptor, address, bytes);
}

INTERPOSE(int, connect, (int descriptor, const void *address, socklen_t bytes))
{
    return is_file(descriptor, JRXE_NETLINK) ? 0 : next_connect()(descriptor, address, bytes);
}

INTERPOSE(int, getsockname, (int descriptor, void *address, socklen_t *bytes))
{
    if (!is_file(descriptor, JRXE_NETLINK))
        return next_getsockname()(descriptor, address, bytes);
    store_address(address, *bytes, bytes, getpid());
    return 0;
}

INTERPOSE(int, setsockopt, (int descriptor, int level, int name, const void *value, socklen_t bytes))
{
    return level == SOL_NETLINK && is_file(descriptor, JRXE_NETLINK)
        ? 0
        : next_setsockopt()(descriptor, level, name, value, bytes);
}

INTERPOSE(ssize_t, recvmsg, (int descriptor, struct msghdr *message, int flags))
{
    if (!is_file(descriptor, JRXE_NETLINK))
        return next_recvmsg()(descriptor, message, flags);
    socklen_t room = message->msg_namelen;
    ssize_t bytes = next_recvmsg()(descriptor, message, flags);
    if (bytes >= 0 && message->msg_name)
        store_address(message->msg_name, room, &message->msg_namelen, 0);
    return bytes;
}

INTERPOSE(ssize_t, recvfrom, (int descriptor, void *buffer, size_t room, int flags, void *from, socklen_t *from_bytes))
{
    if (!from || !is_file(descriptor, JRXE_NETLINK))
        return next_recvfrom()(descriptor, buffer, room, flags, from, from_bytes);
    store_address(from, *from_bytes, from_bytes, 0);
    return next_recvfrom()(descriptor, buffer, room, flags, NULL, NULL);
}
