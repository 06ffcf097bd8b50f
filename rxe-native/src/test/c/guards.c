/* What a program may do wrong, and what the JVM must not do to a program. */
#include "check.h"

#include <locale.h>
#include <pthread.h>
#include <rdma/rsocket.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <time.h>
#include <ucontext.h>

SCENARIO(null_and_stale_handles_give_einval)
{
    struct ibv_context *context = open_device();
    struct ibv_pd *pd = ibv_alloc_pd(context);
    struct ibv_cq *cq = ibv_create_cq(context, 4, NULL, NULL, 0);
    struct ibv_qp_init_attr init = {.send_cq = cq, .recv_cq = cq, .qp_type = IBV_QPT_RC};
    struct ibv_qp *qp = ibv_create_qp(pd, &init);
    struct ibv_send_wr send = {.opcode = IBV_WR_SEND}, *bad;
    struct ibv_wc completion;
    CHECK(qp);
    CHECK_FAILS(ibv_alloc_pd(NULL), NULL, EINVAL);
    CHECK_FAILS(ibv_create_qp(pd, NULL), NULL, EINVAL);
    CHECK_FAILS(ibv_query_device(context, NULL), EINVAL, EINVAL);
    CHECK_FAILS(ibv_destroy_qp((struct ibv_qp *) cq), EINVAL, EINVAL);
    CHECK_FAILS(rdma_listen(NULL, 0), -1, EINVAL);
    CHECK_FAILS(ibv_destroy_cq(cq), EBUSY, EBUSY);
    CHECK_FAILS(ibv_dealloc_pd(pd), EBUSY, EBUSY);

    CHECK(ibv_destroy_qp(qp) == 0 && ibv_destroy_cq(cq) == 0);
    CHECK(ibv_create_cq(context, 4, NULL, NULL, 0) != cq);
    CHECK_FAILS(ibv_destroy_qp(qp), EINVAL, EINVAL);
    CHECK_FAILS(ibv_post_send(qp, &send, &bad), EINVAL, EINVAL);
    CHECK_FAILS(ibv_poll_cq(cq, 1, &completion), -EINVAL, EINVAL);

    CHECK(ibv_close_device(context) == 0);
    CHECK_FAILS(ibv_dealloc_pd(pd), EINVAL, EINVAL);
    CHECK_FAILS(ibv_close_device(context), -1, EINVAL);
}

