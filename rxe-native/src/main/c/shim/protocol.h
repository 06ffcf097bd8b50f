/*
 * What the shim and the daemon say to each other. Both come from one build, so this has no version. A request stands
 * for a system call: it names the program's buffer, which the daemon reads and writes itself.
 */
#pragma once

#include <stdint.h>

enum jrxe_operation {
    JRXE_HELLO, /* the first request of a program's connection, followed by its directory and variables */
    JRXE_SYSFS, /* asks for the directory that stands for the root of /sys and /dev */
    JRXE_OPEN,  /* opens a file of the kind in `length`, and for uverbs on the device whose number is in `address` */
    JRXE_WRITE, /* a command */
    JRXE_READ,  /* takes an event */
    JRXE_IOCTL, /* RDMA_VERBS_IOCTL */
    JRXE_UNMAP, /* the range is about to be unmapped or replaced */
    JRXE_EXIT,  /* answered once the process's posts have been taken, and its log and capture written */
    JRXE_PING,  /* this and the next two need no JRXE_HELLO */
    JRXE_STATUS,
    JRXE_STOP,
};

enum jrxe_kind { JRXE_NO_FILE, JRXE_UVERBS, JRXE_UCMA, JRXE_COMPLETION_EVENTS, JRXE_ASYNC_EVENTS, JRXE_NETLINK };

/* The last name in the path of the directory that JRXE_SYSFS returns. */
#define JRXE_SYSFS_ROOT "jrxe-sysroot"

/* What the daemon must know before it can run a command. The shim sends the command again, with the answer. */
enum jrxe_question {
    JRXE_NO_QUESTION,
    JRXE_WHICH_FILE,  /* the file behind the descriptor in `address`, or 0 */
    JRXE_IS_READABLE, /* 1 if the range can be registered, or 0 */
    JRXE_IS_WRITABLE,
};

/* The descriptors of a JRXE_HELLO, as bits of `length`, in the order in which they are passed. */
enum jrxe_passed { JRXE_PASSES_MEMORY = 1, JRXE_PASSES_MAPS = 2, JRXE_PASSES_LOG = 4 };

/* A uverbs file holds one of these bytes for each QP handle, from JRXE_DOORBELLS_OFFSET on. */
enum jrxe_doorbell {
    JRXE_DOORBELL_WAITS, /* the post may fail, so it goes as a command */
    JRXE_DOORBELL_READY, /* the handle may be sent on the doorbell socket */
    JRXE_DOORBELL_RUNG,  /* the daemon has yet to look at the queue */
};

enum {
    JRXE_DOORBELLS_OFFSET = 4096,
    JRXE_DOORBELLS = 32768,
    JRXE_HEADER_BYTES = 65536, /* the part of a uverbs file that holds no ring */
    JRXE_TEXT_BYTES = 4096,    /* the most text that follows a reply to a program */
    JRXE_TOKEN_FILES = 2,
    JRXE_LOST = 4095,  /* in place of an errno: the file's daemon has ended. The program gets EIO */
    JRXE_LISTENER = 3, /* the descriptor on which a new daemon finds its socket */
};

struct jrxe_request {
    uint32_t operation;
    uint32_t question; /* the one that `answer` answers */
    uint64_t file;     /* in a JRXE_HELLO, a random number that names the process */
    uint64_t address;  /* in a JRXE_HELLO, a page that only this process image has mapped */
    uint64_t length;
    uint64_t answer; /* in a JRXE_HELLO, the process ID */
};

/* An event descriptor is readable while it holds a token. The daemon sends one for each event, and says when to take
 * it. */
struct jrxe_tokens {
    uint64_t file;
    uint64_t count;
};

struct jrxe_reply {
    int64_t result; /* or a negative errno */
    uint32_t question;
    uint32_t kind;    /* of the file that is passed */
    uint64_t file;    /* the number by which requests name that file */
    uint64_t address; /* the subject of the question, or where the program wants the passed descriptor */
    uint64_t length;
    struct jrxe_tokens tokens[JRXE_TOKEN_FILES];
};
