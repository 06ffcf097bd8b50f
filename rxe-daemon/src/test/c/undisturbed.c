/* Using the device leaves a program's stacks, signals, threads, children and limits as they were. */
#include "cm.h"
#include "scenario.h"

#include <dirent.h>
#include <limits.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <ucontext.h>

static void use_everything(void)
{
    use_verbs();
    use_cm();
}

static void *use_everything_in_thread(void *unused)
{
    use_everything();
    return unused;
}

/* ---- Stacks ---- */

static ucontext_t scheduler, coroutine;

static void prepare_coroutine(void (*body)(void), size_t stack_bytes)
{
    /* The guard is wider than any likely frame, so that an overflow faults. */
    uint8_t *guard = map_private(MIB + stack_bytes);
    CHECK(mprotect(guard, MIB, PROT_NONE) == 0 && getcontext(&coroutine) == 0);
    coroutine.uc_stack = (stack_t) {.ss_sp = guard + MIB, .ss_size = stack_bytes};
    coroutine.uc_link = &scheduler;
    makecontext(&coroutine, body, 0);
}

static void *resume_coroutine(void *unused)
{
    CHECK(swapcontext(&scheduler, &coroutine) == 0);
    return unused;
}

SCENARIO(a_coroutine_makes_every_call)
{
    prepare_coroutine(use_everything, MIB);
    resume_coroutine(NULL);
}

SCENARIO(a_coroutine_needs_only_16_kib_of_stack)
{
    prepare_coroutine(use_everything, 16 * KIB);
    resume_coroutine(NULL);
}

enum { RESUMPTIONS = 8 };

static void exchange_and_yield(void)
{
    for (int i = 0; i < RESUMPTIONS; i++) {
        exchange(&requester, &responder, i);
        CHECK(swapcontext(&coroutine, &scheduler) == 0);
    }
}

SCENARIO(a_coroutine_moves_between_threads)
{
    connect_pair();
    prepare_coroutine(exchange_and_yield, 64 * KIB);
    for (int i = 0; i < RESUMPTIONS; i++)
        join_thread(start_thread(resume_coroutine, NULL));
}

SCENARIO(a_thread_needs_only_the_smallest_stack)
{
    pthread_attr_t attributes;
    pthread_t thread;
    CHECK(pthread_attr_init(&attributes) == 0 && pthread_attr_setstacksize(&attributes, PTHREAD_STACK_MIN) == 0);
    CHECK(pthread_attr_setguardsize(&attributes, MIB) == 0);
    CHECK(pthread_create(&thread, &attributes, use_everything_in_thread, NULL) == 0);
    join_thread(thread);
}

/* ---- Signals ---- */

/* A thread that had not blocked them would take these signals, and the process would die. */
SCENARIO(blocked_signals_wait_for_signalfd)
{
    const int numbers[] = {SIGHUP, SIGINT, SIGQUIT, SIGUSR1, SIGUSR2, SIGPIPE, SIGTERM, SIGIO, SIGRTMIN, SIGRTMAX};
    sigset_t blocked;
    sigfillset(&blocked);
    sigdelset(&blocked, SIGALRM);
    CHECK(sigprocmask(SIG_BLOCK, &blocked, NULL) == 0);
    int signals = signalfd(-1, &blocked, 0);
    use_everything();
    CHECK(signals >= 0 && !is_readable(signals, 0));

    connect_pair();
    for (int i = 0; i < LENGTH(numbers); i++) {
        struct signalfd_siginfo taken;
        CHECK(kill(getpid(), numbers[i]) == 0);
        exchange(&requester, &responder, i);
        CHECK(is_readable(signals, PATIENCE_MILLIS) && read(signals, &taken, sizeof taken) == sizeof taken);
        CHECK_EQUAL(taken.ssi_signo, numbers[i]);
    }
}

SCENARIO(handlers_and_the_signal_mask_stay_as_they_were)
{
    struct sigaction before[NSIG] = {0};
    sigset_t mask;
    stack_t alternate_before, alternate_after;
    CHECK(sigemptyset(&mask) == 0 && sigaddset(&mask, SIGUSR2) == 0 && sigprocmask(SIG_SETMASK, &mask, NULL) == 0);
    CHECK(sigaltstack(NULL, &alternate_before) == 0);
    for (int number = 1; number < NSIG; number++)
        sigaction(number, NULL, &before[number]); /* fails for those that the C library keeps */

    use_everything();
    CHECK(sigprocmask(SIG_BLOCK, NULL, &mask) == 0 && sigaltstack(NULL, &alternate_after) == 0);
    CHECK(alternate_after.ss_sp == alternate_before.ss_sp);
    for (int number = 1; number < NSIG; number++) {
        struct sigaction after = {0};
        sigaction(number, NULL, &after);
        CHECK(after.sa_handler == before[number].sa_handler);
        CHECK_EQUAL(sigismember(&mask, number), number == SIGUSR2);
    }
}

enum { INTERRUPTIONS = 200 };
static atomic_int interruptions;

static void use_verbs_in_handler(int unused)
{
    int saved = errno;
    CHECK_EQUAL(state_of(requester.qp), IBV_QPS_RTS);
    write_and_read_back(&requester, requester.peer.buffer, 100, interruptions);
    interruptions++;
    errno = saved;
}

static void *interrupt_repeatedly(void *thread)
{
    for (int i = 1; i <= INTERRUPTIONS; i++) {
        CHECK(pthread_kill(*(pthread_t *) thread, SIGUSR1) == 0);
        AWAIT(interruptions == i);
    }
    return NULL;
}

