/* Functions that have nothing to do with a device. They start no JVM, so a program may call them and then fork. */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <stdio.h>
#include <sys/select.h>
#include <unistd.h>

#include "jrxe.h"

#define COUNT(array) ((int) (sizeof array / sizeof *array))
#define NAME_OF(value, names, fallback) (value >= 0 && value < COUNT(names) && names[value] ? names[value] : fallback)

EXPORT const char *ibv_wc_status_str(int status)
{
    static const char *const names[] = {
        "success", "local length error", "local QP operation error", "local EE context operation error",
        "local protection error", "Work Request Flushed Error", "memory management operation error",
        "bad response error", "local access error", "remote invalid request error", "remote access error",
        "remote operation error", "transport retry counter exceeded", "RNR retry counter exceeded",
        "local RDD violation error", "remote invalid RD request", "aborted error", "invalid EE context number",
        "invalid EE context state", "fatal error", "response timeout error", "general error", "TM error",
        "TM software rendezvous"};
    return NAME_OF(status, names, "unknown");
}

EXPORT const char *ibv_event_type_str(int type)
{
    static const char *const names[] = {
        "CQ error", "local work queue catastrophic error", "invalid request local work queue error",
        "local access violation work queue error", "communication established", "send queue drained",
        "path migrated", "path migration request error", "local catastrophic error", "port active", "port error",
        "LID change", "P_Key change", "SM change", "SRQ catastrophic error", "SRQ limit reached",
        "last WQE reached", "client reregistration", "GID table change", "WQ fatal"};
    return NAME_OF(type, names, "unknown");
}

EXPORT const char *ibv_wr_opcode_str(int opcode)
{
    static const char *const names[] = {
        "rdma-write", "rdma-write-with-imm", "send", "send-with-imm", "rdma-read", "atomic-cmp-and-swp",
        "atomic-fetch-and-add", "local-inv", "bind-mw", "send-with-inv", "tso", "driver1", NULL, NULL, "flush",
        "atomic-write"};
    return NAME_OF(opcode, names, "unknown");
}

EXPORT const char *ibv_node_type_str(int type)
{
    static const char *const names[] = {
        NULL, "InfiniBand channel adapter", "InfiniBand switch", "InfiniBand router", "iWARP NIC", "usNIC",
        "usNIC UDP", "unspecified"};
    return NAME_OF(type, names, "unknown");
}

EXPORT const char *ibv_port_state_str(int state)
{
    static const char *const names[] = {"no state change (NOP)", "down", "init", "armed", "active", "active defer"};
    return NAME_OF(state, names, "unknown");
}

EXPORT const char *rdma_event_str(int type)
{
#define EVENT(name) "RDMA_CM_EVENT_" #name
    static const char *const names[] = {
        EVENT(ADDR_RESOLVED), EVENT(ADDR_ERROR), EVENT(ROUTE_RESOLVED), EVENT(ROUTE_ERROR), EVENT(CONNECT_REQUEST),
        EVENT(CONNECT_RESPONSE), EVENT(CONNECT_ERROR), EVENT(UNREACHABLE), EVENT(REJECTED), EVENT(ESTABLISHED),
        EVENT(DISCONNECTED), EVENT(DEVICE_REMOVAL), EVENT(MULTICAST_JOIN), EVENT(MULTICAST_ERROR),
        EVENT(ADDR_CHANGE), EVENT(TIMEWAIT_EXIT)};
    return NAME_OF(type, names, "UNKNOWN EVENT");
}

/* By the value of enum ibv_rate: megabits a second, and the multiple of 2.5 Gb/s for the rates that have one. */
static const struct { int mbps, multiple; } RATES[] = {
    {-1, -1}, {-1, -1}, {2500, 1}, {10000, 4}, {30000, 12}, {5000, 2}, {20000, 8}, {40000, 16}, {60000, 24},
    {80000, 32}, {120000, 48}, {14062, -1}, {56250, -1}, {112500, -1}, {168750, -1}, {25781, -1}, {103125, -1},
    {206250, -1}, {309375, -1}, {28125, 11}, {53125, 20}, {425000, 160}, {637500, 240}, {850000, 320},
    {1275000, 480}};

EXPORT int ibv_rate_to_mbps(int rate)
{
    return rate >= 0 && rate < COUNT(RATES) ? RATES[rate].mbps : -1;
}

EXPORT int ibv_rate_to_mult(int rate)
{
    return rate >= 0 && rate < COUNT(RATES) ? RATES[rate].multiple : -1;
}

EXPORT int mbps_to_ibv_rate(int mbps)
{
    for (int rate = 0; rate < COUNT(RATES); rate++)
        if (RATES[rate].mbps == mbps)
            return rate;
    return 0;
}

EXPORT int mult_to_ibv_rate(int multiple)
{
    for (int rate = 0; rate < COUNT(RATES); rate++)
        if (RATES[rate].multiple == multiple)
            return rate;
    return 0;
}

/* No page is pinned, so a fork can take none away from the device. */
EXPORT int ibv_is_fork_initialized(void)
{
    enum { IBV_FORK_UNNEEDED = 2 };
    return IBV_FORK_UNNEEDED;
}

EXPORT const char *ibv_get_sysfs_path(void)
{
    return "/sys";
}

EXPORT int ibv_read_sysfs_file(const char *directory, const char *name, char *text, size_t room)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", directory, name);
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return -1;
    ssize_t length = read(file, text, room);
    close(file);
    if (length > 0 && text[length - 1] == '\n')
        length--;
    if (length < 0 || (size_t) length == room)
        return -1;
    text[length] = '\0';
    return (int) length;
}

/* There are no rsockets, so every descriptor is an ordinary one. */
EXPORT int rpoll(struct pollfd *descriptors, nfds_t count, int timeout_millis)
{
    return poll(descriptors, count, timeout_millis);
}

EXPORT int rselect(int count, fd_set *reading, fd_set *writing, fd_set *failing, struct timeval *timeout)
{
    return select(count, reading, writing, failing, timeout);
}

/* Vendor libraries refer to this variable. */
EXPORT bool verbs_allow_disassociate_destroy;
