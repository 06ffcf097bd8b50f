/* The C library takes thread-local data from every thread's stack, so this program stands apart from the others. */
#include "cm.h"
#include "scenario.h"

static _Thread_local uint8_t thread_data[MIB];

static void *use_thread_data(void *unused)
{
    struct ibv_mr *mr = register_memory(responder.pd, thread_data, sizeof thread_data, FULL_ACCESS);
    CHECK_EQUAL(write_pattern(&requester, target_in(mr, 0), PAGE, 1), IBV_WC_SUCCESS);
    CHECK(holds(thread_data, PAGE, 1) && ibv_dereg_mr(mr) == 0);
    use_cm();
    return unused;
}

SCENARIO(a_program_may_have_a_mebibyte_of_thread_local_data)
{
    connect_pair();
    use_thread_data(NULL);
    join_thread(start_thread(use_thread_data, NULL));
}
