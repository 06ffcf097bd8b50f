/* A program may close or replace any descriptor that the libraries have not shown it, and use its number for a file. */
#include "cm.h"
#include "scenario.h"

#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>

/* The limit on descriptors, so that none can hide above those that are swept. */
enum { LIMIT = 256, FILES = 64 };

static bool is_kept[LIMIT] = {true, true, true};
static ino_t file_at[LIMIT];

static void lower_limit(void)
{
    CHECK(setrlimit(RLIMIT_NOFILE, &(struct rlimit) {LIMIT, LIMIT}) == 0);
}

static void keep_context(const struct ibv_context *context)
{
    is_kept[context->cmd_fd] = is_kept[context->async_fd] = true;
}

static void keep_endpoint(const struct endpoint *end)
{
    keep_context(end->context);
    is_kept[end->channel->fd] = true;
}

static ino_t inode_of(int descriptor)
{
    struct stat status;
    CHECK(fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode));
    return status.st_ino;
}

static int new_file(void)
{
    int file = memfd_create("file", 0);
    CHECK(file >= 0);
    return file;
}

/* ---- Ways to take a descriptor away ---- */

static void by_close(int descriptor)
{
    close(descriptor);
}

static void by_close_range(int descriptor)
{
    CHECK(close_range(descriptor, descriptor, 0) == 0);
}

static void by_system_call(int descriptor)
{
    syscall(SYS_close, descriptor);
}

static void replace(int descriptor, bool by_library)
{
    if (fcntl(descriptor, F_GETFD) < 0)
        return;
    int file = new_file();
    CHECK_EQUAL(by_library ? dup2(file, descriptor) : syscall(SYS_dup3, file, descriptor, 0), descriptor);
    CHECK(close(file) == 0);
    file_at[descriptor] = inode_of(descriptor);
}

static void by_dup2(int descriptor)
{
    replace(descriptor, true);
}

static void by_dup_system_call(int descriptor)
{
    replace(descriptor, false);
}

/* Takes away every descriptor that is not kept. Files then get the lowest numbers, and every number that was in use. */
static void sweep(void (*take_away)(int))
{
    bool was_open[LIMIT];
    for (int i = 0; i < LIMIT; i++) {
        was_open[i] = fcntl(i, F_GETFD) >= 0;
        if (!is_kept[i])
            take_away(i);
    }
    for (int i = 0; i < LIMIT; i++) {
        if (is_kept[i] || file_at[i] || (i >= FILES && !was_open[i]))
            continue;
        int file = new_file();
        CHECK(file == i || (syscall(SYS_dup3, file, i, 0) == i && close(file) == 0));
        file_at[i] = inode_of(i);
    }
}

/* Each file is still open and empty, and behaves as a file. */
static void check_files(void)
{
    for (int i = 0; i < LIMIT; i++) {
        char text[8];
        if (!file_at[i])
            continue;
        CHECK_EQUAL(inode_of(i), file_at[i]);
        CHECK_EQUAL(lseek(i, 0, SEEK_END), 0);
        CHECK(write(i, "mine", 4) == 4 && lseek(i, 0, SEEK_SET) == 0);
        CHECK(read(i, text, sizeof text) == 4 && memcmp(text, "mine", 4) == 0);
    }
}

static void sweep_before_opening(void (*take_away)(int))
{
    lower_limit();
    use_verbs();
    sweep(take_away);
    use_verbs();
    use_cm();
    check_files();
}

static void sweep_while_open(void (*take_away)(int))
{
    lower_limit();
    connect_pair();
    exchange(&requester, &responder, 1);
    struct connection connection = connect_through(new_listener());
    keep_endpoint(&requester);
    keep_endpoint(&responder);
    keep_context(connection.client->verbs);
    is_kept[connection.client->channel->fd] = is_kept[connection.server->channel->fd] = true;

    sweep(take_away);
    exchange(&requester, &responder, 2);
    check_data_flows(connection.client->qp, connection.server->qp);
    connect_through(connection.listener);
    CHECK(rdma_disconnect(connection.client) == 0);
    expect(connection.server->channel, RDMA_CM_EVENT_DISCONNECTED);
    close_endpoint(&requester);
    close_endpoint(&responder);
    use_verbs();
    check_files();
}

SCENARIO(close_before_the_device_is_opened)
{
    sweep_before_opening(by_close);
}

SCENARIO(close_range_before_the_device_is_opened)
{
    sweep_before_opening(by_close_range);
}

SCENARIO(a_raw_close_before_the_device_is_opened)
{
    sweep_before_opening(by_system_call);
}

SCENARIO(dup2_before_the_device_is_opened)
{
    sweep_before_opening(by_dup2);
}

SCENARIO(close_while_the_device_is_open)
{
    sweep_while_open(by_close);
}

SCENARIO(close_range_while_the_device_is_open)
{
    sweep_while_open(by_close_range);
}

SCENARIO(a_raw_close_while_the_device_is_open)
{
    sweep_while_open(by_system_call);
}

SCENARIO(dup2_while_the_device_is_open)
{
    sweep_while_open(by_dup2);
}

SCENARIO(a_raw_dup_while_the_device_is_open)
{
    sweep_while_open(by_dup_system_call);
}

SCENARIO(closefrom_after_listing_the_devices)
{
    lower_limit();
    ibv_free_device_list(ibv_get_device_list(NULL));
    closefrom(3);
    sweep(by_close);
    use_verbs();
    check_files();
}

SCENARIO(a_file_that_takes_the_number_of_a_device_is_a_file)
{
    lower_limit();
    connect_pair();
    exchange(&requester, &responder, 1);
    new_listener();
    sweep(by_system_call);
    check_files();
    use_verbs();
}

SCENARIO(a_duplicate_serves_after_the_original_is_closed)
{
    connect_pair();
    struct rdma_cm_id *listener = new_listener();
    int *descriptors[] = {&requester.context->cmd_fd, &responder.channel->fd, &listener->channel->fd};
    for (int i = 0; i < LENGTH(descriptors); i++) {
        int original = *descriptors[i];
        CHECK((*descriptors[i] = dup(original)) >= 0 && close(original) == 0);
    }
    exchange(&requester, &responder, 1);
    connect_through(listener);
}

SCENARIO(every_descriptor_is_closed_on_exec)
{
    lower_limit();
    closefrom(3);
    connect_pair();
    exchange(&requester, &responder, 1);
    use_cm();
    for (int i = 3; i < LIMIT; i++)
        CHECK(fcntl(i, F_GETFD) != 0);
}
