/* This process's connections to the daemon. A call borrows an idle one, so threads and signal handlers never share. */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "shim.h"

enum { CONNECTIONS = 16, MAX_VARIABLES = 64 };

struct connection {
    atomic_bool busy;
    bool open;
    int socket;
    struct identity identity;
    char text[JRXE_TEXT_BYTES];
    char directory[PATH_MAX];
};

static struct connection connections[CONNECTIONS];
static atomic_int process_id;
static _Atomic uint64_t process_token;
static _Atomic uintptr_t guard_page;
static atomic_bool has_reported_failure;
static atomic_bool has_reported_loss;

struct identity identity_of(int descriptor)
{
    struct stat status = {0};
    syscall(SYS_fstat, descriptor, &status);
    return (struct identity) {status.st_dev, status.st_ino};
}

bool has_identity(int descriptor, struct identity identity)
{
    struct identity actual = identity_of(descriptor);
    return actual.device == identity.device && actual.inode == identity.inode;
}

void print_error(const char *line)
{
    syscall(SYS_write, STDERR_FILENO, line, strlen(line));
}

void report_lost_daemon(void)
{
    if (!atomic_exchange(&has_reported_loss, true))
        print_error("jrxe: The daemon has ended, and this program's device with it. Open the device again, or restart "
                    "the program.\n");
}

static void disconnect(struct connection *connection)
{
    if (connection->open && has_identity(connection->socket, connection->identity))
        syscall(SYS_close, connection->socket);
    connection->open = false;
}

/* A child keeps the files that it inherits, as on Linux, but is a process of its own to the daemon. */
static void leave_parent(void)
{
    for (struct connection *connection = connections; connection < connections + CONNECTIONS; connection++) {
        disconnect(connection);
        connection->busy = false;
    }
    process_token = 0;
    guard_page = 0;
    process_id = getpid();
}

static void notice_process(void)
{
    int known = 0;
    int actual = getpid();
    if (atomic_compare_exchange_strong(&process_id, &known, actual))
        pthread_atfork(NULL, NULL, leave_parent);
    else if (known != actual)
        leave_parent(); /* after a fork that ran no handlers */
}

bool owns_memory(void)
{
    return process_id == getpid();
}

bool has_called_daemon(void)
{
    return process_token != 0 && owns_memory();
}

static uint64_t random_number(void)
{
    uint64_t number = 0;
    syscall(SYS_getrandom, &number, sizeof number, 0);
    return number | 1;
}

