/* What the generated wrappers and the hand-written C share. No rdma-core header is needed to build. */
#pragma once

#include <pthread.h>
#include <signal.h>
#include <stdbool.h>

#define EXPORT __attribute__((visibility("default")))

/* How a function reports failure, besides setting errno. Java's Call.Fails has the same names. */
enum fails { FAILS_WITH_ZERO, FAILS_WITH_ERRNO, FAILS_WITH_MINUS_ONE, FAILS_WITH_MINUS_ERRNO };

/* One call on its way to Java. Java's Frame describes the part up to `error`. */
struct frame {
    long arguments[6];
    int call;       /* the ordinal in Java's Call */
    int resumed;    /* whether the call has already waited once */
    int error;      /* set by Java: 0, an errno, or MUST_WAIT */
    enum fails fails;
    bool data_path; /* whether the call is too frequent for two more system calls */
};

/* Java never blocks. It asks C to wait for the descriptor that it returns, or with -1 for a moment, and to call again. */
enum { MUST_WAIT = -1 };

long jrxe_call(struct frame *frame);
long jrxe_fail(enum fails fails, int error);
void jrxe_say(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* The wrappers' addresses, by ordinal, with which Java fills the function tables of its structs. */
extern void *const jrxe_wrappers[];
extern const int jrxe_shutdown_call;

typedef long jrxe_upcall(struct frame *frame);

/* Creates the JVM on a thread of its own. On failure it says why and returns NULL. */
jrxe_upcall *jrxe_start_jvm(void);
bool jrxe_attach_thread(void);
void jrxe_detach_thread(void);
bool jrxe_thread_runs_java(void);
bool jrxe_thread_is_jvms_own(void);

/* Starts a thread that has room to run Java, and takes none of the program's signals. Returns 0 or an errno. */
int jrxe_create_thread(pthread_t *thread, void *(*task)(void *));

/* Blocks every signal that the thread's own instructions cannot cause. New threads inherit that. */
void jrxe_block_signals(sigset_t *previous);
void jrxe_before_jvm_takes_signals(void);
void jrxe_after_jvm_took_signals(void);

/* The preload library passes sigaction for the fault signals to this hook, once it is set. False declines. */
typedef bool jrxe_fault_hook(int number, const struct sigaction *action, struct sigaction *previous);

static inline bool jrxe_is_fault(int number)
{
    return number == SIGSEGV || number == SIGBUS || number == SIGFPE || number == SIGILL;
}
