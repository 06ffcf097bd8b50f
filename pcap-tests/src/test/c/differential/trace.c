/* Prints the trace, and bounds every wait. */
#include "differential.h"

#include <poll.h>
#include <sched.h>
#include <stdarg.h>
#include <time.h>

enum { PATIENCE_SECONDS = 15 };

void give_up(const char *file, int line, const char *condition)
{
    printf("\n%s:%d: %s does not hold (errno %d)\n", file, line, condition, errno);
    exit(1);
}

static int64_t now_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
    return now.tv_sec;
}

int64_t new_deadline(void)
{
    return now_seconds() + PATIENCE_SECONDS;
}

/* The comparison fails on "TIMED OUT", even if both traces have it. */
bool may_wait(int64_t deadline, const char *condition)
{
    if (now_seconds() > deadline) {
        printf(" TIMED OUT: %s", condition);
        return false;
    }
    sched_yield();
    return true;
}

bool await_readable(int first, int second)
{
    struct pollfd both[] = {{first, POLLIN, 0}, {second, POLLIN, 0}};
    if (poll(both, LENGTH(both), PATIENCE_SECONDS * 1000) > 0)
        return true;
    printf(" TIMED OUT: an event");
    return false;
}

bool is_readable(int descriptor)
{
    return poll(&(struct pollfd) {descriptor, POLLIN, 0}, 1, 0) == 1;
}

void step(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    putchar('\n');
    vprintf(format, arguments); /* NOLINT(clang-analyzer-valist.Uninitialized): wrong in clang-tidy 14 */
    va_end(arguments);
}

/* Takes 0, an errno, or -1 with errno set, and returns whether the call succeeded. */
bool result(int error)
{
    printf(" -> %s", error == 0 ? "ok" : strerrorname_np(error == -1 ? errno : abs(error)) ?: "unknown");
    return error == 0;
}

bool created(const void *object)
{
    return result(object ? 0 : -1);
}

/* FNV-1a, a word at a time. */
uint32_t checksum(const void *memory, size_t bytes)
{
    uint64_t sum = 0xcbf29ce484222325;
    for (size_t i = 0; i < bytes; i += sizeof(uint64_t)) {
        uint64_t word = 0;
        if (bytes - i >= sizeof word)
            memcpy(&word, (const char *) memory + i, sizeof word);
        else
            memcpy(&word, (const char *) memory + i, bytes - i);
        sum = (sum ^ word) * 0x100000001b3;
        sum ^= sum >> 32;
    }
    return (uint32_t) sum;
}

#define NAME(names, value) ((int) (value) < LENGTH(names) && (names)[value] ? (names)[value] : "unknown")

const char *type_name(enum ibv_qp_type type)
{
    static const char *const names[] = {[IBV_QPT_RC] = "RC", [IBV_QPT_UC] = "UC", [IBV_QPT_UD] = "UD"};
    return NAME(names, type);
}

const char *state_name(enum ibv_qp_state state)
{
    static const char *const names[] = {"RESET", "INIT", "RTR", "RTS", "SQD", "SQE", "ERR"};
    return NAME(names, state);
}

const char *status_name(enum ibv_wc_status status)
{
    static const char *const names[] = {"SUCCESS",        "LOC_LEN_ERR",      "LOC_QP_OP_ERR",  "LOC_EEC_OP_ERR",
                                        "LOC_PROT_ERR",   "WR_FLUSH_ERR",     "MW_BIND_ERR",    "BAD_RESP_ERR",
                                        "LOC_ACCESS_ERR", "REM_INV_REQ_ERR",  "REM_ACCESS_ERR", "REM_OP_ERR",
                                        "RETRY_EXC_ERR",  "RNR_RETRY_EXC_ERR"};
    return NAME(names, status);
}

enum ibv_qp_state state_of(struct ibv_qp *qp)
{
    struct ibv_qp_attr attributes;
    struct ibv_qp_init_attr init;
    MUST(ibv_query_qp(qp, &attributes, IBV_QP_STATE, &init) == 0);
    return attributes.qp_state;
}

bool is_draining(struct ibv_qp *qp)
{
    struct ibv_qp_attr attributes;
    struct ibv_qp_init_attr init;
    MUST(ibv_query_qp(qp, &attributes, IBV_QP_STATE, &init) == 0);
    return attributes.sq_draining;
}

/* A bit for each type that has been read and not yet printed. */
static uint32_t async_events;

static void read_async_events(void)
{
    for (struct ibv_async_event event; ibv_get_async_event(device, &event) == 0; ibv_ack_async_event(&event))
        async_events |= 1U << event.event_type;
}

bool has_async_event(enum ibv_event_type type)
{
    read_async_events();
    return async_events >> type & 1;
}

/* Prints each type once, in a fixed order, because the events of different objects race. */
void print_async_events(void)
{
    static const char *const names[] = {[IBV_EVENT_CQ_ERR] = "CQ_ERR",
                                        [IBV_EVENT_QP_FATAL] = "QP_FATAL",
                                        [IBV_EVENT_QP_REQ_ERR] = "QP_REQ_ERR",
                                        [IBV_EVENT_QP_ACCESS_ERR] = "QP_ACCESS_ERR",
                                        [IBV_EVENT_COMM_EST] = "COMM_EST",
                                        [IBV_EVENT_SQ_DRAINED] = "SQ_DRAINED",
                                        [IBV_EVENT_SRQ_ERR] = "SRQ_ERR",
                                        [IBV_EVENT_SRQ_LIMIT_REACHED] = "SRQ_LIMIT_REACHED",
                                        [IBV_EVENT_QP_LAST_WQE_REACHED] = "LAST_WQE_REACHED"};
    read_async_events();
    for (int type = 0; async_events != 0; type++, async_events >>= 1)
        if (async_events & 1)
            printf(" event=%s", NAME(names, type));
}