static uintptr_t map_page(uintptr_t near)
{
    return syscall(SYS_mmap, near, 1, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

/*
 * Every access that the daemon makes by process ID touches this page first, in the same system call. After an exec, or
 * in another process with our ID, the page is missing, and nothing is written. Its address is random even under a
 * debugger, and near enough to the usual mappings for the sanitizers.
 */
static void map_guard_page(void)
{
    const uintptr_t range = 1UL << 37;
    uintptr_t usual = map_page(0);
    uintptr_t offset = random_number() % range;
    uintptr_t near = usual > 2 * range ? usual - offset : usual + offset / 2;
    uintptr_t page = map_page(near & -(uintptr_t) getpagesize()); /* valgrind refuses a hint that is not aligned */
    uintptr_t none = 0;
    syscall(SYS_munmap, usual, 1);
    syscall(SYS_madvise, page, 1, MADV_DONTFORK);
    if (!atomic_compare_exchange_strong(&guard_page, &none, page))
        syscall(SYS_munmap, page, 1);
}

static void pass(struct request_message *message, struct jrxe_request *hello, enum jrxe_passed which, long descriptor)
{
    if (descriptor >= 0) {
        message->descriptors[message->descriptor_count++] = (int) descriptor;
        hello->length |= which;
    }
}

/* A process that is not dumpable, as after setuid, may not open its own memory. */
static long open_own(const char *path, int flags)
{
    long descriptor = syscall(SYS_openat, AT_FDCWD, path, flags | O_CLOEXEC);
    if (descriptor < 0 && errno == EACCES && prctl(PR_GET_DUMPABLE) != 1) {
        prctl(PR_SET_DUMPABLE, 1);
        descriptor = syscall(SYS_openat, AT_FDCWD, path, flags | O_CLOEXEC);
        prctl(PR_SET_DUMPABLE, 0);
    }
    return descriptor;
}

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

static const char *own_directory(void)
{
    static char directory[PATH_MAX];
    Dl_info library;
    const char *slash = dladdr(connections, &library) ? strrchr(library.dli_fname, '/') : NULL;
    for (int i = 0; slash && library.dli_fname + i < slash && i < PATH_MAX - 1; i++)
        directory[i] = library.dli_fname[i];
    return directory;
}

/* Connects, and introduces the process: its directory, its settings, and the files through which it is reached. */
static long say_hello(struct connection *connection, bool may_start)
{
    uint64_t none = 0;
    atomic_compare_exchange_strong(&process_token, &none, random_number());
    if (!guard_page)
        map_guard_page();
    struct jrxe_request hello = {
        .operation = JRXE_HELLO, .file = process_token, .address = guard_page, .answer = getpid()};
    if (syscall(SYS_getcwd, connection->directory, sizeof connection->directory) < 0)
        connection->directory[0] = '\0';
    struct iovec parts[2 + MAX_VARIABLES] = {{&hello, sizeof hello},
                                             {connection->directory, strlen(connection->directory) + 1}};
    struct request_message message = {.parts = parts, .part_count = 2};
    bool logs = false;
    for (char **variable = environ; variable && *variable && message.part_count < 2 + MAX_VARIABLES; variable++) {
        if (starts_with(*variable, "JRXE_")) {
            parts[message.part_count++] = (struct iovec) {*variable, strlen(*variable) + 1};
            logs |= starts_with(*variable, "JRXE_LOG=") || strstr(*variable, "-Djrxe.log=");
        }
    }
    pass(&message, &hello, JRXE_PASSES_MEMORY, open_own("/proc/thread-self/mem", O_RDWR));
    pass(&message, &hello, JRXE_PASSES_MAPS, open_own("/proc/thread-self/maps", O_RDONLY));
    if (logs)
        pass(&message, &hello, JRXE_PASSES_LOG, syscall(SYS_fcntl, STDERR_FILENO, F_DUPFD_CLOEXEC, 0));

    struct reply_message answer = {.text = connection->text, .text_capacity = sizeof connection->text};
    int socket = connect_to_daemon(own_directory(), may_start, &message, &answer);
    for (size_t i = 0; i < message.descriptor_count; i++)
        syscall(SYS_close, message.descriptors[i]);
    if (socket < 0 || answer.reply.result < 0) {
        syscall(SYS_close, socket);
        if (socket != NO_DAEMON && !atomic_exchange(&has_reported_failure, true))
            print_error(answer.text);
        return socket == NO_DAEMON ? -JRXE_LOST : -ENODEV;
    }
    if (answer.reply.result > 0)
        prctl(PR_SET_PTRACER, answer.reply.result); /* Yama would refuse a daemon that is not our ancestor */
    connection->socket = socket;
    connection->identity = identity_of(socket);
    connection->open = true;
    return 0;
}

static struct connection *borrow(void)
{
    for (;;) {
        for (struct connection *connection = connections; connection < connections + CONNECTIONS; connection++)
            if (!atomic_exchange(&connection->busy, true))
                return connection;
        syscall(SYS_sched_yield);
    }
}

static long call_on(struct connection *connection, struct jrxe_request *request, struct reply_message *reply)
{
    struct request_message message = {.parts = &(struct iovec) {request, sizeof *request}, .part_count = 1};
    /* Any other request is about a daemon that had the process's files. */
    bool may_start = request->operation == JRXE_SYSFS || request->operation == JRXE_OPEN;
    if (connection->open && has_identity(connection->socket, connection->identity)
        && exchange(connection->socket, &message, reply))
        return reply->reply.result;
    disconnect(connection);
    long failure = say_hello(connection, may_start);
    if (failure == 0 && exchange(connection->socket, &message, reply))
        return reply->reply.result;
    *reply = (struct reply_message) {.descriptors = {-1, -1, -1}};
    connection->text[0] = '\0';
    return failure ? failure : -JRXE_LOST;
}

long call_daemon(struct jrxe_request request, struct reply_message *reply, char *text, size_t text_capacity)
{
    int saved_errno = errno;
    notice_process();
    struct connection *connection = borrow();
    reply->text = connection->text;
    reply->text_capacity = sizeof connection->text;
    long result = call_on(connection, &request, reply);
    if (text && result >= 0 && !memccpy(text, connection->text, '\0', text_capacity))
        result = -ENAMETOOLONG;
    else if ((!text || result < 0) && connection->text[0])
        print_error(connection->text);
    connection->busy = false;
    errno = saved_errno;
    return result;
}

/* Posts that were not waited for still leave, as they do from pinned memory, and the log and capture are complete. */
__attribute__((destructor)) static void before_exit(void)
{
    struct reply_message reply;
    if (has_called_daemon() && has_opened_device())
        call_daemon((struct jrxe_request) {.operation = JRXE_EXIT}, &reply, NULL, 0);
}
