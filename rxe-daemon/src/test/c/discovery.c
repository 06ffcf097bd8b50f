/* The device is found in sysfs and /dev, by every call that programs use to look, and the files agree with the verbs.
 */
#include "cm.h"
#include "scenario.h"

#include <dirent.h>
#include <glob.h>
#include <limits.h>
#include <net/if.h>
#include <stdarg.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>

static struct ibv_context *context;

#define CHECK_TEXT(actual, expected) check_text(__LINE__, actual, expected)

static void check_text(int line, const char *actual, const char *expected)
{
    if (!actual || strcmp(actual, expected) != 0) {
        fprintf(stderr, "%s:%d: \"%s\" is not \"%s\" (errno %d)\n", __FILE__, line, actual ?: "(none)", expected,
                errno);
        exit(1);
    }
}

/* The text lasts as long as the program. */
__attribute__((format(printf, 1, 2))) static char *format(const char *pattern, ...)
{
    char *text;
    va_list arguments;
    va_start(arguments, pattern);
    CHECK(vasprintf(&text, pattern, arguments) >= 0);
    va_end(arguments);
    return text;
}

static const char *device_name(void)
{
    context = context ?: open_device();
    return ibv_get_device_name(context->device);
}

static const char *in_device(const char *name)
{
    return format("/sys/class/infiniband/%s/%s", device_name(), name);
}

static const char *device_node(void)
{
    device_name();
    return format("/dev/infiniband/%s", context->device->dev_name);
}

/* Returns the one line of a file, without its newline, or NULL if it cannot be read. */
static const char *line_of(const char *path)
{
    char line[128];
    FILE *file = fopen(path, "r");
    if (!file)
        return NULL;
    bool is_read = fgets(line, sizeof line, file);
    int error = errno;
    CHECK(fclose(file) == 0 && (!is_read || strchr(line, '\n')));
    errno = error;
    return is_read ? format("%.*s", (int) strlen(line) - 1, line) : NULL;
}

static const char *gid_file(const char *directory, uint32_t index)
{
    return line_of(in_device(format("ports/1/%s/%u", directory, index)));
}

/* Groups of four digits, as sysfs writes GIDs and GUIDs. */
static const char *in_groups(const void *bytes, int count)
{
    const char *text = "";
    for (int i = 0; i < count; i++)
        text = format("%s%s%02x", text, i && i % 2 == 0 ? ":" : "", ((const uint8_t *) bytes)[i]);
    return text;
}

/* ---- The verbs ---- */

SCENARIO(the_test_gid_is_the_address)
{
    union ibv_gid gid = own_gid(open_device());
    union address mapped = address_of(format("::ffff:%s", test_address()), 0);
    /* The default device takes a free address in 127/8. */
    size_t fixed_bytes = strcmp(test_address(), "127.0.0.1") == 0 ? sizeof gid.raw - 3 : sizeof gid.raw;
    CHECK(memcmp(gid.raw, &mapped.v6.sin6_addr, fixed_bytes) == 0);
}

SCENARIO(gids_0_and_1_both_carry_traffic)
{
    for (int index = 0; index <= 1; index++) {
        CHECK(setenv("TEST_GID", format("%d", index), 1) == 0);
        use_verbs();
    }
}

SCENARIO(the_device_and_its_port_look_like_rxes)
{
    struct ibv_device_attr_ex device;
    struct ibv_port_attr port;
    __be16 pkey;
    context = open_device();
    CHECK(context->device->node_type == IBV_NODE_CA && context->device->transport_type == IBV_TRANSPORT_IB);
    CHECK(ibv_query_device_ex(context, NULL, &device) == 0 && ibv_query_port(context, PORT, &port) == 0);
    CHECK(device.orig_attr.atomic_cap == IBV_ATOMIC_HCA && device.orig_attr.phys_port_cnt == 1);
    CHECK_EQUAL(device.device_cap_flags_ex >> 38 & 7, 7); /* both kinds of FLUSH, and ATOMIC_WRITE */
    CHECK(device.orig_attr.device_cap_flags & IBV_DEVICE_MEM_MGT_EXTENSIONS);
    CHECK(port.state == IBV_PORT_ACTIVE && port.link_layer == IBV_LINK_LAYER_ETHERNET && port.lid == 0);
    CHECK(port.flags & IBV_QPF_GRH_REQUIRED);
    CHECK(ibv_query_pkey(context, PORT, 0, &pkey) == 0 && pkey == 0xffff);
    CHECK_EQUAL(ibv_query_port(context, 2, &port), EINVAL);
}

/* ---- The files ---- */

