/*
 * The descriptors that stand for the daemon's files. A uverbs file is a memfd that holds its rings, so that mmap needs
 * no help. The others are sockets that carry only readiness, so that poll, O_NONBLOCK, signals and cancellation work.
 */
#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "shim.h"

enum { BLOCK_FILES = 1024, BLOCKS = 1024 };

/* From ib_user_verbs.h, rdma_user_cm.h and verbs.h. */
enum { POST_SEND = 28, GET_EVENT = 12, EVENT_DEVICE_FATAL = 8 };

/* From rdma_user_ioctl_cmds.h. */
#define RDMA_VERBS_IOCTL 0xC0181B01

struct post_send {
    uint32_t command, words;
    uint64_t response;
    uint32_t qp_handle, wr_count, sge_count, wqe_size;
};

struct async_event {
    uint64_t element;
    uint32_t type, reserved;
};

struct file {
    _Atomic enum jrxe_kind kind;
    uint64_t number;
    struct identity identity;
    atomic_bool is_lost;
    /* Only a uverbs file has these. */
    int doorbell_socket;
    struct identity doorbell_identity;
    _Atomic uint8_t *header;
};

static _Atomic(struct file *) blocks[BLOCKS];
static atomic_bool has_opened;

static long fail(long negative_errno)
{
    errno = negative_errno == -JRXE_LOST ? EIO : (int) -negative_errno;
    return -1;
}

static void *map(size_t bytes, int flags, int descriptor)
{
    long address = syscall(SYS_mmap, NULL, bytes, PROT_READ | PROT_WRITE, flags, descriptor, 0);
    return address == -1 ? NULL : (void *) address;
}

/* What was last known to be behind a descriptor. For a program's own files this is all that the shim costs. */
static struct file *remembered(int descriptor)
{
    struct file *block = (unsigned) descriptor < BLOCKS * BLOCK_FILES ? blocks[descriptor / BLOCK_FILES] : NULL;
    return block && block[descriptor % BLOCK_FILES].kind ? &block[descriptor % BLOCK_FILES] : NULL;
}

static void forget(struct file *file)
{
    if (owns_memory() && atomic_exchange(&file->kind, JRXE_NO_FILE) == JRXE_UVERBS) {
        if (has_identity(file->doorbell_socket, file->doorbell_identity))
            syscall(SYS_close, file->doorbell_socket);
        syscall(SYS_munmap, file->header, JRXE_HEADER_BYTES);
    }
}

static struct file *file_behind(int descriptor)
{
    struct file *file = remembered(descriptor);
    if (file && !has_identity(descriptor, file->identity)) {
        forget(file);
        return NULL;
    }
    return file;
}

static struct file *slot_for(int descriptor)
{
    if ((unsigned) descriptor >= BLOCKS * BLOCK_FILES)
        return NULL;
    _Atomic(struct file *) *block = &blocks[descriptor / BLOCK_FILES];
    if (!*block) {
        struct file *none = NULL;
        struct file *fresh = map(BLOCK_FILES * sizeof *fresh, MAP_PRIVATE | MAP_ANONYMOUS, -1);
        if (!fresh)
            return NULL;
        if (!atomic_compare_exchange_strong(block, &none, fresh))
            syscall(SYS_munmap, fresh, BLOCK_FILES * sizeof *fresh);
    }
    return *block + descriptor % BLOCK_FILES;
}

/* Takes over a descriptor, and a uverbs file's doorbell socket. Returns the first, or a negative errno. */
static long remember(int descriptor, enum jrxe_kind kind, uint64_t number, int doorbell)
{
    bool is_uverbs = kind == JRXE_UVERBS;
    struct file *file = slot_for(descriptor);
    void *header = file && is_uverbs ? map(JRXE_HEADER_BYTES, MAP_SHARED, descriptor) : NULL;
    if (!file || (is_uverbs && !header)) {
        syscall(SYS_close, descriptor);
        syscall(SYS_close, doorbell);
        return file ? -ENOMEM : -EMFILE;
    }
    forget(file);
    file->number = number;
    file->identity = identity_of(descriptor);
    file->is_lost = false;
    file->doorbell_socket = doorbell;
    file->doorbell_identity = doorbell >= 0 ? identity_of(doorbell) : file->identity;
    file->header = header;
    file->kind = kind;
    return descriptor;
}

