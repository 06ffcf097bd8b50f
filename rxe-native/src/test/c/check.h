/* What the C tests share. Each is a program that runs the scenario named by its argument, and exits 0 if all holds. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <fcntl.h>
#include <poll.h>
#include <rdma/rdma_verbs.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { PATIENCE_MILLIS = 30000 };

#define CHECK(condition) \
    do { \
        if (!(condition)) { \
            fprintf(stderr, "%s:%d: %s does not hold (errno %d)\n", __FILE__, __LINE__, #condition, errno); \
            exit(1); \
        } \
    } while (0)

#define CHECK_FAILS(call, result, error) \
    do { \
        errno = 0; \
        CHECK((call) == (result)); \
        CHECK(errno == (error)); \
    } while (0)

/* Defines a scenario, which main finds by its name. */
#define SCENARIO(name) void name(void)

int main(int count, char **arguments)
{
    void (*scenario)(void) = count == 2 ? dlsym(RTLD_DEFAULT, arguments[1]) : NULL;
    CHECK(scenario);
    scenario();
    return 0;
}

static inline struct ibv_context *open_device(void)
{
    struct ibv_device **devices = ibv_get_device_list(NULL);
    CHECK(devices && devices[0] && !devices[1]);
    struct ibv_context *context = ibv_open_device(devices[0]);
    CHECK(context);
    ibv_free_device_list(devices);
    return context;
}

static inline bool is_readable(int descriptor, int millis)
{
    return poll(&(struct pollfd) {descriptor, POLLIN, 0}, 1, millis) == 1;
}

static inline struct ibv_wc next_completion(struct ibv_cq *cq)
{
    struct ibv_wc completion;
    int count;
    while ((count = ibv_poll_cq(cq, 1, &completion)) == 0)
        usleep(100);
    CHECK(count == 1);
    return completion;
}