SCENARIO(memory_that_the_device_cannot_touch_gives_efault)
{
    struct ibv_pd *pd = ibv_alloc_pd(open_device());
    /* The two sizes are checked in different ways. */
    for (size_t part = 1 << 16; part <= 1 << 27; part <<= 11) {
        char *memory = mmap(NULL, 3 * part, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
        CHECK(mprotect(memory + part, part, PROT_READ) == 0);
        CHECK(ibv_reg_mr(pd, memory + 1, part - 1, IBV_ACCESS_LOCAL_WRITE));
        CHECK_FAILS(ibv_reg_mr(pd, memory + 1, part, IBV_ACCESS_LOCAL_WRITE), NULL, EFAULT);
        CHECK(ibv_reg_mr(pd, memory, 3 * part, IBV_ACCESS_REMOTE_READ));
        CHECK(mprotect(memory + part, part, PROT_NONE) == 0);
        CHECK_FAILS(ibv_reg_mr(pd, memory, 3 * part, 0), NULL, EFAULT);
        CHECK(munmap(memory + part, 4096) == 0);
        CHECK_FAILS(ibv_reg_mr(pd, memory + part, 4096, 0), NULL, EFAULT);
    }
    CHECK_FAILS(ibv_reg_mr(pd, NULL, 4096, 0), NULL, EFAULT);
    CHECK_FAILS(ibv_reg_mr(pd, &pd, SIZE_MAX, 0), NULL, EFAULT);
}

SCENARIO(what_is_missing_gives_eopnotsupp)
{
    struct ibv_context *context = open_device();
    struct ibv_pd *pd = ibv_alloc_pd(context);
    struct ibv_cq_init_attr_ex timed = {.cqe = 1, .wc_flags = IBV_WC_EX_WITH_COMPLETION_TIMESTAMP};
    CHECK_FAILS(ibv_reg_mr(pd, &pd, 8, IBV_ACCESS_ON_DEMAND), NULL, EOPNOTSUPP);
    CHECK_FAILS(ibv_create_qp(pd, &(struct ibv_qp_init_attr) {.qp_type = IBV_QPT_XRC_SEND}), NULL, EOPNOTSUPP);
    CHECK_FAILS(ibv_create_cq_ex(context, &timed), NULL, EOPNOTSUPP);
    CHECK_FAILS(ibv_import_pd(context, 1), NULL, EOPNOTSUPP);
    CHECK_FAILS(ibv_reg_dmabuf_mr(pd, 0, 8, 0, 0, 0), NULL, EOPNOTSUPP);
    CHECK_FAILS(rsocket(AF_INET, SOCK_STREAM, 0), -1, EOPNOTSUPP);
}

static void run_in_child(void (*task)(void))
{
    int status;
    if (fork() == 0) {
        task();
        exit(0);
    }
    CHECK(wait(&status) > 0 && status == 0);
}

static void use_device(void)
{
    CHECK(ibv_alloc_pd(open_device()));
}

static void be_refused(void)
{
    CHECK_FAILS(ibv_get_device_list(NULL), NULL, ENODEV);
    CHECK_FAILS(rdma_create_event_channel(), NULL, ENODEV);
}

SCENARIO(fork_before_and_after_the_first_call)
{
    CHECK(ibv_fork_init() == 0);
    run_in_child(use_device);
    use_device();
    run_in_child(be_refused);
    use_device();
}

static void *keep_the_jvm_busy(void *context)
{
    for (;;)
        CHECK(ibv_destroy_cq(ibv_create_cq(context, 1000, NULL, NULL, 0)) == 0);
}

static void do_nothing(void)
{
}

/* A child inherits the JVM's locks in whatever state they are, so not even its exit may touch them. */
SCENARIO(children_of_a_busy_process_can_exit)
{
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, keep_the_jvm_busy, open_device()) == 0);
    for (int i = 0; i < 200; i++)
        run_in_child(do_nothing);
}

static sigjmp_buf recovery;

static void recover(int number)
{
    siglongjmp(recovery, number);
}

static void fault(void)
{
    *(volatile char *) mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) = 1;
}

SCENARIO(a_late_fault_handler_stays_behind_the_jvms)
{
    struct sigaction current;
    use_device();
    CHECK(signal(SIGSEGV, recover) == SIG_DFL);
    CHECK(sigaction(SIGSEGV, NULL, &current) == 0 && current.sa_handler == recover);
    if (sigsetjmp(recovery, true) == 0) {
        fault();
        CHECK(false);
    }

    /* The kernel's own record shows that the JVM still sees each fault first. */
    struct { void *handler; char rest[24]; } installed;
    CHECK(syscall(SYS_rt_sigaction, SIGSEGV, NULL, &installed, 8) == 0 && installed.handler != recover);
}

static void forbid_core_files(void)
{
    setrlimit(RLIMIT_CORE, &(struct rlimit) {0, 0});
}

SCENARIO(crash)
{
    forbid_core_files();
    use_device();
    fault();
}

