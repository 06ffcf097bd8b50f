/*
 * Lends the guest's rdma_rxe to a test: each TCP connection gets a context, a PD, a CQ, an SRQ and one region, and
 * drives them with one command a line. Arguments and answers are hexadecimal numbers with libibverbs' meanings, so
 * every decision stays in the test. An answer is "ok NUMBERS..." or "error TEXT". KernelAdapter.java is the client.
 */
#define _GNU_SOURCE
#include <endian.h>
#include <errno.h>
#include <infiniband/verbs.h>
#include <inttypes.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <rdma/rdma_user_rxe.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { DEPTH = 256, ENTRIES = 4, INLINE_BYTES = 256, MAX_QPS = 16, OPCODE_FLUSH = 14 };

static struct ibv_context *context;
static struct ibv_pd *pd;
static struct ibv_cq *cq;
static struct ibv_srq *srq;
static struct ibv_mr *region;
static struct ibv_qp *qps[MAX_QPS];
static int qp_count, gid_index;

static void require(int condition, const char *what) {
    if (!condition) {
        printf("error %s: %s\n", what, strerror(errno));
        exit(1);
    }
}

static void require_zero(int result, const char *what) {
    if (result > 0) errno = result;
    require(result == 0, what);
}

static uint64_t next(void) {
    const char *word = strtok(NULL, " \n");
    errno = EINVAL;
    require(word != NULL, "an argument is missing");
    return strtoull(word, NULL, 16);
}

static struct ibv_qp *next_qp(void) {
    uint32_t number = next();
    int index = 0;
    while (index < qp_count && qps[index]->qp_num != number) index++;
    require(index < qp_count, "no such QP");
    return qps[index];
}

static struct ibv_ah_attr next_destination(void) {
    struct ibv_ah_attr path = {.is_global = 1, .port_num = 1, .grh = {.sgid_index = gid_index, .hop_limit = 64}};
    path.grh.dgid.global.subnet_prefix = htobe64(next());
    path.grh.dgid.global.interface_id = htobe64(next());
    return path;
}

static int next_entries(struct ibv_sge *entries) {
    int count = next();
    require(count <= ENTRIES, "too many entries");
    for (int i = 0; i < count; i++) {
        entries[i].addr = next();
        entries[i].length = next();
        entries[i].lkey = next();
    }
    return count;
}

static void open_device(void) {
    gid_index = next();
    size_t bytes = next();
    struct ibv_device **devices = ibv_get_device_list(NULL);
    require(devices && devices[0] && (context = ibv_open_device(devices[0])), "ibv_open_device");
    require((pd = ibv_alloc_pd(context)) != NULL, "ibv_alloc_pd");
    require((cq = ibv_create_cq(context, 4 * DEPTH, NULL, NULL, 0)) != NULL, "ibv_create_cq");
    struct ibv_srq_init_attr shared = {.attr = {.max_wr = DEPTH, .max_sge = ENTRIES}};
    require((srq = ibv_create_srq(pd, &shared)) != NULL, "ibv_create_srq");
    void *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    int access = next();
    require((region = ibv_reg_mr(pd, memory, bytes, access)) != NULL, "ibv_reg_mr");
    printf("ok %" PRIxPTR " %x %x\n", (uintptr_t) memory, region->lkey, region->rkey);
}

static void store(void) {
    size_t offset = next(), bytes = next();
    require(fread((char *) region->addr + offset, 1, bytes, stdin) == bytes, "fread");
    puts("ok");
}

static void load(void) {
    size_t offset = next(), bytes = next();
    puts("ok");
    fwrite((char *) region->addr + offset, 1, bytes, stdout);
}

static void create_qp(void) {
    struct ibv_qp_init_attr_ex spec = {
        .send_cq = cq, .recv_cq = cq, .pd = pd, .comp_mask = IBV_QP_INIT_ATTR_PD,
        .cap = {DEPTH, DEPTH, ENTRIES, ENTRIES, INLINE_BYTES}};
    spec.qp_type = next();
    spec.srq = next() ? srq : NULL;
    if (spec.qp_type == IBV_QPT_RC) {
        spec.comp_mask |= IBV_QP_INIT_ATTR_SEND_OPS_FLAGS;
        spec.send_ops_flags = IBV_QP_EX_WITH_RDMA_READ | IBV_QP_EX_WITH_ATOMIC_WRITE;
    }
    require(qp_count < MAX_QPS && (qps[qp_count] = ibv_create_qp_ex(context, &spec)), "ibv_create_qp_ex");
    printf("ok %x\n", qps[qp_count++]->qp_num);
}