/* A descriptor that did not arrive would have been one too many for the process. */
static long adopt(const struct reply_message *message)
{
    int doorbell = above_standard_streams(message->descriptors[1]);
    if (message->reply.kind == JRXE_UVERBS && doorbell < 0) {
        syscall(SYS_close, message->descriptors[0]);
        return -EMFILE;
    }
    return remember(message->descriptors[0], message->reply.kind, message->reply.file, doorbell);
}

int open_device(enum jrxe_kind kind, unsigned number, int flags)
{
    struct jrxe_request request = {.operation = JRXE_OPEN, .address = number, .length = kind};
    struct reply_message message;
    if (kind != JRXE_NETLINK)
        has_opened = true;
    long result = call_daemon(request, &message, NULL, 0);
    if (result >= 0)
        result = adopt(&message);
    if (result < 0)
        return (int) fail(result);
    if (flags & O_NONBLOCK)
        syscall(SYS_fcntl, result, F_SETFL, O_NONBLOCK);
    return (int) result;
}

bool has_opened_device(void)
{
    return has_opened;
}

bool is_file(int descriptor, enum jrxe_kind kind)
{
    struct file *file = remembered(descriptor);
    return file && file->kind == kind && file_behind(descriptor);
}

static int descriptor_of(uint64_t number)
{
    for (int descriptor = 0; descriptor < BLOCKS * BLOCK_FILES;
         descriptor += blocks[descriptor / BLOCK_FILES] ? 1 : BLOCK_FILES) {
        struct file *file = remembered(descriptor);
        if (file && file->number == number && file_behind(descriptor))
            return descriptor;
    }
    return -1;
}

static void take_tokens(struct jrxe_tokens tokens, int called, uint64_t called_number)
{
    char token;
    int descriptor = tokens.count == 0 || tokens.file == called_number ? called : descriptor_of(tokens.file);
    while (tokens.count-- > 0)
        syscall(SYS_recvfrom, descriptor, &token, 1, MSG_DONTWAIT, NULL, NULL);
}

static uint64_t answer(const struct jrxe_reply *reply)
{
    if (reply->question != JRXE_WHICH_FILE)
        return prepare_to_register(reply->address, reply->length, reply->question == JRXE_IS_WRITABLE);
    struct file *file = file_behind((int) reply->address);
    return file ? file->number : 0;
}

/* Has the daemon make a read or write, and returns the result or a negative errno. It never waits for an event. */
static long forward(enum jrxe_operation operation, int descriptor, struct file *file, const void *buffer, size_t bytes)
{
    struct jrxe_request request = {
        .operation = operation, .file = file->number, .address = (uintptr_t) buffer, .length = bytes};
    struct reply_message message;
    long result = call_daemon(request, &message, NULL, 0);
    if (message.reply.question) {
        request.question = message.reply.question;
        request.answer = answer(&message.reply);
        result = call_daemon(request, &message, NULL, 0);
    }
    for (int i = 0; i < JRXE_TOKEN_FILES; i++)
        take_tokens(message.reply.tokens[i], descriptor, request.file);
    if (message.reply.kind) {
        int opened = (int) adopt(&message);
        if (opened < 0)
            return opened;
        memcpy((void *) message.reply.address, &opened, sizeof opened); /* the daemon has written there already */
    }
    return result;
}

/* Waits as a read of the descriptor would. Returns 1 if it holds a token, 0 if the daemon has gone, or -1. */
static ssize_t await_token(int descriptor)
{
    char token;
    return recv(descriptor, &token, 1, MSG_PEEK);
}

