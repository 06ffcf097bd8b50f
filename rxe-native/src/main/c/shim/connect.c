/* System calls are made directly, because the C library's are cancellation points, and others interpose on them. */
#include "connect.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { ATTEMPTS = 2000, START_SECONDS = 120, BUILD_DIGITS = 16, CAUSE_BYTES = 400 };

#define FAIL(reply, format, ...) \
    ((void) snprintf((reply)->text, (reply)->text_capacity, "jrxe: " format "\n", ##__VA_ARGS__), DAEMON_UNUSABLE)

union passed {
    struct cmsghdr header;
    char bytes[CMSG_SPACE(MAX_PASSED * sizeof(int))];
};

struct daemon_address {
    struct sockaddr_un socket;
    socklen_t length;
};

static bool send_request(int connection, const struct request_message *request)
{
    union passed passed = {.bytes = {0}};
    struct msghdr message = {.msg_iov = request->parts, .msg_iovlen = request->part_count};
    if (request->descriptor_count > 0) {
        size_t bytes = request->descriptor_count * sizeof(int);
        passed.header.cmsg_len = CMSG_LEN(bytes);
        passed.header.cmsg_level = SOL_SOCKET;
        passed.header.cmsg_type = SCM_RIGHTS;
        memcpy(CMSG_DATA(&passed.header), request->descriptors, bytes);
        message.msg_control = &passed;
        message.msg_controllen = CMSG_SPACE(bytes);
    }
    return TEMP_FAILURE_RETRY(syscall(SYS_sendmsg, connection, &message, MSG_NOSIGNAL)) > 0;
}

bool exchange(int connection, const struct request_message *request, struct reply_message *reply)
{
    union passed passed = {.bytes = {0}};
    struct iovec parts[] = {{&reply->reply, sizeof reply->reply}, {reply->text, reply->text_capacity - 1}};
    struct msghdr message = {
        .msg_iov = parts, .msg_iovlen = 2, .msg_control = &passed, .msg_controllen = sizeof passed};
    if (!send_request(connection, request))
        return false;
    long bytes = TEMP_FAILURE_RETRY(syscall(SYS_recvmsg, connection, &message, MSG_CMSG_CLOEXEC));
    if (bytes < (long) sizeof reply->reply)
        return false;
    reply->text[bytes - sizeof reply->reply] = '\0';
    memset(reply->descriptors, -1, sizeof reply->descriptors);
    if (message.msg_controllen > 0 && passed.header.cmsg_type == SCM_RIGHTS)
        memcpy(reply->descriptors, CMSG_DATA(&passed.header), passed.header.cmsg_len - CMSG_LEN(0));
    return true;
}

int above_standard_streams(int descriptor)
{
    if (descriptor < 0 || descriptor > STDERR_FILENO)
        return descriptor;
    int moved = (int) syscall(SYS_fcntl, descriptor, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    syscall(SYS_close, descriptor);
    return moved;
}

/* The reply's text serves for the path, because this may run on a coroutine's small stack. */
static int open_in(const char *directory, const char *name, int flags, struct reply_message *reply)
{
    (void) snprintf(reply->text, reply->text_capacity, "%s/%s", directory, name);
    return above_standard_streams((int) syscall(SYS_openat, AT_FDCWD, reply->text, flags | O_CLOEXEC, 0600));
}

/* The name is abstract, so each network namespace has its own, and it goes with the daemon. */
static int find_address(const char *directory, struct daemon_address *address, struct reply_message *reply)
{
    char build[BUILD_DIGITS + 1] = {0};
    int file = open_in(directory, "daemon.id", O_RDONLY, reply);
    if (file < 0)
        return FAIL(reply, "Cannot read %s/daemon.id: %m. Start the program with `jrxe run` again.", directory);
    syscall(SYS_read, file, build, BUILD_DIGITS);
    syscall(SYS_close, file);
    *address = (struct daemon_address) {.socket.sun_family = AF_UNIX};
    int length =
        snprintf(address->socket.sun_path + 1, sizeof address->socket.sun_path - 1, "jrxe-%u-%s", geteuid(), build);
    address->length = offsetof(struct sockaddr_un, sun_path) + 1 + length;
    return 0;
}

static int new_socket(void)
{
    return above_standard_streams((int) syscall(SYS_socket, AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0));
}

/* Only one process can bind the name, so of many that find no daemon, one starts it. */
static int new_listener(const struct daemon_address *address)
{
    int listener = new_socket();
    if (syscall(SYS_bind, listener, &address->socket, address->length) == 0
        && syscall(SYS_listen, listener, SOMAXCONN) == 0)
        return listener;
    syscall(SYS_close, listener);
    return -1;
}

static void limit_waits(int connection, int seconds)
{
    struct timeval limit = {.tv_sec = seconds};
    syscall(SYS_setsockopt, connection, SOL_SOCKET, SO_RCVTIMEO, &limit, sizeof limit);
    syscall(SYS_setsockopt, connection, SOL_SOCKET, SO_SNDTIMEO, &limit, sizeof limit);
}

static void exec_daemon(const char *directory, int listener, char *option, struct reply_message *reply)
{
    char *environment[] = {NULL, NULL};
    for (char **variable = environ; variable && *variable; variable++)
        if (strncmp(*variable, "JRXE_JAVA_OPTS=", strlen("JRXE_JAVA_OPTS=")) == 0)
            environment[0] = *variable;
    syscall(SYS_dup3, listener, JRXE_LISTENER, 0);
    syscall(SYS_fcntl, JRXE_LISTENER, F_SETFD, 0);
    (void) snprintf(reply->text, reply->text_capacity, "%s/daemon.sh", directory);
    syscall(SYS_execve, "/bin/sh", (char *[]) {"sh", reply->text, option, NULL}, environment);
}

/* Leaves the starter's session, directory, cores, signal settings and descriptors, but for the listener and the log. */
static void detach(int listener, int log)
{
    static const uint64_t DEFAULT_ACTION[4], NO_SIGNALS;
    uint64_t every_core[16];
    memset(every_core, -1, sizeof every_core);
    syscall(SYS_setsid);
    syscall(SYS_chdir, "/");
    syscall(SYS_sched_setaffinity, 0, sizeof every_core, every_core);
    for (int number = 1; number < NSIG; number++)
        syscall(SYS_rt_sigaction, number, DEFAULT_ACTION, NULL, sizeof NO_SIGNALS);
    syscall(SYS_rt_sigprocmask, SIG_SETMASK, &NO_SIGNALS, NULL, sizeof NO_SIGNALS);
    syscall(SYS_dup3, log, STDOUT_FILENO, 0);
    syscall(SYS_dup3, log, STDERR_FILENO, 0);
    syscall(SYS_dup3, listener, JRXE_LISTENER, 0);
    syscall(SYS_close, STDIN_FILENO);
    syscall(SYS_openat, AT_FDCWD, "/dev/null", O_RDONLY);
    if (syscall(SYS_close_range, JRXE_LISTENER + 1, UINT_MAX, 0) != 0)
        for (long descriptor = JRXE_LISTENER + 1, end = sysconf(_SC_OPEN_MAX); descriptor < end; descriptor++)
            syscall(SYS_close, descriptor);
}

/*
 * Forks the daemon, sends 0 or an errno on the line, and waits to be killed. If it exited, valgrind would flush its
 * copy of the program's output, and print a report.
 */
static void run_first_child(int line, const char *directory, int listener, int log, struct reply_message *reply)
{
    long daemon = syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0);
    int error = daemon < 0 ? errno : 0;
    if (daemon == 0) {
        detach(listener, log);
        exec_daemon(directory, JRXE_LISTENER, NULL, reply);
    } else {
        syscall(SYS_write, line, &error, sizeof error);
        syscall(SYS_read, line, &error, sizeof error);
    }
    syscall(SYS_exit_group, 1);
}

/*
 * The daemon is the child of a child that ends at once. That one has no exit signal, so the program gets no SIGCHLD,
 * and its own waits never see it. No fork handler runs, and no debugger follows it.
 */
static bool spawn_daemon(const char *directory, int listener, int log, struct reply_message *reply)
{
    uint64_t every_signal = UINT64_MAX;
    uint64_t previous = 0;
    int lines[2];
    if (syscall(SYS_socketpair, AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, lines) != 0)
        return false;
    syscall(SYS_rt_sigprocmask, SIG_SETMASK, &every_signal, &previous, sizeof previous);
    long child = syscall(SYS_clone, CLONE_UNTRACED, 0, 0, 0, 0);
    if (child == 0) {
        syscall(SYS_close, lines[0]);
        run_first_child(lines[1], directory, listener, log, reply);
    }
    int error = child < 0 ? errno : ECHILD;
    syscall(SYS_close, lines[1]);
    if (child > 0) {
        syscall(SYS_read, lines[0], &error, sizeof error);
        syscall(SYS_kill, child, SIGKILL);
        syscall(SYS_wait4, child, NULL, __WALL, NULL);
    }
    syscall(SYS_close, lines[0]);
    syscall(SYS_rt_sigprocmask, SIG_SETMASK, &previous, NULL, sizeof previous);
    errno = error;
    return error == 0;
}

static int explain_failed_start(const char *directory, int log, long log_start, struct reply_message *reply)
{
    char cause[CAUSE_BYTES] = "it did not answer";
    long bytes = syscall(SYS_pread64, log, cause, sizeof cause - 1, log_start);
    if (bytes > 0)
        cause[bytes - 1] = '\0';
    for (char *c = cause; *c; c++)
        if (*c == '\n' || *c == '\t')
            *c = ' ';
    return FAIL(reply,
                "The daemon cannot start (%s). See %s/daemon.log and check JRXE_JAVA_OPTS and `ulimit -a`, or use "
                "`jrxe run --in-process`.",
                cause, directory);
}

/* Returns the connection, NO_DAEMON if nothing answers, or DAEMON_UNUSABLE. Nothing is sent to another user. */
static int greet(int connection, const struct request_message *first, struct reply_message *reply)
{
    struct ucred peer = {.uid = -1};
    socklen_t bytes = sizeof peer;
    syscall(SYS_getsockopt, connection, SOL_SOCKET, SO_PEERCRED, &peer, &bytes);
    int failure = NO_DAEMON;
    errno = 0;
    if (peer.uid != geteuid()) {
        failure = FAIL(reply,
                       "Process %d of user %d holds the socket of your daemon, so it is not used. Stop that "
                       "process, or use `jrxe run --in-process`.",
                       peer.pid, (int) peer.uid);
    } else if (exchange(connection, first, reply)) {
        limit_waits(connection, 0);
        return connection;
    } else if (errno == EAGAIN) {
        failure = FAIL(reply, "The daemon, process %d, did not answer in %d s. Continue or kill it.", peer.pid,
                       START_SECONDS);
    }
    syscall(SYS_close, connection);
    return failure;
}

static int dial(const struct daemon_address *address, struct reply_message *reply)
{
    int connection = new_socket();
    if (connection < 0)
        return FAIL(reply, "Cannot connect to the daemon: %m. Check `ulimit -n`.");
    limit_waits(connection, START_SECONDS);
    if (TEMP_FAILURE_RETRY(syscall(SYS_connect, connection, &address->socket, address->length)) == 0)
        return connection;
    int failure = errno == ECONNREFUSED ? NO_DAEMON
                                        : FAIL(reply, "Cannot connect to the daemon: %m. Use `jrxe run --in-process`.");
    syscall(SYS_close, connection);
    return failure;
}

/* Connections wait in the listener's backlog until the daemon is ready, and are reset if it fails. */
static int start_daemon(const char *directory, const struct daemon_address *address,
                        const struct request_message *first, struct reply_message *reply)
{
    int listener = new_listener(address);
    if (listener < 0)
        return NO_DAEMON;
    int log = open_in(directory, "daemon.log", O_RDWR | O_CREAT | O_APPEND, reply);
    long log_start = syscall(SYS_lseek, log, 0, SEEK_END);
    int connection = log < 0
        ? FAIL(reply, "Cannot write %s/daemon.log: %m. Set XDG_CACHE_HOME to a directory of yours.", directory)
        : spawn_daemon(directory, listener, log, reply)
        ? NO_DAEMON
        : FAIL(reply, "The daemon cannot start: %m. Check `ulimit -u`, or use `jrxe run --in-process`.");
    syscall(SYS_close, listener);
    if (connection == NO_DAEMON)
        connection = dial(address, reply);
    if (connection >= 0)
        connection = greet(connection, first, reply);
    if (connection == NO_DAEMON)
        connection = explain_failed_start(directory, log, log_start, reply);
    syscall(SYS_close, log);
    return connection;
}

int connect_to_daemon(const char *directory, bool may_start, const struct request_message *first,
                      struct reply_message *reply)
{
    struct daemon_address address;
    if (find_address(directory, &address, reply) != 0)
        return DAEMON_UNUSABLE;
    /* An attempt fails while another process is between its bind and its listen, or an idle daemon is exiting. */
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
        int connection = dial(&address, reply);
        if (connection >= 0)
            connection = greet(connection, first, reply);
        if (connection == NO_DAEMON && may_start)
            connection = start_daemon(directory, &address, first, reply);
        if (connection != NO_DAEMON || !may_start)
            return connection;
        syscall(SYS_nanosleep, &(struct timespec) {.tv_nsec = 1000000}, NULL);
    }
    return FAIL(reply,
                "Another program holds the daemon's socket, @%s. Find it with `ss -xap` and stop it, or use "
                "`jrxe run --in-process`.",
                address.socket.sun_path + 1);
}

void become_daemon(const char *directory, struct reply_message *reply)
{
    struct daemon_address address;
    if (find_address(directory, &address, reply) != 0)
        return;
    int listener = new_listener(&address);
    if (listener < 0) {
        (void) FAIL(reply, "A daemon is running already. End it with `jrxe daemon stop`.");
        return;
    }
    exec_daemon(directory, listener, "--foreground", reply);
    (void) FAIL(reply, "The daemon cannot start, because /bin/sh cannot: %m. Use `jrxe run --in-process`.");
}
