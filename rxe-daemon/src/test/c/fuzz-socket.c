/*
 * fuzz-socket SEED SESSIONS
 *
 * Sends garbage and nearly valid requests to the daemon's socket, with descriptors of the wrong number and kind.
 */
#include "daemon-socket.h"
#include "fuzz.h"

#include <rdma/ib_user_ioctl_cmds.h>
#include <rdma/ib_user_verbs.h>
#include <rdma/rdma_user_cm.h>
#include <rdma/rdma_user_ioctl_cmds.h>
#include <sys/eventfd.h>

enum { CONNECTIONS = 4, FILES = 8, MAX_PASSED = 8, MAX_MESSAGE_BYTES = 80 * KIB };

#define COMMAND (SCRATCH + PAGE)
#define RESPONSE (SCRATCH + 2 * PAGE)

static struct daemon_address daemon_address;
static int connections[CONNECTIONS];
static int passable[6];
static uint64_t tokens[2];

/* The newest files that the daemon has opened, and the descriptors that keep them open. */
static struct {
    uint64_t number;
    int descriptors[2];
} files[FILES];
static int files_opened;

static union {
    struct jrxe_request request;
    char bytes[MAX_MESSAGE_BYTES];
} message;
static size_t message_bytes;

union control {
    struct cmsghdr header;
    char bytes[CMSG_SPACE(MAX_PASSED * sizeof(int))];
};

/* ---- Requests ---- */

static void append(const char *text)
{
    memcpy(message.bytes + message_bytes, text, strlen(text) + 1);
    message_bytes += strlen(text) + 1;
}

/* Only values are spoiled, so no variable becomes a capture, which would create a file. */
static void append_variable(void)
{
    const char *variables[] = {"JRXE_NAME=a.b",          "JRXE_MTU=1024",
                               "JRXE_PORT=5000",         "JRXE_ADDRESS=127.1.2.3",
                               "JRXE_INTERFACE=lo",      "JRXE_LOG=calls,events,errors",
                               "JRXE_LINK=linux",        "JRXE_FAULTS=loss=1%,drop=ack:nth=2..4,delay=1ms",
                               "JRXE_RECEIVE_BUFFER=4M", "JRXE_JAVA_OPTS=-Djrxe.strict=on"};
    char *variable = message.bytes + message_bytes;
    append(variables[below(LENGTH(variables))]);
    char *value = strchr(variable, '=') + 1;
    if (one_in(4))
        value[below(strlen(value))] = (char) random_bits();
}

static void build_hello(void)
{
    message.request = (struct jrxe_request) {.operation = JRXE_HELLO,
                                             .file = one_in(2) ? tokens[below(LENGTH(tokens))] : random_bits(),
                                             .address = (uintptr_t) SCRATCH,
                                             .length = below(8),
                                             .answer = getpid()};
    append("/");
    for (uint32_t i = below(3); i > 0; i--)
        append_variable();
}

/* One that makes an object, for whichever kind of file it reaches. Returns its length. */
static size_t build_command(void)
{
    uint64_t response = (uintptr_t) RESPONSE;
    if (one_in(4)) {
        struct rdma_ucm_cmd_hdr header = {RDMA_USER_CM_CMD_CREATE_ID, sizeof(struct rdma_ucm_create_id), 4};
        struct rdma_ucm_create_id body = {.response = response, .ps = RDMA_PS_TCP};
        memcpy(mempcpy(COMMAND, &header, sizeof header), &body, sizeof body);
        return sizeof header + sizeof body;
    }
    const uint32_t commands[] = {IB_USER_VERBS_CMD_GET_CONTEXT, IB_USER_VERBS_CMD_ALLOC_PD,
                                 IB_USER_VERBS_CMD_CREATE_COMP_CHANNEL};
    struct ib_uverbs_cmd_hdr header = {commands[below(LENGTH(commands))], .in_words = 4, .out_words = 2};
    memcpy(mempcpy(COMMAND, &header, sizeof header), &response, sizeof response);
    return sizeof header + sizeof response;
}

/* The one method that has no write command. It only reads, so its pointer may be spoiled too. */
static void build_advice(void)
{
    struct ib_uverbs_ioctl_hdr header = {
        .object_id = UVERBS_OBJECT_MR, .method_id = UVERBS_METHOD_ADVISE_MR, .num_attrs = 3};
    struct ib_uverbs_attr attributes[] = {
        {.attr_id = UVERBS_ATTR_ADVISE_MR_PD_HANDLE, .data = below(2)},
        {.attr_id = UVERBS_ATTR_ADVISE_MR_ADVICE, .len = sizeof(uint32_t), .data = below(3)},
        {.attr_id = UVERBS_ATTR_ADVISE_MR_SGE_LIST, .len = sizeof(struct ibv_sge), .data = (uintptr_t) RESPONSE}};
    memcpy(mempcpy(COMMAND, &header, sizeof header), attributes, sizeof attributes);
    mutate_words(COMMAND, sizeof header + sizeof attributes, below(3));
}