/* Tells the daemon of a post without waiting for it. Returns false if the post must go as a command. */
static bool ring_doorbell(struct file *file, const struct post_send *post)
{
    if (post->command != POST_SEND || post->wr_count != 0 || post->qp_handle >= JRXE_DOORBELLS || file->is_lost)
        return false;
    _Atomic uint8_t *doorbell = file->header + JRXE_DOORBELLS_OFFSET + post->qp_handle;
    uint8_t state = JRXE_DOORBELL_READY;
    /* The daemon makes the doorbell ready before it reads the queue, so one of the two sees the other's store. */
    atomic_thread_fence(memory_order_seq_cst);
    if (!atomic_compare_exchange_strong(doorbell, &state, JRXE_DOORBELL_RUNG))
        return state == JRXE_DOORBELL_RUNG;
    return has_identity(file->doorbell_socket, file->doorbell_identity)
        && TEMP_FAILURE_RETRY(syscall(SYS_sendto, file->doorbell_socket, &post->qp_handle, sizeof post->qp_handle,
                                      MSG_NOSIGNAL, NULL, 0))
        > 0;
}

/* The provider's doorbell is a command on its stack. Any other pointer may be wild, and only the daemon follows it. */
static bool may_be_doorbell(const struct file *file, const void *command, size_t bytes)
{
    return file->kind == JRXE_UVERBS && bytes == sizeof(struct post_send)
        && (uintptr_t) command - (uintptr_t) __builtin_frame_address(0) < 1024;
}

/*
 * Another thread has closed the channel during this call. Linux would keep a thread that waits for an event waiting,
 * and programs such as rping end while one does.
 */
static ssize_t after_closing(bool waits, const uint32_t *command)
{
    while (waits && *command == GET_EVENT)
        pause();
    return fail(-EBADF);
}

ssize_t write_command(int descriptor, const void *command, size_t bytes)
{
    struct file *file = remembered(descriptor);
    if (!file)
        return fail(-EBADF);
    long flags = file->kind == JRXE_UCMA ? syscall(SYS_fcntl, descriptor, F_GETFL) : O_NONBLOCK;
    bool waits = flags < 0 || !(flags & O_NONBLOCK);
    struct identity identity = file->identity;
    long result = forward(JRXE_WRITE, descriptor, file, command, bytes);
    while (result == -EAGAIN && waits) {
        bool is_interrupted = has_identity(descriptor, identity) && await_token(descriptor) < 0;
        if (!has_identity(descriptor, identity))
            return after_closing(waits, command);
        if (is_interrupted)
            return -1;
        result = forward(JRXE_WRITE, descriptor, file, command, bytes);
    }
    if (result == -JRXE_LOST && !has_identity(descriptor, identity))
        return after_closing(waits, command);
    if (result == -JRXE_LOST) {
        file->is_lost = true;
        report_lost_daemon();
    }
    return result < 0 ? fail(result) : result;
}

INTERPOSE(ssize_t, write, (int descriptor, const void *buffer, size_t bytes))
{
    struct file *file = remembered(descriptor);
    if (file && may_be_doorbell(file, buffer, bytes) && ring_doorbell(file, buffer))
        return (ssize_t) bytes;
    return file && file->kind != JRXE_NETLINK && file_behind(descriptor) ? write_command(descriptor, buffer, bytes)
                                                                         : next_write()(descriptor, buffer, bytes);
}

static ssize_t read_after_loss(struct file *file, void *buffer, size_t bytes)
{
    static const struct async_event FATAL = {.type = EVENT_DEVICE_FATAL};
    report_lost_daemon();
    if (atomic_exchange(&file->is_lost, true) || file->kind != JRXE_ASYNC_EVENTS || bytes < sizeof FATAL)
        return fail(-EIO);
    memcpy(buffer, &FATAL, sizeof FATAL);
    return sizeof FATAL;
}

INTERPOSE(ssize_t, read, (int descriptor, void *buffer, size_t bytes))
{
    struct file *file = file_behind(descriptor);
    if (!file || file->kind == JRXE_NETLINK)
        return next_read()(descriptor, buffer, bytes);
    if (file->kind == JRXE_UVERBS || file->kind == JRXE_UCMA)
        return fail(-EINVAL);
    for (;;) {
        ssize_t ready = await_token(descriptor);
        if (ready <= 0)
            return ready == 0 ? read_after_loss(file, buffer, bytes) : -1;
        /* A checker such as valgrind does not see the daemon's store. */
        uint64_t event[2] = {0};
        long result = forward(JRXE_READ, descriptor, file, event, bytes < sizeof event ? bytes : sizeof event);
        if (result > 0)
            memcpy(buffer, event, result);
        if (result == -JRXE_LOST)
            return file_behind(descriptor) ? read_after_loss(file, buffer, bytes) : fail(-EBADF);
        if (result != -EAGAIN)
            return result < 0 ? fail(result) : result;
    }
}

