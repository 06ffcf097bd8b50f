/*
 * fuzz-commands SEED SESSIONS
 *
 * Writes garbage and nearly valid commands to the uverbs and rdma_cm devices. A session first records the commands that
 * the libraries write for ordinary work, so its mutations start from valid headers and handles.
 */
#include "cm.h"
#include "fuzz.h"

#include <dlfcn.h>
#include <rdma/ib_user_verbs.h>
#include <rdma/rdma_cma_abi.h>

enum { MAX_COMMAND_BYTES = 512, MAX_RECORDED = 512, HEADER_BYTES = 8, EXTENDED_HEADER_BYTES = 24 };

struct command {
    bool is_cm;
    int descriptor;
    size_t bytes;
    union {
        uint32_t number;
        uint8_t data[MAX_COMMAND_BYTES];
        uint64_t words[MAX_COMMAND_BYTES / 8];
    };
};

/* ---- Recording ---- */

static struct command recorded[MAX_RECORDED];
static int recorded_count;
static bool is_recording;

/* The libraries find this before the C library's, as the program is linked with -rdynamic. */
ssize_t write(int descriptor, const void *data, size_t bytes)
{
    Dl_info caller;
    if (is_recording && bytes <= MAX_COMMAND_BYTES && dladdr(__builtin_return_address(0), &caller)) {
        bool is_cm = strstr(caller.dli_fname, "librdmacm");
        if (is_cm || strstr(caller.dli_fname, "libibverbs") || strstr(caller.dli_fname, "librxe")) {
            CHECK(recorded_count < MAX_RECORDED);
            recorded[recorded_count] = (struct command) {.is_cm = is_cm, .descriptor = descriptor, .bytes = bytes};
            memcpy(recorded[recorded_count++].data, data, bytes);
        }
    }
    __typeof__(write) *next = dlsym(RTLD_NEXT, "write");
    return next(descriptor, data, bytes);
}

/* Only the command matters here, so calls whose result nothing needs are not checked. */
static void use_every_object(struct ibv_context *context, enum ibv_qp_type type, bool destroys)
{
    struct endpoint end = {.shape = {.type = type, .depth = 4, .sges = 2}, .context = context};
    CHECK((end.pd = ibv_alloc_pd(context)) && (end.channel = ibv_create_comp_channel(context)));
    CHECK(end.cq = ibv_create_cq(context, 16, NULL, end.channel, 0));
    struct ibv_cq_ex *extended_cq = ibv_create_cq_ex(context, &(struct ibv_cq_init_attr_ex) {.cqe = 4});
    struct ibv_srq *srq = ibv_create_srq(end.pd, &(struct ibv_srq_init_attr) {.attr = {4, 1, 0}});
    struct ibv_mw *window = ibv_alloc_mw(end.pd, IBV_MW_TYPE_2);
    CHECK(extended_cq && srq && window);
    end.mr = register_memory(end.pd, SCRATCH, SCRATCH_BYTES, FULL_ACCESS);
    create_qp(&end);
    connect_to(&end, contact_of(&end));

    union ibv_gid group = {.raw = {[10] = 0xff, 0xff, 239, 1, 2, 3}}; /* loopback has no route for IPv6 groups */
    ibv_query_device_ex(context, NULL, &(struct ibv_device_attr_ex) {0});
    ibv_query_port(context, PORT, &(struct ibv_port_attr) {0});
    ibv_query_srq(srq, &(struct ibv_srq_attr) {0});
    ibv_modify_srq(srq, &(struct ibv_srq_attr) {8, 1, 2}, IBV_SRQ_MAX_WR | IBV_SRQ_LIMIT);
    ibv_resize_cq(end.cq, 40);
    ibv_req_notify_cq(end.cq, 0);
    ibv_rereg_mr(end.mr, IBV_REREG_MR_CHANGE_ACCESS, NULL, NULL, 0, FULL_ACCESS | IBV_ACCESS_MW_BIND);
    ibv_attach_mcast(end.qp, &group, 0);
    ibv_detach_mcast(end.qp, &group, 0);
    post_receive(&end, 0, sge_in(end.mr, 0, 100));
    post_send(&end, 0, sge_in(end.mr, 0, 8));
    state_of(end.qp);
    if (destroys) {
        CHECK(ibv_destroy_qp(end.qp) == 0 && ibv_destroy_srq(srq) == 0 && ibv_destroy_cq(end.cq) == 0);
        CHECK(ibv_dealloc_mw(window) == 0 && ibv_dereg_mr(end.mr) == 0 && (!end.ah || ibv_destroy_ah(end.ah) == 0));
        CHECK(ibv_dealloc_pd(end.pd) == 0);
    }
}