static void build_request(void)
{
    uint32_t operation = one_in(2) ? JRXE_WRITE : one_in(3) ? JRXE_OPEN : one_in(4) ? JRXE_IOCTL : below(JRXE_STOP);
    message.request =
        (struct jrxe_request) {.operation = operation,
                               .file = files[below(FILES)].number,
                               .address = (uintptr_t) COMMAND,
                               .length = operation == JRXE_OPEN ? JRXE_UVERBS + below(2) : build_command()};
    if (operation == JRXE_IOCTL)
        build_advice();
}

static void spoil(void)
{
    if (one_in(4))
        mutate_words(&message, sizeof message.request, 1 + below(3));
    if (one_in(32)) {
        message_bytes = below(one_in(4) ? MAX_MESSAGE_BYTES : 2 * sizeof message.request);
        size_t kept = one_in(2) || message_bytes < sizeof message.request ? 0 : sizeof message.request;
        fill_with_garbage(message.bytes + kept, message_bytes - kept);
    }
    /* The daemon would rightly obey these, by stopping or by writing into this program. */
    if (message.request.operation == JRXE_STOP)
        message.request.operation = JRXE_PING;
    if (message.request.address >> 40 && !(message.request.address >> 48))
        message.request.address = 0;
}

/* ---- Exchanges ---- */

static void send_message(int connection, uint32_t descriptor_count)
{
    union control control = {.header = {CMSG_LEN(descriptor_count * sizeof(int)), SOL_SOCKET, SCM_RIGHTS}};
    for (uint32_t i = 0; i < descriptor_count; i++)
        memcpy(CMSG_DATA(&control.header) + i * sizeof(int), &passable[below(LENGTH(passable))], sizeof(int));
    struct msghdr header = {.msg_iov = &(struct iovec) {&message, message_bytes},
                            .msg_iovlen = 1,
                            .msg_control = &control,
                            .msg_controllen = descriptor_count ? CMSG_SPACE(descriptor_count * sizeof(int)) : 0};
    CHECK(sendmsg(connection, &header, MSG_NOSIGNAL) >= 0 || errno == EPIPE || errno == ECONNRESET);
}

static void keep_file(uint64_t number, const union control *control)
{
    __typeof__(*files) *file = &files[files_opened++ % FILES];
    for (int i = 0; i < LENGTH(file->descriptors); i++) {
        if (file->number && file->descriptors[i] >= 0)
            CHECK(close(file->descriptors[i]) == 0);
        file->descriptors[i] = -1;
    }
    file->number = number;
    CHECK(control->header.cmsg_len > CMSG_LEN(0) && control->header.cmsg_len <= CMSG_LEN(sizeof file->descriptors));
    memcpy(file->descriptors, CMSG_DATA(&control->header), control->header.cmsg_len - CMSG_LEN(0));
}

/* The daemon answers or hangs up. Returns whether it answered. */
static bool take_reply(int connection)
{
    struct jrxe_reply reply;
    union control control = {.bytes = {0}};
    struct msghdr header = {.msg_iov = &(struct iovec) {&reply, sizeof reply},
                            .msg_iovlen = 1,
                            .msg_control = &control,
                            .msg_controllen = sizeof control};
    CHECK(is_readable(connection, PATIENCE_MILLIS));
    ssize_t bytes = recvmsg(connection, &header, 0);
    if (bytes <= 0)
        return false;
    CHECK(bytes == sizeof reply && reply.result != -ENOTRECOVERABLE);
    if (reply.kind != JRXE_NO_FILE)
        keep_file(reply.file, &control);
    return true;
}

static void step(int *connection)
{
    bool is_new = *connection < 0;
    if (is_new)
        *connection = dial(daemon_address);
    message_bytes = sizeof message.request;
    (is_new != one_in(16) ? build_hello : build_request)();
    spoil();
    send_message(*connection, is_new || one_in(8) ? below(MAX_PASSED + 1) : 0);
    /* Some connections close with a request in flight. */
    if (one_in(32) || !take_reply(*connection)) {
        CHECK(close(*connection) == 0);
        *connection = -1;
    }
}

static void session(void)
{
    daemon_address = find_daemon_address();
    CHECK(pipe(passable) == 0);
    passable[2] = open("/dev/null", O_RDWR);
    passable[3] = open("/proc/self/mem", O_RDWR);
    passable[4] = open(".", O_RDONLY | O_DIRECTORY);
    passable[5] = eventfd(0, 0);
    for (int i = 0; i < LENGTH(tokens); i++)
        tokens[i] = random_bits();
    memset(connections, -1, sizeof connections);
    for (int i = 0; i < STEPS_PER_SESSION; i++)
        step(&connections[below(CONNECTIONS)]);
}

int main(int count, char **arguments)
{
    return fuzz(count, arguments, session);
}
