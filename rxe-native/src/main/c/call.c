/* The way of every call into Java: the guards, errno, and all waiting. */
#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/socket.h>
#include <time.h>
#include <unistd.h>

#include "jrxe.h"

/* The JVM's guard and shadow pages need most of the smallest stack. */
enum { MIN_STACK_BYTES = 128 * 1024, MIN_FREE_STACK_BYTES = 112 * 1024, SHUTDOWN_SECONDS = 2 };

#define USE_THE_DAEMON "use the daemon: `jrxe run` without --in-process."

static _Atomic enum { NOT_STARTED, STARTING, RUNNING, FAILED, FORKED, EXITING } state;
static jrxe_upcall *upcall;
static pthread_key_t attachment;

static __thread bool admitted;
static __thread bool in_java;
static __thread bool runs_exit;
static __thread struct { uintptr_t bottom; size_t bytes; } stack;
static __thread struct { int call; long handle; } last_awaited = {.call = -1};

bool jrxe_thread_runs_java(void)
{
    return in_java || (!admitted && jrxe_thread_is_jvms_own());
}

void jrxe_say(const char *format, ...)
{
    char line[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    dprintf(STDERR_FILENO, "jrxe: %s\n", line);
}

long jrxe_fail(enum fails fails, int error)
{
    errno = error;
    switch (fails) {
    case FAILS_WITH_ERRNO: return error;
    case FAILS_WITH_MINUS_ONE: return -1;
    case FAILS_WITH_MINUS_ERRNO: return -error;
    default: return 0;
    }
}

/* A child has none of the JVM's threads: its calls would seem to work, and hang at the first collection. */
static void on_fork_in_child(void)
{
    state = FORKED;
}

/*
 * An upcall would attach its thread by itself, but would also have `exit` detach it. That runs Java code, which hangs
 * in a forked child.
 */
static void on_exit_of_thread(void *unused)
{
    (void) unused;
    admitted = false;
    if (state == RUNNING)
        jrxe_detach_thread();
}

static void start(void)
{
    state = STARTING;
    pthread_key_create(&attachment, on_exit_of_thread);
    pthread_atfork(NULL, NULL, on_fork_in_child);
    upcall = jrxe_start_jvm();
    state = upcall ? RUNNING : FAILED;
}

static void find_stack(void)
{
    pthread_attr_t attributes;
    void *bottom = NULL;
    stack.bytes = SIZE_MAX;
    if (pthread_getattr_np(pthread_self(), &attributes) == 0) {
        pthread_attr_getstack(&attributes, &bottom, &stack.bytes);
        pthread_attr_destroy(&attributes);
    }
    stack.bottom = (uintptr_t) bottom;
}

/* On any stack but the thread's own, this gives more than the size of the thread's. */
static size_t free_stack_bytes(void)
{
    return (uintptr_t) __builtin_frame_address(0) - stack.bottom;
}

/* Anywhere else the JVM sees a stack overflow, and ends the process. */
static bool stack_suits_java(void)
{
    return free_stack_bytes() >= MIN_FREE_STACK_BYTES && free_stack_bytes() < stack.bytes;
}

/* A program may repeat a refused call in a loop, so each process is told only once. */
#define SAY_ONCE(...) \
    do { \
        static _Atomic pid_t told; \
        if (atomic_exchange(&told, getpid()) != getpid()) \
            jrxe_say(__VA_ARGS__); \
    } while (0)

/* Returns 0 if this thread may enter Java, which is started if need be, and otherwise an errno. */
static int admit(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (state == FORKED) {
        SAY_ONCE("Process %d cannot use RDMA: it was forked after its parent's first RDMA call, and the device "
                 "stays in the parent. Fork before the first call, or exec, or " USE_THE_DAEMON, getpid());
        return ENODEV;
    }
    if (in_java) {
        jrxe_say("A signal handler made an RDMA call while its thread was inside another. Set a flag there instead.");
        return EDEADLK;
    }
    if (stack.bytes == 0)
        find_stack();
    if (free_stack_bytes() >= stack.bytes) {
        SAY_ONCE("An RDMA call came from a stack that is not its thread's, such as a coroutine's. The in-process "
                 "library cannot run there, so " USE_THE_DAEMON);
        return EOPNOTSUPP;
    }
    if (!stack_suits_java()) {
        SAY_ONCE("A thread with %zu KiB left of a stack of %zu KiB cannot make RDMA calls. Leave it at least %d KiB, "
                 "or " USE_THE_DAEMON, free_stack_bytes() / 1024, stack.bytes / 1024, MIN_STACK_BYTES / 1024);
        return ENOMEM;
    }
    pthread_once(&once, start);
    if (state == FAILED)
        return ENODEV;
    if (!jrxe_attach_thread())
        return ENOMEM;
    pthread_setspecific(attachment, &attachment);
    admitted = true;
    return 0;
}

/* Cancelling a thread inside Java would corrupt the JVM, and threads that Java starts must not get the program's signals. */
static long enter_java(struct frame *frame)
{
    long result = 0;
    int cancel_state;
    sigset_t mask;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    frame->error = state == RUNNING && admitted && !in_java && stack_suits_java() ? 0 : admit();
    if (frame->error == 0) {
        if (!frame->data_path)
            jrxe_block_signals(&mask);
        in_java = true;
        result = upcall(frame);
        in_java = false;
        if (!frame->data_path)
            pthread_sigmask(SIG_SETMASK, &mask, NULL);
    }
    pthread_setcancelstate(cancel_state, NULL);
    return result;
}

/*
 * Returns 0 when the call should be tried again. Peeking gives O_NONBLOCK, SA_RESTART and cancellation the meaning
 * that they have for the kernel's descriptors.
 */
static int await(int descriptor)
{
    char byte;
    if (descriptor < 0) {
        poll(NULL, 0, 1);
        return 0;
    }
    ssize_t count = recv(descriptor, &byte, 1, MSG_PEEK);
    if (count > 0)
        return 0;
    if (count < 0 && (errno == EAGAIN || errno == EINTR))
        return errno;
    /* The channel was destroyed under its reader. The kernel leaves such a thread asleep, and rping counts on that. */
    pause();
    return EINTR;
}

/*
 * Whether a failure is most likely a thread's race with the end of its program. An event loop such as rping's comes
 * back to its channel just as the main thread destroys that, and would turn a clean exit into a failed one.
 */
static bool races_with_exit(const struct frame *frame)
{
    if (state == EXITING)
        return !runs_exit;
    return frame->error == EINVAL && frame->call == last_awaited.call && frame->arguments[0] == last_awaited.handle;
}

long jrxe_call(struct frame *frame)
{
    int callers_errno = errno;
    for (;; frame->resumed = true) {
        long result = enter_java(frame);
        if (frame->error == 0) {
            errno = callers_errno;
            return result;
        }
        if (races_with_exit(frame))
            sleep(SHUTDOWN_SECONDS);
        if (frame->error == MUST_WAIT && (int) result >= 0) {
            last_awaited.call = frame->call;
            last_awaited.handle = frame->arguments[0];
        }
        int error = frame->error == MUST_WAIT ? await((int) result) : frame->error;
        if (error)
            return jrxe_fail(frame->fails, error);
    }
}

static void *shut_down(void *unused)
{
    upcall(&(struct frame) {.call = jrxe_shutdown_call});
    return unused;
}

/*
 * Does what the kernel does for a process that ends, since Java's shutdown hooks never run: peers are disconnected.
 * It takes a thread and a deadline, because a signal handler may call exit while its thread holds the device's lock.
 */
__attribute__((destructor)) static void on_exit_of_process(void)
{
    pthread_t thread;
    struct timespec deadline;
    if (state != RUNNING)
        return;
    state = EXITING;
    runs_exit = true;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec += SHUTDOWN_SECONDS;
    if (jrxe_create_thread(&thread, shut_down) == 0)
        pthread_timedjoin_np(thread, NULL, &deadline);
}
