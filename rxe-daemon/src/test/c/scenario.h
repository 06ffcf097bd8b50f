/*
 * Makes a program of scenarios. It runs the one named by its argument, prints nothing, and exits 0 if all holds. With
 * no argument it lists them. Build it with: cc FILE.c -rdynamic -libverbs -lrdmacm -lpthread
 *
 * The device is the first of the list. TEST_ADDRESS is an IPv4 address of it (127.0.0.1 by default), and TEST_GID is
 * the index of that address's GID (1 by default). Every scenario outside daemon-only.c passes on Linux 6.12's rdma_rxe,
 * where the address cannot be loopback. The few that ask is_kernel_device allow for a fault of rdma_rxe's.
 */
#pragma once
#include "check.h"

enum { MAX_SCENARIOS = 64, MAX_SCENARIO_SECONDS = 240 };

static struct {
    const char *name;
    void (*run)(void);
} scenarios[MAX_SCENARIOS];
static int scenario_count;

#define SCENARIO(function) \
    static void function(void); \
    __attribute__((constructor)) static void list_##function(void) \
    { \
        CHECK(scenario_count < MAX_SCENARIOS); \
        scenarios[scenario_count].name = #function; \
        scenarios[scenario_count++].run = function; \
    } \
    static void function(void)

int main(int count, char **arguments)
{
    for (int i = 0; i < scenario_count; i++) {
        if (count == 1) {
            puts(scenarios[i].name);
        } else if (strcmp(arguments[1], scenarios[i].name) == 0) {
            alarm(MAX_SCENARIO_SECONDS); /* ends a call that blocks for ever */
            scenarios[i].run();
            return 0;
        }
    }
    if (count > 1)
        fprintf(stderr, "%s has no scenario %s. With no argument it lists them.\n", arguments[0], arguments[1]);
    return count > 1 ? 2 : 0;
}