static void use_every_cm_call(void)
{
    struct rdma_cm_id *listener = new_listener();
    in_port_t port = rdma_get_src_port(listener);
    struct connection closed = connect_through(listener), open = connect_through(listener);
    CHECK(rdma_disconnect(closed.client) == 0);
    expect(listener->channel, RDMA_CM_EVENT_DISCONNECTED);
    rdma_notify(open.server, IBV_EVENT_COMM_EST);
    rdma_migrate_id(open.client, closed.client->channel);

    struct rdma_cm_id *datagram = resolve_with(new_id(new_channel(), RDMA_PS_UDP), test_address(), port);
    union address group = address_of("239.1.2.3", 0);
    rdma_set_option(datagram, RDMA_OPTION_ID, RDMA_OPTION_ID_TOS, SCRATCH, 1);
    rdma_join_multicast(datagram, &group.any, NULL);
    rdma_leave_multicast(datagram, &group.any);
    rdma_destroy_id(new_id(listener->channel, RDMA_PS_TCP));

    /* IDs in the states between, for the mutations to find. */
    start_connecting(new_client(port));
    struct rdma_cm_id *refused = next_request(listener);
    start_connecting(new_client(port));
    next_request(listener);
    rdma_reject(refused, "no", 2);
    new_client(port);
    new_id(listener->channel, RDMA_PS_TCP);
}

static void record(void)
{
    is_recording = true;
    struct ibv_context *context = open_device();
    use_every_object(context, IBV_QPT_RC, false);
    use_every_object(context, IBV_QPT_UD, false);
    use_every_object(context, IBV_QPT_UD, true);
    use_every_cm_call();
    is_recording = false;
    CHECK(recorded_count > 0);
    for (int i = 0; i < recorded_count; i++)
        set_nonblocking(recorded[i].descriptor, true);
}

/* ---- Keeping a command from harming the fuzzer, or reaching beyond it ---- */

static uint64_t program_start;

/* The lowest address that is mapped, but for the scratch mapping. */
static void find_program_start(void)
{
    char line[512];
    FILE *maps = fopen("/proc/self/maps", "r");
    CHECK(maps);
    while (program_start <= (uintptr_t) SCRATCH && fgets(line, sizeof line, maps))
        program_start = strtoull(line, NULL, 16);
    CHECK(fclose(maps) == 0 && program_start > (uint64_t) 1 << 40); /* it needs a position-independent executable */
}

/* Any word may be taken for a pointer. One that could lead into the program is given the scratch mapping, or a gap. */
static void confine_pointers(struct command *command)
{
    for (int i = 1; i < LENGTH(command->words); i++) {
        if (command->words[i] < program_start / 2 || command->words[i] >> 48)
            continue;
        uint32_t offset = one_in(16) ? SCRATCH_BYTES - 64 + below(128) : below(SCRATCH_BYTES / 2);
        command->words[i] = one_in(32) ? below(PAGE) : (uintptr_t) SCRATCH + offset;
    }
}

static void confine_cm_addresses(struct command *command)
{
    switch (command->number) {
    case UCMA_CMD_RESOLVE_IP:
        confine_socket_address(command->data + offsetof(struct ucma_abi_resolve_ip, src_addr));
        confine_socket_address(command->data + offsetof(struct ucma_abi_resolve_ip, dst_addr));
        break;
    case UCMA_CMD_RESOLVE_ADDR:
        confine_socket_address(command->data + offsetof(struct ucma_abi_resolve_addr, src_addr));
        confine_socket_address(command->data + offsetof(struct ucma_abi_resolve_addr, dst_addr));
        break;
    case UCMA_CMD_BIND_IP:
        confine_socket_address(command->data + offsetof(struct ucma_abi_bind_ip, addr));
        break;
    case UCMA_CMD_BIND:
        confine_socket_address(command->data + offsetof(struct ucma_abi_bind, addr));
        break;
    case UCMA_CMD_JOIN_IP_MCAST:
        confine_socket_address(command->data + offsetof(struct ucma_abi_join_ip_mcast, addr));
        break;
    case UCMA_CMD_JOIN_MCAST:
        confine_socket_address(command->data + offsetof(struct ucma_abi_join_mcast, addr));
        break;
    default:
        break;
    }
}

