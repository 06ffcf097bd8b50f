/*
 * Finds the definitions that the shim hides. An old glibc lacks some, but a program that probes with dlsym or a weak
 * reference still finds the shim's, and calls it. So each of those has a substitute.
 */
#include <fcntl.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "shim.h"

/* Asks for the kernel's struct stat, which on both architectures is also the C library's. */
enum { STAT_VERSION = 0 };

/* What glibc has before 2.33. A system call would go around other preloaded libraries, such as fakeroot's. */
static int (*old_fstat)(int version, int descriptor, void *status);
static int (*old_fstatat)(int version, int at, const char *path, void *status, int flags);

static int substitute_fstat(int descriptor, void *status)
{
    return old_fstat(STAT_VERSION, descriptor, status);
}

static int substitute_fstatat(int at, const char *path, void *status, int flags)
{
    return old_fstatat(STAT_VERSION, at, path, status, flags);
}

static int substitute_stat(const char *path, void *status)
{
    return substitute_fstatat(AT_FDCWD, path, status, 0);
}

static int substitute_lstat(const char *path, void *status)
{
    return substitute_fstatat(AT_FDCWD, path, status, AT_SYMLINK_NOFOLLOW);
}

static int substitute_statx(int at, const char *path, int flags, unsigned mask, void *status)
{
    return (int) syscall(SYS_statx, at, path, flags, mask, status);
}

static void *substitute_for(const char *name)
{
    static const struct {
        const char *name;
        void *function;
    } SUBSTITUTES[] = {
        {"stat", substitute_stat},       {"stat64", substitute_stat},       {"lstat", substitute_lstat},
        {"lstat64", substitute_lstat},   {"fstat", substitute_fstat},       {"fstat64", substitute_fstat},
        {"fstatat", substitute_fstatat}, {"fstatat64", substitute_fstatat}, {"statx", substitute_statx},
    };
    old_fstat = dlsym(RTLD_NEXT, "__fxstat");
    old_fstatat = dlsym(RTLD_NEXT, "__fxstatat");
    for (size_t i = 0; i < sizeof SUBSTITUTES / sizeof *SUBSTITUTES; i++)
        if (strcmp(name, SUBSTITUTES[i].name) == 0)
            return SUBSTITUTES[i].function;
    return strcmp(name, "fcntl64") == 0 ? dlsym(RTLD_NEXT, "fcntl") : NULL;
}

void *next_definition(const char *name)
{
    void *found = dlsym(RTLD_NEXT, name);
    if (!found) {
        found = substitute_for(name);
        dlerror(); /* the program must not take the failure for its own */
    }
    return found;
}