SCENARIO(sysfs_has_the_gids_types_and_interfaces_of_the_verbs)
{
    struct ibv_gid_entry entries[64];
    char interface[IF_NAMESIZE];
    context = open_device();
    ssize_t count = ibv_query_gid_table(context, entries, LENGTH(entries), 0);
    CHECK(count >= 2);
    for (struct ibv_gid_entry *entry = entries; entry < entries + count; entry++) {
        CHECK(entry->gid_type == IBV_GID_TYPE_ROCE_V2 && if_indextoname(entry->ndev_ifindex, interface));
        CHECK_TEXT(gid_file("gids", entry->gid_index), in_groups(entry->gid.raw, 16));
        CHECK_TEXT(gid_file("gid_attrs/types", entry->gid_index), "RoCE v2");
        CHECK_TEXT(gid_file("gid_attrs/ndevs", entry->gid_index), interface);
    }
}

SCENARIO(an_empty_gid_is_zero_and_has_no_type_or_interface)
{
    struct ibv_port_attr port;
    union ibv_gid gid;
    context = open_device();
    CHECK(ibv_query_port(context, PORT, &port) == 0);
    int last = port.gid_tbl_len - 1;
    CHECK(ibv_query_gid(context, PORT, last, &gid) == 0 && is_zero(&gid, sizeof gid));
    CHECK_EQUAL(ibv_query_gid_ex(context, PORT, last, &(struct ibv_gid_entry) {0}, 0), ENODATA);
    CHECK_TEXT(gid_file("gids", last), in_groups(gid.raw, 16));
    CHECK_FAILS(gid_file("gid_attrs/types", last), NULL, EINVAL);
    CHECK_FAILS(gid_file("gid_attrs/ndevs", last), NULL, EINVAL);
    CHECK_FAILS(gid_file("gids", last + 1), NULL, ENOENT);
    CHECK(ibv_query_gid(context, PORT, last + 1, &gid) != 0);
}

SCENARIO(sysfs_describes_the_device_and_its_port)
{
    struct ibv_device_attr device;
    context = open_device();
    CHECK(ibv_query_device(context, &device) == 0 && device.node_guid);
    CHECK(device.node_guid == ibv_get_device_guid(context->device));
    CHECK_TEXT(line_of(in_device("node_guid")), in_groups(&device.node_guid, 8));
    CHECK_TEXT(line_of(in_device("sys_image_guid")), in_groups(&device.sys_image_guid, 8));
    CHECK_TEXT(line_of(in_device("node_type")), "1: CA");
    CHECK_TEXT(line_of(in_device("ports/1/state")), "4: ACTIVE");
    CHECK_TEXT(line_of(in_device("ports/1/phys_state")), "5: LinkUp");
    CHECK_TEXT(line_of(in_device("ports/1/link_layer")), "Ethernet");
    CHECK_TEXT(line_of(in_device("ports/1/lid")), "0x0");
    CHECK_TEXT(line_of(in_device("ports/1/pkeys/0")), "0xffff");
    CHECK(strstr(line_of(in_device("ports/1/rate")) ?: "", " Gb/sec"));
    CHECK_TEXT(line_of("/sys/class/infiniband_verbs/abi_version"), "6");
    CHECK_TEXT(line_of("/sys/class/misc/rdma_cm/abi_version"), "4");
    CHECK_TEXT(line_of(format("%s/ibdev", context->device->dev_path)), device_name());
    CHECK_TEXT(line_of(format("%s/node_type", context->device->ibdev_path)), "1: CA");
}

/* ---- The calls that look ---- */

SCENARIO(every_stat_sees_a_character_device)
{
    struct stat named, other;
    struct statx extended;
    CHECK(stat(device_node(), &named) == 0 && S_ISCHR(named.st_mode));
    CHECK_TEXT(line_of(format("%s/dev", context->device->dev_path)),
               format("%u:%u", major(named.st_rdev), minor(named.st_rdev)));
    CHECK(lstat(device_node(), &other) == 0 && S_ISCHR(other.st_mode));
    CHECK(fstatat(AT_FDCWD, device_node(), &other, 0) == 0 && S_ISCHR(other.st_mode));
    CHECK(statx(AT_FDCWD, device_node(), 0, STATX_TYPE, &extended) == 0 && S_ISCHR(extended.stx_mode));
    CHECK(fstat(context->cmd_fd, &other) == 0 && S_ISCHR(other.st_mode) && other.st_rdev == named.st_rdev);
    CHECK(stat("/dev/infiniband/rdma_cm", &other) == 0 && S_ISCHR(other.st_mode));
    CHECK(access(device_node(), R_OK | W_OK) == 0 && faccessat(AT_FDCWD, device_node(), R_OK | W_OK, 0) == 0);
    CHECK_FAILS(stat("/dev/infiniband/uverbs99", &other), -1, ENOENT);
}

