/* A program with more thread-local storage than any thread of the JVM has stack. */
#include "check.h"

__thread char per_thread[12 * 1024 * 1024];

SCENARIO(large_thread_local_storage_leaves_the_jvm_its_stacks)
{
    per_thread[0] = 1;
    CHECK(ibv_alloc_pd(open_device()));
}
