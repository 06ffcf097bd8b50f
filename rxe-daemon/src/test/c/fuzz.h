/*
 * What the fuzzers share. Each runs sessions, one process after another, beside a bystander whose connection must not
 * suffer. They are for the daemon only, in a network namespace that has no address but loopback's.
 */
#pragma once
#include "endpoint.h"

#include <ifaddrs.h>
#include <net/if.h>
#include <netinet/in.h>

enum { SCRATCH_BYTES = MIB, STEPS_PER_SESSION = 250 };

/* The only memory that a session registers. It lies far below the program, so no small change of address reaches that.
 */
#define SCRATCH ((uint8_t *) 0x10000000)

static uint64_t random_state;
static uint32_t bystander_qps[2];

static inline uint64_t random_bits(void)
{
    return next_random(&random_state);
}

static inline uint32_t below(uint64_t bound)
{
    return random_bits() % bound;
}

static inline bool one_in(uint32_t chances)
{
    return below(chances) == 0;
}

static inline void fill_with_garbage(void *memory, size_t bytes)
{
    for (size_t i = 0; i < bytes; i++)
        ((uint8_t *) memory)[i] = random_bits();
}

/* A value that is near the old one, small, at the edge of a range, or anything. */
static inline uint32_t mutated(uint32_t old)
{
    switch (below(6)) {
    case 0:
        return old + below(5) - 2;
    case 1:
        return old ^ 1U << below(32);
    case 2:
        return below(20);
    case 3:
        return (1U << below(32)) - below(2);
    case 4:
        return UINT32_MAX - below(2);
    default:
        return random_bits();
    }
}

static inline void mutate_words(void *memory, size_t bytes, uint32_t count)
{
    for (uint32_t i = 0; i < count && bytes >= 4; i++) {
        uint32_t *word = (uint32_t *) memory + below(bytes / 4);
        *word = mutated(*word);
    }
}

/* Turns any 16 bytes into the GID of an address in 127/8. */
static inline void confine_gid(uint8_t *gid)
{
    memcpy(gid, (uint8_t[]) {0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0xff, 0xff, 127}, 13);
}

/* Turns any socket address into one of 127/8, in either family. A family that is not IP stays. */
static inline void confine_socket_address(uint8_t *address)
{
    address[offsetof(struct sockaddr_in, sin_addr)] = 127;
    confine_gid(address + offsetof(struct sockaddr_in6, sin6_addr));
}

static inline void check_is_isolated(void)
{
    struct ifaddrs *entries;
    CHECK(getifaddrs(&entries) == 0);
    for (struct ifaddrs *entry = entries; entry; entry = entry->ifa_next) {
        bool reaches_other_hosts = (entry->ifa_flags & IFF_UP) && !(entry->ifa_flags & IFF_LOOPBACK);
        CHECK(!reaches_other_hosts);
    }
    freeifaddrs(entries);

    struct ibv_context *context = open_device();
    CHECK(!is_kernel_device(context) && ibv_close_device(context) == 0);
}

/* Its last exchange begins after the fuzzing has ended. */
static inline void stand_by(int line)
{
    connect_pair();
    tell(line, (uint32_t[]) {requester.qp->qp_num, responder.qp->qp_num}, sizeof bystander_qps);
    for (uint32_t pattern = 0; !is_readable(line, 1); pattern++)
        exchange(&requester, &responder, pattern);
    exchange(&responder, &requester, 0);
    CHECK(!is_readable(requester.context->async_fd, 0) && !is_readable(responder.context->async_fd, 0));
}

static void (*session_body)(void);

/* The session's objects may be in any state, so it leaves them for the device to release. */
static inline void run_session(int line)
{
    map_with(SCRATCH, SCRATCH_BYTES, MAP_PRIVATE | MAP_FIXED_NOREPLACE);
    session_body();
}

static inline int fuzz(int count, char **arguments, void (*session)(void))
{
    if (count != 3) {
        fprintf(stderr, "Usage: %s SEED SESSIONS, where a session has %d steps\n", arguments[0], STEPS_PER_SESSION);
        return 2;
    }
    uint64_t first_seed = parse_number(arguments[1]), sessions = parse_number(arguments[2]);
    check_is_isolated();
    struct child bystander = spawn(stand_by);
    hear(bystander.line, bystander_qps, sizeof bystander_qps);

    session_body = session;
    for (uint64_t seed = first_seed; seed - first_seed < sessions; seed++) {
        random_state = seed;
        struct child child = spawn(run_session);
        bool has_ended = is_readable(child.line, PATIENCE_MILLIS);
        if (!has_ended || await_status(child) != 0 || is_readable(bystander.line, 0)) {
            fprintf(stderr, "A session or the bystander failed. To repeat it: %s %ju 1\n", arguments[0], seed);
            return 1;
        }
    }
    tell_ready(bystander.line);
    join(bystander);
    use_verbs();
    return 0;
}