#ifdef __x86_64__
/* What stat, lstat, fstat and fstatat are in programs built for glibc before 2.33. */
enum { STAT_VERSION = 1 };
int old_stat(int version, const char *path, struct stat *status);
int old_lstat(int version, const char *path, struct stat *status);
int old_fstat(int version, int descriptor, struct stat *status);
int old_fstatat(int version, int directory, const char *path, struct stat *status, int flags);
__asm__(".symver old_stat, __xstat@GLIBC_2.2.5\n"
        ".symver old_lstat, __lxstat@GLIBC_2.2.5\n"
        ".symver old_fstat, __fxstat@GLIBC_2.2.5\n"
        ".symver old_fstatat, __fxstatat@GLIBC_2.4");

SCENARIO(the_stat_of_old_programs_sees_the_same)
{
    struct stat status;
    CHECK(old_stat(STAT_VERSION, device_node(), &status) == 0 && S_ISCHR(status.st_mode));
    CHECK(old_lstat(STAT_VERSION, device_node(), &status) == 0 && S_ISCHR(status.st_mode));
    CHECK(old_fstat(STAT_VERSION, context->cmd_fd, &status) == 0 && S_ISCHR(status.st_mode));
    CHECK(old_fstatat(STAT_VERSION, AT_FDCWD, device_node(), &status, 0) == 0 && S_ISCHR(status.st_mode));
    CHECK(old_stat(STAT_VERSION, in_device("ports"), &status) == 0 && S_ISDIR(status.st_mode));
}
#endif

static bool lists(const char *path, const char *name)
{
    struct dirent **entries;
    bool is_scanned = false, is_read = false;
    for (int i = scandir(path, &entries, NULL, NULL) - 1; i >= 0; i--)
        is_scanned |= strcmp(entries[i]->d_name, name) == 0;
    DIR *directory = opendir(path);
    CHECK(directory);
    for (struct dirent *entry; (entry = readdir(directory));)
        is_read |= strcmp(entry->d_name, name) == 0;
    CHECK(closedir(directory) == 0);
    return is_scanned && is_read;
}

SCENARIO(directories_list_the_device)
{
    CHECK(lists("/sys/class/infiniband", device_name()) && lists("/sys/class/infiniband/", device_name()));
    CHECK(lists("/sys/class/infiniband_verbs", context->device->dev_name));
    CHECK(lists("/dev/infiniband", context->device->dev_name) && lists("/dev/infiniband", "rdma_cm"));
    CHECK(lists(in_device("ports"), "1"));
}

SCENARIO(glob_finds_the_files_under_their_usual_names)
{
    glob_t found;
    CHECK_EQUAL(glob("/sys/class/infiniband/*/ports/*/gids/1", 0, NULL, &found), 0);
    CHECK_TEXT(found.gl_pathv[0], in_device("ports/1/gids/1"));
    CHECK_EQUAL(glob("/dev/infiniband/uverbs*", 0, NULL, &found), 0);
    CHECK_TEXT(found.gl_pathv[0], device_node());
}

SCENARIO(realpath_gives_a_path_that_opens)
{
    char resolved[PATH_MAX];
    CHECK(realpath(in_device("."), resolved));
    CHECK_TEXT(strrchr(resolved, '/') + 1, device_name());
    CHECK_TEXT(line_of(format("%s/node_type", resolved)), "1: CA");
    CHECK_TEXT(line_of(realpath(in_device("ports/1/../../node_type"), NULL) ?: ""), "1: CA");
}

SCENARIO(relative_paths_work_after_chdir_and_from_a_directory)
{
    char text[16] = "";
    int directory = open(in_device("ports"), O_RDONLY | O_DIRECTORY), file = openat(directory, "1/lid", O_RDONLY);
    CHECK(file >= 0 && read(file, text, sizeof text - 1) > 0);
    CHECK_TEXT(text, "0x0\n");
    CHECK(chdir(in_device("ports/1")) == 0);
    CHECK_TEXT(line_of("link_layer"), "Ethernet");
    CHECK_TEXT(line_of("../../node_type"), "1: CA");
}

SCENARIO(readlink_tells_links_from_files)
{
    char target[PATH_MAX] = "";
    CHECK_FAILS(readlink(in_device("node_guid"), target, sizeof target - 1), -1, EINVAL);
    CHECK_FAILS(readlink(in_device("absent"), target, sizeof target - 1), -1, ENOENT);
    CHECK(readlink(in_device("subsystem"), target, sizeof target - 1) > 0);
    CHECK_TEXT(strrchr(target, '/'), "/infiniband");
}