static void modify_qp(void) {
    struct ibv_qp *qp = next_qp();
    int mask = next();
    struct ibv_qp_attr change = {.port_num = 1};
    change.qp_state = next();
    change.qp_access_flags = next();
    change.qkey = next();
    change.ah_attr = next_destination();
    change.path_mtu = next();
    change.dest_qp_num = next();
    change.rq_psn = next();
    change.sq_psn = next();
    change.max_dest_rd_atomic = next();
    change.max_rd_atomic = next();
    change.min_rnr_timer = next();
    change.timeout = next();
    change.retry_cnt = next();
    change.rnr_retry = next();
    require_zero(ibv_modify_qp(qp, &change, mask), "ibv_modify_qp");
    puts("ok");
}

static void query_state(void) {
    struct ibv_qp_attr attributes;
    struct ibv_qp_init_attr spec;
    require_zero(ibv_query_qp(next_qp(), &attributes, IBV_QP_STATE, &spec), "ibv_query_qp");
    printf("ok %x\n", attributes.qp_state);
}

static void post_receive(void) {
    struct ibv_qp *qp = next_qp();
    struct ibv_sge entries[ENTRIES];
    struct ibv_recv_wr request = {.wr_id = next(), .sg_list = entries}, *bad;
    request.num_sge = next_entries(entries);
    require_zero(qp->srq ? ibv_post_srq_recv(srq, &request, &bad) : ibv_post_recv(qp, &request, &bad), "ibv_post_recv");
    puts("ok");
}

static void post_send(void) {
    struct ibv_qp *qp = next_qp();
    struct ibv_sge entries[ENTRIES];
    struct ibv_send_wr request = {.wr_id = next(), .sg_list = entries}, *bad;
    request.opcode = next();
    request.send_flags = next();
    request.num_sge = next_entries(entries);
    request.imm_data = htobe32(next());
    uint64_t address = next(), key = next(), compare_or_add = next(), swap = next();
    if (request.opcode == IBV_WR_SEND_WITH_INV || request.opcode == IBV_WR_LOCAL_INV) {
        request.invalidate_rkey = key;
    } else if (request.opcode == IBV_WR_ATOMIC_CMP_AND_SWP || request.opcode == IBV_WR_ATOMIC_FETCH_AND_ADD) {
        request.wr.atomic.remote_addr = address;
        request.wr.atomic.rkey = key;
        request.wr.atomic.compare_add = compare_or_add;
        request.wr.atomic.swap = swap;
    } else if (qp->qp_type == IBV_QPT_UD) {
        struct ibv_ah_attr destination = next_destination();
        require((request.wr.ud.ah = ibv_create_ah(pd, &destination)) != NULL, "ibv_create_ah");
        request.wr.ud.remote_qpn = next();
        request.wr.ud.remote_qkey = next();
    } else {
        request.wr.rdma.remote_addr = address;
        request.wr.rdma.rkey = key;
    }
    require_zero(ibv_post_send(qp, &request, &bad), "ibv_post_send");
    puts("ok");
}

static struct ibv_qp_ex *start_extended_request(void) {
    struct ibv_qp_ex *qp = ibv_qp_to_qp_ex(next_qp());
    ibv_wr_start(qp);
    qp->wr_id = next();
    qp->wr_flags = next();
    return qp;
}

static void post_atomic_write(void) {
    struct ibv_qp_ex *qp = start_extended_request();
    uint64_t address = next(), key = next(), value = next();
    ibv_wr_atomic_write(qp, key, address, &value);
    require_zero(ibv_wr_complete(qp), "ibv_wr_atomic_write");
    puts("ok");
}

/* Finds a request in the queues that this process shares with the driver. */
static struct rxe_send_wqe *find_queued(uint64_t id) {
    FILE *maps = fopen("/proc/self/maps", "r");
    char line[512];
    uint64_t *word, *end, *found = NULL;
    while (fgets(line, sizeof line, maps)) {
        if (!strstr(line, "uverbs") || sscanf(line, "%p-%p", (void **) &word, (void **) &end) != 2) continue;
        for (; word < end; word++) {
            if (*word == id) found = word;
        }
    }
    fclose(maps);
    require(found != NULL, "the request is in no queue");
    return (struct rxe_send_wqe *) found;
}

