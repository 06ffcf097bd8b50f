/* What the program's other libraries need from the shim, or fail to say for themselves. */
#include <link.h>
#include <stdatomic.h>
#include <string.h>

#include "shim.h"

static atomic_bool library_has_searched;

void notice_search(void)
{
    library_has_searched = true;
}

static int has_name(struct dl_phdr_info *library, size_t bytes, void *name)
{
    (void) bytes;
    return strstr(library->dlpi_name, name) != NULL;
}

/* Without its provider, libibverbs only says that there is no device. */
__attribute__((destructor)) static void explain_missing_provider(void)
{
    if (library_has_searched && !has_opened_device() && dl_iterate_phdr(has_name, "/libibverbs.so.1")
        && !dl_iterate_phdr(has_name, "librxe"))
        print_error("jrxe: This program's libibverbs has no rxe provider, so it found no device. Install one (Debian: "
                    "ibverbs-providers), or use `jrxe run --in-process`.\n");
}

/* AddressSanitizer would refuse to run behind a preloaded library. */
EXPORT const char *default_asan_options(void) __asm__("__asan_default_options");
const char *default_asan_options(void)
{
    return "verify_asan_link_order=0";
}
