/* The three calls that wait, and their descriptors: ibv_get_cq_event, ibv_get_async_event and rdma_get_cm_event. */
#include "cm.h"
#include "scenario.h"

#include <sys/epoll.h>

struct source {
    int (*open)(void); /* returns the descriptor */
    void (*raise)(void);
    int (*take)(void); /* waits for one event and acknowledges it, or returns -1 */
};

static int open_completions(void)
{
    connect_pair();
    return responder.channel->fd;
}

static void raise_completion(void)
{
    CHECK(ibv_req_notify_cq(responder.cq, 0) == 0);
    send_pattern(&requester, &responder, 8, 1);
}

static int take_completion(void)
{
    struct ibv_cq *cq;
    if (ibv_get_cq_event(responder.channel, &cq, &(void *) {NULL}) != 0)
        return -1;
    CHECK(cq == responder.cq);
    ibv_ack_cq_events(cq, 1);
    return 0;
}

static int open_async(void)
{
    connect_pair(.srq_depth = 4);
    return responder.context->async_fd;
}

static void raise_async(void)
{
    CHECK(ibv_modify_srq(responder.srq, &(struct ibv_srq_attr) {.srq_limit = 1}, IBV_SRQ_LIMIT) == 0);
    send_pattern(&requester, &responder, 8, 1);
}

static int take_async(void)
{
    struct ibv_async_event event;
    if (ibv_get_async_event(responder.context, &event) != 0)
        return -1;
    CHECK_EQUAL(event.event_type, IBV_EVENT_SRQ_LIMIT_REACHED);
    ibv_ack_async_event(&event);
    return 0;
}

static struct rdma_event_channel *cm_channel;

static int open_cm(void)
{
    cm_channel = new_channel();
    return cm_channel->fd;
}

static void raise_cm(void)
{
    start_resolving(new_id(cm_channel, RDMA_PS_TCP), test_address(), htons(1));
}

static int take_cm(void)
{
    struct rdma_cm_event *event;
    if (rdma_get_cm_event(cm_channel, &event) != 0)
        return -1;
    CHECK_EQUAL(event->event, RDMA_CM_EVENT_ADDR_RESOLVED);
    return rdma_ack_cm_event(event);
}

static const struct source completions = {open_completions, raise_completion, take_completion};
static const struct source async_events = {open_async, raise_async, take_async};
static const struct source cm_events = {open_cm, raise_cm, take_cm};

