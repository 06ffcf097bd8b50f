/* jrxe-control, through which the jrxe command starts, queries and stops the daemon. Java has no abstract sockets. */
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "connect.h"

enum { FAILED = 1, MISUSED = 2, NOT_RUNNING = 3, STATUS_BYTES = 1 << 16 };

static char text[STATUS_BYTES];
static struct reply_message answer = {.text = text, .text_capacity = sizeof text};

static int fail(void)
{
    (void) fputs(text, stderr);
    return FAILED;
}

static int ask(const char *directory, enum jrxe_operation operation)
{
    struct jrxe_request request = {.operation = operation};
    struct request_message message = {.parts = &(struct iovec) {&request, sizeof request}, .part_count = 1};
    int connection = connect_to_daemon(directory, operation == JRXE_PING, &message, &answer);
    if (connection == NO_DAEMON) {
        puts("No daemon is running.");
        return operation == JRXE_STOP ? 0 : NOT_RUNNING;
    }
    if (connection < 0 || answer.reply.result < 0)
        return fail();
    (void) fputs(text, stdout);
    /* The connection ends with the daemon's process. */
    return operation == JRXE_STOP && read(connection, text, 1) > 0 ? FAILED : 0;
}

int main(int argc, char **argv)
{
    static char path[PATH_MAX];
    if (argc != 2 || readlink("/proc/self/exe", path, sizeof path - 1) < 0)
        return MISUSED;
    const char *directory = dirname(path);
    if (strcmp(argv[1], "start") == 0)
        return ask(directory, JRXE_PING);
    if (strcmp(argv[1], "status") == 0)
        return ask(directory, JRXE_STATUS);
    if (strcmp(argv[1], "stop") == 0)
        return ask(directory, JRXE_STOP);
    if (strcmp(argv[1], "foreground") != 0)
        return MISUSED;
    become_daemon(directory, &answer);
    return fail();
}
