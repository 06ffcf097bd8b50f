#include "stub.h"

STUB(dladdr)
STUB(dlerror)
STUB(dlopen)
STUB(dlsym)

/* This was always libc's. An old one runs no constructors of an executable built for 2.34, and jrxe-control has none.
 */
STUB(__libc_start_main)