/* The libraries fall back on write for all but a few commands, which the daemon knows. */
INTERPOSE(int, ioctl, (int descriptor, unsigned long request, void *argument))
{
    struct file *file = (uint32_t) request == RDMA_VERBS_IOCTL ? file_behind(descriptor) : NULL;
    if (!file)
        return next_ioctl()(descriptor, request, argument);
    long result = forward(JRXE_IOCTL, descriptor, file, argument, 0);
    return (int) (result < 0 ? fail(result) : 0);
}

INTERPOSE(int, close, (int descriptor))
{
    struct file *file = remembered(descriptor);
    if (file)
        forget(file);
    return next_close()(descriptor);
}

/* The doorbell socket keeps a uverbs file open, so it outlasts an exec if the program's descriptor does. */
static void share_close_on_exec(int descriptor)
{
    struct file *file = file_behind(descriptor);
    if (file && file->kind == JRXE_UVERBS && has_identity(file->doorbell_socket, file->doorbell_identity))
        syscall(SYS_fcntl, file->doorbell_socket, F_SETFD, syscall(SYS_fcntl, descriptor, F_GETFD));
}

static int after_duplicating(int original, int copy)
{
    if (copy < 0 || copy == original || !(remembered(original) || remembered(copy)) || !owns_memory())
        return copy;
    struct file *file = file_behind(original);
    if (!file) {
        file_behind(copy);
        return copy;
    }
    bool has_doorbell = file->kind == JRXE_UVERBS && has_identity(file->doorbell_socket, file->doorbell_identity);
    int doorbell =
        has_doorbell ? (int) syscall(SYS_fcntl, file->doorbell_socket, F_DUPFD_CLOEXEC, STDERR_FILENO + 1) : -1;
    long result = remember(copy, file->kind, file->number, doorbell);
    share_close_on_exec(copy);
    return (int) (result < 0 ? fail(result) : result);
}

INTERPOSE(int, dup, (int original))
{
    return after_duplicating(original, next_dup()(original));
}

INTERPOSE(int, dup2, (int original, int copy))
{
    return after_duplicating(original, next_dup2()(original, copy));
}

INTERPOSE(int, dup3, (int original, int copy, int flags))
{
    return after_duplicating(original, next_dup3()(original, copy, flags));
}

static int after_fcntl(int descriptor, int command, int result)
{
    if (command == F_SETFD && result == 0)
        share_close_on_exec(descriptor);
    return command == F_DUPFD || command == F_DUPFD_CLOEXEC ? after_duplicating(descriptor, result) : result;
}

INTERPOSE(int, fcntl, (int descriptor, int command, long argument))
{
    return after_fcntl(descriptor, command, next_fcntl()(descriptor, command, argument));
}

INTERPOSE(int, fcntl64, (int descriptor, int command, long argument))
{
    return after_fcntl(descriptor, command, next_fcntl64()(descriptor, command, argument));
}

/* The libraries check that they have opened the character device that sysfs names, which is /dev/null. */
static int as_device(int result, int descriptor, struct stat *status)
{
    struct file *file = result == 0 ? file_behind(descriptor) : NULL;
    if (file && (file->kind == JRXE_UVERBS || file->kind == JRXE_UCMA)) {
        status->st_mode = S_IFCHR | DEFFILEMODE;
        status->st_rdev = makedev(1, 3);
        status->st_size = 0;
    }
    return result;
}

INTERPOSE(int, fstat, (int descriptor, struct stat *status))
{
    return as_device(next_fstat()(descriptor, status), descriptor, status);
}

INTERPOSE(int, fstat64, (int descriptor, struct stat *status))
{
    return as_device(next_fstat64()(descriptor, status), descriptor, status);
}
