/* What every test program shares: checks, deadlines, patterns and child processes. */
#pragma once
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { PATIENCE_MILLIS = 30000, KIB = 1024, MIB = 1024 * KIB };

#define PAGE ((size_t) getpagesize())
#define LENGTH(array) ((int) (sizeof(array) / sizeof(array)[0]))

#define CHECK(condition) ((condition) ? (void) 0 : fail(__FILE__, __LINE__, #condition))
#define CHECK_EQUAL(actual, expected) check_equal(__FILE__, __LINE__, #actual, (actual), (expected))

#define CHECK_FAILS(call, result, error) \
    do { \
        errno = 0; \
        CHECK((call) == (result)); \
        CHECK_EQUAL(errno, error); \
    } while (0)

/* Tries a condition until it holds. It is for conditions that no descriptor announces. */
#define AWAIT(condition) \
    for (int64_t deadline = now_millis() + PATIENCE_MILLIS; !(condition); usleep(50)) \
    (now_millis() < deadline ? (void) 0 : fail(__FILE__, __LINE__, #condition))

static inline _Noreturn void fail(const char *file, int line, const char *condition)
{
    fprintf(stderr, "%s:%d: %s does not hold (errno %d)\n", file, line, condition, errno);
    exit(1);
}

static inline void check_equal(const char *file, int line, const char *name, int64_t actual, int64_t expected)
{
    if (actual != expected) {
        fprintf(stderr, "%s:%d: %s is %jd, not %jd (errno %d)\n", file, line, name, actual, expected, errno);
        exit(1);
    }
}

static inline int64_t now_millis(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

static inline bool is_readable(int descriptor, int millis)
{
    return poll(&(struct pollfd) {descriptor, POLLIN, 0}, 1, millis) == 1;
}

static inline void set_nonblocking(int descriptor, bool on)
{
    int flags = fcntl(descriptor, F_GETFL);
    CHECK(flags >= 0 && fcntl(descriptor, F_SETFL, on ? flags | O_NONBLOCK : flags & ~O_NONBLOCK) == 0);
}

static inline uint64_t parse_number(const char *text)
{
    char *end;
    uint64_t number = strtoull(text, &end, 0);
    CHECK(*text && !*end);
    return number;
}

/* SplitMix64. */
static inline uint64_t next_random(uint64_t *state)
{
    uint64_t value = *state += 0x9e3779b97f4a7c15;
    value = (value ^ value >> 30) * 0xbf58476d1ce4e5b9;
    value = (value ^ value >> 27) * 0x94d049bb133111eb;
    return value ^ value >> 31;
}

/* ---- Memory ---- */

static inline void *map_with(void *address, size_t bytes, int flags)
{
    void *memory = mmap(address, bytes, PROT_READ | PROT_WRITE, MAP_ANONYMOUS | flags, -1, 0);
    CHECK(memory != MAP_FAILED);
    return memory;
}

static inline void *map_private(size_t bytes)
{
    return map_with(NULL, bytes, MAP_PRIVATE);
}

static inline void *map_shared(size_t bytes)
{
    return map_with(NULL, bytes, MAP_SHARED);
}

static inline void map_over(void *address, size_t bytes)
{
    map_with(address, bytes, MAP_PRIVATE | MAP_FIXED);
}

/* Unmaps a fresh range, and returns it. Later mappings fill a gap from one end, so they do not reach its middle. */
static inline uint8_t *unmapped_range(void)
{
    size_t bytes = (size_t) 512 * MIB;
    uint8_t *gap = mmap(NULL, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(gap != MAP_FAILED && munmap(gap, bytes) == 0);
    return gap + bytes / 2;
}

/* Never 0, so that memory which was not written differs from every pattern in every byte. */
static inline uint8_t pattern_byte(uint32_t pattern, size_t offset)
{
    return ((pattern * 0x9e3779b1U + (uint32_t) offset) * 0x85ebca6bU >> 24) | 1;
}

static inline void fill(void *memory, size_t bytes, uint32_t pattern)
{
    for (size_t i = 0; i < bytes; i++)
        ((uint8_t *) memory)[i] = pattern_byte(pattern, i);
}

static inline bool holds(const void *memory, size_t bytes, uint32_t pattern)
{
    for (size_t i = 0; i < bytes; i++)
        if (((const uint8_t *) memory)[i] != pattern_byte(pattern, i))
            return false;
    return true;
}

static inline bool is_zero(const void *memory, size_t bytes)
{
    for (size_t i = 0; i < bytes; i++)
        if (((const uint8_t *) memory)[i])
            return false;
    return true;
}

/* ---- Child processes ---- */

/* The line is a socket to the child, which outlasts an exec. */
struct child {
    pid_t pid;
    int line;
};

/* Runs the body in a child, which exits 0 when the body returns, and dies with the calling thread. */
static inline struct child spawn(void (*body)(int line))
{
    int lines[2];
    CHECK(socketpair(AF_UNIX, SOCK_SEQPACKET, 0, lines) == 0);
    pid_t parent = getpid(), pid = fork();
    CHECK(pid >= 0);
    if (pid == 0) {
        CHECK(prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && getppid() == parent && close(lines[0]) == 0);
        body(lines[1]);
        exit(0);
    }
    CHECK(close(lines[1]) == 0);
    return (struct child) {pid, lines[0]};
}

static inline void tell(int line, const void *message, size_t bytes)
{
    CHECK(send(line, message, bytes, MSG_NOSIGNAL) == (ssize_t) bytes);
}

static inline void hear(int line, void *message, size_t bytes)
{
    CHECK(is_readable(line, PATIENCE_MILLIS) && recv(line, message, bytes, 0) == (ssize_t) bytes);
}

static inline void tell_ready(int line)
{
    tell(line, "", 1);
}

static inline void hear_ready(int line)
{
    hear(line, &(char) {0}, 1);
}

/* Returns when the other end of the line has called it too. */
static inline void meet(int line)
{
    tell_ready(line);
    hear_ready(line);
}

static inline _Noreturn void wait_to_be_killed(void)
{
    sleep(10 * PATIENCE_MILLIS / 1000);
    fail(__FILE__, __LINE__, "being killed");
}

static inline int await_status(struct child child)
{
    int status = -1;
    AWAIT(waitpid(child.pid, &status, WNOHANG) == child.pid);
    CHECK(close(child.line) == 0);
    return status;
}

static inline void join(struct child child)
{
    CHECK_EQUAL(await_status(child), 0);
}

static inline void kill_child(struct child child, int signal)
{
    CHECK(kill(child.pid, signal) == 0);
    CHECK_EQUAL(await_status(child), signal);
}

/* ---- Threads ---- */

static inline pthread_t start_thread(void *(*body)(void *), void *argument)
{
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, body, argument) == 0);
    return thread;
}

static inline void *join_thread(pthread_t thread)
{
    void *result = NULL;
    AWAIT(pthread_tryjoin_np(thread, &result) == 0);
    return result;
}

/* The letter that ps shows: S for a thread that sleeps in a system call, Z for one that has ended. */
static inline char thread_state(pid_t thread)
{
    char path[64], status[128] = "";
    snprintf(path, sizeof path, "/proc/self/task/%d/stat", thread);
    int file = open(path, O_RDONLY);
    CHECK(file >= 0 && read(file, status, sizeof status - 1) > 0 && close(file) == 0);
    return strrchr(status, ')')[2];
}
