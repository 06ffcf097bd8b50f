/* Shows the daemon's device, and no other, wherever programs look for one: in /sys, in /dev and through netlink. */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <link.h>
#include <linux/netlink.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>

#include "shim.h"

enum { PATH_BYTES = 1024 };

static atomic_bool library_has_searched;

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

static bool is_rdma_path(const char *path)
{
    return path && path[0] == '/'
        && (starts_with(path, "/sys/class/infiniband") || starts_with(path, "/dev/infiniband")
            || starts_with(path, "/sys/class/misc/rdma_cm"));
}

static enum jrxe_kind device_at(const char *path)
{
    if (strcmp(path, "/dev/infiniband/uverbs0") == 0)
        return JRXE_UVERBS;
    return strcmp(path, "/dev/infiniband/rdma_cm") == 0 ? JRXE_UCMA : JRXE_NO_FILE;
}

/* Moves an RDMA path into the directory that the daemon keeps for this process. With no daemon, it names no file. */
static const char *redirect(const char *path, char moved[PATH_BYTES])
{
    struct reply_message reply;
    if (device_at(path))
        return "/dev/null";
    if (strlen(path) >= PATH_BYTES
        || call_daemon((struct jrxe_request) {.operation = JRXE_SYSFS}, &reply, moved, PATH_BYTES - strlen(path)) < 0)
        return "";
    if (strcmp(path, "/sys/class/infiniband_verbs/abi_version") == 0)
        library_has_searched = true;
    memcpy(moved + strlen(moved), path, strlen(path) + 1);
    return moved;
}

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are lists of parameters.

/* These functions take integers and pointers only, so spare words pass on whatever follows the path. */
#define REDIRECT(name, parameters, arguments, opens) \
    INTERPOSE(long, name, parameters) \
    { \
        if (!is_rdma_path(path)) \
            return next_##name() arguments; \
        if ((opens) && device_at(path)) \
            return open_device(device_at(path), (int) a); \
        char moved[PATH_BYTES]; \
        path = redirect(path, moved); \
        return next_##name() arguments; \
    }
#define PATH_FIRST(name, opens) REDIRECT(name, (const char *path, long a, long b, long c), (path, a, b, c), opens)
#define PATH_SECOND(name, opens) \
    REDIRECT(name, (int at, const char *path, long a, long b, long c), (at, path, a, b, c), opens)

// clang-format off
PATH_FIRST(open, true) PATH_FIRST(open64, true) PATH_FIRST(__open_2, true) PATH_FIRST(__open64_2, true)
PATH_SECOND(openat, true) PATH_SECOND(openat64, true) PATH_SECOND(__openat_2, true) PATH_SECOND(__openat64_2, true)
PATH_FIRST(fopen, false) PATH_FIRST(fopen64, false) PATH_FIRST(opendir, false) PATH_FIRST(chdir, false)
PATH_FIRST(scandir, false) PATH_FIRST(scandir64, false) 
PATH_FIRST(stat, false) PATH_FIRST(stat64, false) PATH_FIRST(lstat, false) PATH_FIRST(lstat64, false)
PATH_SECOND(fstatat, false) PATH_SECOND(fstatat64, false) PATH_SECOND(statx, false)
PATH_FIRST(access, false) PATH_FIRST(eaccess, false) PATH_FIRST(euidaccess, false) PATH_SECOND(faccessat, false)
PATH_FIRST(readlink, false) PATH_FIRST(__readlink_chk, false) PATH_SECOND(readlinkat, false)
PATH_FIRST(realpath, false) PATH_FIRST(__realpath_chk, false) PATH_FIRST(canonicalize_file_name, false)
PATH_FIRST(getxattr, false) PATH_FIRST(lgetxattr, false) PATH_FIRST(listxattr, false) PATH_FIRST(llistxattr, false)

/* Programs built for glibc before 2.33, as conda's are, call these. dlsym cannot find the C library's own. */
#define OLD_STAT(name, parameters, call) \
    EXPORT int shim_##name parameters __asm__(#name); \
    EXPORT int shim_##name##64 parameters __asm__(#name "64"); \
    int shim_##name parameters { (void) version; return call; } \
    int shim_##name##64 parameters { (void) version; return call; }

OLD_STAT(__xstat, (int version, const char *path, struct stat *status), stat(path, status))
OLD_STAT(__lxstat, (int version, const char *path, struct stat *status), lstat(path, status))
OLD_STAT(__fxstat, (int version, int descriptor, struct stat *status), fstat(descriptor, status))
OLD_STAT(__fxstatat, (int version, int at, const char *path, struct stat *status, int flags), fstatat(at, path, status, flags))
// clang-format on
// NOLINTEND(bugprone-macro-parentheses)

/* glob reads directories behind the shim's back, unless it is given the functions to use. */
#define GLOB(name) \
    INTERPOSE(int, name, (const char *pattern, int flags, int (*on_error)(const char *, int), glob_t *found)) \
    { \
        if (is_rdma_path(pattern) && !(flags & GLOB_ALTDIRFUNC)) { \
            found->gl_opendir = (void *(*) (const char *) ) opendir; \
            found->gl_readdir = (struct dirent * (*) (void *) ) readdir; \
            found->gl_closedir = close_directory; \
            found->gl_stat = stat; \
            found->gl_lstat = lstat; \
            flags |= GLOB_ALTDIRFUNC; \
        } \
        return next_##name()(pattern, flags, on_error, found); \
    }

                                                            static void close_directory(void *directory)
{
    closedir(directory);
}

GLOB(glob)
GLOB(glob64)

/* Where the kernel answers, the libraries take its list of devices and never look in sysfs. */
INTERPOSE(int, socket, (int domain, int type, int protocol))
{
    if (domain == AF_NETLINK && protocol == NETLINK_RDMA) {
        errno = EPROTONOSUPPORT;
        return -1;
    }
    return next_socket()(domain, type, protocol);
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
