/*
 * The library that every process under `jrxe run` preloads. It forwards the system calls on /dev/infiniband to the
 * daemon. It starts no thread, allocates nothing from the heap, and does nothing until the program looks for a device.
 */
#pragma once

#include <dlfcn.h>
#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

#include "connect.h"

#define EXPORT __attribute__((visibility("default")))

/*
 * Defines `shim_NAME`, which is exported as NAME, and `next_NAME()`, the definition that it hides. The assembler name
 * keeps it clear of the C library's declarations. The look-up is made at load time, because dlsym is not safe in a
 * signal handler, and again if another library's constructor calls first.
 */
#define INTERPOSE(result, name, parameters) \
    EXPORT result shim_##name parameters __asm__(#name); \
    static __typeof__(shim_##name) *found_##name; \
    static __typeof__(shim_##name) *next_##name(void) \
    { \
        if (!found_##name) \
            found_##name = next_definition(#name); \
        return found_##name; \
    } \
    __attribute__((constructor)) static void find_##name(void) \
    { \
        next_##name(); \
    } \
    result shim_##name parameters

/* Programs close and reuse descriptors without the shim's knowledge, so it checks that one is still the same file. */
struct identity {
    dev_t device;
    ino_t inode;
};

struct identity identity_of(int descriptor);
bool has_identity(int descriptor, struct identity identity);

/* next.c */

void *next_definition(const char *name);

/* process.c */

/*
 * Sends a request on an idle connection of this process, and returns the result or a negative errno. Text that comes
 * with the reply goes to `text` on success if that is given, and otherwise to standard error.
 */
long call_daemon(struct jrxe_request request, struct reply_message *reply, char *text, size_t text_capacity);

/* Whether this process has called the daemon. A forked child has not, until it does so itself. */
bool has_called_daemon(void);

/* False in the child of a vfork, which must leave its parent's memory alone. */
bool owns_memory(void);

/* Says, once, that the daemon has gone. */
void report_lost_daemon(void);

void print_error(const char *line);

/* files.c */

int open_device(enum jrxe_kind kind, unsigned number, int flags);
bool is_file(int descriptor, enum jrxe_kind kind);
ssize_t write_command(int descriptor, const void *command, size_t bytes);
bool has_opened_device(void);

/* libraries.c */

/* Notes that something has looked for the devices, as libibverbs does. */
void notice_search(void);

/* memory.c */

/* Checks a range as Linux does when it pins it, and has the daemon told when any of it is unmapped. */
bool prepare_to_register(uint64_t start, uint64_t bytes, bool writable);
