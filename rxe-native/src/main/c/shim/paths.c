/*
 * Shows the daemon's devices, and no others, in /sys and /dev. The daemon keeps their files in a directory, which it
 * brings up to date whenever a path is moved there. The program never sees that directory's name.
 */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "shim.h"

enum { PATH_BYTES = 1024 };

/* Whether the working directory is in the daemon's. It is found out when a relative path is first used. */
static _Atomic enum { UNKNOWN, OUTSIDE, INSIDE } working_directory;

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

static bool is_rdma_path(const char *path)
{
    return starts_with(path, "/sys/class/infiniband") || starts_with(path, "/sys/devices/virtual/infiniband")
        || starts_with(path, "/dev/infiniband") || starts_with(path, "/sys/class/misc/rdma_cm")
        || starts_with(path, "/sys/devices/virtual/misc/rdma_cm");
}

/* Cuts the daemon's directory from the start of a path, and returns whether it was there. */
static bool cut_root(char *path)
{
    const char *root = path ? strstr(path, "/" JRXE_SYSFS_ROOT "/") : NULL;
    if (root) {
        const char *rest = root + strlen("/" JRXE_SYSFS_ROOT);
        memmove(path, rest, strlen(rest) + 1);
    }
    return root;
}

static char *without_root(char *path)
{
    cut_root(path);
    return path;
}

static bool read_working_directory(char path[PATH_BYTES])
{
    int saved_errno = errno;
    bool is_inside = syscall(SYS_getcwd, path, PATH_BYTES) > 0 && cut_root(path);
    working_directory = is_inside ? INSIDE : OUTSIDE;
    errno = saved_errno;
    return is_inside;
}

static bool may_be_moved(int at, const char *path)
{
    if (!path || path[0] == '\0')
        return false;
    return path[0] == '/' ? is_rdma_path(path) : at == AT_FDCWD && working_directory != OUTSIDE;
}

/* The path as the program means it: a relative one is made absolute if it starts in the daemon's directory. */
static const char *make_absolute(const char *path, char absolute[PATH_BYTES])
{
    if (path[0] == '/' || !read_working_directory(absolute) || strlen(absolute) + strlen(path) + 1 >= PATH_BYTES)
        return path;
    memcpy(stpcpy(absolute + strlen(absolute), "/"), path, strlen(path) + 1);
    return absolute;
}

/* Returns the kind of a device node, and sets the number of a uverbs device. */
static enum jrxe_kind node_at(const char *path, unsigned *number)
{
    if (strcmp(path, "/dev/infiniband/rdma_cm") == 0)
        return JRXE_UCMA;
    const char *digits = starts_with(path, "/dev/infiniband/uverbs") ? path + strlen("/dev/infiniband/uverbs") : "";
    size_t count = strspn(digits, "0123456789");
    for (size_t i = 0; i < count; i++)
        *number = 10 * *number + (digits[i] - '0');
    return count > 0 && count < 4 && digits[count] == '\0' ? JRXE_UVERBS : JRXE_NO_FILE;
}

/* Moves an RDMA path into the daemon's directory. With no daemon, it names no file. */
static const char *move(const char *path, char moved[PATH_BYTES])
{
    struct reply_message reply;
    unsigned number = 0;
    if (!is_rdma_path(path))
        return path;
    if (strlen(path) >= PATH_BYTES
        || call_daemon((struct jrxe_request) {.operation = JRXE_SYSFS}, &reply, moved, PATH_BYTES - strlen(path)) < 0)
        return "";
    if (strcmp(path, "/sys/class/infiniband_verbs/abi_version") == 0)
        notice_search();
    memcpy(moved + strlen(moved), path, strlen(path) + 1);
    /* A device node is a link there, and must not look like one. */
    return node_at(path, &number) && syscall(SYS_faccessat, AT_FDCWD, moved, F_OK) == 0 ? "/dev/null" : moved;
}

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are lists of parameters.

/*
 * These functions take integers and pointers only, so spare words pass on whatever follows the path. The buffers are in
 * a function of their own, which a program's own paths do not reach.
 */
