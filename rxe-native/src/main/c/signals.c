/*
 * Shares the signals between the program and the JVM. The JVM needs the fault signals, since its null checks and
 * safepoints are faults. It passes on those that are not its own, and from here they reach the program's handler or
 * end the process as they always would. It also keeps two real-time signals. The rest stay the program's.
 */
#include <dlfcn.h>
#include <pthread.h>
#include <unistd.h>

#include "jrxe.h"

static const int FAULTS[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL};
static const int TAKEN_NEEDLESSLY[] = {SIGPIPE, SIGXFSZ};

#define FOR_EACH(number, signals) \
    for (const int *number = signals; number < signals + sizeof signals / sizeof *signals; number++)

static struct sigaction programs_action[NSIG];
static jrxe_fault_hook **preload_hook;
static pid_t jvms_process;

void jrxe_block_signals(sigset_t *previous)
{
    sigset_t blocked;
    sigfillset(&blocked);
    FOR_EACH(number, FAULTS)
        sigdelset(&blocked, *number);
    pthread_sigmask(SIG_BLOCK, &blocked, previous);
}

static void die_of(int number)
{
    if (preload_hook)
        *preload_hook = NULL;
    sigaction(number, &(struct sigaction) {.sa_handler = SIG_DFL}, NULL);
    raise(number);
}

static void on_fault_that_is_not_the_jvms(int number, siginfo_t *info, void *context)
{
    struct sigaction action = programs_action[number];
    bool was_sent = info->si_code <= 0;
    if (!was_sent && jrxe_thread_runs_java())
        jrxe_say("The device could not touch the memory at %p. Either a call was given a wild pointer, or memory "
                 "was unmapped or protected while it was still registered.", info->si_addr);
    if (action.sa_handler == SIG_IGN && was_sent)
        return;
    if (action.sa_handler == SIG_DFL || action.sa_handler == SIG_IGN) {
        die_of(number);
        return;
    }
    if (action.sa_flags & SA_RESETHAND)
        programs_action[number].sa_handler = SIG_DFL;
    pthread_sigmask(SIG_BLOCK, &action.sa_mask, NULL);
    if (action.sa_flags & SA_SIGINFO)
        action.sa_sigaction(number, info, context);
    else
        action.sa_handler(number);
}

static bool record_programs_action(int number, const struct sigaction *action, struct sigaction *previous)
{
    /* A child of vfork shares this memory, and resets its handlers before it execs. */
    if (getpid() != jvms_process)
        return false;
    struct sigaction before = programs_action[number];
    if (action)
        programs_action[number] = *action;
    if (previous)
        *previous = before;
    return true;
}

void jrxe_before_jvm_takes_signals(void)
{
    struct sigaction forward = {.sa_sigaction = on_fault_that_is_not_the_jvms, .sa_flags = SA_SIGINFO};
    FOR_EACH(number, FAULTS)
        sigaction(*number, &forward, &programs_action[*number]);
    FOR_EACH(number, TAKEN_NEEDLESSLY)
        sigaction(*number, NULL, &programs_action[*number]);
}

void jrxe_after_jvm_took_signals(void)
{
    FOR_EACH(number, TAKEN_NEEDLESSLY)
        sigaction(*number, &programs_action[*number], NULL);
    jvms_process = getpid();
    preload_hook = dlsym(RTLD_DEFAULT, "jrxe_preload_fault_hook");
    if (preload_hook)
        *preload_hook = record_programs_action;
}
