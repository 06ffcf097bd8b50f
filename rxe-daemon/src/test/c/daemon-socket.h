/* Reaches the daemon's socket without the shim. */
#pragma once
#include "check.h"

#include "../../../../rxe-native/src/main/c/shim/protocol.h"

#include <limits.h>
#include <stddef.h>
#include <sys/un.h>

struct daemon_address {
    struct sockaddr_un socket;
    socklen_t length;
};

/* That of the present user's daemon, for the installation that this program runs under. */
static inline struct daemon_address find_daemon_address(void)
{
    char path[PATH_MAX], build[17] = "";
    snprintf(path, sizeof path, "%s/daemon.id", getenv("JRXE_LIBRARIES") ?: "");
    int file = open(path, O_RDONLY);
    CHECK(file >= 0 && read(file, build, sizeof build - 1) > 0 && close(file) == 0);
    struct daemon_address address = {.socket.sun_family = AF_UNIX};
    int length =
        snprintf(address.socket.sun_path + 1, sizeof address.socket.sun_path - 1, "jrxe-%u-%s", geteuid(), build);
    address.length = offsetof(struct sockaddr_un, sun_path) + 1 + length;
    return address;
}

static inline int dial(struct daemon_address address)
{
    int connection = socket(AF_UNIX, SOCK_SEQPACKET, 0);
    CHECK(connection >= 0 && connect(connection, (struct sockaddr *) &address.socket, address.length) == 0);
    return connection;
}
