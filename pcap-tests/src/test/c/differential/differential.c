/*
 * Makes a sequence of verbs and CM calls from each seed, valid and not, and prints what it sees.
 *
 *   differential FIRST_SEED COUNT
 *
 * It does not know which device it is on. A trace holds no QP number, key, address, port or device maximum, so two
 * devices that behave alike print the same. TEST_ADDRESS is an IPv4 address of the first device, and TEST_GID is the
 * index of its GID.
 */
#include "differential.h"

#include <fcntl.h>

struct ibv_context *device;
struct ibv_device_attr limits;
const char *own_address;
int gid_index;
static union ibv_gid own_gid;

static const struct {
    const char *name;
    void (*run)(void);
} families[] = {
    {"objects", run_objects},     {"transitions", run_transitions}, {"transfers", run_transfers},
    {"transfers", run_transfers}, {"connections", run_connections},
};

struct ibv_ah_attr route_to_self(void)
{
    return (struct ibv_ah_attr) {
        .grh = {.dgid = own_gid, .sgid_index = gid_index, .hop_limit = 64}, .is_global = 1, .port_num = PORT};
}

static void open_device(void)
{
    struct ibv_device **list = ibv_get_device_list(NULL);
    MUST(list && list[0]);
    device = ibv_open_device(list[0]);
    MUST(device && ibv_query_device(device, &limits) == 0);
    MUST(ibv_query_gid(device, PORT, gid_index, &own_gid) == 0);
    MUST(fcntl(device->async_fd, F_SETFL, O_NONBLOCK) == 0);
    ibv_free_device_list(list);
}

int main(int count, char **arguments)
{
    const char *gid = getenv("TEST_GID");
    own_address = getenv("TEST_ADDRESS");
    if (count != 3 || !gid || !own_address) {
        fprintf(stderr, "Usage: TEST_ADDRESS=IPV4 TEST_GID=INDEX %s FIRST_SEED COUNT\n", arguments[0]);
        return 2;
    }
    gid_index = (int) strtol(gid, NULL, 10);
    open_device();
    long first = strtol(arguments[1], NULL, 10), end = first + strtol(arguments[2], NULL, 10);
    for (long seed = first; seed < end; seed++) {
        seed_choices(seed);
        printf("seed %ld %s", seed, families[seed % LENGTH(families)].name);
        families[seed % LENGTH(families)].run();
        puts("");
        fflush(stdout);
    }
    return 0;
}
