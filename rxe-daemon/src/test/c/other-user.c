/*
 * other-user call|listen
 *
 * Starts as root, and then as another user asks root's daemon for its status, or listens in that daemon's place. It
 * prints what it gets.
 */
#include "daemon-socket.h"

enum { OTHER_USER = 65534 };

static void print_received(int connection)
{
    char message[JRXE_TEXT_BYTES];
    CHECK(is_readable(connection, PATIENCE_MILLIS));
    puts(recv(connection, message, sizeof message, 0) > 0 ? "a message" : "nothing");
    CHECK(fflush(stdout) == 0);
}

static void call(struct daemon_address address)
{
    int connection = dial(address);
    /* This fails if the daemon has hung up already. */
    send(connection, &(struct jrxe_request) {.operation = JRXE_STATUS}, sizeof(struct jrxe_request), MSG_NOSIGNAL);
    print_received(connection);
}

/* Serves until the end of its input. */
static void listen_instead(struct daemon_address address)
{
    int listener = socket(AF_UNIX, SOCK_SEQPACKET, 0);
    CHECK(bind(listener, (struct sockaddr *) &address.socket, address.length) == 0 && listen(listener, 16) == 0);
    CHECK(puts("listening") >= 0 && fflush(stdout) == 0);
    struct pollfd waits[] = {{listener, POLLIN, 0}, {STDIN_FILENO, POLLIN, 0}};
    while (poll(waits, LENGTH(waits), -1) > 0 && waits[0].revents) {
        int connection = accept(listener, NULL, NULL);
        print_received(connection);
        CHECK(close(connection) == 0);
    }
}

int main(int count, char **arguments)
{
    struct daemon_address address = find_daemon_address();
    CHECK(count == 2 && setuid(OTHER_USER) == 0);
    (strcmp(arguments[1], "call") == 0 ? call : listen_instead)(address);
    return 0;
}