SCENARIO(pass_a_wild_pointer)
{
    forbid_core_files();
    ibv_query_device(open_device(), mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
}

static int use_stack(int kibibytes)
{
    volatile char frame[1024] = {1};
    return kibibytes == 0 ? 0 : use_stack(kibibytes - 1) + frame[0];
}

SCENARIO(the_process_keeps_its_signals_locale_limits_and_stack)
{
    struct rlimit files = {200, 1000};
    struct sigaction action;
    int signals[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGPIPE, SIGXFSZ, SIGUSR2};
    for (int i = 0; i < 7; i++)
        signal(signals[i], SIG_DFL);
    CHECK(setrlimit(RLIMIT_NOFILE, &files) == 0);
    setenv("LC_ALL", "C.UTF-8", true);
    setenv("JAVA_TOOL_OPTIONS", "-XX:NoSuchFlag", true);
    errno = EDOM;

    use_device();

    CHECK(errno == EDOM);
    for (int i = 0; i < 7; i++)
        CHECK(sigaction(signals[i], NULL, &action) == 0 && action.sa_handler == SIG_DFL);
    CHECK(getrlimit(RLIMIT_NOFILE, &files) == 0 && files.rlim_cur == 200);
    CHECK(strcmp(setlocale(LC_ALL, NULL), "C") == 0);
    CHECK(strcmp(getenv("JAVA_TOOL_OPTIONS"), "-XX:NoSuchFlag") == 0);
    CHECK(!getenv("_JAVA_SR_SIGNUM"));
    CHECK(use_stack(4096) == 4096);

    /* If any thread of the JVM took this signal, it would end the process. */
    sigset_t alarm_only;
    sigemptyset(&alarm_only);
    sigaddset(&alarm_only, SIGALRM);
    sigprocmask(SIG_BLOCK, &alarm_only, NULL);
    kill(getpid(), SIGALRM);
    CHECK(sigwaitinfo(&alarm_only, NULL) == SIGALRM);
}

/* The kernel gives a signal to any thread that does not block it. */
SCENARIO(a_blocked_sigusr2_stays_pending)
{
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, SIGUSR2);
    sigprocmask(SIG_BLOCK, &only, NULL);
    use_device();

    kill(getpid(), SIGUSR2);
    CHECK(sigtimedwait(&only, NULL, &(struct timespec) {0}) == SIGUSR2);
}

SCENARIO(most_of_a_limited_address_space_stays_the_programs)
{
    const size_t gibibyte = 1 << 30;
    CHECK(setrlimit(RLIMIT_AS, &(struct rlimit) {4 * gibibyte, 4 * gibibyte}) == 0);
    use_device();
    CHECK(mmap(NULL, 2 * gibibyte, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) != MAP_FAILED);
}

SCENARIO(the_jvm_makes_no_attach_socket)
{
    char path[64];
    snprintf(path, sizeof path, "/tmp/.java_pid%d", getpid());
    use_device();
    CHECK_FAILS(access(path, F_OK), -1, ENOENT);
}

static void ignore(int number)
{
    (void) number;
}

static void *await_event(void *channel)
{
    struct rdma_cm_event *event;
    rdma_get_cm_event(channel, &event);
    return NULL;
}

SCENARIO(a_wait_can_be_interrupted_cancelled_or_declined)
{
    struct rdma_event_channel *channel = rdma_create_event_channel();
    struct rdma_cm_event *event;
    pthread_t thread;
    void *result;
    sigaction(SIGALRM, &(struct sigaction) {.sa_handler = ignore}, NULL);
    setitimer(ITIMER_REAL, &(struct itimerval) {{0, 10000}, {0, 10000}}, NULL);
    CHECK_FAILS(rdma_get_cm_event(channel, &event), -1, EINTR);
    setitimer(ITIMER_REAL, &(struct itimerval) {0}, NULL);

    for (int i = 0; i < 50; i++) {
        CHECK(pthread_create(&thread, NULL, await_event, channel) == 0);
        usleep(i * 20);
        CHECK(pthread_cancel(thread) == 0 && pthread_join(thread, &result) == 0 && result == PTHREAD_CANCELED);
    }

    fcntl(channel->fd, F_SETFL, O_NONBLOCK);
    CHECK_FAILS(rdma_get_cm_event(channel, &event), -1, EAGAIN);
}

static void *destroy_channel(void *channel)
{
    rdma_destroy_event_channel(channel);
    return NULL;
}

SCENARIO(an_event_loop_that_finds_its_channel_gone_leaves_time_to_exit)
{
    struct rdma_event_channel *channel = rdma_create_event_channel();
    struct rdma_cm_event *event;
    pthread_t thread;
    fcntl(channel->fd, F_SETFL, O_NONBLOCK);
    CHECK_FAILS(rdma_get_cm_event(channel, &event), -1, EAGAIN);
    CHECK(pthread_create(&thread, NULL, destroy_channel, channel) == 0 && pthread_join(thread, NULL) == 0);

    struct timespec before, after;
    clock_gettime(CLOCK_MONOTONIC, &before);
    CHECK_FAILS(rdma_get_cm_event(channel, &event), -1, EINVAL);
    clock_gettime(CLOCK_MONOTONIC, &after);
    CHECK(after.tv_sec - before.tv_sec >= 2);
}

