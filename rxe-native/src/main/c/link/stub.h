/*
 * glibc 2.34 moved the functions of libdl and libpthread into libc, and gave them new symbol versions. We link against
 * stubs of those two libraries, which are not shipped. A reference then names neither a version nor libc, so the loader
 * of any glibc resolves it. It takes the oldest version, so list no function whose versions behave differently.
 */
#pragma once

#define STUB(name) \
    __attribute__((visibility("default"))) void name(void) \
    { \
    }