/* Defines a scenario for each of the three sources. */
#define FOR_EACH_SOURCE(name) \
    static void name(const struct source *source); \
    SCENARIO(name##_for_completions) \
    { \
        name(&completions); \
    } \
    SCENARIO(name##_for_async_events) \
    { \
        name(&async_events); \
    } \
    SCENARIO(name##_for_cm_events) \
    { \
        name(&cm_events); \
    } \
    static void name(const struct source *source)

/* ---- A thread that waits ---- */

struct waiter {
    const struct source *source;
    pthread_t thread;
    atomic_int id, error;
    atomic_bool has_returned;
};

static void *take_one(void *argument)
{
    struct waiter *waiter = argument;
    waiter->id = gettid();
    waiter->error = waiter->source->take() == 0 ? 0 : errno;
    waiter->has_returned = true;
    return NULL;
}

static void start_waiting(struct waiter *waiter, const struct source *source)
{
    *waiter = (struct waiter) {.source = source};
    waiter->thread = start_thread(take_one, waiter);
    AWAIT(waiter->id && thread_state(waiter->id) == 'S');
}

static void check_one_event_is_taken(const struct source *source, int descriptor)
{
    source->raise();
    CHECK(is_readable(descriptor, PATIENCE_MILLIS) && source->take() == 0 && !is_readable(descriptor, 0));
}

static atomic_int signals_handled;

static void count_signal(int unused)
{
    signals_handled++;
}

static void handle_signals(int flags)
{
    CHECK(sigaction(SIGUSR1, &(struct sigaction) {.sa_handler = count_signal, .sa_flags = flags}, NULL) == 0);
}

static bool interrupt(struct waiter *waiter)
{
    pthread_kill(waiter->thread, SIGUSR1);
    return waiter->has_returned;
}

/* ---- Scenarios ---- */

FOR_EACH_SOURCE(o_nonblock_gives_eagain)
{
    int descriptor = source->open();
    CHECK_EQUAL(fcntl(descriptor, F_GETFL) & O_NONBLOCK, 0);
    set_nonblocking(descriptor, true);
    CHECK_FAILS(source->take(), -1, EAGAIN);
    check_one_event_is_taken(source, descriptor);
    CHECK_FAILS(source->take(), -1, EAGAIN);

    struct waiter waiter;
    set_nonblocking(descriptor, false);
    start_waiting(&waiter, source);
    source->raise();
    join_thread(waiter.thread);
    CHECK_EQUAL(waiter.error, 0);
}

FOR_EACH_SOURCE(a_signal_gives_eintr)
{
    struct waiter waiter;
    int descriptor = source->open();
    handle_signals(0);
    start_waiting(&waiter, source);
    AWAIT(interrupt(&waiter));
    join_thread(waiter.thread);
    CHECK_EQUAL(waiter.error, EINTR);
    check_one_event_is_taken(source, descriptor);
}

FOR_EACH_SOURCE(sa_restart_resumes_the_wait)
{
    struct waiter waiter;
    source->open();
    handle_signals(SA_RESTART);
    start_waiting(&waiter, source);
    for (int i = 1; i <= 20; i++) {
        CHECK(!interrupt(&waiter));
        AWAIT(signals_handled == i && thread_state(waiter.id) == 'S');
    }
    source->raise();
    join_thread(waiter.thread);
    CHECK_EQUAL(waiter.error, 0);
}

FOR_EACH_SOURCE(a_cancelled_wait_takes_no_event)
{
    int descriptor = source->open();
    for (int i = 0; i < 5; i++) {
        struct waiter waiter;
        start_waiting(&waiter, source);
        CHECK(pthread_cancel(waiter.thread) == 0 && join_thread(waiter.thread) == PTHREAD_CANCELED);
        check_one_event_is_taken(source, descriptor);
    }
}

FOR_EACH_SOURCE(each_event_goes_to_one_of_several_waiters)
{
    struct waiter waiters[3];
    int descriptor = source->open();
    for (int i = 0; i < LENGTH(waiters); i++)
        start_waiting(&waiters[i], source);
    for (int events = 1; events <= LENGTH(waiters); events++) {
        source->raise();
        AWAIT(waiters[0].has_returned + waiters[1].has_returned + waiters[2].has_returned == events);
    }
    for (int i = 0; i < LENGTH(waiters); i++) {
        join_thread(waiters[i].thread);
        CHECK_EQUAL(waiters[i].error, 0);
    }
    CHECK(!is_readable(descriptor, 0));
}

FOR_EACH_SOURCE(each_event_is_an_edge_though_older_ones_wait)
{
    enum { EVENTS = 5 };
    struct epoll_event interest = {.events = EPOLLIN | EPOLLET}, edge;
    int descriptor = source->open(), epoll = epoll_create1(0);
    CHECK(epoll_ctl(epoll, EPOLL_CTL_ADD, descriptor, &interest) == 0);
    for (int i = 0; i < EVENTS; i++) {
        CHECK_EQUAL(epoll_wait(epoll, &edge, 1, 0), 0);
        source->raise();
        CHECK_EQUAL(epoll_wait(epoll, &edge, 1, PATIENCE_MILLIS), 1);
        CHECK_EQUAL(edge.events, EPOLLIN);
    }
    for (int i = 0; i < EVENTS; i++)
        CHECK(is_readable(descriptor, 0) && source->take() == 0);
    CHECK(!is_readable(descriptor, 0));
}

/* There are more than a socket's buffer holds as separate messages. */
FOR_EACH_SOURCE(a_thousand_unread_events_are_kept)
{
    enum { EVENTS = 1000 };
    int descriptor = source->open();
    for (int i = 0; i < EVENTS; i++)
        source->raise();
    for (int i = 0; i < EVENTS; i++)
        CHECK(is_readable(descriptor, PATIENCE_MILLIS) && source->take() == 0);
    CHECK(!is_readable(descriptor, 0));
}