/* The handler interrupts another call, which must neither fail with EINTR nor swap answers with it. */
SCENARIO(a_signal_handler_calls_verbs_in_the_middle_of_a_call)
{
    pthread_t self = pthread_self();
    connect_pair();
    struct endpoint idle = open_endpoint();
    CHECK(sigaction(SIGUSR1, &(struct sigaction) {.sa_handler = use_verbs_in_handler}, NULL) == 0);
    pthread_t interrupter = start_thread(interrupt_repeatedly, &self);
    for (int64_t deadline = now_millis() + PATIENCE_MILLIS; interruptions < INTERRUPTIONS;) {
        CHECK(now_millis() < deadline);
        CHECK_EQUAL(state_of(idle.qp), IBV_QPS_INIT);
    }
    join_thread(interrupter);
}

/* ---- Threads and children ---- */

static int count_entries(const char *path)
{
    DIR *directory = opendir(path);
    CHECK(directory);
    int count = 0;
    for (struct dirent *entry; (entry = readdir(directory));)
        count += entry->d_name[0] != '.';
    CHECK(closedir(directory) == 0);
    return count;
}

SCENARIO(no_thread_is_started)
{
    int threads = count_entries("/proc/self/task");
    use_everything();
    CHECK_EQUAL(count_entries("/proc/self/task"), threads);
}

SCENARIO(no_child_and_no_sigchld_appear)
{
    sigset_t signals;
    CHECK(sigemptyset(&signals) == 0 && sigaddset(&signals, SIGCHLD) == 0
          && sigprocmask(SIG_BLOCK, &signals, NULL) == 0);
    use_everything();
    CHECK(sigpending(&signals) == 0 && !sigismember(&signals, SIGCHLD));
    CHECK_FAILS(waitpid(-1, NULL, WNOHANG | __WALL), -1, ECHILD);
}

static void *outlive_main(void *unused)
{
    AWAIT(thread_state(getpid()) == 'Z');
    exchange(&requester, &responder, 1);
    return use_everything_in_thread(unused);
}

/* The process's ID then names a thread with no memory. The process exits 0 when its last thread ends. */
SCENARIO(threads_go_on_after_pthread_exit_in_main)
{
    connect_pair();
    start_thread(outlive_main, NULL);
    pthread_exit(NULL);
}

static void *connect_pair_in_thread(void *unused)
{
    connect_pair();
    return unused;
}

SCENARIO(objects_outlive_the_thread_that_made_them)
{
    join_thread(start_thread(connect_pair_in_thread, NULL));
    exchange(&requester, &responder, 1);
}

static void *query_once(void *unused)
{
    CHECK_EQUAL(state_of(requester.qp), IBV_QPS_RTS);
    return unused;
}

SCENARIO(threads_that_have_ended_hold_no_descriptors)
{
    connect_pair();
    CHECK(setrlimit(RLIMIT_NOFILE, &(struct rlimit) {64, 64}) == 0);
    for (int i = 0; i < 200; i++)
        join_thread(start_thread(query_once, NULL));
}

SCENARIO(opening_and_closing_the_device_leaks_no_descriptor)
{
    use_verbs();
    int descriptors = count_entries("/proc/self/fd");
    for (int i = 0; i < 10; i++)
        use_verbs();
    CHECK_EQUAL(count_entries("/proc/self/fd"), descriptors);
}

/* Each call's answer differs from thread to thread, so an answer that reached the wrong one would show. */
static void *work_on_shared_context(void *unused)
{
    struct endpoint end = requester;
    end.buffer = map_private(PAGE);
    CHECK(end.cq = ibv_create_cq(end.context, 4, NULL, NULL, 0));
    for (uint32_t round = 0; round < 10; round++) {
        struct ibv_qp_attr attributes;
        end.mr = register_memory(end.pd, end.buffer, PAGE, FULL_ACCESS);
        create_qp(&end);
        connect_to(&end, contact_of(&end));
        CHECK(ibv_query_qp(end.qp, &attributes, IBV_QP_DEST_QPN, &(struct ibv_qp_init_attr) {0}) == 0);
        CHECK_EQUAL(attributes.dest_qp_num, end.qp->qp_num);
        write_and_read_back(&end, target_in(end.mr, 2000), 2000, end.qp->qp_num);
        CHECK(ibv_destroy_qp(end.qp) == 0 && ibv_dereg_mr(end.mr) == 0);
    }
    return unused;
}

static void run_in_threads(void *(*body)(void *) )
{
    pthread_t threads[16];
    for (int i = 0; i < LENGTH(threads); i++)
        threads[i] = start_thread(body, NULL);
    for (int i = 0; i < LENGTH(threads); i++)
        join_thread(threads[i]);
}

SCENARIO(many_threads_share_one_context)
{
    requester = open_endpoint();
    run_in_threads(work_on_shared_context);
}

static void *use_verbs_in_thread(void *unused)
{
    use_verbs();
    return unused;
}

SCENARIO(many_threads_make_the_first_call_at_once)
{
    run_in_threads(use_verbs_in_thread);
}

/* ---- Limits ---- */

SCENARIO(an_address_space_of_256_mib_is_enough)
{
    CHECK(setrlimit(RLIMIT_AS, &(struct rlimit) {256 * MIB, 256 * MIB}) == 0);
    use_everything();
}

/* A device is no file, so a limit on the size of files raises no SIGXFSZ. */
SCENARIO(a_limit_on_file_size_does_not_apply)
{
    struct rlimit usual;
    CHECK(getrlimit(RLIMIT_FSIZE, &usual) == 0);
    CHECK(setrlimit(RLIMIT_FSIZE, &(struct rlimit) {MIB, usual.rlim_max}) == 0);
    connect_pair(.depth = 8192);
    exchange(&requester, &responder, 1);
}