#define REDIRECT(name, parameters, arguments, at, opens, finish) \
    static long moved_##name parameters; \
    INTERPOSE(long, name, parameters) \
    { \
        return finish(may_be_moved(at, path) ? moved_##name arguments : next_##name() arguments); \
    } \
    __attribute__((noinline)) static long moved_##name parameters \
    { \
        char absolute[PATH_BYTES]; \
        char moved[PATH_BYTES]; \
        unsigned number = 0; \
        path = make_absolute(path, absolute); \
        enum jrxe_kind node = opens ? node_at(path, &number) : JRXE_NO_FILE; \
        if (node) \
            return open_device(node, number, (int) a); \
        path = move(path, moved); \
        return next_##name() arguments; \
    }
#define AS_IT_IS(result) result
#define WITHOUT_ROOT(result) (long) without_root((char *) (result))
#define PATH_FIRST_THEN(name, opens, finish) \
    REDIRECT(name, (const char *path, long a, long b, long c), (path, a, b, c), AT_FDCWD, opens, finish)
#define PATH_FIRST(name, opens) PATH_FIRST_THEN(name, opens, AS_IT_IS)
#define PATH_SECOND(name, opens) \
    REDIRECT(name, (int at, const char *path, long a, long b, long c), (at, path, a, b, c), at, opens, AS_IT_IS)
#define WHILE_LISTING(result) (long) notice_listing(path, (DIR *) (result))

static long after_changing_directory(long result)
{
    working_directory = UNKNOWN;
    return result;
}

/* The kernel's /sys/class is listed with the daemon's classes at its end, so that a pattern finds them. */
static const char *const CLASSES[] = {"/sys/class/infiniband", "/sys/class/infiniband_verbs"};
static _Atomic(DIR *) listed_classes;
static atomic_size_t next_class;

static DIR *notice_listing(const char *path, DIR *directory)
{
    if (directory && (strcmp(path, "/sys/class") == 0 || strcmp(path, "/sys/class/") == 0)) {
        next_class = 0;
        listed_classes = directory;
    }
    return directory;
}

static struct dirent *or_next_class(DIR *directory, struct dirent *entry)
{
    static struct dirent added = {.d_ino = 1, .d_reclen = sizeof added, .d_type = DT_DIR};
    int saved_errno = errno;
    while (!entry && directory == listed_classes && next_class < sizeof CLASSES / sizeof *CLASSES) {
        const char *class = CLASSES[next_class++];
        const char *name = strrchr(class, '/') + 1;
        if (syscall(SYS_faccessat, AT_FDCWD, class, F_OK) != 0) {
            memcpy(added.d_name, name, strlen(name) + 1);
            entry = &added;
        }
    }
    errno = saved_errno;
    return entry;
}

// clang-format off
PATH_FIRST(open, true) PATH_FIRST(open64, true) PATH_FIRST(__open_2, true) PATH_FIRST(__open64_2, true)
PATH_SECOND(openat, true) PATH_SECOND(openat64, true) PATH_SECOND(__openat_2, true) PATH_SECOND(__openat64_2, true)
PATH_FIRST(fopen, false) PATH_FIRST(fopen64, false) PATH_FIRST(scandir, false) PATH_FIRST(scandir64, false)
PATH_FIRST(stat, false) PATH_FIRST(stat64, false) PATH_FIRST(lstat, false) PATH_FIRST(lstat64, false)
PATH_SECOND(fstatat, false) PATH_SECOND(fstatat64, false) PATH_SECOND(statx, false)
PATH_FIRST(access, false) PATH_FIRST(eaccess, false) PATH_FIRST(euidaccess, false) PATH_SECOND(faccessat, false)
PATH_FIRST(readlink, false) PATH_FIRST(__readlink_chk, false) PATH_SECOND(readlinkat, false)
PATH_FIRST(getxattr, false) PATH_FIRST(lgetxattr, false) PATH_FIRST(listxattr, false) PATH_FIRST(llistxattr, false)
PATH_FIRST_THEN(opendir, false, WHILE_LISTING) PATH_FIRST_THEN(chdir, false, after_changing_directory)
PATH_FIRST_THEN(__realpath_chk, false, WITHOUT_ROOT) PATH_FIRST_THEN(canonicalize_file_name, false, WITHOUT_ROOT)

/* Programs built for glibc before 2.33, as conda's are, call these. dlsym cannot find a newer glibc's own. */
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

    INTERPOSE(int, fchdir, (int descriptor))
{
    return (int) after_changing_directory(next_fchdir()(descriptor));
}

/* Before glibc 2.36, dlsym would find the oldest version of realpath, which refuses to allocate the result. */
EXPORT long shim_realpath(const char *path, long resolved) __asm__("realpath");
long shim_realpath(const char *path, long resolved)
{
    return shim___realpath_chk(path, resolved, PATH_MAX, 0);
}

INTERPOSE(char *, getcwd, (char *path, size_t bytes))
{
    return without_root(next_getcwd()(path, bytes));
}

INTERPOSE(char *, __getcwd_chk, (char *path, size_t bytes, size_t room))
{
    return without_root(next___getcwd_chk()(path, bytes, room));
}

INTERPOSE(struct dirent *, readdir, (DIR * directory))
{
    return or_next_class(directory, next_readdir()(directory));
}

INTERPOSE(struct dirent *, readdir64, (DIR * directory))
{
    return or_next_class(directory, next_readdir64()(directory));
}

INTERPOSE(int, closedir, (DIR * directory))
{
    if (directory == listed_classes)
        listed_classes = NULL;
    return next_closedir()(directory);
}

static void close_directory(void *directory)
{
    closedir(directory);
}

/* glob reads directories behind the shim's back, unless it is given the functions to use. */
#define GLOB(name) \
    INTERPOSE(int, name, (const char *pattern, int flags, int (*on_error)(const char *, int), glob_t *found)) \
    { \
        if (pattern && is_rdma_path(pattern) && !(flags & GLOB_ALTDIRFUNC)) { \
            found->gl_opendir = (void *(*) (const char *) ) opendir; \
            found->gl_readdir = (struct dirent * (*) (void *) ) readdir; \
            found->gl_closedir = close_directory; \
            found->gl_stat = stat; \
            found->gl_lstat = lstat; \
            flags |= GLOB_ALTDIRFUNC; \
        } \
        return next_##name()(pattern, flags, on_error, found); \
    }

GLOB(glob)
GLOB(glob64)