static void confine_verbs_addresses(struct command *command)
{
    uint8_t *body =
        command->data + (command->number & IB_USER_VERBS_CMD_FLAG_EXTENDED ? EXTENDED_HEADER_BYTES : HEADER_BYTES);
    struct ib_uverbs_modify_qp *change = (struct ib_uverbs_modify_qp *) body;
    switch (command->number & IB_USER_VERBS_CMD_COMMAND_MASK) {
    case IB_USER_VERBS_CMD_MODIFY_QP:
        confine_gid(change->dest.dgid);
        confine_gid(change->alt_dest.dgid);
        /* Packets for the bystander's queue pair would harm it on any device. */
        for (int i = 0; i < LENGTH(bystander_qps); i++)
            if ((change->dest_qp_num & 0xffffff) == bystander_qps[i])
                change->dest_qp_num = 0;
        break;
    case IB_USER_VERBS_CMD_CREATE_AH:
        confine_gid(((struct ib_uverbs_create_ah *) body)->attr.grh.dgid);
        break;
    case IB_USER_VERBS_CMD_ATTACH_MCAST:
    case IB_USER_VERBS_CMD_DETACH_MCAST:
        confine_gid(((struct ib_uverbs_attach_mcast *) body)->gid);
        break;
    default:
        break;
    }
}

/* ---- Steps ---- */

/* Sets the length, and makes the header agree with it. */
static void resize(struct command *command, size_t bytes)
{
    uint16_t *length = (uint16_t *) (command->data + sizeof command->number);
    command->bytes = bytes;
    if (command->is_cm)
        *length = bytes - HEADER_BYTES;
    else
        *length = command->number & IB_USER_VERBS_CMD_FLAG_EXTENDED ? (bytes - EXTENDED_HEADER_BYTES) / 8 : bytes / 4;
}

static void mutate(struct command *command)
{
    switch (below(10)) {
    case 0: /* valid, but out of its order */
        break;
    case 1:
        command->bytes = below(MAX_COMMAND_BYTES + 1);
        fill_with_garbage(command->data, command->bytes);
        break;
    case 2:
        fill_with_garbage(command->data + HEADER_BYTES, MAX_COMMAND_BYTES - HEADER_BYTES);
        break;
    case 3: /* this reaches the commands that nothing recorded */
        command->number = below(command->is_cm ? 26 : 64) | (one_in(4) ? IB_USER_VERBS_CMD_FLAG_EXTENDED : 0);
        resize(command, one_in(2) ? command->bytes : MAX_COMMAND_BYTES);
        break;
    case 4:
        resize(command, below(MAX_COMMAND_BYTES + 1));
        break;
    case 5:
        command->bytes = one_in(2) ? command->bytes : below(command->bytes + 8) % MAX_COMMAND_BYTES;
        mutate_words(command->data, HEADER_BYTES, 1);
        break;
    default:
        mutate_words(command->data + HEADER_BYTES, command->bytes - HEADER_BYTES, 1 + below(3));
    }
}

static void session(void)
{
    record();
    find_program_start();
    /* These have made no context and no ID. */
    int fresh_verbs = open("/dev/infiniband/uverbs0", O_RDWR | O_NONBLOCK);
    int fresh_cm = open("/dev/infiniband/rdma_cm", O_RDWR | O_NONBLOCK);
    CHECK(fresh_verbs >= 0 && fresh_cm >= 0);

    for (int i = 0; i < STEPS_PER_SESSION; i++) {
        struct command command = recorded[below(recorded_count)];
        if (one_in(16))
            command.descriptor = command.is_cm ? fresh_cm : fresh_verbs;
        mutate(&command);
        confine_pointers(&command);
        (command.is_cm ? confine_cm_addresses : confine_verbs_addresses)(&command);
        ssize_t written = write(command.descriptor, command.data, command.bytes);
        CHECK(written == (ssize_t) command.bytes || written == -1);
    }
}

int main(int count, char **arguments)
{
    return fuzz(count, arguments, session);
}
