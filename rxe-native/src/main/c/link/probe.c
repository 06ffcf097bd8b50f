/* Compiles only if the compiler suits the build, which defines ARCHITECTURE as the macro of the one that it wants. */
#include <features.h>

#if !__GLIBC_PREREQ(2, 34) || (defined(ARCHITECTURE) && !ARCHITECTURE)
#error
#endif