static void *call_with_too_little_stack(void *context)
{
    CHECK_FAILS(ibv_alloc_pd(context), NULL, ENOMEM);
    return NULL;
}

SCENARIO(call_from_a_small_stack)
{
    pthread_t thread;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    CHECK(pthread_attr_setstacksize(&attributes, 64 * 1024) == 0);
    CHECK(pthread_create(&thread, &attributes, call_with_too_little_stack, open_device()) == 0);
    pthread_join(thread, NULL);
}

static void call_at_the_end_of_the_stack(struct ibv_context *context, char *bottom)
{
    volatile char filler[(char *) __builtin_frame_address(0) - bottom - 64 * 1024];
    filler[0] = 0;
    CHECK_FAILS(ibv_alloc_pd(context), NULL, ENOMEM + filler[0]);
}

static void *call_at_both_ends_of_the_stack(void *context)
{
    pthread_attr_t attributes;
    void *bottom;
    size_t bytes;
    CHECK(pthread_getattr_np(pthread_self(), &attributes) == 0 && !pthread_attr_getstack(&attributes, &bottom, &bytes));
    CHECK(ibv_alloc_pd(context));
    call_at_the_end_of_the_stack(context, bottom);
    CHECK(ibv_alloc_pd(context));
    return NULL;
}

SCENARIO(call_from_a_nearly_full_stack)
{
    pthread_t thread;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    CHECK(pthread_attr_setstacksize(&attributes, 128 * 1024) == 0);
    CHECK(pthread_create(&thread, &attributes, call_at_both_ends_of_the_stack, open_device()) == 0);
    pthread_join(thread, NULL);
}

static void be_refused_on_this_stack(void)
{
    CHECK_FAILS(ibv_get_device_list(NULL), NULL, EOPNOTSUPP);
}

SCENARIO(call_from_a_coroutine_before_and_after_the_first_call)
{
    static char own_stack[512 * 1024];
    for (int round = 0; round < 2; round++) {
        ucontext_t thread, coroutine;
        getcontext(&coroutine);
        coroutine.uc_stack = (stack_t) {.ss_sp = own_stack, .ss_size = sizeof own_stack};
        coroutine.uc_link = &thread;
        makecontext(&coroutine, be_refused_on_this_stack, 0);
        CHECK(swapcontext(&thread, &coroutine) == 0);
        use_device();
    }
}

static struct ibv_context *context_for_exit;

static void close_at_exit(void)
{
    printf("closed: %d\n", ibv_close_device(context_for_exit));
}

SCENARIO(exit_with_a_handler_that_uses_the_device)
{
    atexit(close_at_exit);
    context_for_exit = open_device();
    exit(7);
}

/* Exported, but declared only in a private header. */
int ibv_read_sysfs_file(const char *directory, const char *name, char *text, size_t room);

SCENARIO(print_the_devices_name_and_files)
{
    struct ibv_device *device = open_device()->device;
    char text[64];
    CHECK(ibv_read_sysfs_file(device->ibdev_path, "ports/1/gid_attrs/types/0", text, sizeof text) > 0);
    CHECK(access("/dev/infiniband/uverbs0", R_OK | W_OK) == 0);
    printf("%s: %s\n", ibv_get_device_name(device), text);
}

static void check_stat(const char *path, int expected)
{
    /* Today's headers no longer declare these. Version 0 is the kernel's layout. */
    const char *by_path[] = {"__xstat", "__xstat64", "__lxstat", "__lxstat64"};
    const char *by_directory[] = {"__fxstatat", "__fxstatat64"};
    struct stat status;
    for (int i = 0; i < 4; i++) {
        int (*function)(int, const char *, struct stat *) = dlsym(RTLD_DEFAULT, by_path[i]);
        CHECK(function && function(0, path, &status) == expected);
    }
    for (int i = 0; i < 2; i++) {
        int (*function)(int, int, const char *, struct stat *, int) = dlsym(RTLD_DEFAULT, by_directory[i]);
        CHECK(function && function(0, AT_FDCWD, path, &status, 0) == expected);
    }
}

SCENARIO(the_stat_of_older_binaries_finds_the_device)
{
    check_stat("/dev/infiniband/uverbs0", 0);
    check_stat("/dev/infiniband/uverbs99", -1);
    check_stat("/dev/null", 0);
}