/* Linux 6.12 has FLUSH but Debian 12's libibverbs has no call for it, so a READ is rewritten before it is handed over. */
static void post_flush(void) {
    const uint64_t marker = 0xF1F2F3F4F5F6F7F8;
    struct ibv_qp_ex *qp = start_extended_request();
    struct { uint64_t address; uint32_t length, key; uint8_t placement, selectivity; } flush = {.address = next()};
    flush.key = next();
    flush.length = next();
    flush.placement = next();
    flush.selectivity = next();
    uint64_t id = qp->wr_id;
    qp->wr_id = marker;
    ibv_wr_rdma_read(qp, flush.key, flush.address);
    struct rxe_send_wqe *queued = find_queued(marker);
    queued->wr.wr_id = id;
    queued->wr.opcode = OPCODE_FLUSH;
    memcpy(&queued->wr.wr, &flush, sizeof flush);
    queued->dma.length = queued->dma.resid = flush.length;
    require_zero(ibv_wr_complete(qp), "FLUSH");
    puts("ok");
}

static void bind_window(void) {
    struct ibv_qp *qp = next_qp();
    struct ibv_mw *window = ibv_alloc_mw(pd, next());
    require(window != NULL, "ibv_alloc_mw");
    struct ibv_mw_bind_info range = {.mr = region, .addr = next()};
    range.length = next();
    range.mw_access_flags = next();
    uint32_t key = ibv_inc_rkey(window->rkey);
    struct ibv_mw_bind bind = {.send_flags = IBV_SEND_SIGNALED, .bind_info = range};
    struct ibv_send_wr request = {
        .opcode = IBV_WR_BIND_MW, .send_flags = IBV_SEND_SIGNALED, .bind_mw = {window, key, range}}, *bad;
    int type_1 = window->type == IBV_MW_TYPE_1;
    require_zero(type_1 ? ibv_bind_mw(qp, window, &bind) : ibv_post_send(qp, &request, &bad), "bind");
    printf("ok %x\n", type_1 ? window->rkey : key);
}

static void poll_cq(void) {
    struct ibv_wc done;
    if (ibv_poll_cq(cq, 1, &done) < 1) {
        puts("ok");
        return;
    }
    printf("ok %" PRIx64 " %x %x %x %x %x %x %x\n", done.wr_id, done.status, done.opcode, done.byte_len, done.qp_num,
           done.src_qp, done.wc_flags, done.wc_flags & IBV_WC_WITH_IMM ? be32toh(done.imm_data) : done.invalidated_rkey);
}

static void read_counter(void) {
    char path[512];
    uint64_t value = 0;
    snprintf(path, sizeof path, "%s/ports/1/hw_counters/%s", context->device->ibdev_path, strtok(NULL, " \n"));
    FILE *file = fopen(path, "r");
    require(file && fscanf(file, "%" SCNu64, &value) == 1, path);
    fclose(file);
    printf("ok %" PRIx64 "\n", value);
}

static const struct { const char *name; void (*run)(void); } commands[] = {
    {"open", open_device}, {"store", store}, {"load", load}, {"create-qp", create_qp}, {"modify", modify_qp},
    {"state", query_state}, {"receive", post_receive}, {"send", post_send}, {"atomic-write", post_atomic_write},
    {"flush", post_flush}, {"bind", bind_window}, {"poll", poll_cq}, {"counter", read_counter}, {NULL, NULL}};

/* Runs in a process of its own, whose exit releases all that the test made. */
static void serve(int connection) {
    char line[1024];
    dup2(connection, STDIN_FILENO);
    dup2(connection, STDOUT_FILENO);
    setvbuf(stdout, NULL, _IOFBF, 0);
    while (fgets(line, sizeof line, stdin)) {
        const char *name = strtok(line, " \n");
        int index = 0;
        while (commands[index].name && strcmp(commands[index].name, name) != 0) index++;
        require(commands[index].name != NULL, "unknown command");
        commands[index].run();
        fflush(stdout);
    }
    exit(0);
}

int main(int argc, char **argv) {
    require(argc == 2, "usage: verbs-puppet PORT");
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_port = htons(atoi(argv[1]))};
    int listener = socket(AF_INET, SOCK_STREAM, 0), on = 1;
    setsockopt(listener, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
    require(bind(listener, (struct sockaddr *) &address, sizeof address) == 0 && listen(listener, 8) == 0, "listen");
    signal(SIGCHLD, SIG_IGN);
    for (;;) {
        int connection = accept(listener, NULL, NULL);
        require(connection >= 0, "accept");
        if (fork() == 0) serve(connection);
        close(connection);
    }
}
