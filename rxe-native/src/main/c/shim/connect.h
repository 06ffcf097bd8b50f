/* Finds or starts the daemon, and exchanges messages with it. The shim and jrxe-control share this. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <sys/uio.h>

#include "protocol.h"

enum { MAX_PASSED = 3 };

struct request_message {
    struct iovec *parts;
    size_t part_count;
    int descriptors[MAX_PASSED];
    size_t descriptor_count;
};

struct reply_message {
    struct jrxe_reply reply;
    int descriptors[MAX_PASSED]; /* -1 where none came */
    char *text;                  /* ends with a zero */
    size_t text_capacity;
};

/* Sends a request and waits for its reply, whatever signals come. Returns false if the daemon has gone. */
bool exchange(int connection, const struct request_message *request, struct reply_message *reply);

enum { NO_DAEMON = -1, DAEMON_UNUSABLE = -2 };

/*
 * Connects to the daemon of the installation in `directory`, and exchanges a first request. Returns the connection,
 * NO_DAEMON if none runs and `may_start` is false, or DAEMON_UNUSABLE with one line about it in the reply's text.
 */
int connect_to_daemon(const char *directory, bool may_start, const struct request_message *first,
                      struct reply_message *reply);

/* Replaces this process with the daemon. It returns only on failure, with one line about that in the reply's text. */
void become_daemon(const char *directory, struct reply_message *reply);

/* Moves a descriptor above the standard streams, which a program may have closed in order to replace them. */
int above_standard_streams(int descriptor);
