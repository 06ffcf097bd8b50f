/*
 * The small library that every process under `jrxe run --in-process` preloads. It starts nothing. It shows the device's
 * files to programs that look for them behind libibverbs' back, and keeps late fault handlers behind the JVM's.
 */
#include <dlfcn.h>
#include <link.h>
#include <string.h>

#include "jrxe.h"

enum { PATH_BYTES = 1024 };

EXPORT jrxe_fault_hook *jrxe_preload_fault_hook;

/* The C library's function of the same name as the one in which this stands. */
#define NEXT(name) \
    ({ \
        static __typeof__(name) *next; \
        if (!next) \
            next = dlsym(RTLD_NEXT, #name); \
        next; \
    })

static bool divert(int number, const struct sigaction *action, struct sigaction *previous)
{
    jrxe_fault_hook *hook = jrxe_preload_fault_hook;
    return hook && jrxe_is_fault(number) && hook(number, action, previous);
}

EXPORT int sigaction(int number, const struct sigaction *action, struct sigaction *previous)
{
    return divert(number, action, previous) ? 0 : NEXT(sigaction)(number, action, previous);
}

#define DIVERT_SIGNAL(name, flags) \
    EXPORT sighandler_t name(int number, sighandler_t handler) \
    { \
        struct sigaction action = {.sa_handler = handler, .sa_flags = flags}, previous; \
        return divert(number, &action, &previous) ? previous.sa_handler : NEXT(name)(number, handler); \
    }

DIVERT_SIGNAL(signal, SA_RESTART)
DIVERT_SIGNAL(__sysv_signal, SA_RESETHAND) /* what `signal` means under -std=c11 */

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

static bool is_rdma_path(const char *path)
{
    return path && (starts_with(path, "/sys/class/infiniband") || starts_with(path, "/dev/infiniband") ||
                    starts_with(path, "/sys/class/misc/rdma_cm") || starts_with(path, "/sys/devices/virtual/infiniband"));
}

static int is_foreign_libibverbs(struct dl_phdr_info *library, size_t size, void *our_directory)
{
    (void) size;
    const char *slash = strrchr(library->dlpi_name, '/');
    return slash && starts_with(slash, "/libibverbs") && !starts_with(library->dlpi_name, our_directory);
}

/*
 * Moves the kernel's RDMA paths into the directory of this library, where `jrxe run` has made them. A program with a
 * libibverbs of its own keeps its paths, so that the shim, which comes next, shows it the daemon's device.
 */
static const char *redirect(const char *path, char moved[PATH_BYTES])
{
    Dl_info library;
    if (!is_rdma_path(path))
        return path;
    const char *slash = dladdr(&jrxe_preload_fault_hook, &library) ? strrchr(library.dli_fname, '/') : NULL;
    if (!slash || (slash - library.dli_fname) + strlen(path) >= PATH_BYTES)
        return path;
    char *end = mempcpy(moved, library.dli_fname, slash - library.dli_fname);
    *end = '\0';
    if (dl_iterate_phdr(is_foreign_libibverbs, moved))
        return path;
    strcpy(end, path);
    return moved;
}

/*
 * All these functions take integers and pointers only, so spare words pass on whatever follows the path. They
 * get their names from the assembler, which keeps them clear of the C library's declarations.
 */
#define REDIRECT(name, parameters, arguments) \
    EXPORT long redirected_##name parameters __asm__(#name); \
    long redirected_##name parameters \
    { \
        static long (*next) parameters; \
        char moved[PATH_BYTES]; \
        if (!next) \
            next = dlsym(RTLD_NEXT, #name); \
        path = redirect(path, moved); \
        return next arguments; \
    }
#define PATH_FIRST(name) REDIRECT(name, (const char *path, long a, long b, long c), (path, a, b, c))
#define PATH_SECOND(name) REDIRECT(name, (int at, const char *path, long a, long b, long c), (at, path, a, b, c))
#define PATH_THIRD(name) REDIRECT(name, (int first, int at, const char *path, long a, long b), (first, at, path, a, b))

/* This covers all that the shim redirects, or a program on the in-process library would start the daemon. */
PATH_FIRST(open) PATH_FIRST(open64) PATH_FIRST(__open_2) PATH_FIRST(__open64_2)
PATH_FIRST(fopen) PATH_FIRST(fopen64) PATH_FIRST(opendir) PATH_FIRST(scandir) PATH_FIRST(scandir64)
PATH_FIRST(stat) PATH_FIRST(stat64) PATH_FIRST(lstat) PATH_FIRST(lstat64) PATH_FIRST(access)
PATH_SECOND(openat) PATH_SECOND(openat64) PATH_SECOND(fstatat) PATH_SECOND(fstatat64) PATH_SECOND(statx)
PATH_SECOND(faccessat) PATH_SECOND(__openat_2) PATH_SECOND(__openat64_2) PATH_SECOND(readlinkat)
PATH_FIRST(eaccess) PATH_FIRST(euidaccess) PATH_FIRST(chdir) PATH_FIRST(glob) PATH_FIRST(glob64)
PATH_FIRST(readlink) PATH_FIRST(__readlink_chk)
PATH_FIRST(realpath) PATH_FIRST(__realpath_chk) PATH_FIRST(canonicalize_file_name)
PATH_FIRST(getxattr) PATH_FIRST(lgetxattr) PATH_FIRST(listxattr) PATH_FIRST(llistxattr)

/* Programs built against glibc before 2.33 call these for stat. Their first argument is the struct's version. */
PATH_SECOND(__xstat) PATH_SECOND(__xstat64) PATH_SECOND(__lxstat) PATH_SECOND(__lxstat64)
PATH_THIRD(__fxstatat) PATH_THIRD(__fxstatat64)
